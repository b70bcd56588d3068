#pragma once

#include "ir/variation.h"

namespace freshet::ir::lanes {

/// A counter that is declared at the top, as in C89, seems to differ between lanes once a loop of
/// its stands in a branch. If only its loops use it, each gets a counter of its own.
void declare_counters_in_loops(Function& kernel, const Module& module);

/// A counter that is read after a divergent loop differs between lanes, but is the same in all that
/// are still active. The loop gets a twin of it to read, which all lanes can then share.
void share_counters(Function& kernel, const Module& module, const VarMap<Changes>& given);

} // namespace freshet::ir::lanes
