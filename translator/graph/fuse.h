// Fuses a group.
#pragma once

#include "graph/grouping.h"
#include "graph/launcher.h"

namespace freshet::graph {

struct Fusion {
    Launcher launcher; ///< with no names or steps yet
    std::vector<ArgumentOf> arguments = {};
    std::map<ArgumentOf, int> values = {};
    std::vector<ir::Function> functions = {}; ///< for each Compute of the nest, in order
};

Fusion fuse(const Graph& graph, const Group& group, const ir::Module& module);

} // namespace freshet::graph
