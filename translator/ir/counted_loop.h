// Loops whose number of turns is known when translating.
#pragma once

#include "ir/function.h"

namespace freshet::ir {

struct CountedLoop {
    Var counter;
    std::int64_t first;
    std::int64_t step;
    std::int64_t turns; ///< unless something leaves the loop early
};

std::optional<CountedLoop> counted(const Loop& loop, const Module& module);

/// `for (counter = first; counter < end; counter += step)`, or the same with `<=`. Its body leaves
/// the counter alone, and its test may go on with `&&`.
struct RisingLoop {
    Var counter;
    Expr first;
    Expr end;
    std::int64_t step;
    bool includes_end;
};

std::optional<RisingLoop> rising(const Loop& loop, const Module& module);

/// Whether it takes a few known turns, and so disappears when it is unrolled.
bool is_short(const Loop& loop, const Module& module);
/// Whether it holds no loop but unrolled ones.
bool is_innermost(const Loop& loop);
/// Asks compilers to unroll such loops.
void unroll_short_loops(Function& function, const Module& module);

/// The value that the counter is last given in `before`, or null if that is not plain to see.
Expr first_value(const Var& counter, const Block& before, const Module& module);

/// What `statement` adds to a scalar, if it does that with a whole constant and nothing else.
std::optional<std::int64_t> step_of(const Statement& statement, const Var& variable);

/// Whether a kernel assigns every element of this output block, and reads none.
bool fills_block(const Function& kernel, const Var& block, const Module& module);

} // namespace freshet::ir
