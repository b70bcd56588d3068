// Whether nodes may fuse: whether one sweep would give what the separate calls give.
#pragma once

#include "graph/graph.h"

namespace freshet::graph {

/// What only the running program can tell.
struct Condition {
    enum class Kind : std::uint8_t {
        same_shape,
        apart,
        not_empty,
        one_row, ///< what is pushed to the first, from a sweep of the second's shape
        single,  ///< the target has one element
    };

    Kind kind;
    const Operand* first;
    const Operand* second;
    /// Of each: the node whose output it is, if that gives it its shape.
    int first_shaper = none;
    int second_shaper = none;
};

struct Verdict {
    Refusal refusal = {};
    std::vector<Condition> conditions = {};
    /// How many of the nodes, at the end, work on the results of the reductions before them.
    std::size_t on_results = 0;
    /// The refusal rests on a stream being stored, which it need not be if both were in one run.
    bool needs_one_run = false;
};

/// For `nodes` carried out in this order, element by element, where the last stands.
Verdict may_fuse(const Graph& graph, const std::vector<int>& nodes);

/// Why `moved` cannot wait until after `passed`. Empty if it can.
Refusal why_not_after(const Graph& graph, int moved, int passed);

/// Why the readers of a node's outputs cannot compute them for themselves. Empty if they can,
/// given that what the node reads lasts until then.
Refusal why_not_recomputable(const Graph& graph, int node);

} // namespace freshet::graph
