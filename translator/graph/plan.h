// The plan: the launchers that the host can call, fused ones too, and which of them each call
// statement becomes.
#pragma once

#include "graph/grouping.h"
#include "graph/launcher.h"

namespace freshet::graph {

struct Sweep {
    Group group;
    int launcher = 0;
    std::vector<int> calls = {};            ///< the group's nodes and those that they recompute
    std::vector<ArgumentOf> arguments = {}; ///< for each value that is not computed
};

/// A function that checks the streams of calls whose sweeps come later.
struct Checkpoint {
    int after; ///< the call whose place it takes, or follows
    std::vector<int> calls;
    Launcher launcher = {}; ///< with no nest
    std::vector<ArgumentOf> arguments = {};
};

struct Plan {
    std::vector<Launcher> launchers;
    std::vector<Sweep> sweeps;
    std::vector<Checkpoint> checkpoints;
    std::vector<Separation> separations;
    std::set<int> shapes_only; ///< streams that are never stored
    /// Arguments to evaluate into variables where their call stood.
    std::set<ArgumentOf> captured;
    /// Those of them that are to be copied if they overlap one of these streams.
    std::map<ArgumentOf, std::vector<int>> preserved;
};

/// Rolls recomputed nodes into the graph, and adds the fused kernels' functions to the module.
Plan make_plan(Graph& graph, ir::Module& module, bool fuse);

std::string to_text(const Plan& plan, const Graph& graph);

} // namespace freshet::graph
