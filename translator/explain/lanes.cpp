#include "explain/lanes.h"

#include "ir/lanes/words.h"
#include "ir/passes.h"
#include "schedule/scheduler.h"

#include <algorithm>

namespace freshet::explain {
namespace {

/// Of a job whose schedule has not asked for lanes.
std::optional<Lanes> without_lanes(const schedule::Job& job, const ir::Module& module) {
    const nest::Nest& nest = job.nest;
    if (module.is_checked) return Lanes{.why_scalar = "--checked reports on one element at a time"};
    if (job.sizes.declared_group > 0) return Lanes{.why_scalar = "its threads share memory"};
    if (!nest.element().empty() && module[nest.element()].scatters())
        return Lanes{.why_scalar = "it scatters"};
    return nest.reduces() ? std::optional(Lanes{.why_scalar = "each result has few elements"})
                          : std::nullopt;
}

} // namespace

std::vector<std::optional<Lanes>>
find_lanes(ir::Module module, const std::vector<schedule::Job>& jobs,
           const std::function<bool(const schedule::Job&)>& is_split, const Options& options) {
    const std::vector machines{schedule::Machine::cpu_threads};
    ir::lower_gathers(module);
    schedule::Scheduler scheduler(module, machines, options);
    const auto is_scheduled = [&](const schedule::Job& job) {
        return !job.nest.is_empty() && !is_split(job);
    };
    for (const schedule::Job& job : jobs) {
        if (is_scheduled(job)) scheduler.add(job);
    }
    scheduler.kernels_for(machines);
    std::vector<std::optional<Lanes>> all;
    for (const schedule::Job& job : jobs) {
        const auto found = scheduler.lanes().find(&job);
        if (found == scheduler.lanes().end()) {
            all.push_back(is_scheduled(job) ? without_lanes(job, module) : std::nullopt);
            continue;
        }
        const ir::LaneReport& report = found->second;
        if (!report.why_scalar.empty()) {
            all.emplace_back(Lanes{.why_scalar = report.why_scalar});
        } else {
            Lanes lanes{report.lanes * ir::lanes::widest_register};
            std::ranges::set_difference(report.gathered, report.tiled,
                                        std::back_inserter(lanes.gathered));
            all.emplace_back(std::move(lanes));
        }
    }
    return all;
}

} // namespace freshet::explain
