#include "ir/clean/expressions.h"

#include "ir/fold.h"
#include "ir/indexing.h"
#include "ir/intrinsics.h"

#include <algorithm>

namespace freshet::ir::cleaning {
namespace {

/// The work of a square root, or of four additions.
constexpr int costly = 4;
/// Reading the fields of a larger struct where it lies beats copying it.
constexpr int most_bytes = 64;

bool costs_nothing(const Expr& e) {
    return e->operands.empty()
               ? !e->as<Call>()
               : e->as<Swizzle>() || e->as<Member>() || e->as<Construct>() || e->as<List>();
}

int own_work(const Expr& e) {
    if (costs_nothing(e) || e->as<Convert>() || is(e, Indexing::Kind::extent)) return 0;
    if (e->is(Operator::divide) || e->is(Operator::remainder))
        return e->type.is_whole() && e->operands[1]->as<Literal>() ? 2 : costly;
    if (e->as<Operation>() || e->as<Select>() || e->as<Subscript>()) return 1;
    const auto* named = e->as<Intrinsic>();
    if (!named || (named->name == "clamp" && e->type == index_type)) return costly;
    return find_intrinsic(named->name)->work;
}

/// Stops counting at zero, so that asking at every node of a tree stays linear.
int left_after(const Expr& e, int budget) {
    budget -= own_work(e);
    for (const Expr& operand : e->operands) {
        if (budget > 0) budget = left_after(operand, budget);
    }
    return budget;
}

bool is_fixed_node(const Expr& e, const VariableTest& is_fixed) {
    const Var variable = e->variable();
    return !is_volatile(e) &&
           (!variable || variable->kind == Variable::Kind::constant || is_fixed(variable));
}

class FixedParts {
public:
    FixedParts(const Expr& root, const VariableTest& is_fixed) { mark(root, is_fixed); }

    Expr replaced(const Expr& e, bool may_be_skipped,
                  const std::function<Expr(const Expr&, bool)>& replace) const {
        if (fixed_.contains(e.get()) && is_worth_naming(e)) {
            if (fold(e)) return e;
            if (Expr result = replace(e, may_be_skipped)) return result;
        }
        std::vector<Expr> operands = e->operands;
        for (std::size_t at = 0; at < operands.size(); ++at)
            operands[at] = replaced(operands[at], may_be_skipped || may_skip(e, at), replace);
        return operands == e->operands ? e : make(e->form, e->type, std::move(operands));
    }

private:
    bool mark(const Expr& e, const VariableTest& is_fixed) {
        bool result = is_fixed_node(e, is_fixed);
        for (const Expr& operand : e->operands) result = mark(operand, is_fixed) && result;
        if (result) fixed_.insert(e.get());
        return result;
    }

    std::unordered_set<const Expression*> fixed_;
};

std::string_view result_name(Operator op) {
    switch (op) {
    case Operator::add: return "sum";
    case Operator::subtract: return "difference";
    case Operator::multiply: return "product";
    case Operator::divide: return "ratio";
    case Operator::remainder: return "rest";
    default: return is_comparison(op) || is_logical(op) ? "holds" : "bits";
    }
}

} // namespace

bool is_volatile(const Expr& e) {
    if (const Var variable = e->variable()) {
        return variable->kind == Variable::Kind::scatter ||
               variable->kind == Variable::Kind::shared ||
               (variable->kind == Variable::Kind::buffer && !variable->is_read_only);
    }
    const auto* named = e->as<Intrinsic>();
    return e->as<Native>() ||
           (named && find_intrinsic(named->name)->kind == IntrinsicFacts::Kind::internal);
}

bool is_worth_naming(const Expr& e) {
    return !costs_nothing(e) && !e->type.is_void() && left_after(e, costly) <= 0 &&
           (!e->type.record || e->type.bytes() <= most_bytes);
}

bool is_library_call(const Expr& e) { return e->as<Intrinsic>() && own_work(e) >= costly; }

bool is_guarded_division(const Expr& e) {
    return (e->is(Operator::divide) || e->is(Operator::remainder)) && e->type.is_whole() &&
           !e->operands[1]->as<Literal>();
}

bool is_slow(const Expr& e) {
    return is_guarded_division(e) || is_library_call(e) ||
           (e->as<Call>() && !e->as<Call>()->function.starts_with('.'));
}

bool may_skip(const Expr& e, std::size_t operand) { return operand > 0 && e->chooses(); }

std::string name_for(const Expr& e) {
    if (e->as<Convert>() || e->is(Operator::negate)) return name_for(e->operands[0]);
    if (const auto* operation = e->as<Operation>()) return std::string(result_name(operation->op));
    if (e->as<Select>()) return "choice";
    if (const Var array = root_of(e)) return array->name + "_element";
    std::string function;
    if (const auto* named = e->as<Intrinsic>()) function = named->name;
    if (const auto* called = e->as<Call>())
        function = called->function.substr(0, called->function.find(' '));
    if (function.empty() || function.starts_with('.'))
        return e->type == point_type() ? "place" : "value";
    const Var subject = e->operands.empty() ? nullptr : root_of(e->operands[0]);
    return function + "_" + (subject ? subject->name : "value");
}

bool depends_only_on(const Expr& e, const VariableTest& is_fixed) {
    return is_fixed_node(e, is_fixed) && std::ranges::all_of(e->operands, [&](const Expr& operand) {
               return depends_only_on(operand, is_fixed);
           });
}

Expr replace_fixed_parts(const Expr& e, const VariableTest& is_fixed,
                         const std::function<Expr(const Expr&, bool)>& replace) {
    return FixedParts(e, is_fixed).replaced(e, false, replace);
}

} // namespace freshet::ir::cleaning
