// A store of some lanes is slow without AVX-512, and the next load must wait for it. In a local
// array whose elements all hold values, a whole block can be loaded, blended and stored instead.
#pragma once

#include "ir/walk.h"

namespace freshet::ir::lanes {

class FilledArrays {
public:
    /// Finds the arrays of numbers that are initialised, or that a simd loop fills from end to end.
    explicit FilledArrays(const Function& function);

    /// For the widened body of a loop whose `counter` starts at 0 and goes up by whole blocks.
    void take_whole_blocks(Block& body, const Var& counter, int lanes) const;

private:
    [[nodiscard]] bool starts_block(const Expr& place, const Var& counter, int lanes) const;

    VarSet arrays_;
};

} // namespace freshet::ir::lanes
