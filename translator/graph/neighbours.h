// Why two calls that follow one another stay apart, though nothing has tried to join them. Moving
// what stands between them is good advice only if they would then fuse.
#pragma once

#include "graph/graph.h"

namespace freshet::graph {

/// For calls in one run.
Refusal why_not_linked(const Graph& graph, int earlier, int later);

/// For calls that `obstacle` has kept from being tried. `transfer` is that, if it is one.
Refusal why_parted(const Graph& graph, int earlier, int later, Refusal obstacle,
                   const stream::Transfer* transfer = nullptr);

} // namespace freshet::graph
