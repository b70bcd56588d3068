// A subscript that follows a loop's counter is clamped in each turn, although it seldom needs to
// be. So a short inner loop gets a copy without those clamps, and one test chooses between the two.
#pragma once

#include "ir/function.h"

namespace freshet::ir::lanes {

/// For a function that is already in lanes, or that will stay scalar.
void test_bounds_once(Function& function, Module& module);

} // namespace freshet::ir::lanes
