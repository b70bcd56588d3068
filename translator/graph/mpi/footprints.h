// Finds where one element of a nest gathers and scatters, so that ranks can exchange just that.
#pragma once

#include "analysis/accesses.h"
#include "ir/walk.h"
#include "nest/nest.h"

#include <set>

namespace freshet::graph {

struct Footprints {
    std::map<int, analysis::Access> by_binding = {};
    std::set<int> alike = {}; ///< they hold only if these bindings have the sweep's shape
    bool counts_in_ints = false;
    bool adds_to_scatters = false;
};

Footprints find_footprints(const nest::Nest& nest, const ir::Module& module,
                           analysis::Meter& meter);

} // namespace freshet::graph
