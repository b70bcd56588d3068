// A call throws if its streams have the wrong shapes. A fused kernel runs later than most of its
// calls, yet a program must see what the calls would have done one by one: everything before the
// call that throws, and nothing after it.
//
// So a call that may fail is checked before anything can be seen of what follows it. Its launcher
// does that if it starts soon enough, and otherwise a function that only checks. A result that a
// handler could see never waits past a failure, unless its own launcher finds that failure and
// can then make the calls one by one.
//
// Where errors stick to streams, nothing is thrown. A launcher then checks its own calls, and if
// one would fail it makes them all one by one.
#pragma once

#include "graph/grouping.h"

namespace freshet::graph {

/// Finds what may throw, and whose results could be seen if something does.
void find_failures(Graph& graph);

/// Why the results of these nodes cannot wait until the last. Empty if they can.
Refusal why_not_deferred(const Graph& graph, const std::vector<int>& nodes);

/// Calls that are checked ahead of their sweeps.
struct EarlyCheck {
    int after; ///< the call whose place it takes, or follows
    std::set<int> checked;
    std::vector<int> waiting; ///< the calls so far that have not run, and may give those shapes
};

/// Gives each group the calls that its launcher checks.
std::vector<EarlyCheck> place_checks(const Graph& graph, std::vector<Group>& groups);

} // namespace freshet::graph
