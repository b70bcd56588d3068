// Work such as a Gaussian's weights differs from turn to turn of a loop, but not from element to
// element. It can be done once, into a table with an entry for each turn.
#pragma once

#include "ir/clean/expressions.h"
#include "ir/clean/uniforms.h"

namespace freshet::ir::cleaning {

using ExpressionTest = std::function<bool(const Expr&)>;

/// Makes the counted loops of `body` look such work up, and adds the filling of the tables to
/// `work`. What `is_uniform` accepts must be known at the end of that.
void tabulate(Block& body, const VariableTest& is_uniform, const ExpressionTest& may_loop,
              UniformWork& work, const Module& module);

} // namespace freshet::ir::cleaning
