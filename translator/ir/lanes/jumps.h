#pragma once

#include "ir/function.h"

#include <functional>

namespace freshet::ir::lanes {

/// Leaves a function with no switch, and with no jump but a loop's `break` and a last `return`.
void straighten(Function& function);

/// Makes an `if` of each `?:`, `&&` and `||` that may skip such an operand, outside loops' headers.
void branch_around(Block& body, const std::function<bool(const Expr&)>& is_such);

/// Gives a scope to each arm of a switch that has come to declare something.
void enclose_arms(Block& body);

} // namespace freshet::ir::lanes
