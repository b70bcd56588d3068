// A struct or a vector in lanes keeps its scalars apart. These are its leaves.
#pragma once

#include "ir/build.h"

namespace freshet::ir::lanes {

using Leaf = std::function<Expr(const Expr& leaf)>;

/// A value of the same type, made of what `each` gives for the leaves of `whole`, which is
/// repeated.
Expr from_leaves(const Expr& whole, const Leaf& each);
std::vector<Expr> leaves_of(const Expr& whole);

/// The same struct in each lane.
Expr spread_struct(Module& module, const Expr& value, int lanes);
/// `test ? a : b` in each lane, for values of any type.
Expr blend(Module& module, const Expr& test, const Expr& a, const Expr& b);

} // namespace freshet::ir::lanes
