#include "graph/split/dataflow.h"

#include "ir/build.h"

namespace freshet::graph::split {

int Dataflow::add_value(const ir::Variable& model, bool is_named) {
    const int number = static_cast<int>(values.size());
    values.push_back({std::make_shared<ir::Variable>(model), model.name});
    values.back().is_named = is_named;
    numbers[values.back().variable] = number;
    return number;
}

void Dataflow::add_node(Node node, Gauge& gauge) {
    const int number = static_cast<int>(nodes.size());
    for (const int result : node.results) values[result].node = number;
    const auto note = [&](const ir::Expr& e) {
        const int value = value_of(e);
        if (value != absent && values[value].node != number) node.reads.push_back(value);
    };
    if (node.expression) ir::for_each_expression(node.expression, note);
    ir::for_each_expression(node.body, note);
    for (const Store& store : node.stores) ir::for_each_expression(store.value, note);
    for (const int start : node.starts) {
        if (start != absent) node.reads.push_back(start);
    }
    node.effort = node.expression ? gauge.effort(node.expression) : gauge.effort(node.body);
    nodes.push_back(std::move(node));
}

int Dataflow::value_of(const ir::Expr& e) const {
    const auto found = numbers.find(e->variable());
    return found == numbers.end() ? absent : found->second;
}

ir::Expr Dataflow::use(int value) const { return ir::use(values[value].variable); }

} // namespace freshet::graph::split
