#pragma once

#include "ir/function.h"

namespace freshet::ir::lockstep {

/// Leaves a kernel with `break` as its only jump, with its result as an output, with no parameter
/// but outputs written, and with the callees that have long loops inlined. `inlines_vectors` adds
/// those that use vectors. False if that cannot be done.
bool straighten(Function& kernel, const Module& module, bool inlines_vectors);

/// Puts each jump of this kind in place as `instead`, and what it would skip under `goes_on`.
/// Loops inside keep their own jumps.
void replace_jumps(Block& block, bool (*is_jump)(const Statement&), const Block& instead,
                   const Expr& goes_on);

} // namespace freshet::ir::lockstep
