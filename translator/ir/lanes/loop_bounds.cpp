#include "ir/lanes/loop_bounds.h"

#include "ir/build.h"
#include "ir/clean/expressions.h"
#include "ir/clean/statements.h"
#include "ir/counted_loop.h"
#include "ir/fold.h"
#include "ir/lanes/words.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

/// In a longer turn the clamps do not matter.
constexpr int longest_copied_turn = 400;
/// A counter below this cannot wrap, whatever its step.
constexpr int farthest = 1 << 30;

Value range_fits(Module& module, const Expr& begin, const Expr& end, const Expr& extent) {
    const auto body = [](Writer& out, const std::vector<Value>& p) {
        out.give(both(both(at_least(p[0], 0), at_most(p[0], p[1])), at_most(p[1], p[2])));
    };
    return call_helper(module, "range_fits", {"begin", "end", "extent"}, {begin, end, extent},
                       body);
}

class LoopUnclamper {
public:
    LoopUnclamper(const Block& loop, Module& module)
        : module_(&module), changing_(variables_changing(loop, module)) {}

    /// Gives what must hold for the changed loop to be right, or null if nothing has changed.
    Expr unclamp(Loop& loop) {
        const std::optional<RisingLoop> range = rising(loop, *module_);
        if (!range || range->step >= farthest ||
            (range->counter->type != int_type && range->counter->type != index_type) ||
            !is_fixed(range->first) || !is_fixed(range->end))
            return nullptr;
        rewrite(loop.body, [&](const Expr& e) { return unclamped(e, *range); });
        if (tests_.empty()) return nullptr;
        if ((range->includes_end || range->step > 1) &&
            whole_value(range->end).value_or(farthest) >= farthest)
            tests_.push_back(less(range->end, number(farthest, range->end->type)));
        Value all = tests_[0];
        for (const Expr& each : std::span(tests_).subspan(1)) all = both(all, each);
        return all;
    }

private:
    [[nodiscard]] bool is_fixed(const Expr& root) const {
        return !holds_any(root, [&](const Expr& e) {
            return e->type.lanes > 0 || e->as<Call>() || e->as<Subscript>() ||
                   changing_.contains(e->variable());
        });
    }

    /// 1 if it is the counter plus something fixed, -1 if the counter is taken away, and else 0.
    [[nodiscard]] int direction_of(const Expr& e, const Var& counter) const {
        if (e->variable()) return e->variable() == counter ? 1 : 0;
        if (e->as<Convert>())
            return e->type == index_type ? direction_of(e->operands[0], counter) : 0;
        if (!e->is(Operator::add) && !e->is(Operator::subtract)) return 0;
        if (is_fixed(e->operands[1])) return direction_of(e->operands[0], counter);
        if (!is_fixed(e->operands[0])) return 0;
        return direction_of(e->operands[1], counter) * (e->is(Operator::add) ? 1 : -1);
    }

    /// A subscript that wraps on its way ends before it begins, and so fails the test.
    bool require_inside(const Expr& subscript, const Expr& extent, const RisingLoop& range) {
        const int direction = direction_of(subscript, range.counter);
        if (direction == 0) return false;
        const auto at = [&](const Expr& counter, bool is_one_more) -> Expr {
            const Expr own = rewrite(subscript, [&](const Expr& e) {
                return e->variable() == range.counter ? counter : e;
            });
            const Expr whole = is_one_more ? Expr(Value(own) + 1) : own;
            return fold(whole) ? fold(whole) : whole;
        };
        const Expr test = direction > 0 ? range_fits(*module_, at(range.first, false),
                                                     at(range.end, range.includes_end), extent)
                                        : range_fits(*module_, at(range.end, !range.includes_end),
                                                     at(range.first, true), extent);
        if (std::ranges::none_of(tests_, [&](const Expr& each) { return same(each, test); }))
            tests_.push_back(test);
        return true;
    }

    Expr unclamped(const Expr& e, const RisingLoop& range) {
        const std::optional<int> first_axis = first_clamped_axis(e);
        if (!first_axis || !is_fixed(e->operands[0])) return e;
        const Value layout = e->operands[0];
        std::vector<Expr> others(*first_axis, zero(index_type));
        others.insert(others.end(), e->operands.begin() + 1, e->operands.end());
        std::vector<Value> terms;
        for (int axis = *first_axis; axis < std::ssize(others); ++axis) {
            const Value own = others[axis];
            if (!require_inside(own, layout.field("extent").axis(axis), range)) continue;
            terms.push_back(axis == 0 ? own : own * layout.field("stride").axis(axis));
            others[axis] = zero(index_type);
        }
        if (terms.empty()) return e;
        while (others.size() > 1 && whole_value(others.back()) == 0) others.pop_back();
        Value offset = whole_value(others[0]) == 0
                           ? Address{layout, others, true}.start(*module_, 1)
                           : indexed_offset(*module_, layout, others, false);
        for (const Value& each : terms) offset = offset + each;
        return offset;
    }

    Module* module_;
    VarSet changing_;
    std::vector<Expr> tests_;
};

bool is_short_and_innermost(const Loop& loop) {
    int nodes = 0;
    bool loads_runs = false; // and so has the work of an inner loop
    for_each_expression(loop.body, [&](const Expr& e) {
        ++nodes;
        loads_runs |= e->is(Word::load_runs);
    });
    return is_innermost(loop) && !loads_runs && nodes <= longest_copied_turn;
}

/// Gives the constants that now hold a loop's bounds, where those were read from memory.
Block name_loaded_bounds(Statement& statement, const Module& module) {
    Loop& loop = *statement.as<Loop>();
    const std::optional<RisingLoop> range = rising(loop, module);
    if (!range) return {};
    const VarSet changing = variables_changing({statement}, module);
    const auto may_change = [&](const Expr& e) {
        return e->type.lanes > 0 || changing.contains(e->variable()) || cleaning::is_volatile(e) ||
               (e->as<Call>() && module[e->as<Call>()->function].kind != Function::Kind::helper);
    };
    const auto is_load = [](const Expr& e) { return e->as<Subscript>() != nullptr; };
    Block constants;
    const auto name = [&](const Expr& bound, const char* suffix, Expr& holder) {
        if (!holds_any(bound, is_load) || holds_any(bound, may_change)) return;
        const Expr constant = Writer(constants).let(range->counter->name + suffix, bound);
        holder = rewrite(holder, [&](const Expr& e) { return e == bound ? constant : e; });
    };
    for (Expr* each : expressions_of(loop.start[0])) {
        if (*each == range->first) name(range->first, "_first", *each);
    }
    name(range->end, "_end", loop.test);
    return constants;
}

/// What takes the place of a loop.
Block with_bounds_tested(const Statement& original, Module& module) {
    Statement slow = original;
    Block made = name_loaded_bounds(slow, module);
    Block fast = inlined({slow}, {});
    const Expr fits = LoopUnclamper(fast, module).unclamp(*fast[0].as<Loop>());
    if (!fits) return {original};
    made.push_back({If{fits, std::move(fast), {std::move(slow)}}});
    for (Statement& each : made) each.at = original.at;
    return made;
}

} // namespace

void test_bounds_once(Function& function, Module& module) {
    for_each_block(function.body, [&](Block& block) {
        const bool has_labels = cleaning::is_switch_body(block);
        Block result;
        for (Statement& statement : block) {
            const auto* loop = statement.as<Loop>();
            if (!loop || loop->kind == Loop::Kind::unrolled || !is_short_and_innermost(*loop)) {
                result.push_back(std::move(statement));
                continue;
            }
            Block made = with_bounds_tested(statement, module);
            if (has_labels && made.size() > 1) made = {{Scope{std::move(made)}}};
            std::ranges::move(made, std::back_inserter(result));
        }
        block = std::move(result);
    });
}

} // namespace freshet::ir::lanes
