#include "graph/captures.h"

#include <algorithm>
#include <ranges>

namespace freshet::graph {
namespace {

using ir::Role;
using Kind = stream::Argument::Kind;

std::vector<ArgumentOf> computed_arguments(const Node& node) {
    std::vector<ArgumentOf> computed;
    for (const Operand& operand : node.own_operands()) {
        const stream::Argument& argument = node.argument(operand);
        const bool is_named_target = operand.role() == Role::accumulator && argument.is_one_word;
        const bool is_literal = argument.kind == Kind::literal && argument.measured.empty();
        if (!is_literal && argument.kind != Kind::stream && !is_named_target)
            computed.push_back(operand.argument);
    }
    return computed;
}

bool measures_changing_shape(const stream::Apply& call, const Graph& graph) {
    return std::ranges::any_of(call.arguments, [&](const stream::Argument& argument) {
        return std::ranges::any_of(
            argument.measured, [&](int stream) { return graph.shaping(stream) != Shaping::fixed; });
    });
}

/// The host statements between the calls may assign what an earlier one was given.
void capture_assigned(Plan& plan, const Graph& graph, const std::vector<int>& calls) {
    stream::Mentions assigned;
    int next = calls.back();
    for (const int number : std::views::reverse(calls)) {
        for (; next > number; --next) assigned.add(graph.nodes[next].assigns);
        for (const ArgumentOf& each : computed_arguments(graph.nodes[number])) {
            if (graph.argument(each).mentions.may_meet(assigned)) plan.captured.insert(each);
        }
    }
}

} // namespace

void find_captures(Plan& plan, const Graph& graph) {
    // How many of the calls before each may change a host variable.
    std::vector<int> changes{0};
    for (const Node& node : graph.nodes) {
        const stream::Mentions& target = node.target;
        const bool may_change =
            node.has_effects() || target.may_be_any || !target.variables.empty();
        changes.push_back(changes.back() + (may_change ? 1 : 0));
        for (const Operand& operand : node.own_operands()) {
            if (operand.threats.empty()) continue;
            plan.captured.insert(operand.argument);
            plan.preserved[operand.argument] = operand.threats;
        }
    }
    for (const Sweep& sweep : plan.sweeps) {
        const int last = sweep.group.nodes.back();
        const std::vector<int> calls = graph.calls_in(sweep.group.nodes);
        capture_assigned(plan, graph, calls);
        for (const int number : calls) {
            const Node& node = graph.nodes[number];
            const std::vector<ArgumentOf> computed = computed_arguments(node);
            const bool is_at_risk = number == last ? node.has_effects() && computed.size() > 1
                                                   : changes[last] > changes[number] ||
                                                         graph.nodes[last].has_effects() ||
                                                         measures_changing_shape(*node.call, graph);
            if (is_at_risk) plan.captured.insert(computed.begin(), computed.end());
            for (const Operand& operand : node.own_operands()) {
                if (operand.may_throw && number != last) plan.captured.insert(operand.argument);
            }
        }
    }
}

} // namespace freshet::graph
