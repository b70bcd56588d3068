#include "graph/slots.h"

#include <algorithm>
#include <ranges>

namespace freshet::graph {

using ir::Role;

Slots::Slots(const Graph& graph, const std::vector<int>& calls, Launch& launch)
    : graph_(&graph), launch_(&launch), calls_(calls.begin(), calls.end()) {
    for (const int call : calls) {
        for (const Operand& operand : graph.nodes[call].own_operands()) add(operand);
    }
    // An operator's arguments are checked whether or not its shape is needed.
    for (const int call : calls) {
        if (graph.nodes[call].is_built_in()) shape_of(call);
    }
}

void Slots::add(const Operand& operand) {
    const ir::Variable& parameter = *operand.parameter.variable;
    const int number = static_cast<int>(launch_->slots.size());
    const bool is_target = operand.role() == Role::accumulator;
    Slot slot{parameter.name, parameter.type,
              is_target ? Slot::Kind::target : Slot::Kind::constant};
    slot.is_variable = is_target && operand.stream == none;
    if (calls_.contains(operand.producer) &&
        graph_->nodes[operand.producer].is(ir::Collective::Kind::filter)) {
        const Operand& pushed = graph_->nodes[operand.producer].first(Role::destination);
        if (pushed.stream == operand.stream) {
            by_argument_[operand.argument] = of(pushed.argument);
            return;
        }
    }
    if (operand.parameter.is_pushed) {
        slot = {graph_->name(operand.stream), parameter.type, Slot::Kind::pushed};
    } else if (operand.stream != none) {
        const Stream& stream = graph_->streams[operand.stream];
        const auto [known, is_new] = by_stream_.try_emplace(operand.stream, number);
        by_argument_[operand.argument] = known->second;
        if (is_target && stream.root != none && !is_new) require_stream(known->second);
        if (!is_new) return;
        slot.name = stream.facts.name;
        if (stream.root == none) slot.sizes = operand.parameter.sizes;
        if (!is_target || stream.root != none) slot.kind = Slot::Kind::stream;
        if (stream.is_named && !is_target && stream.facts.shaping != Shaping::unknown) {
            slot.kind =
                stream.facts.shaping == Shaping::fixed ? Slot::Kind::shape : Slot::Kind::shapeless;
        }
    } else if (std::ranges::count(launch_->slots, slot.name, &Slot::name) > 0) {
        slot.name = graph_->nodes[operand.argument.call].word() + "_" + slot.name;
    }
    if (operand.literal && calls_.size() > 1 &&
        graph_->nodes[operand.argument.call].kind == Node::Kind::map) {
        slot.literal = operand.literal->text;
        slot.is_passed = false;
    }
    by_argument_[operand.argument] = number;
    launch_->slots.push_back(std::move(slot));
    arguments.push_back(operand.argument);
}

void Slots::require_stream(int slot) {
    if (launch_->slots[slot].is_unstored()) launch_->slots[slot].kind = Slot::Kind::stream;
}

int Slots::shape_of(const Operand& operand) {
    const int own = of(operand.argument);
    if (operand.stream == none || graph_->shaping(operand.stream) == Shaping::fixed) return own;
    if (calls_.contains(operand.producer) &&
        graph_->nodes[operand.producer].kind == Node::Kind::map)
        return shape_of(operand.producer);
    require_stream(own);
    return own;
}

int Slots::shape_of(int node) {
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

    rule.result = static_cast<int>(launch_->slots.size());
    rule.part = static_cast<int>(std::distance(calls_.begin(), calls_.find(node)));
    launch_->slots.push_back(
        {graph_->name(output.stream) + "_shape", {}, Slot::Kind::computed, false});
    launch_->rules.push_back(rule);
    return shapes_[node] = rule.result;
}

void Slots::finish() {
    std::set<int> needed{launch_->swept};
    for (const Port& port : launch_->ports) {
        needed.insert(port.shape);
        if (port.has_argument()) needed.insert(port.slot);
    }
    for (const Launch::Test& test : launch_->tests) needed.insert({test.first, test.second});
    for (const ShapeCheck& check : launch_->checks) {
        needed.insert(check.swept);
        for (const ShapeCheck::Use& use : check.uses) needed.insert(use.slot);
    }
    std::ranges::stable_sort(launch_->rules, {}, &ShapeRule::part);
    for (ShapeRule& rule : std::views::reverse(launch_->rules)) {
        if (!needed.contains(rule.result)) rule.result = none;
        if (rule.result == none && !rule.may_throw()) rule.sources.clear();
        if (rule.sources.empty()) continue;
        needed.insert(rule.sources.begin(), rule.sources.end());
        needed.insert(rule.outputs.begin(), rule.outputs.end());
        needed.insert(rule.extents.begin(), rule.extents.end());
        needed.insert(rule.index);
    }
    std::erase_if(launch_->rules, [](const ShapeRule& rule) { return rule.sources.empty(); });
    std::erase_if(launch_->checks, [&](const ShapeCheck& check) {
        const auto throws = [&](const ShapeRule& rule) {
            return rule.part == check.part && rule.may_throw();
        };
        return check.uses.empty() && std::ranges::none_of(launch_->rules, throws);
    });
    const bool only_checks = launch_->ports.empty();
    const bool may_run_singly = !launch_->tests.empty() || launch_->has_late_checks();
    for (int number = 0; number < std::ssize(launch_->slots); ++number) {
        Slot& slot = launch_->slots[number];
        if (slot.kind == Slot::Kind::shapeless) slot.is_passed = false;
        if (slot.kind == Slot::Kind::shape)
            slot.is_passed = needed.contains(number) || may_run_singly;
        if (only_checks && !needed.contains(number)) slot.is_passed = false;
    }
}

} // namespace freshet::graph
