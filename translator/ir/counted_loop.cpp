#include "ir/counted_loop.h"

#include "ir/build.h"
#include "ir/fold.h"
#include "ir/walk.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace freshet::ir {
namespace {

/// Floats count exactly up to here, too.
constexpr double largest_count = 1 << 20;

std::optional<double> small_value(const Expr& e) {
    const Expr known = e->type.is_vector() || e->type.record ? nullptr : fold(e);
    if (!known) return {};
    const Literal& literal = *known->as<Literal>();
    const double value = e->type.is_real() ? literal.real : static_cast<double>(literal.whole);
    const bool is_huge = e->type.is_unsigned() && value < 0;
    return std::abs(value) <= largest_count && !is_huge ? std::optional(value) : std::nullopt;
}

std::optional<std::int64_t> small_whole(const Expr& e) {
    const auto value = small_value(e);
    if (!value || *value != std::floor(*value)) return {};
    return static_cast<std::int64_t>(*value);
}

/// Follows the straight-line assignments of a kernel, unrolling its counted loops.
class BlockFiller {
public:
    BlockFiller(Var block, const Module& module) : block_(std::move(block)), module_(&module) {}

    void walk(const Block& body) {
        for (const Statement& statement : body) {
            if (--steps_left_ < 0) return;
            if (const auto* scope = statement.as<Scope>()) walk(scope->body);
            if (const auto* assign = statement.as<Assign>()) note(assign->place);
            const auto* loop = statement.as<Loop>();
            const auto count = loop ? counted(*loop, *module_) : std::nullopt;
            for (std::int64_t turn = 0; count && turn < count->turns && steps_left_ > 0; ++turn) {
                counters_[count->counter] = count->first + (turn * count->step);
                walk(loop->body);
            }
            if (count) counters_.erase(count->counter);
        }
    }

    std::set<std::vector<std::int64_t>> assigned;

private:
    void note(const Expr& place) {
        if (!place->as<Subscript>() || root_of(place) != block_) return;
        if (!place->operands[0]->operands[0]->variable()) return;
        std::vector<std::int64_t> subscripts;
        for (const Expr& index : std::span(place->operands).subspan(1)) {
            const bool is_clamped = index->as<Intrinsic>() != nullptr;
            const auto known =
                whole_value(rewrite(is_clamped ? index->operands[0] : index, [&](const Expr& e) {
                    const auto found = counters_.find(e->variable());
                    return found == counters_.end() ? e : number(found->second, e->type);
                }));
            const int size = dimensions_of(place->operands[0])[subscripts.size()];
            if (!known || *known < 0 || *known >= size) return;
            subscripts.push_back(*known);
        }
        assigned.insert(std::move(subscripts));
    }

    Var block_;
    const Module* module_;
    VarMap<std::int64_t> counters_;
    int steps_left_ = 1 << 14;
};

} // namespace

Expr first_value(const Var& counter, const Block& before, const Module& module) {
    Expr value;
    for (const Statement& statement : before) {
        if (variables_written({statement}, module).contains(counter)) value = nullptr;
        const auto* declare = statement.as<Declare>();
        const auto* assign = statement.as<Assign>();
        if (declare && declare->variable == counter && !declare->values.empty())
            value = declare->values[0];
        if (assign && assign->place->variable() == counter) value = assign->value;
    }
    return value;
}

std::optional<std::int64_t> step_of(const Statement& statement, const Var& variable) {
    const auto* assign = statement.as<Assign>();
    if (!variable || variable->type.is_vector()) return {};
    if (!assign || assign->place->variable() != variable) return {};
    const Expr& sum = assign->value;
    if (!sum->is(Operator::add) && !sum->is(Operator::subtract)) return {};
    const auto step = small_whole(sum->operands[1]);
    if (!step || sum->operands[0]->variable() != variable) return {};
    return sum->is(Operator::add) ? *step : -*step;
}

std::optional<CountedLoop> counted(const Loop& loop, const Module& module) {
    const auto* test = loop.test ? loop.test->as<Operation>() : nullptr;
    if (!test || loop.kind == Loop::Kind::test_last) return {};
    if (test->op < Operator::less || test->op > Operator::greater_equal) return {};
    const Var counter = loop.test->operands[0]->variable();
    const Expr start = counter ? first_value(counter, loop.start, module) : nullptr;
    if (!start) return {};
    const auto first = small_whole(start);
    const auto limit = small_value(loop.test->operands[1]);
    if (!first || !limit || variables_written(loop.body, module).contains(counter)) return {};

    std::int64_t step = 0;
    for (const Statement& statement : loop.step) {
        if (!variables_written({statement}, module).contains(counter)) continue;
        const auto own = step_of(statement, counter);
        if (!own) return {};
        step += *own;
    }
    const bool rises = test->op == Operator::less || test->op == Operator::less_equal;
    if (rises ? step <= 0 : step >= 0 || counter->type.is_unsigned()) return {};
    const double steps = (*limit - static_cast<double>(*first)) / static_cast<double>(step);
    const double turns = test->op <= Operator::greater ? std::ceil(steps) : std::floor(steps) + 1;
    return CountedLoop{counter, *first, step, static_cast<std::int64_t>(std::max(turns, 0.0))};
}

bool fills_block(const Function& kernel, const Var& block, const Module& module) {
    bool may_skip = false;
    int reads = 0;
    for_each_expression(kernel.body,
                        [&](const Expr& e) { reads += e->variable() == block ? 1 : 0; });
    for_each_statement(kernel.body, [&](const Statement& statement) {
        const auto* assign = statement.as<Assign>();
        if (assign && root_of(assign->place) == block) --reads;
        may_skip =
            may_skip || statement.as<Return>() || statement.as<Break>() || statement.as<Continue>();
    });
    if (may_skip || reads > 0) return false;
    BlockFiller filler(block, module);
    filler.walk(kernel.body);
    return std::ssize(filler.assigned) == elements_in(block->type.record->fields[0].dimensions);
}

std::optional<RisingLoop> rising(const Loop& loop, const Module& module) {
    if (loop.start.size() != 1 || loop.step.size() != 1 || !loop.test ||
        loop.kind == Loop::Kind::test_last)
        return {};
    const auto* declare = loop.start[0].as<Declare>();
    const auto* assign = loop.start[0].as<Assign>();
    const Var counter = declare ? declare->variable : assign ? assign->place->variable() : nullptr;
    if (!counter || (declare && declare->values.empty()) ||
        variables_written(loop.body, module).contains(counter))
        return {};
    const std::int64_t step = step_of(loop.step[0], counter).value_or(0);
    Expr test = loop.test;
    while (test->is(Operator::logical_and)) test = test->operands[0];
    const bool includes_end = test->is(Operator::less_equal);
    if (step <= 0 || (!includes_end && !test->is(Operator::less)) ||
        test->operands[0]->variable() != counter)
        return {};
    return RisingLoop{counter, declare ? declare->values[0] : assign->value, test->operands[1],
                      step, includes_end};
}

} // namespace freshet::ir
