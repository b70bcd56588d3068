// In some loops each lane reads a run of neighbouring elements, far from the other lanes' runs.
// Loading a piece of each run whole and transposing the pieces costs less than a gather for each
// turn. The turns keep their order, so this suits any loop, and changes no result.
#pragma once

#include "ir/variation.h"

namespace freshet::ir::lanes {

/// Makes such loops read arrays that are marked `is_run`, and fills each by a loop of its own.
void load_runs_ahead(Function& function, const Module& module, const VarMap<Changes>& given);

/// Whether it is one of those that fill an array.
bool fills_run(const Loop& loop);

} // namespace freshet::ir::lanes
