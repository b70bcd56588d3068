// Lanes may start a loop at different places and still take it for equally many turns.
#pragma once

#include "ir/counted_loop.h"
#include "ir/variation.h"

namespace freshet::ir::lanes {

/// Of a loop that takes every turn between fixed bounds, by ones, with a 32-bit counter of its own.
std::optional<RisingLoop> plain_range(const Statement& statement, const Module& module);

/// Gives a loop such as `for (int i = x * n; i < (x + 1) * n; ++i)` a counter that all lanes share.
void count_turns_together(Function& function, const Module& module, const VarMap<Changes>& given);

} // namespace freshet::ir::lanes
