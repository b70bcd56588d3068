#include "schedule/operators.h"

#include "ir/fold.h"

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

} // namespace

bool is_commutative(const ir::Function& reduction) {
    ir::Expr value = result_of(reduction);
    if (!value) return false;
    while (value->as<ir::Convert>()) value = value->operands[0];
    return !symmetric_operation(value).empty() &&
           std::ranges::all_of(reduction.parameters, [&](const ir::Parameter& p) {
               return p.role != ir::Role::input ||
                      std::ranges::any_of(value->operands, [&](const ir::Expr& operand) {
                          return without_widening(operand)->variable() == p.variable;
                      });
           });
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
