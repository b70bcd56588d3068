// Assigning an input is allowed, since it is a local copy. But if nothing reads the new value, the
// author meant the caller to, and forgot `out`.
#pragma once

#include "ir/function.h"

namespace freshet::checking {

/// The inputs whose last assignment nothing can read, and where that stands.
std::vector<std::pair<ir::Var, Location>> unread_assignments(const ir::Function& kernel,
                                                             const ir::Module& module);

} // namespace freshet::checking
