// Tells the user where the plan is not what they asked for, or would expect.
#pragma once

#include "graph/plan.h"
#include "support/diagnostics.h"

namespace freshet::graph {

/// Warns of views that are stored, and refuses a `#pragma freshet fuse` block of several sweeps.
void report_plan(const Plan& plan, const Graph& graph, Diagnostics& diagnostics);

} // namespace freshet::graph
