#include "schedule/job.h"

#include "ir/tallies.h"
#include "ir/walk.h"
#include "schedule/driver.h"
#include "schedule/sizes.h"
#include "schedule/sorters.h"
#include "support/ascii.h"
#include "support/limits.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

/// Twice the code is not worth it for a kernel that waits for arithmetic anyway.
constexpr int largest_interior = 8000;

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

Takes takes_of(const Job& job) {
    if (job.nest.collects(ir::Collective::Kind::sort) ||
        std::ranges::any_of(job.forecast.cases, &nest::Forecast::Case::may_be_unaligned))
        return Takes::anything;
    ir::Module scratch;
    const Value is_other = ir::negation(dense_test(job.nest, scratch));
    return job.positions.are_needed || may_hold(job.forecast, is_other, scratch) ? Takes::aligned
                                                                                 : Takes::dense;
}

Weight weight_of(const nest::Nest& nest, analysis::Meter& meter) {
    Weight weight;
    const auto add = [&](const std::string& function) {
        if (function.empty()) return;
        const analysis::Effort& effort = meter.of(function);
        weight.work += static_cast<int>(effort.work());
        if (effort.local_bytes > limits::copied_local_bytes)
            weight.local_bytes = std::max(weight.local_bytes, static_cast<int>(effort.local_bytes));
    };
    for (const nest::Reduce& each : nest.reductions()) {
        add(each.combiner);
        add(each.operand);
    }
    add(nest.element());
    add(nest.consumer());
    if (nest.collect()) add(nest.collective().op);
    weight.task_work = weight.work;
    return weight;
}

bool takes_position(const ir::Function& function) {
    return std::ranges::count(function.parameters, ir::Role::position, &ir::Parameter::role) > 0;
}

void find_interiors(Job& job, ir::Module& module) {
    const nest::Nest& nest = job.nest;
    job.interior = ir::interior_of(module, nest.element());
    // Only a map in lanes loses little by a wrong guess. A rank lacks what is never really read.
    if (!nest.reductions().empty() || nest.collect() || module[nest.element()].scatters() ||
        module.is_for_mpi)
        return;
    auto guessed = ir::guessed_interior_of(module, nest.element());
    if (guessed && (!job.interior || job.interior->function != guessed->function))
        job.guessed_interior = std::move(guessed);
}

void find_tallies(Job& job, ir::Module& module) {
    const nest::Nest& nest = job.nest;
    if (nest.element().empty() || nest.reduces() || nest.collect() ||
        job.sizes.declared_group > 0 || module.is_checked || module.is_for_mpi)
        return;
    const auto op = ir::tallying_operator(module[nest.element()]);
    if (!op) return;
    const std::string& interior = job.interior ? job.interior->function : nest.element();
    job.tallies = {*op, ir::with_own_tallies(module, nest.element()),
                   ir::with_own_tallies(module, interior)};
}

} // namespace

void prepare_jobs(std::vector<Job>& jobs, ir::Module& module, const SettingsOf& settings_of) {
    if (jobs.empty()) return;
    const std::set<std::string> rounders = find_narrowers(module, ir::Scalar::f32);
    const std::set<std::string> counters = find_narrowers(module, ir::Scalar::i32);
    analysis::Meter meter(module);
    SorterNames sorters;
    for (Job& job : jobs) {
        const nest::Nest& nest = job.nest;
        if (nest.is_empty()) continue;
        job.name = in_ascii(nest.name);
        job.weight = weight_of(nest, meter);
        if (!nest.element().empty()) job.sizes.declared_group = module[nest.element()].group_size;
        for (const std::string& name : {nest.element(), nest.consumer()}) {
            if (name.empty()) continue;
            job.positions.become_floats |= rounders.contains(name);
            job.positions.become_ints |= counters.contains(name);
            if (job.sizes.declared_group == 0 && !takes_position(module[name])) continue;
            job.positions.are_needed = true;
            if (name == nest.element() && !module.is_checked &&
                meter.of(name).size <= largest_interior)
                find_interiors(job, module);
        }
        if (nest.collect() && nest.collective().is_built_in() && !nest.collective().is_scan())
            job.sorter = sorters.of(nest.collective());
        find_tallies(job, module);
        job.takes = takes_of(job);
        choose_sizes(job, module, meter, settings_of(nest));
    }
}

void cut_like(Job& last_pass, const Job& whole) {
    last_pass.positions.are_needed |= whole.positions.are_needed;
    last_pass.weight.task_work = whole.weight.task_work;
    last_pass.sizes.span = whole.sizes.span;
    last_pass.sizes.group = whole.sizes.group;
    last_pass.takes = takes_of(last_pass);
}

} // namespace freshet::schedule
