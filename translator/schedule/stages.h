// Chooses the entry points that carry out a collective.
#pragma once

#include "schedule/schedule.h"

#include <map>
#include <set>

namespace freshet::schedule {

/// Launches that sort the same types share their entry points.
struct SorterNames {
    std::map<std::string, std::string> by_types;
    std::set<std::string> taken;
};

Stages stages_of(const ir::Collective& collective, const ir::Module& module, SorterNames& sorters);

/// Gives false if the launch needs a map's entry points too.
bool add_stages(ir::Module& module, const graph::Launch& launch, const Entries& entries,
                Machine machine);

} // namespace freshet::schedule
