// Statements that stay whole, seen from outside.
#pragma once

#include "ir/function.h"

namespace freshet::graph::split {

/// The same loop or switch, which sets `result` and `has_returned` and ends, where it returned.
ir::Block without_returns(ir::Statement statement, const ir::Var& result,
                          const ir::Var& has_returned);

/// A function with this body. The variables that it takes from around it are its parameters, in the
/// order of their first use: outputs if it changes them, and otherwise inputs.
ir::Function enclosed(ir::Block body, const ir::Module& module);

} // namespace freshet::graph::split
