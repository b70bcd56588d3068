// A store of some lanes is slow without AVX-512, and the next load must wait for it. So local
// arrays are read and written in whole blocks where that does no harm. If all their elements hold
// values, a block is loaded, blended and stored. An array that `has_slack` is written in rising
// order, and what lies past its last value does not matter.
#pragma once

#include "ir/walk.h"

namespace freshet::ir::lanes {

/// How many elements such an array has to spare: every other one of these fills the widest block.
constexpr int slack = 128;

void overrun_into_slack(Block& body);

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
