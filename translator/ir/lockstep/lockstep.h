// Compilers put a loop in SIMD lanes only if it holds no other loop. So a kernel that has loops
// gets a copy that works on a block of elements at once, with the loops over lanes innermost.
#pragma once

#include "ir/function.h"

namespace freshet::ir {

struct LaneBlock {
    int lanes;    ///< neighbours along x
    int rows = 1; ///< of such lanes, one below the other

    [[nodiscard]] int size() const { return lanes * rows; }
};

/// Adds the copy to the module if it is new. It takes an array for each input and output, and the
/// position of its first element, and may be handed its first lane or its rows. Null if it would
/// gain nothing, and for several rows also if they share no load. Needs outputs returned and
/// gathers lowered.
/// `needs_scalars` for a compiler that cannot put vectors in lanes.
const Function* in_lockstep(Module& module, const std::string& kernel, const LaneBlock& block,
                            bool needs_scalars);

/// Asks compilers to unroll the loops that are too short to be worth such a copy.
void unroll_short_loops(Function& function, const Module& module);

} // namespace freshet::ir
