#include "ir/lanes/columns.h"

#include "ir/fold.h"
#include "ir/lanes/leaves.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

/// Null unless `e` is an element of a named array.
Var array_of(const Expr& e) {
    return e->as<Subscript>() && e->operands.size() == 2 ? e->operands[0]->variable() : nullptr;
}

bool skips(const Expr& index, const Var& counter) {
    return holds_any(index, [&](const Expr& e) {
        return e->is(Operator::multiply) &&
               holds_any(e, [&](const Expr& part) { return part->variable() == counter; });
    });
}

/// Those that would gain, and that are only read and assigned an element at a time.
VarSet arrays_to_split(const Function& entry, const Module& module) {
    VarSet wanted;
    VarSet refused;
    VarMap<int> subscripted;
    for_each_statement(entry.body, [&](const Statement& statement) {
        for (const Expr& place : places_written(statement, module)) {
            const auto* assign = statement.as<Assign>();
            if (!assign || assign->place != place || !array_of(place))
                refused.insert(root_of(place));
        }
        const auto* loop = statement.as<Loop>();
        if (!loop || loop->kind != Loop::Kind::simd) return;
        const Var counter = loop->test->operands[0]->variable();
        for_each_expression(loop->body, [&](const Expr& e) {
            if (array_of(e) && array_of(e)->kind == Variable::Kind::value &&
                e->type.bytes() <= largest_in_columns &&
                (e->type.record || (e->type.is_vector() && skips(e->operands[1], counter))))
                wanted.insert(array_of(e));
        });
    });
    if (wanted.empty()) return {};
    for_each_expression(entry.body, [&](const Expr& e) { ++subscripted[array_of(e)]; });
    const VarMap<int> mentions = mentions_in(entry.body);
    VarSet arrays;
    for_each_statement(entry.body, [&](const Statement& statement) {
        const auto* declare = statement.as<Declare>();
        if (!declare || !declare->values.empty()) return;
        const Var& each = declare->variable;
        if (wanted.contains(each) && !refused.contains(each) &&
            subscripted[each] == mentions.at(each))
            arrays.insert(each);
    });
    return arrays;
}

/// As "tile_low_x".
std::string name_of_leaf(const Expr& e) {
    if (const Var named = e->variable()) return named->name;
    std::string name = name_of_leaf(e->operands[0]);
    if (const auto* field = e->as<Member>()) return name + '_' + field->name;
    if (const auto* part = e->as<Swizzle>()) return name + '_' + "xyzw"[part->components[0]];
    for (const Expr& index : std::span(e->operands).subspan(1))
        name += '_' + std::to_string(whole_value(index).value_or(0));
    return name;
}

} // namespace

void split_into_columns(Function& entry, const Module& module) {
    const VarSet arrays = arrays_to_split(entry, module);
    if (arrays.empty()) return;
    VarMap<std::vector<Var>> columns;
    for (const Var& each : arrays) {
        for (const Expr& leaf : leaves_of(use(variable(each->name, each->type)))) {
            Variable column = *each;
            column.name = name_of_leaf(leaf);
            column.type = leaf->type;
            columns[each].push_back(std::make_shared<Variable>(std::move(column)));
        }
    }
    for_each_block(entry.body, [&](Block& block) {
        Block result;
        Writer out(result);
        for (Statement& statement : block) {
            const auto* declare = statement.as<Declare>();
            const auto* assign = statement.as<Assign>();
            if (declare && arrays.contains(declare->variable)) {
                for (const Var& column : columns.at(declare->variable)) out.declare(column);
            } else if (assign && arrays.contains(array_of(assign->place))) {
                const Expr whole = assign->value->variable()
                                       ? assign->value
                                       : Expr(out.let("value", assign->value));
                auto column = columns.at(array_of(assign->place)).begin();
                for (const Expr& leaf : leaves_of(whole))
                    out.assign(Value(*column++)[assign->place->operands[1]], leaf);
            } else {
                out.add(std::move(statement));
            }
        }
        block = std::move(result);
    });
    rewrite(entry.body, [&](const Expr& e) {
        if (!arrays.contains(array_of(e))) return e;
        auto column = columns.at(array_of(e)).begin();
        return from_leaves(
            e, [&](const Expr& /*leaf*/) { return subscript(use(*column++), e->operands[1]); });
    });
}

} // namespace freshet::ir::lanes
