// How an operation's result changes between neighbouring elements, given how its operands do.
#pragma once

#include "ir/variation.h"

namespace freshet::ir {

inline Changes in_all_components(const Change& change) { return {change, change, change, change}; }

/// `e` is no variable.
Changes changes_from(const Expr& e, const std::vector<Changes>& operands);

} // namespace freshet::ir
