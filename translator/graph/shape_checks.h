// The checks that a launcher makes on behalf of its calls. graph/failures.h says which and why.
#pragma once

#include "graph/host_values.h"

namespace freshet::graph {

/// For the `checked` among `calls`, which are those that the values were made for.
void add_shape_checks(const Graph& graph, const std::vector<int>& calls,
                      const std::set<int>& checked, HostValues& values, Launcher& launcher);

/// For a kernel's own launcher, for which the runtime checks all but the shapes of tables.
void add_table_checks(Launcher& launcher);

} // namespace freshet::graph
