#include "emit/legalize/intervals.h"

#include "ir/build.h"
#include "ir/fold.h"

#include <algorithm>
#include <cmath>

namespace freshet::emit {

using ir::Operator;

bool Interval::fits(const ir::Type& type) const {
    const double most = type.bits() == 64 ? 0x1.8p62 : static_cast<double>(ir::highest(type));
    return high <= most && low >= (type.is_unsigned() ? 0 : -most - 1);
}

Interval Interval::joined(const Interval& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
}

std::pair<ir::Expr, std::vector<Interval>>
with_operands_bounded(const ir::Expr& e, const std::function<Bounded(const ir::Expr&)>& bound) {
    std::vector<ir::Expr> operands;
    std::vector<Interval> ranges;
    for (const ir::Expr& each : e->operands) {
        const Bounded known = bound(each);
        operands.push_back(known.value);
        ranges.push_back(known.range);
    }
    return {operands == e->operands ? e : ir::make(e->form, e->type, std::move(operands)),
            std::move(ranges)};
}

Interval everything(const ir::Type& type) {
    if (!type.is_whole()) return {-HUGE_VAL, HUGE_VAL};
    return {static_cast<double>(ir::lowest(type)),
            static_cast<double>(static_cast<std::uint64_t>(ir::highest(type)))};
}

std::optional<Interval> result_range(Operator op, Interval a, Interval b) {
    switch (op) {
    case Operator::negate: return Interval{-a.high, -a.low};
    case Operator::add: return Interval{a.low + b.low, a.high + b.high};
    case Operator::subtract: return Interval{a.low - b.high, a.high - b.low};
    case Operator::multiply: {
        const auto [low, high] =
            std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
        return Interval{low, high};
    }
    case Operator::divide:
        if (b.low < 1) return {};
        return Interval{std::min(std::floor(a.low / b.low), 0.0),
                        std::max(std::ceil(a.high / b.low), 0.0)};
    case Operator::remainder:
        if (b.low < 1) return {};
        return Interval{a.low < 0 ? 1 - b.high : 0, b.high - 1};
    case Operator::bit_and:
        if (a.low < 0 && b.low < 0) return {};
        return Interval{0, std::min(a.low < 0 ? b.high : a.high, b.low < 0 ? a.high : b.high)};
    case Operator::shift_left:
        if (a.low < 0 || b.low < 0 || b.high > 62) return {};
        return Interval{0, std::ldexp(a.high, static_cast<int>(b.high))};
    case Operator::shift_right: {
        const int least = b.low >= 0 && b.high < 32 ? static_cast<int>(b.low) : 0;
        return Interval{std::min(std::floor(std::ldexp(a.low, -least)), 0.0),
                        std::max(std::ceil(std::ldexp(a.high, -least)), 0.0)};
    }
    case Operator::bit_or:
    case Operator::bit_xor:
        if (a.low < 0 || b.low < 0) return {};
        return Interval{0, std::ldexp(2.0, std::ilogb(std::max({a.high, b.high, 1.0}))) - 1};
    default: return {};
    }
}

} // namespace freshet::emit
