// Finds where one element of a launch gathers and scatters, so that ranks can exchange just that.
#pragma once

#include "analysis/accesses.h"
#include "graph/launch.h"
#include "ir/walk.h"

#include <set>

namespace freshet::graph {

struct Footprints {
    std::map<int, analysis::Access> by_port = {};
    std::set<int> alike = {}; ///< they hold only if these ports have the sweep's shape
    bool counts_in_ints = false;
    bool adds_to_scatters = false;
};

Footprints find_footprints(const Launch& launch, const ir::Module& module,
                           ir::WorkEstimates& estimates);

} // namespace freshet::graph
