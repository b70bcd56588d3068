// The tables that tell the runtime how to run a kernel that was split.
#pragma once

#include "graph/split/plan_passes.h"
#include "schedule/schedule.h"

namespace freshet::emit {

struct PassTables {
    const graph::Splits* splits;
    const std::vector<schedule::Entries>* entries; ///< of the passes

    [[nodiscard]] const schedule::Entries& last_pass(const graph::Launch& launch) const;
    /// Defines `name`_kernel, for a launch that was split.
    [[nodiscard]] std::string definitions(const graph::Launch& launch,
                                          const schedule::Entries& whole, const std::string& name,
                                          const std::string& operation,
                                          const std::string& sharing) const;
};

} // namespace freshet::emit
