#include "schedule/schedule.h"

#include "ir/walk.h"
#include "schedule/algorithms.h"
#include "schedule/sizes.h"
#include "schedule/stages.h"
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

bool may_have_columns(const graph::Launch& launch) {
    return !launch.reductions.empty() && !launch.is_guarded() &&
           std::ranges::none_of(launch.slots, &graph::Slot::is_variable);
}

} // namespace

std::vector<Entries> describe_entries(const graph::Plan& plan, ir::Module& module,
                                      const SettingsOf& settings_of) {
    const std::set<std::string> rounders = find_narrowers(module, ir::Scalar::f32);
    const std::set<std::string> counters = find_narrowers(module, ir::Scalar::i32);
    ir::WorkEstimates estimates(module);
    ir::Interiors interiors(module);
    std::vector<Entries> all;
    SorterNames sorters;
    for (const graph::Launch& launch : plan.launches) {
        Entries entries{in_ascii(launch.name) + "_dense", in_ascii(launch.name) + "_general"};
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
        if (launch.has_own_combiner()) entries.combiner = in_ascii(launch.name) + "_partials";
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
            entries.dense.clear();
            if (name == launch.element && !module.is_checked &&
                estimates.of(name).size <= largest_interior)
                entries.interior = interiors.of(name);
        }
        if (entries.sizes.local_bytes > 0) entries.is_small = false;
        if (launch.collective) {
            add_work(launch.collective->op);
            entries.stages = stages_of(*launch.collective, module, sorters);
            // A CPU device keeps the variables of all a group's threads on one stack.
            int& group = entries.stages.tiling.group;
            while (group > 1 &&
                   group * std::int64_t{entries.sizes.local_bytes} > limits::local_bytes)
                group /= 2;
            if (launch.element.empty()) entries.dense = entries.general = {};
        }
        if (!launch.is_external)
            choose_sizes(entries, launch, module, estimates, settings_of(launch));
        all.push_back(launch.is_external ? Entries{} : std::move(entries));
    }
    return all;
}

void add_entries(ir::Module& module, const graph::Launch& launch, const Entries& entries,
                 Machine machine) {
    if (launch.is_external) return;
    if (launch.collective && add_stages(module, launch, entries, machine)) return;
    for (const auto& [name, form] : {std::pair(entries.dense, Entry::Form::dense),
                                     std::pair(entries.general, Entry::Form::general),
                                     std::pair(entries.combiner, Entry::Form::combiner)}) {
        if (name.empty()) continue;
        Entry entry(module, launch, entries, machine, form);
        const bool is_cpu = entry.is_cpu();
        if (entries.group_size > 0) {
            map_in_groups(entry, is_cpu);
        } else if (launch.reductions.empty()) {
            is_cpu ? map_on_cpu(entry) : map_on_gpu(entry);
        } else {
            is_cpu ? reduce_on_cpu(entry) : reduce_on_gpu(entry);
        }
        entry.finish(name);
    }
    const auto add_general = [&](const char* suffix, void (*algorithm)(Entry&)) {
        Entry entry(module, launch, entries, machine, Entry::Form::general);
        algorithm(entry);
        entry.finish(entries.general + suffix);
    };
    const bool is_gpu = !runs_tasks(machine);
    if (is_gpu && entries.tiles) add_general("_tiles", map_in_tiles);
    if (is_gpu && !launch.reductions.empty()) add_general("_rows", reduce_rows_on_gpu);
    if (may_have_columns(launch)) add_general("_columns", reduce_columns);
}

std::string entry_symbol(const ir::Function& entry) { return entry.name.substr(1); }

} // namespace freshet::schedule
