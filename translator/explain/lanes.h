// How each job uses a CPU's SIMD lanes. The only sure way to tell is to schedule it.
#pragma once

#include "explain/report.h"
#include "schedule/job.h"
#include "support/options.h"

namespace freshet::explain {

/// By the place of the job. One that has no loop of its own over elements has none.
std::vector<std::optional<Lanes>>
find_lanes(ir::Module module, const std::vector<schedule::Job>& jobs,
           const std::function<bool(const schedule::Job&)>& is_split, const Options& options);

} // namespace freshet::explain
