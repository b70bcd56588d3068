#include "nest/nest.h"

#include <algorithm>
#include <stdexcept>

namespace freshet::nest {
namespace {

const std::string& function_of(const Stage* stage) {
    static const std::string nothing;
    const auto* compute = stage ? stage->as<Compute>() : nullptr;
    return compute ? compute->function : nothing;
}

const Stage* last_after_first(const Loop& loop) {
    return loop.body.size() > 1 ? &loop.body.back() : nullptr;
}

template <typename Form>
const Form* first_among(const std::vector<Stage>& stages) {
    for (const Stage& stage : stages) {
        if (const auto* own = stage.as<Form>()) return own;
    }
    return nullptr;
}

} // namespace

ir::Role Binding::role() const {
    switch (use) {
    case Use::constant:
    case Use::extent: return ir::Role::constant;
    case Use::input: return ir::Role::input;
    case Use::gather: return ir::Role::gather;
    case Use::scatter:
    case Use::spread:
    case Use::push: return ir::Role::scatter;
    case Use::destination:
    case Use::filtered: return ir::Role::destination;
    case Use::value:
    case Use::output:
    case Use::update: break;
    }
    return ir::Role::output;
}

Binding::Use use_of(const ir::Parameter& parameter) {
    using enum Binding::Use;
    if (!parameter.is_declared() && parameter.handed != ir::Handed::cursor) return value;
    switch (parameter.role) {
    case ir::Role::input: return input;
    case ir::Role::output: return parameter.keeps_old ? update : output;
    case ir::Role::gather: return gather;
    case ir::Role::scatter: return parameter.is_pushed ? push : scatter;
    case ir::Role::destination: return parameter.is_pushed ? filtered : destination;
    default: return constant;
    }
}

Reduce reduce_by(const ir::Function& function, int source) {
    return {function.combiner.empty() ? function.name : function.combiner, source,
            function.operand_function};
}

Loop loops_around(std::vector<Stage> at_elements, std::vector<Stage> at_results) {
    Loop elements{Loop::Over::elements, std::move(at_elements)};
    if (!first_among<Reduce>(elements.body)) return elements;
    at_results.insert(at_results.begin(), {std::move(elements)});
    return {Loop::Over::results, std::move(at_results)};
}

const Loop& Nest::element_loop() const {
    return reduces() ? std::get<Loop>(root.body.at(0).form) : root;
}

const std::string& Nest::element() const {
    return function_of(is_empty() ? nullptr : element_loop().body.data());
}

const std::string& Nest::consumer() const { return function_of(last_after_first(element_loop())); }

const std::string& Nest::epilogue() const {
    return function_of(reduces() ? last_after_first(root) : nullptr);
}

std::vector<Reduce> Nest::reductions() const {
    std::vector<Reduce> all;
    for_each<Reduce>(root, [&](const Reduce& each) { all.push_back(each); });
    return all;
}

bool Nest::has_keep() const { return first_among<Keep>(element_loop().body) != nullptr; }

const Collect* Nest::collect() const { return first_among<Collect>(element_loop().body); }

const ir::Collective& Nest::collective() const {
    const Collect* own = collect();
    if (!own) throw std::logic_error(name + " collects nothing");
    return own->collective;
}

bool Nest::collects(ir::Collective::Kind kind) const {
    return collect() && collective().kind == kind;
}

int Nest::add(Binding binding) {
    bindings.push_back(std::move(binding));
    return static_cast<int>(bindings.size()) - 1;
}

Nest totals_of(const Nest& scan) {
    Nest totals = scan;
    Reduce reduce{scan.collective().op, scan.collect()->handed.at(ir::Handed::value)};
    reduce.is_for_scan = true;
    totals.root = loops_around({{Compute{scan.element()}}, {std::move(reduce)}});
    return totals;
}

} // namespace freshet::nest
