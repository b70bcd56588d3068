// Which loops stand between a kernel and SIMD lanes.
#pragma once

#include "ir/variation.h"

namespace freshet::ir::lockstep {

/// Whether it may leave the loop around it.
bool breaks(const Statement& statement);

/// Whether it takes a few known turns, and so disappears when it is unrolled.
bool is_short(const Loop& loop, const Module& module);

/// Whether it has any other loop, itself or in what it calls.
bool has_long_loop(const Statement& statement, const Module& module);
bool has_long_loop(const Block& block, const Module& module);
bool has_long_loop(const Expr& e, const Module& module);

/// Whether it has blocks that must be taken apart. Otherwise one lane at a time runs it whole.
bool is_opened(const Variation& variation, const Statement& statement, const Module& module);
/// Of a straightened kernel, between the lanes of a block.
Variation variation_in_lanes(const Function& kernel, const Module& module, Axes axes);

} // namespace freshet::ir::lockstep
