// The tables that tell the runtime how to run a kernel that was split.
#pragma once

#include "emit/host/kernel_fields.h"
#include "graph/split/plan_passes.h"

namespace freshet::emit {

struct PassTables {
    const graph::Splits* splits;
    const std::vector<schedule::Job>* jobs; ///< of the passes

    /// Defines `name`_kernel, for a launcher that was split.
    [[nodiscard]] std::string definitions(const graph::Launcher& launcher, const std::string& name,
                                          KernelFields whole, const Unit& unit) const;
};

} // namespace freshet::emit
