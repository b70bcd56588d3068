// Runs a small kernel while translating, to find an example of what it does.
#pragma once

#include "ir/function.h"

namespace freshet::checking {

/// Literals, as scalars.h orders them.
using Scalars = std::vector<ir::Expr>;

/// Gives each parameter's last value. Nothing, if the kernel gathers or takes too long.
std::optional<std::vector<Scalars>> interpret(const ir::Function& kernel, const ir::Module& module,
                                              std::vector<Scalars> arguments);

} // namespace freshet::checking
