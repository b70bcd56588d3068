#pragma once

#include "explain/report.h"
#include "graph/mpi/sharing.h"

namespace freshet::explain {

/// Says what ranks send each other for a sweep.
void add_exchanges(Sweep& result, const graph::Sweep& sweep, const graph::Launcher& launcher,
                   const graph::Sharing& sharing, const graph::Graph& graph);

} // namespace freshet::explain
