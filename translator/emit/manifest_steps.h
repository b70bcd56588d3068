// A driver as JSON, for a program that launches the kernels itself. docs/interop.md gives the form.
#pragma once

#include "ir/function.h"
#include "support/json.h"

namespace freshet::emit {

/// Every function that the drivers need, by name.
Json driver_functions(const ir::Module& drivers);

} // namespace freshet::emit
