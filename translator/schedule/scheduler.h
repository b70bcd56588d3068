// Schedules all of a file's jobs, for one target at a time. The machines of one schedule, the
// CPU's or the GPU's, have entry points with the same parameters, and so share one set of drivers.
#pragma once

#include "ir/lanes/widen.h"
#include "schedule/schedule.h"
#include "support/options.h"

namespace freshet::schedule {

class Scheduler {
public:
    /// `kernels` needs outputs returned and gathers lowered. `machines` are those of all targets.
    Scheduler(const ir::Module& kernels, const std::vector<Machine>& machines,
              const Options& options);

    void add(const Job& job) { jobs_.push_back(&job); }

    /// The kernels, with entry points for each of one target's machines.
    ir::Module kernels_for(const std::vector<Machine>& machines);
    /// What became of a job's loops, when the kernels of a CPU were last asked for.
    [[nodiscard]] const std::map<const Job*, ir::LaneReport>& lanes() const { return lanes_; }
    /// For the machines that have been asked for.
    [[nodiscard]] const ir::Module& drivers() const { return drivers_; }

private:
    const ir::Module* kernels_;
    std::set<Machine> gpus_;
    std::int64_t argument_bytes_;
    std::vector<const Job*> jobs_;
    std::map<const Job*, ir::LaneReport> lanes_;
    ir::Module drivers_;
    std::set<bool> driven_; ///< by runs_tasks
};

} // namespace freshet::schedule
