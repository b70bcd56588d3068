#include "ir/expression.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace freshet::ir {
namespace {

constexpr std::array<OperatorFacts, 21> operators{{
    {"-", "negate", 12},      {"!", "is_zero", 12},       {"~", "complement", 12},
    {"*", "multiply", 11},    {"/", "quotient", 11},      {"%", "modulo", 11},
    {"+", "add", 10},         {"-", "subtract", 10},      {"<<", "shift_left", 9},
    {">>", "shift_right", 9}, {"<", "less", 8},           {">", "greater", 8},
    {"<=", "less_equal", 8},  {">=", "greater_equal", 8}, {"==", "equal", 7},
    {"!=", "not_equal", 7},   {"&", "bit_and", 6},        {"^", "bit_xor", 5},
    {"|", "bit_or", 4},       {"&&", "both", 3},          {"||", "either", 2},
}};

} // namespace

const OperatorFacts& facts(Operator op) { return operators.at(static_cast<std::size_t>(op)); }

std::optional<Operator> binary_operator(std::string_view symbol) {
    for (auto at = static_cast<std::size_t>(Operator::multiply); at < operators.size(); ++at) {
        if (operators.at(at).symbol == symbol) return static_cast<Operator>(at);
    }
    return {};
}

bool same(const Expr& a, const Expr& b) {
    // 0 and -0 compare equal.
    if (a->as<Literal>() && b->as<Literal>() &&
        std::signbit(a->as<Literal>()->real) != std::signbit(b->as<Literal>()->real))
        return false;
    return a == b || (a->form == b->form && a->type == b->type &&
                      std::ranges::equal(a->operands, b->operands, same));
}

Var root_of(const Expr& place) {
    const bool is_part = place->as<Swizzle>() || place->as<Member>() || place->as<Subscript>() ||
                         place->as<Gather>();
    return is_part ? root_of(place->operands[0]) : place->variable();
}

Variable::Memory memory_of(const Expr& place) {
    const Variable& root = *root_of(place);
    if (root.kind == Variable::Kind::buffer) return root.memory;
    return root.kind == Variable::Kind::constant ? Variable::Memory::constant
                                                 : Variable::Memory::own;
}

std::span<const int> dimensions_of(const Expr& e) {
    if (const auto* named = e->as<Use>()) return named->variable->dimensions;
    if (!e->as<Member>()) return {};
    return e->operands[0]->type.record->find(e->as<Member>()->name)->dimensions;
}

} // namespace freshet::ir
