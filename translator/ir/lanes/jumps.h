#pragma once

#include "ir/function.h"

namespace freshet::ir::lanes {

/// Leaves a function with no switch, and with no jump but a loop's `break` and a last `return`.
void straighten(Function& function);

} // namespace freshet::ir::lanes
