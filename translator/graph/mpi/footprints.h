// Finds where one element of a launch gathers and scatters, so that ranks can exchange just that.
#pragma once

#include "graph/launch.h"
#include "ir/walk.h"

#include <array>
#include <set>

namespace freshet::graph {

/// `scale` times the position's coordinate along `axis`, plus something from `low` to `high`.
struct SubscriptRange {
    int axis = 0;
    std::int64_t scale = 0;
    std::int64_t low = 0;
    std::int64_t high = 0;
};

struct Footprint {
    /// x first. One that is empty may be anything.
    std::array<std::optional<SubscriptRange>, 4> subscripts;
    bool wraps = false;
};

struct Footprints {
    std::map<int, Footprint> by_port;
    std::set<int> alike; ///< they hold only if these ports have the sweep's shape
    bool counts_in_ints = false;
    bool adds_to_scatters = false;
};

Footprints find_footprints(const Launch& launch, const ir::Module& module,
                           ir::WorkEstimates& estimates);

} // namespace freshet::graph
