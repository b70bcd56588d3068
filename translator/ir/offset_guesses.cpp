// The rules by which a walker guesses. A subscript that is wrapped, clamped, mirrored or chosen is
// taken to be the plain one that it is in the middle of a row, and a constant to be small and
// whole. A wrong guess costs only speed, since each notes what it has assumed.
#include "ir/fold.h"
#include "ir/indexing.h"
#include "ir/offsets.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace freshet::ir {
namespace {

/// A literal from here up is taken for a row's width, and a smaller one for its border.
constexpr std::int64_t narrowest_row = 32;
constexpr int largest_term = 24;
constexpr std::size_t longest_followed_function = 16;
constexpr int deepest_call = 8;

/// Whether it leaves most of a row, if that is wide and its constants are as usual.
bool is_for_middle(const Bound& bound) {
    if (bound.scale == 0) return true;
    const bool is_long = bound.constant >= narrowest_row * std::abs(bound.scale);
    if (bound.scale < 0) return is_long || bound.terms.has_positive();
    return !bound.terms.empty() || bound.constant > -narrowest_row * bound.scale;
}

/// Whether it only keeps this subscript within a row, as its read will ask anyway.
bool keeps_inside(const Bound& bound, const Offset& x) {
    if (bound.scale >= 0) return bound.terms == x.low_terms;
    return std::ranges::all_of(bound.terms.plus(x.high_terms).all(),
                               [](const Terms::Term& each) { return each.factor > 0; });
}

/// One of the values of a choice, and what it takes to be chosen.
struct Arm {
    Known value;
    std::optional<Assumptions> needs;

    [[nodiscard]] bool is_possible() const {
        return value && value->follows_x() && needs &&
               std::ranges::all_of(needs->bounds, is_for_middle);
    }
    [[nodiscard]] auto doubt() const {
        const Offset& x = value.value();
        return std::pair(
            std::ranges::count_if(needs.value().bounds,
                                  [&](const Bound& each) { return !keeps_inside(each, x); }),
            x.low_terms.weight());
    }
};

Known likelier(const Arm& a, const Arm& b) {
    const bool is_open = a.is_possible() && b.is_possible();
    if (is_open && a.doubt() == b.doubt()) return {};
    const Arm& chosen = (is_open ? a.doubt() < b.doubt() : a.is_possible()) ? a : b;
    return chosen.is_possible() ? assuming(chosen.value, chosen.needs) : std::nullopt;
}

Known larger_of(const Known& a, const Known& b) {
    return likelier({a, ordering(a, b)}, {b, ordering(b, a)});
}

Known smaller_of(const Known& a, const Known& b) {
    return likelier({a, ordering(b, a)}, {b, ordering(a, b)});
}

/// Takes away as many whole periods as were added to keep it from being negative.
Known wrapped_by(const Known& x, const Known& period) {
    if (!x || !x->follows_x() || !period || !period->is_fixed()) return {};
    std::int64_t periods = 0;
    if (period->has_terms()) {
        const Terms::Term& first = period->low_terms.all()[0];
        periods = x->low_terms.factor_of(first.value) / first.factor;
    } else if (period->low >= narrowest_row) {
        periods = (x->low + (period->low / 2)) / period->low;
    }
    Known rest = periods == 1  ? sum(x, period, Operator::subtract)
                 : periods > 1 ? sum(x, times(period, constant_offset(periods)), Operator::subtract)
                               : x;
    if (rest) rest->exact = without_cancelling(rest->exact);
    rest = assuming(rest, ordering(rest, constant_offset(0)));
    return likelier({rest, ordering(period, rest, 1)}, {});
}

Known masked_by(const Known& x, const Known& mask) {
    if (!mask || !mask->is_fixed()) return {};
    Known period = sum(mask, constant_offset(1), Operator::add);
    if (period && mask->has_terms()) {
        period->assumed.add_test(equal(binary(Operator::bit_and, mask->low_terms.written(mask->low),
                                              mask->low_terms.written(mask->low + 1)),
                                       0));
    } else if (!std::has_single_bit(static_cast<std::uint64_t>(mask->low + 1))) {
        return {};
    }
    return wrapped_by(x, period);
}

/// Whether every function that works it out gets the same value.
bool is_repeatable(const Expr& e) {
    constexpr std::array exact{"abs", "min", "max", "clamp", "floor", "ceil", "round", "trunc"};
    if (const auto* named = e->as<Intrinsic>()) return std::ranges::count(exact, named->name) > 0;
    if (e->type.is_real() && (e->is(Operator::add) || e->is(Operator::subtract)))
        return !holds_any(e, [](const Expr& part) { return part->is(Operator::multiply); });
    return e->as<Literal>() || e->as<Operation>() || e->as<Select>() || e->as<Convert>() ||
           e->as<Swizzle>() || e->as<Member>() || is(e, Indexing::Kind::extent) ||
           (e->as<Construct>() && !e->type.record);
}

bool mentions_any(const Expr& root, const VarSet& variables) {
    return holds_any(root, [&](const Expr& e) { return variables.contains(e->variable()); });
}

void add_locals(const Block& block, VarSet& locals) {
    for_each_statement(block, [&](const Statement& each) {
        if (const auto* declare = each.as<Declare>()) locals.insert(declare->variable);
    });
}

Expr unchanged(const Expr& e) { return e; }

} // namespace

void OffsetWalker::guess_from(const Function& kernel, const Function& original) {
    constexpr int most_steps = 100000;
    steps_left_ = std::make_shared<int>(most_steps);
    for (std::size_t at = 0; at < kernel.parameters.size(); ++at) {
        const Parameter& each = kernel.parameters[at];
        if (each.role == Role::gather ||
            (each.role == Role::constant && each.binding && each.variable->dimensions.empty() &&
             !changing_.contains(each.variable)))
            fixed_[each.variable] = use(original.parameters[at].variable);
    }
}

void OffsetWalker::note_if_fixed(const Var& variable, const Expr& value) {
    if (value && (variable->is_indexed_stream() ||
                  (!changing_.contains(variable) && variable->dimensions.empty())))
        fixed_[variable] = value;
}

Expr OffsetWalker::as_fixed(const Expr& root) const {
    if (!steps_left_) return nullptr;
    int room = largest_term;
    const auto rewritten = [&](const auto& self, const Expr& e) -> Expr {
        if (--room < 0) return nullptr;
        if (e->variable()) {
            const auto found = fixed_.find(e->variable());
            if (found == fixed_.end()) return nullptr;
            room -= count_nodes(found->second) - 1;
            return found->second;
        }
        std::vector<Expr> operands;
        for (const Expr& each : e->operands) {
            if (!operands.emplace_back(self(self, each))) return nullptr;
        }
        const Expr made = make(e->form, e->type, std::move(operands));
        return is_repeatable(made) ? made : nullptr;
    };
    return rewritten(rewritten, root);
}

Known OffsetWalker::as_term(const Expr& e, int component) const {
    const Expr fixed = as_fixed(e);
    if (!fixed || (e->type.is_whole() && e->type.bits() > 32 && e->type != index_type)) return {};
    const Expr term =
        e->type.record ? Expr(Value(fixed).axis(component)) : ir::component(fixed, component);
    if (const Expr folded = fold(term)) {
        const Literal& literal = *folded->as<Literal>();
        const double value =
            term->type.is_real() ? literal.real : static_cast<double>(literal.whole);
        if (value != std::floor(value) || std::abs(value) > 1 << 28) return {};
        if (Known near = constant_offset(static_cast<std::int64_t>(value))) return near;
    }
    Offset made{nullptr, 0, 0, 0, as_coordinate(e, component)};
    made.low_terms = made.high_terms = Terms(term);
    made.assumed.add_term(term);
    return made;
}

Known OffsetWalker::guess(const Expr& e, int component) const {
    const Type& type = e->type;
    const bool is_number = type.is_real() || (type.is_whole() && type.bits() >= 32);
    if ((!is_number && type != point_type()) || --*steps_left_ < 0) return {};
    const bool is_rounded = e->as<Convert>() && e->operands[0]->type.is_real();
    Known found = is_rounded || e->as<Literal>() ? as_term(e, component) : std::nullopt;
    if (!found && !e->as<Literal>()) found = guess_by_form(e, component);
    if (!found) found = as_term(e, component);
    if (type.is_unsigned()) found = assuming(found, ordering(found, constant_offset(0)));
    if (!found) return {};
    const std::int64_t weight = (found->follows_x() ? found->scale : 0) +
                                std::max(found->low_terms.weight(), found->high_terms.weight());
    if (weight > 0 && (type != index_type || found->has_terms()) && !type.record) {
        // With its constant, the sum then fits the type.
        const std::uint64_t room = type.scalar == Scalar::f32 ? 1 << 23 : 1 << 30;
        found->assumed.limit_to(static_cast<std::int64_t>(std::bit_floor(room / weight)));
    } else if (found->has_terms()) {
        found->assumed.limit_to(1 << 30);
    }
    return found;
}

Known OffsetWalker::guess_by_form(const Expr& e, int component) const {
    const auto operand = [&](std::size_t which) { return of(e->operands[which], component); };
    if (e->as<Call>()) return guess_result(e, component);
    if (e->as<Select>()) {
        return likelier({operand(1), needs_for(e->operands[0], true, component)},
                        {operand(2), needs_for(e->operands[0], false, component)});
    }
    if (e->is(Operator::remainder)) return wrapped_by(operand(0), operand(1));
    if (e->is(Operator::bit_and)) return masked_by(operand(0), operand(1));
    if (e->is(Operator::shift_left)) {
        const auto places = whole_value(e->operands[1]);
        if (!places || *places < 0 || *places > 16) return {};
        return times(operand(0), constant_offset(std::int64_t{1} << *places));
    }
    const auto* named = e->as<Intrinsic>();
    if (!named) return of_parts(e, component);
    Known guessed;
    if (named->name == "fmod") guessed = wrapped_by(operand(0), operand(1));
    if (named->name == "min") guessed = smaller_of(operand(0), operand(1));
    if (named->name == "max") guessed = larger_of(operand(0), operand(1));
    if (named->name == "clamp") guessed = smaller_of(larger_of(operand(0), operand(1)), operand(2));
    if (named->name == "abs") guessed = larger_of(operand(0), constant_offset(0));
    return guessed || !e->type.is_whole() ? guessed : of_parts(e, component);
}

std::optional<Assumptions> OffsetWalker::needs_for(const Expr& test, bool holds,
                                                   int component) const {
    if (const Expr fixed = as_fixed(test)) {
        const Expr own = ir::component(fixed, component);
        return Assumptions{.tests = {holds ? own : negation(own)}};
    }
    if (const auto known = needs_.find(test->variable()); known != needs_.end())
        return known->second.at(holds ? 1 : 0);
    const auto* operation = test->as<Operation>();
    if (!operation) return {};
    const std::vector<Expr>& operands = test->operands;
    if (test->is(Operator::logical_not)) return needs_for(operands[0], !holds, component);
    if (test->is(holds ? Operator::logical_and : Operator::logical_or)) {
        auto all = needs_for(operands[0], holds, component);
        const auto more = all ? needs_for(operands[1], holds, component) : std::nullopt;
        if (!more) return {};
        all->add(*more);
        return all;
    }
    if (!is_comparison(operation->op)) return {};
    const Known a = of(operands[0], component);
    const Known b = of(operands[1], component);
    switch (operation->op) {
    case Operator::less: return holds ? ordering(b, a, 1) : ordering(a, b);
    case Operator::less_equal: return holds ? ordering(b, a) : ordering(a, b, 1);
    case Operator::greater: return holds ? ordering(a, b, 1) : ordering(b, a);
    case Operator::greater_equal: return holds ? ordering(a, b) : ordering(b, a, 1);
    default: break;
    }
    if (holds == test->is(Operator::equal) || !a || !b || a->scale == b->scale) return {};
    // The one x where they are equal is likeliest at an end of the row.
    const auto [moving, still] = a->scale > b->scale ? std::tie(a, b) : std::tie(b, a);
    auto before = ordering(still, moving, 1);
    return before && std::ranges::all_of(before->bounds, is_for_middle)
               ? before
               : ordering(moving, still, 1);
}

Known OffsetWalker::guess_result(const Expr& call, int component) const {
    const Function& callee = (*module_)[call->as<Call>()->function];
    std::size_t length = 0;
    for_each_statement(callee.body, [&](const Statement& each) {
        length += each.as<Comment>() ? 0 : 1;
        --*steps_left_;
    });
    if (length > longest_followed_function || depth_ >= deepest_call) return {};
    OffsetWalker inside(*this, call, callee, true);
    Known result = inside.guess_returned(callee.body, component);
    VarSet own;
    add_locals(callee.body, own);
    for (const Parameter& each : callee.parameters) own.insert(each.variable);
    return result && result->base && !mentions_any(result->exact, own) ? result : std::nullopt;
}

Known OffsetWalker::guess_returned(std::span<const Statement> rest, int component) {
    for (; !rest.empty() && !may_return(rest[0]); rest = rest.subspan(1)) {
        Block one{rest[0]};
        walk(one, unchanged);
    }
    if (rest.empty()) return {};
    if (const auto* exit = rest[0].as<Return>()) return of(exit->value, component);
    const auto* branch = rest[0].as<If>();
    if (!branch) return {};
    const auto arm = [&](const Block& taken, bool holds) {
        Block way = taken;
        way.insert(way.end(), rest.begin() + 1, rest.end());
        const auto needs = needs_for(branch->test, holds);
        return Arm{needs ? OffsetWalker(*this).guess_returned(way, component) : std::nullopt,
                   needs};
    };
    return likelier(arm(branch->then, true), arm(branch->otherwise, false));
}

void OffsetWalker::guess_through(If& branch, const Rewriter& change) {
    const std::array needs{needs_for(branch.test, false), needs_for(branch.test, true)};
    VarSet written = variables_written(branch.then, *module_);
    written.merge(variables_written(branch.otherwise, *module_));
    const auto take_written = [&] {
        VarMap<Components> taken;
        for (const Var& each : written) taken.insert(known_.extract(each));
        return taken;
    };
    const VarMap<Components> before = take_written();
    const auto after = [&](Block& block) {
        known_.insert(before.begin(), before.end());
        walk(block, change);
        return take_written();
    };
    VarMap<Components> then = after(branch.then);
    VarMap<Components> otherwise = after(branch.otherwise);
    VarSet locals;
    add_locals(branch.then, locals);
    add_locals(branch.otherwise, locals);
    for (const Var& variable : written) {
        Components merged(std::max(then[variable].size(), otherwise[variable].size()));
        then[variable].resize(merged.size());
        otherwise[variable].resize(merged.size());
        for (int at = 0; at < std::ssize(merged); ++at) {
            Known& own = merged[at] =
                likelier({then[variable][at], needs[1]}, {otherwise[variable][at], needs[0]});
            if (own && mentions_any(own->exact, locals)) own.reset();
        }
        known_[variable] = std::move(merged);
    }
}

Known OffsetWalker::guess_counter(const Loop& loop, const Var& counter, std::int64_t step,
                                  const Known& first) const {
    const auto is_counter = [&](const Expr& e) {
        return (e->as<Convert>() && e->type.is_real() ? e->operands[0] : e)->variable() == counter;
    };
    const bool rises = step > 0;
    Expr test = loop.test;
    while (test && test->is(Operator::logical_and)) test = test->operands[0];
    if (!test || loop.kind == Loop::Kind::test_last || !first || first->base ||
        !constant_offset(step) || (!rises && counter->type.is_unsigned()))
        return {};
    const bool is_strict = test->is(rises ? Operator::less : Operator::greater);
    if ((!is_strict && !test->is(rises ? Operator::less_equal : Operator::greater_equal)) ||
        !is_counter(test->operands[0]))
        return {};
    const Known last = sum(of(test->operands[1]), constant_offset(is_strict ? 1 : 0),
                           rises ? Operator::subtract : Operator::add);
    if (!last || last->base) return {};
    Offset range = rises ? *first : *last;
    const Offset& top = rises ? *last : *first;
    range.high = top.high;
    range.high_terms = top.high_terms;
    range.exact = as_coordinate(use(counter), 0);
    return assuming(range, top.assumed);
}

} // namespace freshet::ir
