// A load in lanes has tests in it, so no compiler takes it out of a loop.
#pragma once

#include "ir/passes.h"
#include "ir/variation.h"

namespace freshet::ir::lanes {

/// Of a load that is safe wherever it stands.
std::optional<Address> clamped_address(const Expr& e);
/// Whether it is safe to work out anywhere, and reads none of `changing` except `but`.
bool is_fixed(const Expr& root, const VarSet& changing, const Module& module,
              const Var& but = nullptr);

/// Makes before a loop the loads that each of its turns would repeat. Where an inner loop gathers
/// the same elements in each turn of an outer one, the first few are kept in an array.
void load_invariants_once(Function& function, const Module& module, const VarMap<Changes>& given);

} // namespace freshet::ir::lanes
