// Decides which nodes share a sweep.
#pragma once

#include "graph/cost.h"
#include "graph/legality.h"

namespace freshet::graph {

struct Group {
    std::vector<int> nodes; ///< in the order of their work. It runs where the last stands
    std::vector<Condition> conditions = {};
    std::size_t on_results = 0; ///< as in a Verdict
    std::set<int> checked = {}; ///< the calls that may fail, and have not been checked before it
};

struct Separation {
    int earlier;
    int later;
    Refusal refusal;
};

struct Grouping {
    std::vector<Group> groups; ///< in the order that they run
    /// For each producer and consumer, and each pair of neighbours, in different groups.
    std::vector<Separation> separations;
};

/// Also decides which of the instances of routines are kept.
Grouping form_groups(Graph& graph, Costs& costs, bool fuse);

} // namespace freshet::graph
