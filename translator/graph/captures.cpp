#include "graph/captures.h"

#include <algorithm>
#include <ranges>

namespace freshet::graph {
namespace {

using ir::Role;
using Kind = host::Argument::Kind;

bool has_effects(const host::Call& call) {
    return std::ranges::any_of(call.arguments, &host::Argument::has_effects);
}

std::vector<ArgumentOf> computed_arguments(const Node& node, const host::Call& call) {
    std::vector<ArgumentOf> computed;
    for (const Operand& operand : node.own_operands()) {
        const host::Argument& argument = call.arguments[operand.argument.port];
        const bool is_named_target =
            operand.role() == Role::accumulator && argument.tokens.end == argument.tokens.first + 1;
        const bool is_literal = argument.kind == Kind::literal && argument.measured.empty();
        if (!is_literal && argument.kind != Kind::stream && !is_named_target)
            computed.push_back(operand.argument);
    }
    return computed;
}

bool measures_changing_shape(const host::Call& call, const Graph& graph) {
    return std::ranges::any_of(call.arguments, [&](const host::Argument& argument) {
        return std::ranges::any_of(
            argument.measured, [&](int stream) { return graph.shaping(stream) != Shaping::fixed; });
    });
}

/// The host statements between the calls may assign what an earlier one was given.
void capture_assigned(Plan& plan, const Graph& graph, const host::Outline& outline,
                      const std::vector<int>& calls) {
    host::Mentions assigned;
    int next = calls.back();
    for (const int number : std::views::reverse(calls)) {
        for (; next > number; --next) assigned.add(outline.calls[next].assigned_before);
        const host::Call& call = outline.calls[number];
        for (const ArgumentOf& each : computed_arguments(graph.nodes[number], call)) {
            if (call.arguments[each.port].mentions.may_meet(assigned)) plan.captured.insert(each);
        }
    }
}

} // namespace

void find_captures(Plan& plan, const Graph& graph, const host::Outline& outline) {
    // How many of the calls before each may change a host variable.
    std::vector<int> changes{0};
    for (std::size_t call = 0; call < outline.calls.size(); ++call) {
        const host::Mentions& target = graph.nodes[call].assigns;
        const bool may_change =
            has_effects(outline.calls[call]) || target.may_be_any || !target.variables.empty();
        changes.push_back(changes.back() + (may_change ? 1 : 0));
        for (const Operand& operand : graph.nodes[call].own_operands()) {
            if (operand.threats.empty()) continue;
            plan.captured.insert(operand.argument);
            plan.preserved[operand.argument] = operand.threats;
        }
    }
    for (const Sweep& sweep : plan.sweeps) {
        const int last = sweep.group.nodes.back();
        const std::vector<int> calls = graph.calls_in(sweep.group.nodes);
        capture_assigned(plan, graph, outline, calls);
        for (const int number : calls) {
            const host::Call& call = outline.calls[number];
            const std::vector<ArgumentOf> computed = computed_arguments(graph.nodes[number], call);
            const bool is_at_risk = number == last ? has_effects(call) && computed.size() > 1
                                                   : changes[last] > changes[number] ||
                                                         has_effects(outline.calls[last]) ||
                                                         measures_changing_shape(call, graph);
            if (is_at_risk) plan.captured.insert(computed.begin(), computed.end());
            for (const Operand& operand : graph.nodes[number].own_operands()) {
                if (operand.may_throw && number != last) plan.captured.insert(operand.argument);
            }
        }
    }
}

} // namespace freshet::graph
