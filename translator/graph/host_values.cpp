#include "graph/host_values.h"

#include <algorithm>
#include <ranges>

namespace freshet::graph {

using ir::Role;

HostValues::HostValues(const Graph& graph, const std::vector<int>& calls, Launcher& launcher)
    : graph_(&graph), launcher_(&launcher), calls_(calls.begin(), calls.end()) {
    for (const int call : calls) {
        for (const Operand& operand : graph.nodes[call].own_operands()) add(operand);
    }
    // An operator's arguments are checked whether or not its shape is needed.
    for (const int call : calls) {
        if (graph.nodes[call].is_built_in()) shape_of(call);
    }
}

void HostValues::add(const Operand& operand) {
    const ir::Variable& parameter = *operand.parameter.variable;
    const int number = static_cast<int>(launcher_->values.size());
    const bool is_target = operand.role() == Role::accumulator;
    HostValue value{parameter.name, parameter.type,
                    is_target ? HostValue::Kind::target : HostValue::Kind::constant};
    value.is_variable = is_target && operand.stream == none;
    if (calls_.contains(operand.producer) &&
        graph_->nodes[operand.producer].is(ir::Collective::Kind::filter)) {
        const Operand& pushed = graph_->nodes[operand.producer].first(Role::destination);
        if (pushed.stream == operand.stream) {
            by_argument_[operand.argument] = of(pushed.argument);
            return;
        }
    }
    if (operand.parameter.is_pushed) {
        value = {graph_->name(operand.stream), parameter.type, HostValue::Kind::pushed};
    } else if (operand.stream != none) {
        const Stream& stream = graph_->streams[operand.stream];
        const auto [known, is_new] = by_stream_.try_emplace(operand.stream, number);
        by_argument_[operand.argument] = known->second;
        if (is_target && stream.root != none && !is_new) require_stream(known->second);
        if (!is_new) return;
        value.name = stream.facts.name;
        if (stream.root == none) value.sizes = operand.parameter.sizes;
        if (!is_target || stream.root != none) value.kind = HostValue::Kind::stream;
        if (stream.is_named && !is_target && stream.facts.shaping != Shaping::unknown) {
            value.kind = stream.facts.shaping == Shaping::fixed ? HostValue::Kind::shape
                                                                : HostValue::Kind::shapeless;
        }
    } else if (std::ranges::count(launcher_->values, value.name, &HostValue::name) > 0) {
        value.name = graph_->nodes[operand.argument.call].word() + "_" + value.name;
    }
    if (operand.literal && (calls_.size() > 1 || operand.literal->is_held) &&
        graph_->nodes[operand.argument.call].kind == Node::Kind::map) {
        value.literal = operand.literal->text;
        value.is_passed = false;
    }
    by_argument_[operand.argument] = number;
    launcher_->values.push_back(std::move(value));
    arguments.push_back(operand.argument);
}

void HostValues::require_stream(int value) {
    if (launcher_->values[value].is_unstored())
        launcher_->values[value].kind = HostValue::Kind::stream;
}

int HostValues::shape_of(const Operand& operand) {
    const int own = of(operand.argument);
    if (operand.stream == none || graph_->shaping(operand.stream) == Shaping::fixed) return own;
    if (calls_.contains(operand.producer) &&
        graph_->nodes[operand.producer].kind == Node::Kind::map)
        return shape_of(operand.producer);
    require_stream(own);
    return own;
}

int HostValues::shape_of(int node) {
    if (const auto known = shapes_.find(node); known != shapes_.end()) return known->second;
    const Node& call = graph_->nodes[node];
    ShapeRule rule{none, {}, {}, call.view};
    if (call.is_built_in()) rule.operation = call.name;
    for (const Operand& each : call.own_operands()) {
        if (each.role() == Role::constant && call.view) rule.extents.push_back(of(each.argument));
        if (each.role() != Role::output) continue;
        const Shaping shaping = graph_->shaping(each.stream);
        if (shaping == Shaping::fixed && !call.is_built_in())
            return shapes_[node] = of(each.argument);
        if (shaping != Shaping::shapeless) rule.outputs.push_back(of(each.argument));
    }
    std::set<std::string> keys;
    for (const Operand* each : shape_givers(call)) {
        if (keys.insert(each->extent.key).second) rule.sources.push_back(shape_of(*each));
    }
    if (call.is(ir::Collective::Kind::scatter)) {
        const Operand& index = call.first(Role::input);
        if (!keys.contains(index.extent.key)) rule.index = shape_of(index);
    }
    const Operand& output = call.first(call.has(Role::output) ? Role::output : Role::input);
    if (rule.sources.empty()) {
        // It keeps its shape, from the last call here that gave it one or from before.
        for (const int earlier : std::views::reverse(calls_)) {
            const auto writes_it = [&](const Operand& each) {
                return each.role() == Role::output && each.stream == output.stream;
            };
            if (earlier < node && std::ranges::any_of(graph_->nodes[earlier].operands, writes_it))
                return shapes_[node] = shape_of(earlier);
        }
        rule.sources.push_back(of(output.argument));
        require_stream(rule.sources[0]);
    }
    if (rule.sources.size() == 1 && !call.view) std::erase(rule.outputs, rule.sources[0]);
    if (rule.sources.size() == 1 && rule.outputs.empty() && rule.index == none &&
        (!call.view || call.view->keeps_shape()))
        return shapes_[node] = rule.sources[0];

    rule.result = static_cast<int>(launcher_->values.size());
    rule.part = static_cast<int>(std::distance(calls_.begin(), calls_.find(node)));
    launcher_->values.push_back(
        {graph_->name(output.stream) + "_shape", {}, HostValue::Kind::computed, false});
    launcher_->rules.push_back(rule);
    return shapes_[node] = rule.result;
}

void HostValues::finish() {
    std::set<int> needed{launcher_->swept};
    for (std::size_t at = 0; at < launcher_->sources.size(); ++at) {
        needed.insert(launcher_->sources[at].shape);
        if (launcher_->nest.bindings[at].is_argument()) needed.insert(launcher_->sources[at].value);
    }
    for (const Fallback::Test& test : launcher_->fallback.tests)
        needed.insert({test.first, test.second});
    for (const ShapeCheck& check : launcher_->checks) {
        needed.insert(check.swept);
        for (const ShapeCheck::Use& use : check.uses) needed.insert(use.value);
    }
    std::ranges::stable_sort(launcher_->rules, {}, &ShapeRule::part);
    for (ShapeRule& rule : std::views::reverse(launcher_->rules)) {
        if (!needed.contains(rule.result)) rule.result = none;
        if (rule.result == none && !rule.may_throw()) rule.sources.clear();
        if (rule.sources.empty()) continue;
        needed.insert(rule.sources.begin(), rule.sources.end());
        needed.insert(rule.outputs.begin(), rule.outputs.end());
        needed.insert(rule.extents.begin(), rule.extents.end());
        needed.insert(rule.index);
    }
    std::erase_if(launcher_->rules, [](const ShapeRule& rule) { return rule.sources.empty(); });
    std::erase_if(launcher_->checks, [&](const ShapeCheck& check) {
        const auto throws = [&](const ShapeRule& rule) {
            return rule.part == check.part && rule.may_throw();
        };
        return check.uses.empty() && std::ranges::none_of(launcher_->rules, throws);
    });
    const bool only_checks = launcher_->nest.is_empty();
    const bool may_run_singly = !launcher_->fallback.tests.empty() || launcher_->has_late_checks();
    for (int number = 0; number < std::ssize(launcher_->values); ++number) {
        HostValue& value = launcher_->values[number];
        if (value.kind == HostValue::Kind::shapeless) value.is_passed = false;
        if (value.kind == HostValue::Kind::shape)
            value.is_passed = needed.contains(number) || may_run_singly;
        if (only_checks && !needed.contains(number)) value.is_passed = false;
    }
}

} // namespace freshet::graph
