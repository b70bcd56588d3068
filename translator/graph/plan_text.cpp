#include "graph/plan.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::graph {
namespace {

std::string condition_text(const Condition& condition, const Graph& graph) {
    const auto name = [&](const Operand* operand) {
        return operand->stream == none ? "a variable" : graph.text(operand->stream);
    };
    switch (condition.kind) {
    case Condition::Kind::same_shape:
        return fmt::format("same_shape({}, {})", name(condition.first), name(condition.second));
    case Condition::Kind::apart:
        return fmt::format("apart({}, {})", name(condition.first), name(condition.second));
    case Condition::Kind::not_empty: return "not_empty(" + name(condition.first) + ")";
    case Condition::Kind::one_row: return "one_row(" + name(condition.first) + ")";
    case Condition::Kind::single: break;
    }
    return "single(" + name(condition.first) + ")";
}

std::string sweep_text(const Sweep& sweep, const Plan& plan, const Graph& graph) {
    std::string text = "sweep " + plan.launchers[sweep.launcher].name + '\n';
    for (const Condition& each : sweep.group.conditions)
        text += "  if " + condition_text(each, graph) + '\n';
    const auto on_results = std::span(sweep.group.nodes).last(sweep.group.on_results);
    for (const int call : sweep.calls) {
        const Node& node = graph.nodes[call];
        const char* place = node.is_recomputed                         ? "read"
                            : std::ranges::count(on_results, call) > 0 ? "result"
                                                                       : "element";
        text += fmt::format("  at each {}: {} {}\n", place, call, node.name);
    }
    for (const Operand* each : traffic_of(graph, sweep.group.nodes))
        text += (each->writes ? "  stores " : "  loads ") + graph.text(each->stream) + '\n';
    return text;
}

} // namespace

std::string to_text(const Plan& plan, const Graph& graph) {
    std::string text;
    for (const Sweep& sweep : plan.sweeps) text += sweep_text(sweep, plan, graph);
    for (const Separation& each : plan.separations)
        text += fmt::format("apart {} and {}: {}\n", each.earlier, each.later, each.refusal.cause);
    return text;
}

} // namespace freshet::graph
