// A fused call runs later than it stood, but its arguments must have the values that they had
// there.
#pragma once

#include "graph/plan.h"

namespace freshet::graph {

/// Fills in the plan's `captured` and `preserved`.
void find_captures(Plan& plan, const Graph& graph);

} // namespace freshet::graph
