#include "ir/terms.h"

#include "ir/build.h"

#include <algorithm>

namespace freshet::ir {
namespace {

void take_in(const Expr& e, std::int64_t sign, Terms& terms, std::int64_t& constant) {
    if (const auto* literal = e->as<Literal>()) {
        constant += sign * literal->whole;
    } else if (e->is(Operator::add) || e->is(Operator::subtract)) {
        take_in(e->operands[0], sign, terms, constant);
        take_in(e->operands[1], e->is(Operator::add) ? sign : -sign, terms, constant);
    } else {
        terms = terms.plus(Terms(e), sign);
    }
}

} // namespace

Terms Terms::plus(const Terms& more, std::int64_t times) const {
    Terms sum = *this;
    for (const Term& each : more.terms_) {
        const auto like = std::ranges::find_if(
            sum.terms_, [&](const Term& own) { return same(own.value, each.value); });
        if (like == sum.terms_.end()) {
            sum.terms_.push_back({each.value, each.factor * times});
        } else {
            like->factor += each.factor * times;
        }
    }
    std::erase_if(sum.terms_, [](const Term& each) { return each.factor == 0; });
    return sum;
}

std::int64_t Terms::factor_of(const Expr& value) const {
    const auto found =
        std::ranges::find_if(terms_, [&](const Term& each) { return same(each.value, value); });
    return found == terms_.end() ? 0 : found->factor;
}

std::int64_t Terms::weight() const {
    std::int64_t sum = 0;
    for (const Term& each : terms_) sum += std::abs(each.factor);
    return sum;
}

bool Terms::has_positive() const {
    return std::ranges::any_of(terms_, [](const Term& each) { return each.factor > 0; });
}

Expr Terms::written(std::int64_t constant) const {
    Expr sum;
    const auto add = [&](const Expr& part, bool is_positive) {
        sum = sum           ? binary(is_positive ? Operator::add : Operator::subtract, sum, part)
              : is_positive ? part
                            : unary(Operator::negate, part);
    };
    for (const bool is_positive : {true, false}) {
        for (const auto& [value, factor] : terms_) {
            if ((factor > 0) != is_positive) continue;
            const Value part =
                convert(value->type.is_real() ? convert(value, Scalar::i32) : value, Scalar::index);
            add(std::abs(factor) == 1 ? part : part * number(std::abs(factor), index_type),
                is_positive);
        }
    }
    if (!sum) return number(constant, index_type);
    if (constant != 0) add(number(std::abs(constant), index_type), constant > 0);
    return sum;
}

Expr without_cancelling(const Expr& sum) {
    Terms terms;
    std::int64_t constant = 0;
    take_in(sum, 1, terms, constant);
    return terms.written(constant);
}

} // namespace freshet::ir
