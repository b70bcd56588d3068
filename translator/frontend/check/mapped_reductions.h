// `r += x * x` is not associative, since a partial sum would be squared too. But what its author
// means is plain: square each element, and add. Such a function is taken apart into the two.
//
// The first half needs no algebra. If every mention of the result is an update `r = op(r, ...)`,
// then running the body on op's identity gives what the element adds, whatever loops and conditions
// there are.
#pragma once

#include "ir/function.h"

namespace freshet::checking {

struct ReductionHalves {
    ir::Function operand;    ///< has the original's parameters, but only writes the result
    ir::Function combiner;   ///< a reduce function with no constants or gathers
    std::size_t accumulator; ///< which of the original's parameters that is
};

/// Nothing, unless it has that form and does more than combine its operands as they are.
std::optional<ReductionHalves> split_reduction(const ir::Function& reduction);

} // namespace freshet::checking
