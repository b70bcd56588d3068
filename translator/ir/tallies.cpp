#include "ir/tallies.h"

#include "ir/walk.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::ir {
namespace {

/// Nothing if the update converts, since its steps could then not be regrouped.
std::optional<Operator> operator_of(const Assign& update) {
    using enum Operator;
    const Expr& value = update.value;
    if (!value->as<Operation>() || !same(value->operands[0], replaced_value(update))) return {};
    if (value->is(add) || value->is(subtract)) return add;
    if (!value->is(bit_and) && !value->is(bit_or) && !value->is(bit_xor)) return {};
    return value->as<Operation>()->op;
}

} // namespace

std::optional<Operator> tallying_operator(const Function& kernel) {
    VarMap<int> mentions = mentions_in(kernel.body);
    std::vector<std::optional<Operator>> operators;
    for_each_statement(kernel.body, [&](const Statement& statement) {
        if (const auto* read = statement.as<Declare>(); read && read->variable->is_replaced_value) {
            for (const Expr& place : read->values) --mentions[root_of(place)];
        }
        const auto* update = statement.as<Assign>();
        if (!update || update->style != Assign::Style::atomic) return;
        const bool is_used = mentions.at(replaced_value(*update)->variable()) > 1;
        operators.push_back(is_used ? std::nullopt : operator_of(*update));
        --mentions.at(root_of(update->place));
    });
    // Two parameters may be one stream, so the order of unlike accesses would show.
    const auto is_tallied = [&](const Parameter& each) {
        const Variable& stream = *each.variable;
        return each.role != Role::scatter ||
               (mentions.contains(each.variable) && mentions.at(each.variable) == 0 &&
                !each.is_pushed && !stream.type.record && stream.type.bits() >= 32);
    };
    if (operators.empty() || !std::ranges::all_of(kernel.parameters, is_tallied) ||
        std::ranges::count(operators, operators[0]) < std::ssize(operators))
        return {};
    return operators[0];
}

std::string with_own_tallies(Module& module, const std::string& kernel) {
    Function copy = renewed(module[kernel]);
    copy.name = fmt::format(".{}_alone {}", word_of(kernel), kernel);
    copy.comment = "The same, where no other thread updates what it does.";
    copy.updates_alone = true;
    if (!module.find(copy.name)) module.add(copy);
    return copy.name;
}

Expr neutral_operand(Operator op, const Type& type) {
    if (type.is_real()) return real(op == Operator::add ? -0.0 : 0.0, type);
    return convert(number(op == Operator::bit_and ? -1 : 0, int_type), type.scalar);
}

} // namespace freshet::ir
