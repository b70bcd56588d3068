// Evaluates constant expressions by Brook's rules.
#pragma once

#include "ir/expression.h"

namespace freshet::ir {

/// Whether it is a literal or a vector of literals.
bool is_literal(const Expr& e);

/// A literal or a vector of literals, or null if `value` is not constant or holds a call.
Expr fold(const Expr& value);

/// The value of a constant scalar of an integer type.
std::optional<std::int64_t> whole_value(const Expr& value);

/// `value` as `type` holds it. A ulong keeps its bits.
std::int64_t wrapped(std::int64_t value, const Type& type);
std::int64_t lowest(const Type& type);
std::int64_t highest(const Type& type);

} // namespace freshet::ir
