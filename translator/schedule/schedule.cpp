#include "schedule/schedule.h"

#include "schedule/algorithms.h"
#include "schedule/reduction.h"

namespace freshet::schedule {
namespace {

using Schedule = void (*)(Driver&);

Schedule schedule_for(const Job& job, bool is_cpu) {
    using Kind = ir::Collective::Kind;
    switch (job.nest.collect() ? job.nest.collective().kind : Kind::push) {
    case Kind::scan:
    case Kind::exclusive_scan: return is_cpu ? scan_on_cpu : scan_on_gpu;
    case Kind::scatter: return is_cpu ? scatter_on_cpu : scatter_on_gpu;
    case Kind::gather_op: return is_cpu ? gather_op_on_cpu : gather_op_on_gpu;
    case Kind::sort: return sort;
    case Kind::filter: return filter;
    case Kind::push: break; // which is a map that runs twice
    }
    if (job.sizes.declared_group > 0) return map_in_groups;
    if (job.nest.reduces()) return is_cpu ? reduce_on_cpu : reduce_on_gpu;
    return is_cpu ? map_on_cpu : map_on_gpu;
}

} // namespace

void add_job(Scheduling& scheduling, const Job& job) {
    if (job.nest.is_empty()) return;
    Driver driver(scheduling, job, driver_of(job, scheduling.machine));
    if (!job.nest.collects(ir::Collective::Kind::sort)) driver.take_arguments();
    if (job.nest.collects(ir::Collective::Kind::push)) add_offsets_driver(driver);
    schedule_for(job, driver.is_cpu())(driver);
    driver.finish();
}

std::string driver_of(const Job& job, Machine machine) {
    return for_machine(job.name + "_on", machine);
}

std::string follow_up_of(const Job& job, bool is_for_mpi, Machine machine) {
    if (job.nest.collects(ir::Collective::Kind::push)) return offsets_driver(machine);
    return is_for_mpi && job.nest.reduces() ? join_driver(job, machine) : "";
}

std::string entry_symbol(const ir::Function& entry) { return entry.name.substr(1); }

} // namespace freshet::schedule
