#include "explain/describe.h"

#include "core/part_sizes.h"
#include "explain/edits.h"
#include "explain/exchanges.h"
#include "schedule/sizes.h"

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
std::string other_calls_text(const host::Outline& outline, const graph::Plan& plan,
                             const Sources& sources) {
    std::string text;
    for (const graph::Launch& launch : plan.launches) {
        const auto mention = outline.kernels_mentioned.find(launch.name);
        if (mention == outline.kernels_mentioned.end() || !mention->second) continue;
        if (outline.function_names.contains(launch.name)) continue;
        text +=
            fmt::format("\n{} (line {}) runs alone: only a call that is a whole statement, with "
                        "no directive or lambda inside, can fuse.\n",
                        launch.name, sources.line_of(*mention->second));
    }
    return text;
}

/// As the runtime cuts a dense input whose results are not columns.
Reduction passes_of(const graph::Sweep& sweep, const Decisions& all) {
    constexpr Index example = Index{1} << 20U;
    const graph::Launch& launch = all.plan.launches[sweep.launch];
    const schedule::Entries& entries = all.entries[sweep.launch];
    const graph::Node& node =
        all.graph.nodes[*std::ranges::find_if(sweep.group.nodes, [&](int each) {
            return all.graph.nodes[each].kind == graph::Node::Kind::reduce;
        })];
    const graph::Operand& target = node.first(ir::Role::accumulator);
    const auto count = node.extent.count();
    const auto results = target.stream == graph::none ? 1 : target.extent.count();
    const bool is_known =
        count && results && *results >= 1 && *count >= *results && *count < 0x1p62;
    const Index segments = is_known ? static_cast<Index>(*results) : 1;
    const Index length = is_known ? static_cast<Index>(*count) / segments : example;
    const auto passes = [&](const std::function<Index(Index, bool)>& part_for) {
        std::vector<std::int64_t> values{segments * length};
        for (Index left = length; left > 1 || values.size() == 1;) {
            left = divide_up(left, part_for(left, values.size() == 1));
            values.push_back(segments * left);
        }
        return values;
    };
    const int most = schedule::reduction_group(launch, all.module);
    const auto on_cpu = [&](Index left, bool is_first) {
        return cpu_part(is_first ? TaskCost{entries.work, entries.sizes.span} : TaskCost{},
                        segments * left);
    };
    const auto on_gpu = [&](Index left, bool is_first) {
        const int tuned = entries.sizes.group;
        return gpu_part(segments, left,
                        team_size(left, is_first && tuned > 0 ? std::min(most, tuned) : most));
    };
    return {node.name, !is_known, passes(on_cpu), passes(on_gpu)};
}

Sweep describe(const graph::Sweep& sweep, const Decisions& all) {
    const graph::Graph& graph = all.graph;
    const graph::Launch& launch = all.plan.launches[sweep.launch];
    Sweep result{launch.name, graph.calls_in(sweep.group.nodes)};
    for (const int number : result.calls) {
        if (graph.nodes[number].is_recomputed && !graph.nodes[number].view)
            result.recomputes.push_back(number);
    }
    count_bytes(result, sweep, graph);
    result.operations = all.entries[sweep.launch].work;
    if (!launch.reductions.empty() && !launch.is_external) result.reduction = passes_of(sweep, all);
    if (const auto sharing = all.sharings.by_launch.find(launch.name);
        sharing != all.sharings.by_launch.end())
        add_exchanges(result, sweep, launch, sharing->second, graph);
    if (result.calls.size() == 1) return result;

    for (int slot = 0; slot < std::ssize(sweep.arguments); ++slot) {
        const auto [call, argument] = sweep.arguments[slot];
        const int stream = graph.nodes[call].own_operands()[argument].stream;
        const bool is_stored = std::ranges::any_of(launch.ports, [&](const graph::Port& port) {
            return port.slot == slot && (port.is_spread() || port.role == ir::Role::destination ||
                                         (port.role == ir::Role::output && port.is_stored));
        });
        const bool is_target =
            std::ranges::count(launch.reductions, slot, &graph::Launch::Reduction::target) > 0;
        if (is_stored) result.stores.push_back(graph.text(stream));
        if (launch.slots[slot].is_unstored() ||
            (launch.slots[slot].kind == graph::Slot::Kind::pushed && !is_stored) ||
            (is_target && !is_stored && !launch.epilogue.empty()))
            result.never_stores.push_back(graph.text(stream));
    }
    note_why_stored(result, sweep, graph);
    if (launch.tests.empty()) return result;
    for (const auto& each : sweep.group.conditions)
        result.conditions.push_back(condition_text(each, graph));
    result.throws = launch.is_forced;
    return result;
}

void add_calls(Report& report, const Decisions& all) {
    std::map<std::string, Range> definitions;
    for (const host::KernelText& kernel : all.outline.kernels) {
        const Range& first = all.input.tokens[kernel.tokens.first].range;
        const Range& last = all.input.tokens[kernel.tokens.end - 1].range;
        if (first.file == last.file) definitions[kernel.name] = {first.file, first.begin, last.end};
    }
    for (const graph::Node& node : all.graph.nodes) {
        const int number = static_cast<int>(report.calls.size());
        const char* kind = node.kind == graph::Node::Kind::reduce ? "reduction" : "map";
        if (node.collective) kind = "collective";
        if (node.view) kind = "view";
        const Location at = all.outline.calls[number].at;
        Call call{node.name, kind, at, place_text(all.sources, at), definitions[node.name], {}, {}};
        for (const graph::Operand& each : node.own_operands()) {
            if (each.stream == graph::none) continue;
            const std::string& name = all.graph.text(each.stream);
            if (each.writes) call.writes.push_back(name);
            if (!each.reads || each.role() == ir::Role::accumulator) continue;
            call.reads.push_back(name);
            if (each.producer != graph::none)
                report.edges.push_back(
                    {each.producer, number, name, each.role() == ir::Role::gather});
        }
        report.calls.push_back(std::move(call));
    }
}

} // namespace

Report describe(const Decisions& decisions) {
    const host::Outline& outline = decisions.outline;
    Report report;
    add_calls(report, decisions);
    report.notes = other_calls_text(outline, decisions.plan, decisions.sources);
    if (decisions.plan.sweeps.empty()) return report;

    std::map<int, HostFunction> functions;
    std::map<std::size_t, int> functions_of_calls;
    for (const host::Call& call : outline.calls)
        functions_of_calls[call.statement.first] = call.function;
    for (const host::InlinedCall& inlined : outline.inlined) {
        functions[functions_of_calls.lower_bound(inlined.tokens.first)->second].notes.push_back(
            fmt::format("takes in the calls of {}() (line {})", inlined.function,
                        decisions.sources.line_of(inlined.call.start())));
    }
    for (const auto& [name, local] : outline.locals) {
        if (local.stream == host::none) continue;
        functions[local.function].notes.push_back(
            fmt::format("keeps {} on the device", decisions.graph.name(local.stream)));
    }
    for (const graph::Sweep& sweep : decisions.plan.sweeps)
        functions[outline.calls[sweep.group.nodes[0]].function].sweeps.push_back(
            describe(sweep, decisions));
    for (const auto& [earlier, later, reason] : decisions.plan.separations)
        functions[outline.calls[later].function].refusals.push_back(
            {earlier, later, reason, edit_for(reason)});
    for (auto& [number, function] : functions) {
        const host::Function& own = outline.functions[number];
        function.name = (own.is_lambda ? "a block or lambda in " : "") + own.name + "()";
        report.functions.push_back(std::move(function));
    }
    return report;
}

} // namespace freshet::explain
