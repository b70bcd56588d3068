#include "schedule/schedule.h"

#include "ir/walk.h"
#include "schedule/algorithms.h"
#include "schedule/reduction.h"
#include "schedule/sizes.h"
#include "schedule/sorters.h"
#include "support/ascii.h"
#include "support/limits.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

/// Twice the code is not worth it for a kernel that waits for arithmetic anyway.
constexpr int largest_interior = 8000;
constexpr int largest_in_lockstep = 2000;

/// The kernels that convert a position to `scalar`, directly or through those that they call.
std::set<std::string> find_narrowers(const ir::Module& module, ir::Scalar scalar) {
    std::set<std::string> found;
    for (const ir::Function& function : module.functions()) {
        ir::for_each_expression(function.body, [&](const ir::Expr& e) {
            const bool narrows = e->as<ir::Convert>() && e->type.scalar == scalar &&
                                 e->operands[0]->type == ir::index_type;
            if (narrows || (e->as<ir::Call>() && found.contains(e->as<ir::Call>()->function))) {
                found.insert(function.name);
            }
        });
    }
    return found;
}

Takes takes_of(const Entries& entries, const graph::Launch& launch) {
    if (launch.collective && launch.element.empty()) return Takes::anything; // a sort
    if (std::ranges::any_of(entries.forecast.cases, &graph::Forecast::Case::may_be_unaligned))
        return Takes::anything;
    ir::Module scratch;
    const Value is_other = ir::negation(dense_test(launch, scratch));
    return entries.needs_positions || may_hold(entries.forecast, is_other, scratch) ? Takes::aligned
                                                                                    : Takes::dense;
}

using Schedule = void (*)(Driver&);

Schedule schedule_for(const graph::Launch& launch, const Entries& entries, bool is_cpu) {
    using Kind = ir::Collective::Kind;
    switch (launch.collective ? launch.collective->kind : Kind::push) {
    case Kind::scan:
    case Kind::exclusive_scan: return is_cpu ? scan_on_cpu : scan_on_gpu;
    case Kind::scatter: return is_cpu ? scatter_on_cpu : scatter_on_gpu;
    case Kind::gather_op: return is_cpu ? gather_op_on_cpu : gather_op_on_gpu;
    case Kind::sort: return sort;
    case Kind::filter: return filter;
    case Kind::push: break; // which is a map that runs twice
    }
    if (entries.group_size > 0) return map_in_groups;
    if (launch.reductions.empty()) return is_cpu ? map_on_cpu : map_on_gpu;
    return is_cpu ? reduce_on_cpu : reduce_on_gpu;
}

bool is(const graph::Launch& launch, ir::Collective::Kind kind) {
    return launch.collective && launch.collective->kind == kind;
}

} // namespace

std::vector<Entries> describe_entries(const graph::Plan& plan,
                                      const std::vector<graph::Forecast>& forecasts,
                                      ir::Module& module, const SettingsOf& settings_of) {
    const std::set<std::string> rounders = find_narrowers(module, ir::Scalar::f32);
    const std::set<std::string> counters = find_narrowers(module, ir::Scalar::i32);
    ir::WorkEstimates estimates(module);
    ir::Interiors interiors(module);
    std::vector<Entries> all;
    SorterNames sorters;
    for (const graph::Launch& launch : plan.launches) {
        Entries entries{in_ascii(launch.name), forecasts[all.size()]};
        const auto add_work = [&](const std::string& function) {
            if (function.empty()) return;
            const auto estimate = estimates.of(function);
            entries.work += estimate.work;
            if (estimate.local_bytes > limits::copied_local_bytes)
                entries.sizes.local_bytes =
                    std::max(entries.sizes.local_bytes, estimate.local_bytes);
        };
        for (const auto& reduction : launch.reductions) {
            add_work(reduction.kernel);
            add_work(reduction.operand);
        }
        if (!launch.element.empty()) {
            entries.group_size = module[launch.element].group_size;
            entries.is_small =
                !module.is_checked && estimates.of(launch.element).size <= largest_in_lockstep;
        }
        for (const std::string& name : {launch.element, launch.consumer}) {
            if (name.empty()) continue;
            add_work(name);
            entries.rounds_positions |= rounders.contains(name);
            entries.counts_in_ints |= counters.contains(name);
            if (entries.group_size == 0 &&
                std::ranges::count(module[name].parameters, ir::Role::position,
                                   &ir::Parameter::role) == 0)
                continue;
            entries.needs_positions = true;
            if (name == launch.element && !module.is_checked &&
                estimates.of(name).size <= largest_interior)
                entries.interior = interiors.of(name);
        }
        if (entries.sizes.local_bytes > 0) entries.is_small = false;
        if (launch.collective) {
            add_work(launch.collective->op);
            if (launch.collective->is_built_in() && !launch.collective->is_scan())
                entries.sorter = sorters.of(*launch.collective);
        }
        entries.task_work = entries.work;
        entries.takes = takes_of(entries, launch);
        if (!launch.is_external)
            choose_sizes(entries, launch, module, estimates, settings_of(launch));
        all.push_back(launch.is_external ? Entries{} : std::move(entries));
    }
    return all;
}

void cut_like(Entries& last_pass, const Entries& whole, const graph::Launch& launch) {
    last_pass.needs_positions |= whole.needs_positions;
    last_pass.task_work = whole.task_work;
    last_pass.sizes.span = whole.sizes.span;
    last_pass.sizes.group = whole.sizes.group;
    last_pass.takes = takes_of(last_pass, launch);
}

void add_launch(Scheduling& scheduling, const graph::Launch& launch, const Entries& entries) {
    if (launch.is_external) return;
    Driver driver(scheduling, launch, entries, driver_of(entries, scheduling.machine));
    if (!is(launch, ir::Collective::Kind::sort)) driver.take_arguments();
    if (is(launch, ir::Collective::Kind::push)) add_offsets_driver(driver);
    schedule_for(launch, entries, driver.is_cpu())(driver);
    driver.finish();
}

std::string driver_of(const Entries& entries, Machine machine) {
    return for_machine(entries.name + "_on", machine);
}

std::string follow_up_of(const graph::Launch& launch, const Entries& entries, bool is_for_mpi,
                         Machine machine) {
    if (is(launch, ir::Collective::Kind::push)) return offsets_driver(machine);
    return is_for_mpi && !launch.reductions.empty() ? join_driver(launch, entries, machine) : "";
}

std::string entry_symbol(const ir::Function& entry) { return entry.name.substr(1); }

} // namespace freshet::schedule
