#include "schedule/reduction.h"

#include "schedule/algorithms.h"
#include "schedule/sizes.h"
#include "support/ascii.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Writer;

bool shares_joiner(const graph::Launch& launch) {
    return !launch.has_own_combiner() &&
           std::ranges::none_of(launch.ports, &graph::Port::is_in_every_pass);
}

std::string joiner_of(const graph::Launch& launch, const Entries& entries) {
    return shares_joiner(launch) ? in_ascii(launch.reductions[0].kernel) : entries.name;
}

std::string buffer_name(const graph::Launch& launch, std::size_t reduction,
                        const std::string& word) {
    return launch.reductions.size() == 1
               ? word
               : ir::word_of(launch.reductions[reduction].kernel) + "_" + word;
}

/// Gives the buffers of its partial results.
Values launch_pass(Driver& driver, Writer& out, const Stage& stage, const Value& cut,
                   const Value& is_worth_threads, Given given) {
    const graph::Launch& launch = driver.subject;
    Value count = cut.field("parts");
    if (!launch.epilogue.empty()) {
        const Value finishes = request("finish_if", ir::bool_type, {equal(cut.field("cuts"), 1)});
        count = choose(out.let("finishes", finishes), 1, count);
        given.emplace_back("results_extent", fact("finished").field("extent"));
    }
    Values partials;
    for (const auto& each : launch.reductions) {
        partials.push_back(allocate(out, buffer_name(launch, partials.size(), "partials"),
                                    driver.scheduling.kernels[each.kernel].result, count));
        given.emplace_back("partials", partials.back());
    }
    given.emplace_back("cut", cut);
    driver.launch(out, stage, cut.field("groups"),
                  driver.is_cpu() ? is_worth_threads : cut.field("group"), std::move(given));
    return partials;
}

void write_later_passes(Driver& driver) {
    const graph::Launch& launch = driver.subject;
    driver.take_arguments(true);
    Values values;
    Given given;
    for (const auto& each : launch.reductions) {
        values.push_back(driver.take_buffer(buffer_name(launch, values.size(), "values"),
                                            driver.scheduling.kernels[each.kernel].result));
        given.emplace_back("values", values.back());
    }
    const Value length = driver.take_index("length");
    const Stage stage{joiner_of(launch, driver.entries) + "_partials",
                      driver.is_cpu() ? join_partials_on_cpu : join_partials_on_gpu,
                      Entry::Form::combiner};

    const int group = reduction_group(launch, driver.scheduling.kernels);

    ir::Block pass;
    Writer out(pass);
    const Value cut =
        out.let("cut", driver.is_cpu() ? cut_for_cpu(driver.module, {}, length)
                                       : cut_for_gpu(driver.module, length, length,
                                                     driver.group_size(stage, group)));
    const Value is_worth_it = is_worth_threads({}, fact("results") * length);
    assign_each(out, values, launch_pass(driver, out, stage, cut, is_worth_it, given));
    out.assign(length, cut.field("cuts"));
    // The work on the results needs a pass, even over values that are joined already.
    const auto kind =
        launch.epilogue.empty() ? ir::Loop::Kind::test_first : ir::Loop::Kind::test_last;
    driver.out.add({ir::Loop{{}, greater(length, 1), {}, std::move(pass), kind}});
    request_on_list(driver.out, "deliver", values);
    // The runtime starts this driver itself under MPI, so there it needs a function of its own.
    if (shares_joiner(launch) && group == largest_group && !driver.scheduling.kernels.is_for_mpi &&
        driver.passes_by_value(stage)) {
        driver.function.instance = {driver.is_cpu() ? "join_on_cpu" : "join_on_gpu",
                                    driver.symbol_of(stage)};
        driver.function.comment = "Reduces each result's partial results, in as many passes as "
                                  "that takes.";
    }
}

} // namespace

void reduce_by(Driver& driver, Writer& out, const Stage& first, const Value& cut) {
    const graph::Launch& launch = driver.subject;
    const Value own = out.let("cut", cut);
    const Values partials = launch_pass(driver, out, first, own,
                                        is_worth_threads(driver.entries, fact("elements")), {});
    Values arguments;
    for (int at = 0; at < std::ssize(launch.ports); ++at) {
        const graph::Port& port = launch.ports[at];
        if (port.has_argument() && port.is_in_every_pass()) arguments.push_back(driver.operand(at));
    }
    arguments.insert(arguments.end(), partials.begin(), partials.end());
    arguments.push_back(own.field("cuts"));
    const auto join = [&](Writer& to) {
        driver.call(to, join_driver(launch, driver.entries, driver.scheduling.machine), arguments,
                    write_later_passes);
    };
    if (launch.epilogue.empty()) return join(out);
    out.when(greater(own.field("cuts"), 1), join,
             [&](Writer& otherwise) { request_on_list(otherwise, "deliver", partials); });
}

std::string join_driver(const graph::Launch& launch, const Entries& entries, Machine machine) {
    return for_machine(joiner_of(launch, entries) + "_join", machine);
}

void list_joins(ir::Module& drivers) {
    ir::Module kernels;
    kernels.add(any_combiner(ir::float_type));
    graph::Launch launch;
    launch.reductions = {{kernels.functions()[0].name, 0, 0}};
    const Entries entries;
    for (const Machine machine : {Machine::cpu_threads, Machine::gpu_groups}) {
        Scheduling scheduling{kernels, drivers, machine};
        Driver driver(scheduling, launch, entries, join_driver(launch, entries, machine));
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
    return !entry.launch.is_guarded() &&
           std::ranges::all_of(entry.launch.reductions, [&](const auto& each) {
               return entry.module[each.kernel].parameters.size() == 2;
           });
}

std::optional<Values> identities_of(const Entry& entry) {
    if (entry.launch.is_guarded()) return {};
    Values all;
    for (const auto& each : entry.launch.reductions) {
        const ir::Expr identity = identity_of(entry.module[each.kernel]);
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

} // namespace freshet::schedule
