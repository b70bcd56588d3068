// Sums of whole multiples of expressions, in a form in which like terms cancel.
#pragma once

#include "ir/expression.h"

namespace freshet::ir {

class Terms {
public:
    struct Term {
        Expr value; ///< a whole number, of any type
        std::int64_t factor;
    };

    Terms() = default;
    explicit Terms(Expr value) : terms_{{std::move(value), 1}} {}

    [[nodiscard]] Terms plus(const Terms& more, std::int64_t times = 1) const;
    [[nodiscard]] Terms times(std::int64_t factor) const { return Terms().plus(*this, factor); }

    [[nodiscard]] const std::vector<Term>& all() const { return terms_; }
    [[nodiscard]] bool empty() const { return terms_.empty(); }
    [[nodiscard]] std::int64_t factor_of(const Expr& value) const;
    /// The sum of the factors' sizes.
    [[nodiscard]] std::int64_t weight() const;
    [[nodiscard]] bool has_positive() const;
    bool operator==(const Terms& other) const { return plus(other, -1).empty(); }

    /// With a constant, as an Index.
    [[nodiscard]] Expr written(std::int64_t constant) const;

private:
    std::vector<Term> terms_;
};

/// The same Index, without the parts of its sum that cancel.
Expr without_cancelling(const Expr& sum);

} // namespace freshet::ir
