#include "graph/split/recorder.h"

#include "ir/build.h"

#include <utility>

namespace freshet::graph::split {

using ir::Expr;
using ir::Var;

int Recorder::current(const Var& variable) const {
    const auto found = bindings_.find(variable);
    return found == bindings_.end() ? flow_->value_of(ir::use(variable)) : found->second;
}

Expr Recorder::read(const Var& variable) {
    if (current(variable) == absent) {
        const Expr zero = ir::zero(variable->type);
        assign(variable, is_array(variable)
                             ? ir::make(ir::List{variable->dimensions}, zero->type, {zero})
                             : zero);
    }
    return flow_->use(current(variable));
}

void Recorder::bind(const Var& variable, int value) {
    if (!is_array(variable)) history_.emplace_back(variable, current(variable));
    bindings_[variable] = value;
}

void Recorder::assign(const Var& variable, const Expr& flat, ir::Assign::Style style) {
    int number = flow_->value_of(flat);
    if (number == absent) number = add_expression(flat, *variable, false);
    Value& value = flow_->values[number];
    if (!value.is_named) {
        value.name = variable->name;
        value.is_named = true;
        value.previous = current(variable);
        flow_->nodes[value.node].style = style;
        flow_->nodes[value.node].comments = std::exchange(comments_, {});
    }
    bind(variable, number);
}

Expr Recorder::compute(const Expr& flat, std::string name) {
    if (name.empty()) name = subject + "_part";
    return flow_->use(add_expression(flat, {std::move(name), flat->type}, false));
}

int Recorder::chosen(const Expr& test, int if_true, int if_false, const Var& variable) {
    if (if_true == absent || if_true == if_false) return if_false;
    if (if_false == absent) return if_true;
    const int value = add_expression(ir::select(test, flow_->use(if_true), flow_->use(if_false)),
                                     *variable, true);
    flow_->values[value].previous = if_false;
    return value;
}

void Recorder::add_whole(ir::Function whole) {
    Node node;
    ir::VarMap<Var> replacements;
    for (const ir::Parameter& parameter : whole.parameters) {
        const Var& variable = parameter.variable;
        if (parameter.role == ir::Role::input) {
            replacements[variable] = read(variable)->variable();
            continue;
        }
        node.starts.push_back(parameter.keeps_old ? flow_->value_of(read(variable)) : absent);
        node.results.push_back(flow_->add_value(*variable, true));
        replacements[variable] = flow_->values.back().variable;
        bind(variable, node.results.back());
    }
    ir::replace_variables(whole.body, replacements);
    node.body = std::move(whole.body);
    node.comments = std::exchange(comments_, {});
    flow_->add_node(std::move(node), *gauge_);
}

void Recorder::add_comment(const ir::Comment& comment) {
    if (comment.text.empty()) return;
    const bool is_late = comment.ends_line && !flow_->nodes.empty();
    (is_late ? flow_->nodes.back().comments : comments_).push_back({comment});
}

Bindings Recorder::undo(std::size_t mark) {
    Bindings changes;
    ir::VarSet seen;
    for (const auto& [variable, before] : std::span(history_).subspan(mark)) {
        if (seen.insert(variable).second) changes.emplace_back(variable, current(variable));
    }
    for (; history_.size() > mark; history_.pop_back())
        bindings_[history_.back().first] = history_.back().second;
    return changes;
}

int Recorder::add_expression(const Expr& flat, const ir::Variable& model, bool is_named) {
    const int value = flow_->add_value(model, is_named);
    flow_->add_node({.expression = flat, .results = {value}}, *gauge_);
    return value;
}

} // namespace freshet::graph::split
