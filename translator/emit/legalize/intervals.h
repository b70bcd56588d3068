// The values that a number can take, by which its arithmetic may be made plainer or narrower.
#pragma once

#include "ir/expression.h"

#include <functional>

namespace freshet::emit {

/// Exact for 32 bits. For 64, anything near the limits counts as overflowing.
struct Interval {
    double low;
    double high;

    [[nodiscard]] bool fits(const ir::Type& type) const;
    [[nodiscard]] Interval joined(const Interval& other) const;
};

struct Bounded {
    ir::Expr value;
    Interval range;
};

/// Rewrites each operand of `e`, and gives `e` made of those, with their ranges.
std::pair<ir::Expr, std::vector<Interval>>
with_operands_bounded(const ir::Expr& e, const std::function<Bounded(const ir::Expr&)>& bound);

Interval everything(const ir::Type& type);
/// Of the true result, before any wrapping.
std::optional<Interval> result_range(ir::Operator op, Interval a, Interval b);

} // namespace freshet::emit
