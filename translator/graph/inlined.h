// Every call of a routine is planned as if its statements stood there. Where that turns out to gain
// nothing, the call stays a call, and does what its sweeps would have done.
#pragma once

#include "graph/grouping.h"

namespace freshet::graph {

/// Keeps an instance if a sweep reaches into or across it, or it shares a result on the device with
/// its caller. Marks the nodes of the others as left to the call.
void leave_idle_calls(Graph& graph, const std::vector<Group>& groups);

} // namespace freshet::graph
