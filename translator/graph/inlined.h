// Every call of a routine is planned as if its statements stood there. Where that turns out to gain
// nothing, the call stays a call, and does what its sweeps would have done.
#pragma once

#include "graph/grouping.h"

namespace freshet::graph {

/// Keeps an instance if a sweep reaches into or across it, if a pragma asks for fusion, or if it
/// shares a result on the device with its caller. A routine that no call is left of goes. Marks the
/// nodes that so never run.
void leave_idle_calls(Graph& graph, const std::vector<Group>& groups);

} // namespace freshet::graph
