// A checked build's kernels append reports to a log, which the runtime reads after each launch.
//
// The checks are calls that give back what they check, so they have side effects, unlike any other
// expression. That is safe because such a build neither fuses, splits, copies nor widens its
// kernels.
#pragma once

#include "ir/build.h"

namespace freshet::ir {

/// Adds the site to the module, and gives its number.
Expr add_site(Module& module, CheckSite site, const std::vector<Type>& values);
/// Stands for a report until add_log. `values` are scalars.
Statement report(const Expr& site, const Expr& element, const std::vector<Expr>& values);
/// For a report whose element is not known.
Expr no_element();

/// Makes the user's kernels check themselves. Needs gathers not yet lowered. `scatters` has
/// the functions that hand on a streamScatter's index, and whether each has an operator.
void add_checks(Module& module, const std::map<std::string, bool>& scatters);

/// Gives every entry point a last parameter, the log, and makes reports write to it.
void add_log(Module& module);

} // namespace freshet::ir
