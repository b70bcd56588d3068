// Decides which streams are not stored but computed wherever they are read: views, and what is
// cheap enough to repeat for a stencil, a gather or a resize.
#pragma once

#include "graph/cost.h"

namespace freshet::graph {

/// Sets each node's `is_recomputed` or `why_not_recomputed`, and its operands' `threats` and
/// `is_counted`. A streamFlatten that is stored becomes a sweep over its blocks.
void choose_recomputed(Graph& graph, ir::Module& module, Costs& costs);

} // namespace freshet::graph
