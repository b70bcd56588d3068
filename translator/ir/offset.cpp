#include "ir/offset.h"

#include "ir/build.h"

#include <algorithm>

namespace freshet::ir {
namespace {

constexpr std::int64_t farthest = 1 << 20;
constexpr std::int64_t largest_scale = 1 << 16;
constexpr std::size_t most_assumptions = 32;

/// One side of a range, times a fixed value that is not negative.
Terms side_times(std::int64_t constant, const Terms& terms, const Offset& factor,
                 Assumptions& assumed) {
    Terms product = factor.low_terms.times(constant).plus(terms, factor.low);
    for (const auto& a : terms.all()) {
        for (const auto& b : factor.low_terms.all()) {
            // As a real it cannot wrap, and is exact if it is small.
            const Expr term = binary(Operator::multiply, convert(a.value, Scalar::f32),
                                     convert(b.value, Scalar::f32));
            assumed.add_term(term);
            assumed.limit_to(1 << 23);
            product = product.plus(Terms(term), a.factor * b.factor);
        }
    }
    return product;
}

/// Of a loop's counter and a step that is a parameter.
Known range_times(const Offset& range, const Offset& step) {
    const auto is_forward = ordering(step, constant_offset(0));
    if (range.base || !step.is_fixed() || !is_forward) return {};
    Offset product = range;
    product.assumed.add(*is_forward);
    product.low *= step.low;
    product.high *= step.low;
    product.low_terms = side_times(range.low, range.low_terms, step, product.assumed);
    product.high_terms = side_times(range.high, range.high_terms, step, product.assumed);
    product.exact = binary(Operator::multiply, range.exact, step.exact);
    return checked(std::move(product));
}

} // namespace

Known checked(Offset offset) {
    const bool is_near =
        std::max({std::abs(offset.low), std::abs(offset.high)}) <= farthest && offset.scale >= 0 &&
        std::max({offset.scale, offset.low_terms.weight(), offset.high_terms.weight()}) <=
            largest_scale;
    if (!is_near || offset.assumed.count() > most_assumptions) return {};
    if (offset.scale == 0) offset.base = nullptr;
    return offset;
}

Known constant_offset(std::int64_t value) {
    if (value < -farthest || value > farthest) return {};
    return Offset{nullptr, 0, value, value, number(value, index_type)};
}

Known sum(const Known& a, const Known& b, Operator op) {
    if (!a || !b || (a->base && b->base)) return {};
    const bool adds = op == Operator::add;
    const int sign = adds ? 1 : -1;
    Offset total = *a;
    if (!b->is_constant()) {
        total.exact = binary(op, a->exact, b->exact);
    } else if (b->low != 0) {
        total.exact = binary(adds == (b->low > 0) ? Operator::add : Operator::subtract, a->exact,
                             number(std::abs(b->low), index_type));
    }
    if (!a->base) std::tie(total.base, total.axis) = std::tie(b->base, b->axis);
    total.scale += sign * b->scale;
    total.low += adds ? b->low : -b->high;
    total.high += adds ? b->high : -b->low;
    total.is_narrow |= b->is_narrow;
    total.low_terms = a->low_terms.plus(adds ? b->low_terms : b->high_terms, sign);
    total.high_terms = a->high_terms.plus(adds ? b->high_terms : b->low_terms, sign);
    total.assumed.add(b->assumed);
    return checked(std::move(total));
}

Known times(Known a, Known factor) {
    if (!a || !factor) return {};
    if (a->is_constant() || (a->is_fixed() && !factor->is_constant())) std::swap(a, factor);
    if (!factor->is_constant()) return a->is_fixed() ? std::nullopt : range_times(*a, *factor);
    const std::int64_t by = factor->low;
    if (by < 0) {
        std::swap(a->low, a->high);
        std::swap(a->low_terms, a->high_terms);
    }
    a->scale *= by;
    a->low *= by;
    a->high *= by;
    a->low_terms = a->low_terms.times(by);
    a->high_terms = a->high_terms.times(by);
    a->exact = binary(Operator::multiply, a->exact, factor->exact);
    a->assumed.add(factor->assumed);
    return checked(*std::move(a));
}

std::optional<Assumptions> ordering(const Known& larger, const Known& smaller, int gap) {
    const auto is_along_row = [](const Known& each) {
        return each && (!each->base || each->follows_x());
    };
    if (!is_along_row(larger) || !is_along_row(smaller)) return {};
    const Bound bound{larger->scale - smaller->scale, larger->low - smaller->high - gap,
                      larger->low_terms.plus(smaller->high_terms, -1)};
    Assumptions all = larger->assumed;
    all.add(smaller->assumed);
    if (bound.scale == 0 && bound.terms.empty())
        return bound.constant >= 0 ? std::optional(all) : std::nullopt;
    all.add(bound);
    return all;
}

Known assuming(Known offset, const std::optional<Assumptions>& more) {
    if (!offset || !more) return {};
    offset->assumed.add(*more);
    return checked(*std::move(offset));
}

Expr as_coordinate(const Expr& value, int component) {
    if (value->type.record) return Value(value).axis(component);
    const Expr part = ir::component(value, component);
    return part->type.is_real() ? make(Convert{true}, index_type, {part})
                                : convert(part, Scalar::index);
}

} // namespace freshet::ir
