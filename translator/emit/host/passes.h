// The driver of a kernel that was split, which runs its passes in turn.
#pragma once

#include "emit/host/kernel_fields.h"
#include "graph/split/plan_passes.h"

namespace freshet::emit {

struct SplitDrivers {
    const graph::Splits* splits;
    const std::vector<schedule::Job>* jobs; ///< of the passes

    /// Defines `name`_kernel, for a launcher whose nest was split.
    [[nodiscard]] std::string definitions(const graph::Launcher& launcher, const std::string& name,
                                          KernelFields whole, const Unit& unit) const;
};

} // namespace freshet::emit
