#pragma once

#include "freshet/launch.h"

#include <vector>

namespace freshet {

/// What a map with these arguments sweeps. Throws Failure.
Shape swept_shape(Arguments arguments);

/// The part of `shape` that this thread's execution domain covers. Throws Failure.
Box box_in(const Shape& shape);

/// For a sweep of less than the whole: makes the outputs keep their other elements.
void keep_unvisited(std::vector<Argument>& arguments);

/// Throws Failure.
void run_map(const Kernel& kernel, const Site& site, const Shape& shape,
             std::vector<Argument> arguments);

} // namespace freshet
