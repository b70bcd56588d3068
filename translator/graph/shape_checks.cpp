#include "graph/shape_checks.h"

namespace freshet::graph {
namespace {

using ir::Role;
using UseKind = ShapeCheck::Use::Kind;

ShapeCheck::Use use_of(const Graph& graph, const Node& node, const Operand& operand,
                       HostValues& values) {
    const int own = values.of(operand.argument);
    ShapeCheck::Use use{UseKind::input, own, graph.name(operand.stream), operand.parameter.sizes};
    if (operand.parameter.is_pushed) {
        use.kind = UseKind::push;
    } else if (operand.role() == Role::accumulator) {
        use.kind = UseKind::target;
    } else if (operand.role() == Role::output) {
        use.kind = UseKind::output;
    } else if (operand.writes) {
        const bool is_fetched =
            node.is(ir::Collective::Kind::gather_op) && operand.argument.number == 0;
        use.kind = is_fetched ? UseKind::fetched_into : UseKind::destination;
        values.require_stream(own);
    } else {
        use.value = values.shape_of(operand);
        return use;
    }
    // An earlier call of the sweep may be the one that gives it a shape.
    if (use.kind == UseKind::target && graph.shaping(operand.stream) != Shaping::fixed)
        use.value = values.shape_of(operand);
    return use;
}

} // namespace

void add_shape_checks(const Graph& graph, const std::vector<int>& calls,
                      const std::set<int>& checked, HostValues& values, Launcher& launcher) {
    // The runtime checks all but the shapes of tables, and in its name.
    const bool is_only_call = calls.size() == 1 && !launcher.nest.is_empty();
    const auto has_sweep = [&](int call) { return !graph.nodes[call].is_recomputed; };
    bool follows_result = graph.errors_stick && std::ranges::count_if(calls, has_sweep) > 1;
    for (int part = 0; part < std::ssize(calls); ++part) {
        const Node& node = graph.nodes[calls[part]];
        ShapeCheck check{part, none, {}, follows_result};
        follows_result = follows_result || node.is_visible;
        if (!checked.contains(calls[part])) continue;
        const auto is_filtered = [&](const Operand& each) {
            return std::ranges::count(calls, each.producer) > 0 &&
                   graph.nodes[each.producer].is(ir::Collective::Kind::filter) &&
                   graph.nodes[each.producer].first(Role::destination).stream == each.stream;
        };
        // A reduction of what a filter keeps has one result, or does not fuse.
        if (std::ranges::any_of(node.own_operands(), is_filtered)) continue;
        for (const Operand& each : node.own_operands()) {
            const bool is_fetched = node.is(ir::Collective::Kind::gather_op) && each.writes;
            const bool is_wanted = is_only_call ? each.is_doubted && !each.parameter.sizes.empty()
                                                : each.is_doubted || is_fetched;
            if (is_wanted) check.uses.push_back(use_of(graph, node, each, values));
        }
        if (!check.uses.empty()) {
            check.swept = node.kind == Node::Kind::reduce ? values.shape_of(node.first(Role::input))
                          : node.view                     ? values.shape_of(*shape_givers(node)[0])
                                                          : values.shape_of(calls[part]);
        }
        launcher.checks.push_back(std::move(check));
    }
}

void add_table_checks(Launcher& launcher) {
    ShapeCheck check{0, none, {}};
    for (int number = 0; number < std::ssize(launcher.values); ++number) {
        const HostValue& value = launcher.values[number];
        if (!value.sizes.empty())
            check.uses.push_back({UseKind::input, number, value.name, value.sizes});
    }
    if (!check.uses.empty()) launcher.checks.push_back(std::move(check));
}

} // namespace freshet::graph
