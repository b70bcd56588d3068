// A kernel whose threads share memory. Its body stands in the entry point, which is the only place
// where OpenCL can declare such memory.
#include "analysis/effort.h"
#include "ir/passes.h"
#include "ir/walk.h"
#include "schedule/algorithms.h"
#include "schedule/phases.h"
#include "schedule/threads.h"
#include "support/limits.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

/// The work of one thread, whose number among all is `i`.
ir::Block thread_body(const Entry& entry, const Value& i, const Value& member) {
    const ir::Function& kernel = entry.module[entry.nest.element()];
    ir::Function thread;
    ir::Writer out(thread.body);
    const Entry::Place place = entry.general(out, position_in_box(entry.module, i, entry.box()));
    const ir::VarSet changed = ir::variables_written(kernel.body, entry.module);
    ir::VarMap<ir::Var> bound;
    for (const ir::Parameter& parameter : kernel.parameters) {
        const ir::Var& variable = parameter.variable;
        ir::Expr value = parameter.handed == ir::Handed::place_in_group
                             ? ir::Expr(point([&](int axis) { return axis == 0 ? member : 0; }))
                             : entry.argument(parameter, place);
        if (changed.contains(variable) && variable->kind == ir::Variable::Kind::value) {
            value = out.declare(variable->name, value);
        } else if (!value->variable()) {
            value = out.let(variable->name + "_value", value);
        }
        bound[variable] = value->variable();
    }
    out.blank_line();
    std::ranges::move(ir::inlined(kernel.body, std::move(bound)), std::back_inserter(thread.body));
    ir::remove_dead_locals(thread, entry.module);
    return std::move(thread.body);
}

void run_groups(Entry& entry) {
    const bool is_cpu = entry.is_cpu();
    const int size = entry.module[entry.nest.element()].group_size;
    ir::Block body;
    if (is_cpu) {
        const ir::Var member = ir::variable("member", ir::int_type);
        const Value first = entry.out.let("first", entry.task() * size);
        body = in_phases(thread_body(entry, first + member, member), member, size);
    } else {
        const Value i = entry.out.let("i", global_thread());
        const Value member =
            entry.out.let("member", ir::make(ir::Intrinsic{"local_thread"}, ir::int_type));
        body = thread_body(entry, i, member);
        if (entry.machine == Machine::gpu_groups) meet_at_end(body);
    }
    std::ranges::move(body, std::back_inserter(entry.function.body));
    entry.function.group_size = size;
    entry.function.is_launched_in_groups = !is_cpu;
}

} // namespace

void map_in_groups(Driver& driver) {
    const Value size = index(driver.job.sizes.declared_group);
    const EntryPoint entry_point{driver.job.name + "_groups", run_groups, Entry::Form::general};
    driver.launch(driver.out, entry_point, fact("elements") / size,
                  driver.is_cpu() ? flag(true) : size);
    if (!driver.is_cpu()) return;
    // One thread keeps what all the group's threads carry past a barrier.
    analysis::Meter meter(driver.scheduling.kernels);
    if (meter.of('.' + driver.symbol_of(entry_point)).local_bytes <= limits::group_local_bytes)
        return;
    driver.function.body = {{ir::Evaluate{request("refuse_group", {}, {size})}}};
}

} // namespace freshet::schedule
