// A struct or a vector in lanes keeps its scalars apart. These are its leaves.
#pragma once

#include "ir/build.h"

namespace freshet::ir::lanes {

using Leaf = std::function<Expr(const Expr& leaf)>;

/// A value of the same type, made of what `each` gives for the leaves of `whole`, which is
/// repeated.
Expr from_leaves(const Expr& whole, const Leaf& each);
std::vector<Expr> leaves_of(const Expr& whole);
/// Whether it is a struct of several numbers that all have 32 bits, or all 64.
bool is_even_struct(const Expr& whole);

/// Of a leaf's lanes as they lie in memory, where a bool is a byte.
Type stored_type(const Expr& leaf, int lanes);
Expr as_stored(const Expr& value);
Expr as_loaded(const Expr& stored, const Expr& leaf);

/// The same struct in each lane.
Expr spread_struct(Module& module, const Expr& value, int lanes);
/// `test ? a : b` in each lane, for values of any type.
Expr blend(Module& module, const Expr& test, const Expr& a, const Expr& b);

} // namespace freshet::ir::lanes
