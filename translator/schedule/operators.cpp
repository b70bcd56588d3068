#include "schedule/operators.h"

#include "ir/fold.h"
#include "ir/lanes/columns.h"
#include "ir/lanes/leaves.h"
#include "ir/walk.h"

#include <algorithm>
#include <array>

namespace freshet::schedule {
namespace {

using ir::Operator;

/// Looks through C's promotions.
ir::Expr without_widening(const ir::Expr& e) {
    return e->as<ir::Convert>() && e->type.bits() > e->operands[0]->type.bits() ? e->operands[0]
                                                                                : e;
}

/// Null unless the function is one expression.
ir::Expr result_of(const ir::Function& reduction) {
    const auto first = std::ranges::find_if(reduction.body, [](const ir::Statement& statement) {
        return !statement.as<ir::Comment>();
    });
    return first->as<ir::Return>() ? first->as<ir::Return>()->value : nullptr;
}

std::string_view symmetric_operation(const ir::Expr& e) {
    constexpr std::array<std::pair<Operator, std::string_view>, 5> operators{
        {{Operator::add, "add"},
         {Operator::multiply, "multiply"},
         {Operator::bit_and, "and"},
         {Operator::bit_or, "or"},
         {Operator::bit_xor, "xor"}}};
    for (const auto& [op, name] : operators) {
        if (e->is(op)) return name;
    }
    const auto* named = e->as<ir::Intrinsic>();
    if (named && named->name == "min") return "min";
    return named && named->name == "max" ? "max" : "";
}

/// Whether `value` is a symmetric operation on just these two.
bool is_symmetric_in(ir::Expr value, const ir::Expr& a, const ir::Expr& b) {
    while (value->as<ir::Convert>()) value = value->operands[0];
    if (symmetric_operation(value).empty()) return false;
    const ir::Expr left = without_widening(value->operands[0]);
    const ir::Expr right = without_widening(value->operands[1]);
    return (same(left, a) && same(right, b)) || (same(left, b) && same(right, a));
}

/// Whether it joins each part of its result, once, to the same part of its operand.
bool commutes_part_by_part(const ir::Function& reduction, const ir::Var& result,
                           const ir::Var& operand) {
    if (result->type.bytes() > ir::lanes::largest_in_columns) return false;
    std::vector<ir::Expr> left = ir::lanes::leaves_of(ir::use(result));
    for (const ir::Statement& statement : reduction.body) {
        if (statement.as<ir::Comment>()) continue;
        if (const auto* exit = statement.as<ir::Return>())
            return exit->value->variable() == result && left.empty();
        const auto* assign = statement.as<ir::Assign>();
        if (!assign) return false;
        const ir::Expr other = ir::rewrite(assign->place, [&](const ir::Expr& e) {
            return e->variable() == result ? ir::use(operand) : e;
        });
        if (!is_symmetric_in(assign->value, assign->place, other)) return false;
        for (const ir::Expr& leaf : ir::lanes::leaves_of(assign->place)) {
            if (std::erase_if(left, [&](const ir::Expr& each) { return same(each, leaf); }) == 0)
                return false;
        }
    }
    return false;
}

} // namespace

bool is_commutative(const ir::Function& reduction) {
    ir::Var result;
    ir::Var operand;
    for (const ir::Parameter& each : reduction.parameters) {
        if (each.binding == reduction.returned_binding) {
            result = each.variable;
        } else if (each.role == ir::Role::input) {
            operand = each.variable;
        }
    }
    if (!result || !operand) return false;
    const ir::Expr value = result_of(reduction);
    return value ? is_symmetric_in(value, ir::use(result), ir::use(operand))
                 : commutes_part_by_part(reduction, result, operand);
}

std::string_view plain_operation(const ir::Function& reduction) {
    const ir::Type& type = reduction.result;
    if (type.record || type.is_vector() || type.bits() < 32 || reduction.parameters.size() != 2 ||
        !is_commutative(reduction))
        return {};
    const std::string_view name = symmetric_operation(result_of(reduction));
    return name == "multiply" ? "" : name;
}

ir::Expr identity_of(const ir::Function& reduction) {
    const std::string_view name = plain_operation(reduction);
    const ir::Type& type = reduction.result;
    if (name.empty()) return nullptr;
    if (type.is_real()) return name == "add" ? ir::real(-0.0, type) : nullptr;
    if (name == "min") return ir::number(ir::highest(type), type);
    if (name == "max") return ir::number(ir::lowest(type), type);
    return ir::number(name == "and" ? -1 : 0, type);
}

Combine combiner(const ir::Module& module, const std::string& name) {
    return [&module, name](const ir::Value& earlier, const ir::Value& later) -> ir::Value {
        if (name.empty()) return later;
        const ir::Function& op = module[name];
        std::vector<ir::Expr> arguments;
        arguments.reserve(op.parameters.size());
        for (const ir::Parameter& each : op.parameters)
            arguments.push_back(each.binding == op.returned_binding ? earlier : later);
        return ir::call(op, std::move(arguments));
    };
}

} // namespace freshet::schedule
