#pragma once

#include "ir/expression.h"
#include "support/source.h"

namespace freshet::checking {

/// A real with no suffix has the type `meets`.
ir::Expr number_literal(const std::string& text, ir::Scalar meets, Location at);
ir::Expr character_literal(const std::string& text, Location at);

/// Calls a function of the C library on constants. Null if it is not one, or they are not.
ir::Expr library_value(const ir::Expr& call);

/// true, false, and what <math.h>, <float.h> and <limits.h> define. Null for any other name.
ir::Expr standard_constant(const std::string& name, ir::Scalar meets);

/// An int, unless the value needs more.
ir::Expr enumerator(std::int64_t base, int steps);

/// If `value` is a constant scalar, a literal that will be printed by this name.
ir::Expr named(const ir::Expr& value, const std::string& name);

} // namespace freshet::checking
