#include "ir/polynomial.h"

#include "ir/build.h"
#include "ir/fold.h"

#include <algorithm>

namespace freshet::ir {
namespace {

struct Monomial {
    std::uint32_t times;
    std::vector<Expr> factors = {};
};

class Expansion {
public:
    explicit Expansion(const VarMap<Expr>& values) : values_(&values) {}

    /// Adds `term` times the product of `pending`.
    void add(Monomial term, std::vector<Expr> pending) {
        if (--steps_left_ < 0) return;
        if (pending.empty()) return collect(std::move(term));
        const Expr e = std::move(pending.back());
        pending.pop_back();
        const auto with = [&](const std::vector<Expr>& more) {
            std::vector<Expr> all = pending;
            all.insert(all.end(), more.begin(), more.end());
            return all;
        };
        if (values_->contains(e->variable())) return add(term, with({values_->at(e->variable())}));
        if (e->is(Operator::multiply)) return add(term, with(e->operands));
        if (e->is(Operator::add) || e->is(Operator::subtract)) {
            add(term, with({e->operands[0]}));
            if (e->is(Operator::subtract)) term.times = -term.times;
            return add(term, with({e->operands[1]}));
        }
        if (const auto known = whole_value(e)) {
            term.times *= static_cast<std::uint32_t>(*known);
        } else {
            term.factors.push_back(e);
        }
        add(std::move(term), std::move(pending));
    }

    [[nodiscard]] Expr sum(const Type& type) const {
        if (steps_left_ < 0) return nullptr;
        Expr total;
        for (const Monomial& term : terms_) {
            if (term.times == 0) continue;
            Expr product = term.times == 1 ? nullptr : number(term.times, type);
            for (const Expr& each : term.factors)
                product = product ? binary(Operator::multiply, product, each) : each;
            if (!product) product = number(1, type);
            total = total ? binary(Operator::add, total, product) : product;
        }
        return total ? total : zero(type);
    }

private:
    void collect(Monomial term) {
        const auto like = std::ranges::find_if(terms_, [&](const Monomial& each) {
            return std::ranges::is_permutation(
                each.factors, term.factors,
                [](const Expr& a, const Expr& b) { return same(a, b); });
        });
        if (like == terms_.end()) return terms_.push_back(std::move(term));
        like->times += term.times;
    }

    const VarMap<Expr>* values_;
    std::vector<Monomial> terms_;
    int steps_left_ = 200;
};

} // namespace

Expr difference(const Expr& a, const Expr& b, const VarMap<Expr>& values) {
    Expansion expansion(values);
    expansion.add({1}, {binary(Operator::subtract, a, b)});
    return expansion.sum(a->type);
}

} // namespace freshet::ir
