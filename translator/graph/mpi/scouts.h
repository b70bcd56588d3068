// A scout is a copy of a kernel that only marks the pages of its gathers and scatters that it
// needs.
#pragma once

#include "nest/nest.h"

namespace freshet::graph {

/// Adds its functions to the module. A kernel has none if it has groups or cursors, or reads what
/// it scatters to. Must come before outputs become results.
std::optional<nest::Nest> make_scout(const nest::Nest& whole, ir::Module& module,
                                     const std::string& name);

} // namespace freshet::graph
