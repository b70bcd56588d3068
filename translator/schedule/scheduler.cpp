#include "schedule/scheduler.h"

#include "ir/checks/checks.h"
#include "ir/counted_loop.h"
#include "ir/passes.h"

#include <algorithm>

namespace freshet::schedule {

Scheduler::Scheduler(const ir::Module& kernels, const std::vector<Machine>& machines,
                     const Options& options)
    : kernels_(&kernels),
      argument_bytes_(
          budget_for(options.limits, options.opencl, options.cuda || options.hip).argument_bytes) {
    std::ranges::remove_copy_if(machines, std::inserter(gpus_, gpus_.end()), runs_tasks);
}

ir::Module Scheduler::kernels_for(const std::vector<Machine>& machines) {
    ir::Module own = *kernels_;
    if (std::ranges::any_of(machines, runs_tasks) && !own.is_checked)
        own.for_each_function([&](ir::Function& each) { ir::unroll_short_loops(each, own); });
    std::unordered_map<std::string, const Job*> owners; // of the functions that schedules add
    for (const Machine machine : machines) {
        ir::Module repeated;
        const bool is_first = driven_.insert(runs_tasks(machine)).second;
        Scheduling scheduling{own, is_first ? drivers_ : repeated, machine, gpus_, argument_bytes_};
        for (const Job* job : jobs_) {
            const std::size_t first = own.functions().size();
            add_job(scheduling, *job);
            for (std::size_t at = first; at < own.functions().size(); ++at)
                owners[own.functions()[at].name] = job;
        }
    }
    ir::validate_launches(drivers_, own);
    ir::remove_unused_geometry(own);
    if (own.is_checked) ir::add_log(own);
    for (const Machine machine : machines) {
        if (!runs_tasks(machine)) continue;
        for (const auto& [function, report] : ir::widen_loops(own, facts_of(machine).lanes)) {
            if (owners.contains(function)) lanes_[owners.at(function)].add(report);
        }
    }
    ir::withdraw_unproved_lanes(own);
    return own;
}

} // namespace freshet::schedule
