// Integers wrap, so their sums and products can be multiplied out without changing any value.
#pragma once

#include "ir/walk.h"

namespace freshet::ir {

/// `a - b` with the terms that cancel left out, or null if either is too long to multiply out.
/// Both have one 32-bit type. `values` says what some of their variables stand for.
Expr difference(const Expr& a, const Expr& b, const VarMap<Expr>& values);

} // namespace freshet::ir
