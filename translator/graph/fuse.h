// Fuses a group.
#pragma once

#include "graph/grouping.h"
#include "graph/launch.h"

namespace freshet::graph {

struct Fusion {
    Launch launch; ///< with no names or steps yet
    std::vector<ArgumentOf> arguments;
    std::map<ArgumentOf, int> slots;
    ir::Function element;
    ir::Function epilogue;
    ir::Function consumer;
};

Fusion fuse(const Graph& graph, const Group& group, const ir::Module& module);

} // namespace freshet::graph
