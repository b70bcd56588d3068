// The tables that tell the runtime's MPI layer about a kernel.
#pragma once

#include "emit/unit.h"
#include "graph/mpi/sharing.h"
#include "schedule/schedule.h"

namespace freshet::emit {

struct SharingTables {
    const graph::Sharings* sharings;
    const std::vector<schedule::Job>* scouts;

    [[nodiscard]] bool has(const graph::Launcher& launcher) const {
        return sharings->by_nest.contains(launcher.name);
    }
    /// Defines NAME_mpi::sharing.
    [[nodiscard]] std::string definitions(const graph::Launcher& launcher, const std::string& name,
                                          const std::string& operation, const Unit& unit) const;
};

} // namespace freshet::emit
