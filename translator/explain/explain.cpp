#include "explain/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace freshet {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string call_text(const graph::Node& node) {
    return fmt::format("{} (line {})", node.name, node.line);
}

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

std::string why_intermediates_are_stored(const graph::Sweep& sweep, const graph::Graph& graph) {
    const auto is_inside = [&](int node) {
        return std::ranges::count(sweep.group.nodes, node) > 0;
    };
    std::string text;
    for (const graph::Operand* each : graph::traffic_of(graph, sweep.group.nodes)) {
        if (!each->writes || std::ranges::none_of(each->consumers, is_inside)) continue;
        const std::string& why = graph.streams[each->stream].facts.why_escapes;
        const std::string line =
            fmt::format("      {} is stored because {}\n", graph.text(each->stream),
                        why.empty() ? "it may be read after this sweep" : why);
        if (!text.ends_with(line)) text += line;
    }
    return text;
}

/// Each element of a stream counts once for each call that reads it, and once for its writer.
std::string bytes_text(const graph::Sweep& sweep, const graph::Graph& graph) {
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
    if (graph.calls_in(sweep.group.nodes).size() == 1)
        return fmt::format("    moves: {} bytes an element\n",
                           bytes(graph::traffic_of(graph, sweep.group.nodes, true)));
    return fmt::format("    moves: {} bytes an element, and {} unfused\n",
                       bytes(graph::traffic_of(graph, sweep.group.nodes)), bytes(unfused));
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

std::string sweep_text(const graph::Sweep& sweep, const graph::Plan& plan,
                       const graph::Graph& graph) {
    const graph::Launch& launch = plan.launches[sweep.launch];
    std::vector<std::string> calls;
    std::vector<std::string> recomputed;
    for (const int number : graph.calls_in(sweep.group.nodes)) {
        const graph::Node& node = graph.nodes[number];
        calls.push_back(call_text(node));
        if (node.is_recomputed && !node.view) recomputed.push_back(calls.back());
    }
    std::string text =
        fmt::format("  {}: {}\n", calls.size() > 1 ? "fused" : "alone", fmt::join(calls, " + "));
    if (calls.size() == 1) return text + bytes_text(sweep, graph);

    const auto list = [&](std::string_view label, const std::vector<std::string>& items) {
        if (!items.empty()) text += fmt::format("    {}: {}\n", label, fmt::join(items, ", "));
    };
    std::vector<std::string> stored;
    std::vector<std::string> unstored;
    for (int slot = 0; slot < std::ssize(sweep.arguments); ++slot) {
        const auto [call, argument] = sweep.arguments[slot];
        const int stream = graph.nodes[call].own_operands()[argument].stream;
        const bool is_stored = std::ranges::any_of(launch.ports, [&](const graph::Port& port) {
            return port.slot == slot && (port.is_spread() || port.role == ir::Role::destination ||
                                         (port.role == ir::Role::output && port.is_stored));
        });
        const bool is_target =
            std::ranges::count(launch.reductions, slot, &graph::Launch::Reduction::target) > 0;
        if (is_stored) stored.push_back(graph.text(stream));
        if (launch.slots[slot].is_unstored() ||
            (launch.slots[slot].kind == graph::Slot::Kind::pushed && !is_stored) ||
            (is_target && !is_stored && !launch.epilogue.empty()))
            unstored.push_back(graph.text(stream));
    }
    std::vector<std::string> conditions;
    conditions.reserve(sweep.group.conditions.size());
    for (const auto& each : sweep.group.conditions)
        conditions.push_back(condition_text(each, graph));
    list("kernel", {launch.name});
    list("stores", stored);
    text += why_intermediates_are_stored(sweep, graph);
    list("never stores", unstored);
    list("computes at each read", recomputed);
    if (!launch.tests.empty())
        list(launch.steps.empty() ? "throws unless" : "runs unfused unless", conditions);
    return text + bytes_text(sweep, graph);
}

struct Section {
    std::set<int> calls;
    std::size_t sweeps = 0;
    std::string text;
};

} // namespace

std::string explain(const graph::Plan& plan, const graph::Graph& graph,
                    const host::Outline& outline, const Sources& sources) {
    const std::string others = other_calls_text(outline, plan, sources);
    if (plan.sweeps.empty()) {
        return "No statement is a kernel call, so there is nothing to fuse.\n" + others;
    }
    std::map<int, Section> sections;
    std::map<std::size_t, int> functions_of_calls;
    for (const host::Call& call : outline.calls)
        functions_of_calls[call.statement.first] = call.function;
    for (const host::InlinedCall& inlined : outline.inlined) {
        sections[functions_of_calls.lower_bound(inlined.tokens.first)->second].text +=
            fmt::format("  takes in the calls of {}() (line {})\n", inlined.function,
                        sources.line_of(inlined.call.start()));
    }
    for (const auto& [name, local] : outline.locals) {
        if (local.stream == host::none) continue;
        sections[local.function].text +=
            fmt::format("  keeps {} on the device\n", graph.name(local.stream));
    }
    for (const graph::Sweep& sweep : plan.sweeps) {
        Section& section = sections[outline.calls[sweep.group.nodes[0]].function];
        for (const int call : graph.calls_in(sweep.group.nodes)) section.calls.insert(call);
        ++section.sweeps;
        section.text += sweep_text(sweep, plan, graph);
    }
    for (const auto& [earlier, later, reason] : plan.separations) {
        sections[outline.calls[later].function].text +=
            fmt::format("  apart: {} and {}\n    because {}\n", call_text(graph.nodes[earlier]),
                        call_text(graph.nodes[later]), reason);
    }
    std::string text;
    for (const auto& [function, section] : sections) {
        text += fmt::format("{}{}{}(): {} in {}\n{}", text.empty() ? "" : "\n",
                            outline.functions[function].is_lambda ? "a block or lambda in " : "",
                            outline.functions[function].name, counted(section.calls.size(), "call"),
                            counted(section.sweeps, "sweep"), section.text);
    }
    return text + others;
}

} // namespace freshet
