#include "explain/describe.h"

#include "explain/edits.h"
#include "explain/exchanges.h"
#include "explain/reduction_passes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace freshet::explain {
namespace {

std::string condition_text(const graph::Condition& condition, const graph::Graph& graph) {
    using enum graph::Condition::Kind;
    const auto text = [&](const graph::Operand* operand) {
        return operand->stream == graph::none ? "a variable" : graph.text(operand->stream);
    };
    if (condition.kind == not_empty) return text(condition.first) + " is not empty";
    if (condition.kind == one_row) return text(condition.first) + " has one dimension";
    if (condition.kind == single) return text(condition.first) + " has one element";
    if (condition.kind == same_shape && condition.first->stream == condition.second->stream)
        return text(condition.first) + " keeps its shape";
    return fmt::format("{} and {} {}", text(condition.first), text(condition.second),
                       condition.kind == same_shape ? "have one shape" : "do not overlap");
}

void note_why_stored(Sweep& result, const graph::Sweep& sweep, const graph::Graph& graph) {
    const auto is_inside = [&](int node) {
        return std::ranges::count(sweep.group.nodes, node) > 0;
    };
    for (const graph::Operand* each : graph::traffic_of(graph, sweep.group.nodes)) {
        if (!each->writes || std::ranges::none_of(each->consumers, is_inside)) continue;
        const std::string& why = graph.streams[each->stream].facts.why_escapes;
        const std::string line = fmt::format("{} is stored because {}", graph.text(each->stream),
                                             why.empty() ? "it may be read after this sweep" : why);
        if (std::ranges::count(result.why_stored, line) == 0) result.why_stored.push_back(line);
    }
}

/// Each element of a stream counts once for each call that reads it, and once for its writer.
void count_bytes(Sweep& result, const graph::Sweep& sweep, const graph::Graph& graph) {
    const graph::Extent& extent = graph.nodes[sweep.group.nodes[0]].extent;
    std::vector<const graph::Operand*> unfused;
    for (const int call : graph.calls_in(sweep.group.nodes)) {
        std::set<std::pair<int, bool>> counted;
        for (const graph::Operand& each : graph.nodes[call].own_operands()) {
            const bool is_loaded = each.reads && each.role() != ir::Role::accumulator;
            if (is_loaded && counted.emplace(each.stream, false).second) unfused.push_back(&each);
            if (each.writes && counted.emplace(each.stream, true).second) unfused.push_back(&each);
        }
    }
    const auto bytes = [&](const std::vector<const graph::Operand*>& traffic) {
        return std::round(graph::bytes_moved(graph, traffic, extent) * 10) / 10;
    };
    const bool is_alone = result.calls.size() == 1;
    result.bytes = bytes(graph::traffic_of(graph, sweep.group.nodes, is_alone));
    result.unfused_bytes = is_alone ? result.bytes : bytes(unfused);
}

/// Calls inside expressions and the like run, but are in no sweep of the plan.
std::string other_calls_text(const stream::Program& program, const graph::Plan& plan,
                             const Sources& sources) {
    std::string text;
    for (const graph::Launcher& launcher : plan.launchers) {
        const auto mention = program.mentioned_kernels.find(launcher.name);
        if (mention == program.mentioned_kernels.end() || mention->second.is_overloaded) continue;
        const std::optional<Location>& call = mention->second.first_call;
        if (!call) continue;
        text +=
            fmt::format("\n{} (line {}) runs alone: only a call that is a whole statement, with "
                        "no directive or lambda inside, can fuse.\n",
                        launcher.name, sources.line_of(*call));
    }
    return text;
}

/// Each call counts once, as the program has it, even if its results are computed at each read.
void count_operations(Sweep& result, const graph::Sweep& sweep, const Decisions& all) {
    const graph::Extent& swept = all.graph.nodes[sweep.group.nodes[0]].extent;
    double operations = 0;
    for (const int call : result.calls) {
        const graph::Node& node = all.graph.nodes[call];
        if (node.view) continue;
        const std::string& kernel = node.is_built_in() ? node.collective.value().op
                                    : all.arithmetic.contains(node.call->kernel) ? node.call->kernel
                                                                                 : node.name;
        const auto own = all.arithmetic.find(kernel);
        if (own == all.arithmetic.end()) continue;
        operations += own->second.operations * node.extent.times(swept);
        result.has_open_loop = result.has_open_loop || own->second.has_open_loop;
    }
    constexpr double most = 1e18;
    result.operations = std::llround(std::min(operations, most));
}

Sweep describe(const graph::Sweep& sweep, const Decisions& all) {
    const graph::Graph& graph = all.graph;
    const graph::Launcher& launcher = all.plan.launchers[sweep.launcher];
    Sweep result{launcher.name, graph.calls_in(sweep.group.nodes)};
    for (const int number : result.calls) {
        if (graph.nodes[number].is_recomputed && !graph.nodes[number].view)
            result.recomputes.push_back(number);
    }
    for (const int number : result.calls) {
        for (const graph::Operand& each : graph.nodes[number].own_operands()) {
            if (!each.literal || !each.literal->is_held) continue;
            result.specialised.push_back(fmt::format(
                fmt::runtime(each.parameter.variable->type.is_vector() ? "{} = ({}) in {}"
                                                                       : "{} = {} in {}"),
                each.parameter.variable->name, each.literal->text, graph.nodes[number].name));
        }
    }
    if (!all.lanes.empty()) result.lanes = all.lanes[sweep.launcher];
    count_bytes(result, sweep, graph);
    count_operations(result, sweep, all);
    if (launcher.nest.reduces() && !launcher.linkage.is_external)
        result.reduction = passes_of(sweep, all);
    if (const auto sharing = all.sharings.by_nest.find(launcher.name);
        sharing != all.sharings.by_nest.end())
        add_exchanges(result, sweep, launcher, sharing->second, graph);
    if (result.calls.size() == 1) return result;

    for (int value = 0; value < std::ssize(sweep.arguments); ++value) {
        const auto [call, argument] = sweep.arguments[value];
        const int stream = graph.nodes[call].own_operands()[argument].stream;
        const bool is_stored = launcher.binds(value, [](const nest::Binding& each) {
            return each.is_output() || each.use == nest::Binding::Use::spread ||
                   each.role() == ir::Role::destination;
        });
        if (is_stored) result.stores.push_back(graph.text(stream));
        if (launcher.values[value].is_unstored() ||
            (launcher.values[value].kind == graph::HostValue::Kind::pushed && !is_stored) ||
            (launcher.is_target(value) && !is_stored && !launcher.nest.epilogue().empty()))
            result.never_stores.push_back(graph.text(stream));
    }
    note_why_stored(result, sweep, graph);
    if (launcher.fallback.tests.empty()) return result;
    for (const auto& each : sweep.group.conditions)
        result.conditions.push_back(condition_text(each, graph));
    result.throws = launcher.fallback.is_forbidden;
    return result;
}

/// Gives each node's number among the report's calls. One that never runs has none.
std::vector<int> add_calls(Report& report, const Decisions& all) {
    const std::map<std::string, Range>& definitions = all.graph.program->kernel_definitions;
    std::vector<int> numbers;
    for (const graph::Node& node : all.graph.nodes) {
        const int number = static_cast<int>(report.calls.size());
        numbers.push_back(node.never_runs ? graph::none : number);
        if (node.never_runs) continue;
        const char* kind = node.kind == graph::Node::Kind::reduce ? "reduction" : "map";
        if (node.collective) kind = "collective";
        if (node.view) kind = "view";
        const Location at = node.call->at;
        Call call{node.name, kind, at, place_text(all.sources, at), {}, {}, {}};
        if (definitions.contains(node.name)) call.definition = definitions.at(node.name);
        for (const graph::Operand& each : node.own_operands()) {
            if (each.stream == graph::none) continue;
            const std::string& name = all.graph.text(each.stream);
            if (each.writes) call.writes.push_back(name);
            if (!each.reads || each.role() == ir::Role::accumulator) continue;
            call.reads.push_back(name);
            if (each.producer != graph::none && numbers[each.producer] != graph::none)
                report.edges.push_back(
                    {numbers[each.producer], number, name, each.role() == ir::Role::gather});
        }
        report.calls.push_back(std::move(call));
    }
    return numbers;
}

void add_notes(std::map<int, HostFunction>& functions, const graph::Graph& graph) {
    const stream::Program& program = *graph.program;
    for (const int number : graph.inlined) {
        const stream::Instance& instance = program.instances[number];
        functions[instance.function].notes.push_back(
            fmt::format("takes in the calls of {}() (line {})",
                        program.functions[instance.call.function].name, instance.call.line));
    }
    for (const stream::Variable& each : program.variables) {
        if (each.stream != graph::none && graph.is_written_out(each.instance) &&
            !graph.replaced.contains(each.function))
            functions[each.function].notes.push_back(
                fmt::format("keeps {} on the device", each.name));
    }
}

} // namespace

Report describe(const Decisions& decisions) {
    const graph::Graph& graph = decisions.graph;
    Report report;
    const std::vector<int> numbers = add_calls(report, decisions);
    report.notes = other_calls_text(*graph.program, decisions.plan, decisions.sources);
    if (decisions.plan.sweeps.empty()) return report;

    std::map<int, HostFunction> functions;
    add_notes(functions, graph);
    for (const graph::Sweep& sweep : decisions.plan.sweeps) {
        Sweep& made = functions[graph.nodes[sweep.group.nodes[0]].function].sweeps.emplace_back(
            describe(sweep, decisions));
        for (int& call : made.calls) call = numbers[call];
        for (int& call : made.recomputes) call = numbers[call];
    }
    for (const auto& [earlier, later, refusal] : decisions.plan.separations)
        functions[graph.nodes[later].function].refusals.push_back(
            {numbers[earlier], numbers[later], refusal.cause, text_of(refusal.edit)});
    for (auto& [number, function] : functions) {
        const stream::Function& own = graph.program->functions[number];
        function.name = (own.is_lambda ? "a block or lambda in " : "") + own.name + "()";
        report.functions.push_back(std::move(function));
    }
    return report;
}

} // namespace freshet::explain
