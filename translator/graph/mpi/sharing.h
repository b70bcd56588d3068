// What the runtime's MPI layer needs to know of each nest.
#pragma once

#include "graph/mpi/footprints.h"
#include "graph/plan.h"

namespace freshet::graph {

struct Sharing {
    Footprints footprints;
    int scout = none; ///< in Sharings::scouts
};

struct Sharings {
    std::map<std::string, Sharing> by_nest = {}; ///< empty without --mpi
    std::vector<nest::Nest> scouts = {};
};

/// Adds the scouts' functions to the module. Must come before outputs become results.
Sharings plan_sharing(const Plan& plan, ir::Module& module);

} // namespace freshet::graph
