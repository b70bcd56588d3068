#include "ir/lanes/turns.h"

#include "ir/build.h"
#include "ir/fold.h"
#include "ir/lanes/invariants.h"
#include "ir/polynomial.h"

namespace freshet::ir::lanes {
namespace {

/// Of the constants whose values could be worked out again anywhere in their scope.
VarMap<Expr> lasting_values(const Function& function, const Module& module) {
    const VarSet written = variables_written(function.body, module);
    VarMap<Expr> values;
    for_each_statement(function.body, [&](const Statement& statement) {
        const auto* declare = statement.as<Declare>();
        if (declare && declare->is_const && declare->variable->dimensions.empty() &&
            is_fixed(declare->values[0], written, module))
            values.emplace(declare->variable, declare->values[0]);
    });
    return values;
}

If counting_turns(const Loop& loop, const RisingLoop& range, const Expr& turns,
                  const Module& module) {
    const Var& counter = range.counter;
    Block guarded;
    Writer out(guarded);
    const Value first = range.first->variable() ? Value(range.first)
                                                : out.let(counter->name + "_first", range.first);
    // There may be more turns than an int holds.
    const Expr end = whole_value(turns) > 0 ? turns : convert(turns, Scalar::u32);
    out.count("turn", 0, end, Loop::Kind::test_first, [&](Writer& body, const Value& turn) {
        body.add({Declare{counter, {first + convert(turn, counter->type.scalar)}, true}});
        for (const Statement& each : loop.body) body.add(each);
    });
    Loop& made = *guarded.back().as<Loop>();
    if (is_short(made, module)) made.kind = Loop::Kind::unrolled;
    // A lane whose end has wrapped takes no turn.
    return {make(loop.test->form, bool_type, {range.first, range.end}), std::move(guarded), {}};
}

} // namespace

std::optional<RisingLoop> plain_range(const Statement& statement, const Module& module) {
    const auto* loop = statement.as<Loop>();
    auto range = loop ? rising(*loop, module) : std::nullopt;
    if (!range || range->step != 1 || !loop->start[0].as<Declare>() ||
        (range->counter->type != int_type && range->counter->type != Type{Scalar::u32}) ||
        loop->test->is(Operator::logical_and) || breaks_out(loop->body) || may_return(statement))
        return {};
    const VarSet changing = variables_changing({statement}, module);
    if (!is_fixed(range->first, changing, module) || !is_fixed(range->end, changing, module))
        return {};
    return range;
}

void count_turns_together(Function& function, const Module& module, const VarMap<Changes>& given) {
    const Variation variation(function, module, across, given);
    const VarMap<Expr> values = lasting_values(function, module);
    for_each_block(function.body, [&](Block& block) {
        for (Statement& statement : block) {
            const std::optional<RisingLoop> range = plain_range(statement, module);
            if (!range || variation.of(range->first) == 0) continue;
            const Expr end = range->includes_end ? Expr(Value(range->end) + 1) : range->end;
            const Expr turns = difference(end, range->first, values);
            if (turns && variation.of(turns) == 0)
                statement.form = counting_turns(*statement.as<Loop>(), *range, turns, module);
        }
    });
}

} // namespace freshet::ir::lanes
