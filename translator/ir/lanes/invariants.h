// A load in lanes has tests in it, so no compiler takes it out of a loop.
#pragma once

#include "ir/variation.h"

namespace freshet::ir::lanes {

/// Makes before a loop the loads that each of its turns would repeat. Where an inner loop gathers
/// the same elements in each turn of an outer one, the first few are kept in an array.
void load_invariants_once(Function& function, const Module& module, const VarMap<Changes>& given);

} // namespace freshet::ir::lanes
