// Vector expressions, a component at a time.
#pragma once

#include "ir/expression.h"

namespace freshet::ir {

/// Whether it clamps or rounds each component, which therefore stays near its neighbour's.
bool is_gentle(const Expr& e);

/// One component, as arithmetic on scalars where it can be. Null if it is not made of such.
Expr take_apart(const Expr& e, int which);

/// Components that are assigned one by one cannot follow `p.xy = p.yx`.
bool reads_earlier_component(const Expr& source, const Expr& place, int at);

} // namespace freshet::ir
