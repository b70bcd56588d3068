#include "ir/assumptions.h"

#include "ir/fold.h"
#include "ir/indexing.h"
#include "ir/walk.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::ir {
namespace {

void add_once(std::vector<Expr>& all, const Expr& e) {
    if (std::ranges::none_of(all, [&](const Expr& each) { return same(each, e); }))
        all.push_back(e);
}

Value is_small(Module& module, const Expr& term, std::int64_t most) {
    const auto body = [](Writer& out, const std::vector<Value>& p) {
        const Value fits = both(greater(p[0], unary(Operator::negate, p[1])), less(p[0], p[1]));
        out.give(p[0]->type.is_real() ? both(fits, equal(intrinsic("floor", {p[0]}), p[0])) : fits);
    };
    const bool is_real = term->type.is_real();
    const Expr value = is_real ? term : convert(term, Scalar::index);
    return call_helper(module, is_real ? "is_small_and_whole" : "is_small", {"value", "limit"},
                       {value, number(most, value->type)}, body);
}

/// The first x that a bound allows, or the first past those. Below 0 it may be off by one.
Value edge_of(const Bound& bound) {
    const std::int64_t step = std::abs(bound.scale);
    const Value whole = bound.scale > 0 ? bound.terms.times(-1).written(step - 1 - bound.constant)
                                        : bound.terms.written(bound.constant + step);
    return step == 1 ? whole : whole / number(step, index_type);
}

std::string add_function(Module& module, const Function& kernel, std::string name, Block body) {
    if (module.find(name)) return name;
    Function made{name, Function::Kind::helper, index_type};
    const VarMap<int> used = mentions_in(body);
    for (Parameter each : kernel.parameters) {
        if (!used.contains(each.variable)) continue;
        if (each.role == Role::gather) {
            const Expr extent = extent_of(use(each.variable));
            each = {variable(each.variable->name + "_extent", point_type()), Role::layout,
                    each.binding};
            rewrite(body, [&](const Expr& e) { return same(e, extent) ? use(each.variable) : e; });
        }
        made.parameters.push_back(each);
    }
    made.body = std::move(body);
    module.add(renewed(std::move(made)));
    return name;
}

} // namespace

void Assumptions::add(const Bound& bound) {
    const auto like = std::ranges::find_if(bounds, [&](const Bound& each) {
        return each.scale == bound.scale && each.terms == bound.terms;
    });
    if (like == bounds.end()) return bounds.push_back(bound);
    like->constant = std::min(like->constant, bound.constant);
}

void Assumptions::add(const Assumptions& more) {
    for (const Bound& each : more.bounds) add(each);
    for (const Expr& each : more.tests) add_test(each);
    for (const Expr& each : more.terms) add_term(each);
    if (more.most) limit_to(*more.most);
}

void Assumptions::add_test(const Expr& test) { add_once(tests, test); }
void Assumptions::add_term(const Expr& term) { add_once(terms, term); }
void Assumptions::limit_to(std::int64_t size) { most = std::min(most.value_or(size), size); }

Stretch stretch_of(Module& module, const Function& kernel, const std::string& copy,
                   const Assumptions& assumed) {
    Expr all;
    Expr begin;
    Expr end;
    const auto require = [&](const Value& test) { all = all ? both(all, test) : test; };
    for (const Expr& each : assumed.terms) {
        const auto known = whole_value(each);
        if (!known || std::abs(*known) >= assumed.most)
            require(is_small(module, each, assumed.most.value()));
    }
    for (const Expr& each : assumed.tests) require(each);
    for (const Bound& bound : assumed.bounds) {
        if (bound.terms.empty()) continue;
        if (bound.scale == 0) {
            require(at_least(bound.terms.written(bound.constant), 0));
        } else if (bound.scale > 0) {
            begin = begin ? maximum(begin, edge_of(bound)) : edge_of(bound);
        } else {
            end = end ? minimum(end, edge_of(bound)) : edge_of(bound);
        }
    }
    if (all && !end) end = number(assumed.most.value_or(INT64_MAX), index_type);
    if (all) end = choose(all, end, zero(index_type));
    const auto add = [&](const char* word, const Expr& value) -> std::string {
        if (!value) return {};
        return add_function(module, kernel,
                            fmt::format(".{}_inner_{} {}", word_of(kernel.name), word, copy),
                            {{Return{value}}});
    };
    return {add("begin", begin), add("end", end)};
}

} // namespace freshet::ir
