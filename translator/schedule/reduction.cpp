#include "schedule/reduction.h"

#include "ir/lanes/columns.h"
#include "ir/lanes/whole_blocks.h"
#include "schedule/algorithms.h"
#include "schedule/sizes.h"
#include "support/ascii.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Writer;

/// Whether its later passes can be those of the reduce function when it runs alone.
bool shares_joiner(const nest::Nest& nest) {
    const std::vector<nest::Reduce> reductions = nest.reductions();
    return reductions.size() == 1 && reductions[0].operand.empty() && nest.epilogue().empty() &&
           std::ranges::none_of(nest.bindings, &nest::Binding::is_in_every_pass);
}

std::string joiner_of(const Job& job) {
    return shares_joiner(job.nest) ? in_ascii(job.nest.reductions()[0].combiner) : job.name;
}

/// Gives the buffers of its partial results.
Values launch_pass(Driver& driver, Writer& out, const EntryPoint& entry_point, const Value& cut,
                   const Value& is_worth_threads, Given given) {
    const nest::Nest& nest = driver.nest;
    Value count = cut.field("parts");
    if (!nest.epilogue().empty()) {
        const Value finishes = request("finish_if", ir::bool_type, {equal(cut.field("cuts"), 1)});
        count = choose(out.let("finishes", finishes), 1, count);
        given.emplace_back("results_extent", fact("finished").field("extent"));
    }
    Values partials;
    for (const auto& each : nest.reductions()) {
        partials.push_back(allocate(out, name_for(nest, partials.size(), "partials"),
                                    driver.scheduling.kernels[each.combiner].result, count));
        given.emplace_back("partials", partials.back());
    }
    given.emplace_back("cut", cut);
    driver.launch(out, entry_point, cut.field("groups"),
                  driver.is_cpu() ? is_worth_threads : cut.field("group"), std::move(given));
    return partials;
}

void write_later_passes(Driver& driver) {
    const nest::Nest& nest = driver.nest;
    driver.take_arguments(true);
    Values values;
    Given given;
    for (const auto& each : nest.reductions()) {
        values.push_back(driver.take_buffer(name_for(nest, values.size(), "values"),
                                            driver.scheduling.kernels[each.combiner].result));
        given.emplace_back("values", values.back());
    }
    const Value length = driver.take_index("length");
    const EntryPoint entry_point{joiner_of(driver.job) + "_partials",
                                 driver.is_cpu() ? join_partials_on_cpu : join_partials_on_gpu,
                                 Entry::Form::combiner};

    const int group = reduction_group(nest, driver.scheduling.kernels);

    ir::Block pass;
    Writer out(pass);
    const Value cut =
        out.let("cut", driver.is_cpu() ? cut_for_cpu_join(driver.module, length)
                                       : cut_for_gpu(driver.module, length, length,
                                                     driver.group_size(entry_point, group)));
    const Value is_worth_it = is_worth_threads({}, fact("results") * length);
    assign_each(out, values, launch_pass(driver, out, entry_point, cut, is_worth_it, given));
    out.assign(length, cut.field("cuts"));
    // The work on the results needs a pass, even over values that are joined already.
    const auto kind =
        nest.epilogue().empty() ? ir::Loop::Kind::test_first : ir::Loop::Kind::test_last;
    driver.out.add({ir::Loop{{}, greater(length, 1), {}, std::move(pass), kind}});
    request_on_list(driver.out, "deliver", values);
    // The runtime starts this driver itself under MPI, so there it needs a function of its own.
    if (shares_joiner(nest) && group == largest_group && !driver.scheduling.kernels.is_for_mpi &&
        driver.passes_by_value(entry_point)) {
        driver.function.instance = {driver.is_cpu() ? "join_on_cpu" : "join_on_gpu",
                                    driver.symbol_of(entry_point)};
        driver.function.comment = "Reduces each result's partial results, in as many passes as "
                                  "that takes.";
    }
}

} // namespace

void reduce_by(Driver& driver, Writer& out, const EntryPoint& first, const Value& cut) {
    const nest::Nest& nest = driver.nest;
    const Value own = out.let("cut", cut);
    const Values partials =
        launch_pass(driver, out, first, own, is_worth_threads(driver.job, fact("elements")), {});
    Values arguments;
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        const nest::Binding& binding = nest.bindings[at];
        if (binding.is_argument() && binding.is_in_every_pass())
            arguments.push_back(driver.operand(at));
    }
    arguments.insert(arguments.end(), partials.begin(), partials.end());
    arguments.push_back(own.field("cuts"));
    const auto join = [&](Writer& to) {
        driver.call(to, join_driver(driver.job, driver.scheduling.machine), arguments,
                    write_later_passes);
    };
    if (nest.epilogue().empty()) return join(out);
    out.when(greater(own.field("cuts"), 1), join,
             [&](Writer& otherwise) { request_on_list(otherwise, "deliver", partials); });
}

std::string join_driver(const Job& job, Machine machine) {
    return for_machine(joiner_of(job) + "_join", machine);
}

void list_joins(ir::Module& drivers) {
    ir::Module kernels;
    kernels.add(any_combiner(ir::float_type));
    Job job;
    job.nest.root = nest::loops_around({{nest::Reduce{kernels.functions()[0].name, 0}}});
    for (const Machine machine : {Machine::cpu_threads, Machine::gpu_groups}) {
        Scheduling scheduling{kernels, drivers, machine};
        Driver driver(scheduling, job, join_driver(job, machine));
        write_later_passes(driver);
        driver.finish();
    }
}

Value add_cut(Entry& entry) { return entry.add_parameter(ir::variable("cut", cut_type())); }

Join join_of(const Entry& entry) {
    return [&entry](const Values& earlier, const Values& later) {
        return combined(entry, earlier, later);
    };
}

Join join_of(const ir::Module& module, const std::string& op) {
    return [combine = combiner(module, op)](const Values& earlier, const Values& later) {
        return Values{combine(earlier[0], later[0])};
    };
}

bool has_plain_combiners(const Entry& entry) {
    return !entry.nest.has_keep() && std::ranges::all_of(entry.reductions, [&](const auto& each) {
        return entry.module[each.combiner].parameters.size() == 2;
    });
}

std::optional<Values> identities_of(const Entry& entry) {
    if (entry.nest.has_keep()) return {};
    Values all;
    for (const auto& each : entry.reductions) {
        const ir::Expr identity = identity_of(entry.module[each.combiner]);
        if (!identity) return {};
        all.emplace_back(identity);
    }
    return all;
}

Accumulator::Accumulator(const Entry& entry, Writer& out) : entry_(&entry) {
    const auto identities = identities_of(entry);
    results_ = entry.declare_results(out, "result", identities);
    if (!identities) is_first_ = out.declare("is_first", flag(true));
}

void Accumulator::add(Writer& out, const Values& later) const {
    if (!is_first_) return assign_each(out, results_, combined(*entry_, results_, later));
    assign_each(out, results_, continued(*entry_, out, is_first_, results_, later));
    out.assign(is_first_, flag(false));
}

Values declare_with_slack(const Entry& entry, Writer& out, const std::string& name, int length) {
    Values all;
    for (const auto& reduction : entry.reductions) {
        ir::Variable array = *ir::array(name_for(entry.nest, all.size(), name),
                                        entry.module[reduction.combiner].result, length);
        // Larger elements are not kept a field to an array, so lanes would not overrun them.
        array.has_slack = array.type.bytes() <= ir::lanes::largest_in_columns;
        if (array.has_slack) array.dimensions[0] += ir::lanes::slack;
        all.push_back(out.declare(std::make_shared<ir::Variable>(std::move(array))));
    }
    return all;
}

} // namespace freshet::schedule
