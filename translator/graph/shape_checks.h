// The checks that a launcher makes on behalf of its calls. graph/failures.h says which and why.
#pragma once

#include "graph/slots.h"

namespace freshet::graph {

/// For the `checked` among `calls`, which are those that the slots were made for.
void add_shape_checks(const Graph& graph, const std::vector<int>& calls,
                      const std::set<int>& checked, Slots& slots, Launch& launch);

/// For a kernel's own launcher, whose launch checks all but the shapes of tables.
void add_table_checks(Launch& launch);

} // namespace freshet::graph
