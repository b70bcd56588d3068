#pragma once

#include "ir/variation.h"

namespace freshet::ir::lanes {

/// A counter that is read after a divergent loop differs between lanes, but is the same in all that
/// are still active. The loop gets a twin of it to read, which all lanes can then share.
void share_counters(Function& kernel, const Module& module, const VarMap<Changes>& given);

} // namespace freshet::ir::lanes
