#include "ir/fold.h"

#include "ir/build.h"

#include <algorithm>
#include <cmath>

namespace freshet::ir {
namespace {

using Bits = std::uint64_t;

std::int64_t whole(const Expr& literal) { return literal->as<Literal>()->whole; }
double real_of(const Expr& literal) { return literal->as<Literal>()->real; }
bool is_set(const Expr& literal) { return whole(literal) != 0 || real_of(literal) != 0; }

Expr from_bits(Bits bits, const Type& type) {
    return number(static_cast<std::int64_t>(bits), type);
}

template <typename T>
bool compare(Operator op, T a, T b) {
    switch (op) {
    case Operator::less: return a < b;
    case Operator::greater: return a > b;
    case Operator::less_equal: return a <= b;
    case Operator::greater_equal: return a >= b;
    case Operator::equal: return a == b;
    default: return a != b;
    }
}

// A double holds these results closely enough that rounding twice gives the float's own.
Expr fold_real(Operator op, double a, double b, const Type& type) {
    switch (op) {
    case Operator::negate: return real(-a, type);
    case Operator::add: return real(a + b, type);
    case Operator::subtract: return real(a - b, type);
    case Operator::multiply: return real(a * b, type);
    case Operator::divide: return real(a / b, type);
    default: return number(compare(op, a, b) ? 1 : 0, type);
    }
}

Expr fold_whole(Operator op, const Expr& left, const Expr& right, const Type& type) {
    const std::int64_t a = whole(left);
    const std::int64_t b = whole(right);
    const auto x = static_cast<Bits>(a);
    const auto y = static_cast<Bits>(b);
    const bool is_unsigned = left->type.is_unsigned();
    const Bits count = y % static_cast<Bits>(left->type.bits());
    switch (op) {
    case Operator::negate: return from_bits(0 - x, type);
    case Operator::complement: return from_bits(~x, type);
    case Operator::add: return from_bits(x + y, type);
    case Operator::subtract: return from_bits(x - y, type);
    case Operator::multiply: return from_bits(x * y, type);
    case Operator::divide:
        if (b == 0) return zero(type);
        if (is_unsigned) return from_bits(x / y, type);
        return b == -1 ? from_bits(0 - x, type) : number(a / b, type);
    case Operator::remainder:
        if (b == 0) return zero(type);
        if (is_unsigned) return from_bits(x % y, type);
        return number(b == -1 ? 0 : a % b, type);
    case Operator::shift_left: return from_bits(x << count, type);
    case Operator::shift_right:
        return from_bits(is_unsigned || a >= 0 ? x >> count : ~(~x >> count), type);
    case Operator::bit_and: return from_bits(x & y, type);
    case Operator::bit_xor: return from_bits(x ^ y, type);
    case Operator::bit_or: return from_bits(x | y, type);
    default: return number((is_unsigned ? compare(op, x, y) : compare(op, a, b)) ? 1 : 0, type);
    }
}

Expr fold_operation(Operator op, const Expr& a, const Expr& b, const Type& type) {
    if (op == Operator::logical_not) return number(is_set(a) ? 0 : 1, type);
    if (op == Operator::logical_and) return number(is_set(a) && is_set(b) ? 1 : 0, type);
    if (op == Operator::logical_or) return number(is_set(a) || is_set(b) ? 1 : 0, type);
    return a->type.is_real() ? fold_real(op, real_of(a), real_of(b), type)
                             : fold_whole(op, a, b, type);
}

template <typename T>
Expr to_real(T value, const Type& type) {
    const bool is_float = type.scalar == Scalar::f32;
    return real(is_float ? static_cast<float>(value) : static_cast<double>(value), type);
}

Expr fold_conversion(const Expr& from, const Type& type) {
    if (from->type.is_whole()) {
        if (type.is_whole()) {
            Literal literal{wrapped(whole(from), type)};
            literal.is_hexadecimal = from->as<Literal>()->is_hexadecimal;
            return make(literal, type);
        }
        return from->type.is_unsigned() ? to_real(static_cast<Bits>(whole(from)), type)
                                        : to_real(whole(from), type);
    }
    const double value = real_of(from);
    if (type.is_real()) return real(value, type);
    if (std::isnan(value)) return zero(type);
    if (value <= static_cast<double>(lowest(type))) return number(lowest(type), type);
    if (value >= static_cast<double>(static_cast<Bits>(highest(type)))) {
        return number(highest(type), type);
    }
    return value < 0 ? number(static_cast<std::int64_t>(value), type)
                     : from_bits(static_cast<Bits>(value), type);
}

} // namespace

bool is_literal(const Expr& e) {
    return e->as<Literal>() ||
           (e->as<Construct>() && !e->type.record && std::ranges::all_of(e->operands, is_literal));
}

Expr fold(const Expr& value) {
    if (value->as<Literal>()) return value;
    const bool is_foldable = value->as<Operation>() || value->as<Convert>() ||
                             value->as<Select>() || value->as<Construct>() || value->as<Swizzle>();
    if (!is_foldable || value->type.record) return nullptr;
    std::vector<Expr> operands;
    std::vector<Expr> scalars;
    for (const Expr& operand : value->operands) {
        const Expr folded = fold(operand);
        if (!folded) return nullptr;
        operands.push_back(folded);
        for (int at = 0; at < folded->type.width; ++at) scalars.push_back(component(folded, at));
    }
    const Type type = value->type.component();
    return per_component(value->type.width, [&](int at) {
        const Expr first = component(operands[0], operands[0]->type.width > at ? at : 0);
        if (value->as<Construct>()) return scalars[scalars.size() == 1 ? 0 : at];
        if (const auto* mask = value->as<Swizzle>()) return scalars[mask->components[at]];
        if (value->as<Convert>()) return fold_conversion(first, type);
        if (value->as<Select>()) return component(operands[is_set(first) ? 1 : 2], at);
        return fold_operation(value->as<Operation>()->op, first, component(operands.back(), at),
                              type);
    });
}

std::optional<std::int64_t> whole_value(const Expr& value) {
    if (!value->type.is_whole() || value->type.is_vector()) return {};
    const Expr folded = fold(value);
    return folded ? std::optional(whole(folded)) : std::nullopt;
}

std::int64_t wrapped(std::int64_t value, const Type& type) {
    switch (type.scalar) {
    case Scalar::boolean: return value != 0 ? 1 : 0;
    case Scalar::i8: return static_cast<std::int8_t>(value);
    case Scalar::u8: return static_cast<std::uint8_t>(value);
    case Scalar::i16: return static_cast<std::int16_t>(value);
    case Scalar::u16: return static_cast<std::uint16_t>(value);
    case Scalar::i32: return static_cast<std::int32_t>(value);
    case Scalar::u32: return static_cast<std::uint32_t>(value);
    default: return value;
    }
}

std::int64_t lowest(const Type& type) { return type.is_unsigned() ? 0 : -highest(type) - 1; }

std::int64_t highest(const Type& type) {
    if (type.is_unsigned()) return wrapped(-1, type);
    return static_cast<std::int64_t>((Bits{1} << static_cast<Bits>(type.bits() - 1)) - 1);
}

} // namespace freshet::ir
