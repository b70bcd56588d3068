// Two lanes may scatter to one element, and an update must be atomic. So a kernel works out its
// subscripts and values in lanes, and then each lane that is active makes its own write in turn.
// Only a block that goes to neighbouring elements, all within the stream, is stored at once.
#include "ir/fold.h"
#include "ir/lanes/leaves.h"
#include "ir/lanes/widener.h"
#include "ir/tallies.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

Value named(Block& out, const char* name, const Expr& e) {
    return e->variable() ? Value(e) : Writer(out).let(name, e);
}

Expr lane_of(const Expr& variable, const Value& lane) {
    return from_leaves(variable, [&](const Expr& leaf) {
        return word(Word::lane, leaf->type.lanes, leaf->type.of_one_lane(), {leaf, lane});
    });
}

/// Declares what it needs in `out`.
Expr in_one_lane(Block& out, const char* name, const Wide& wide, const Value& lane) {
    if (wide.is_in_lanes()) return lane_of(named(out, name, wide.value), lane);
    Expr first = is_cheap(wide.value) ? wide.value : Expr(named(out, name, wide.value));
    if (!wide.varies()) return first;
    std::size_t at = 0;
    return from_leaves(first, [&](const Value& leaf) -> Expr {
        const auto step = static_cast<std::int64_t>(wide.changes.at(at++).steps[0]);
        const Value turn = convert(lane, leaf->type.scalar);
        return step == 0 ? leaf : leaf + (step == 1 ? turn : turn * number(step, leaf->type));
    });
}

Statement for_each_lane(const Value& lane, const Expr& count, Block turn) {
    Loop loop{
        {{Declare{lane->variable(), {zero(int_type)}}}}, less(lane, count), {}, std::move(turn)};
    Writer(loop.step).update(lane, Operator::add, 1);
    return {std::move(loop)};
}

} // namespace

bool Widener::is_scatter(const Var& variable) const {
    return variable && variable->kind == Variable::Kind::buffer && !variable->is_read_only &&
           scalar_->scatters();
}

bool Widener::goes_along_row(const Expr& offset, const Assign& assign) {
    if (assign.style == Assign::Style::atomic || !assign.place->as<Subscript>() ||
        !assign.place->operands[0]->variable() || assign.place->type.record)
        return false;
    int axis = 0;
    for (const Expr& each : std::span(offset->operands).subspan(1)) {
        const Wide& subscript = subscript_value(each);
        if (subscript.is_in_lanes()) return false;
        for (const Change& change : std::span(subscript.changes).first(each->type.width)) {
            if (change.steps[0] != (axis++ == 0 ? 1 : 0)) return false;
        }
    }
    return true;
}

void Widener::store_if_inside(Block& out, const Expr& offset, const Value& lane, const Expr& stream,
                              const Expr& values, Statement in_turn) {
    const auto at = [&](const Expr& number) {
        return rewrite(offset, [&](const Expr& e) {
            if (e->is(Operator::add) && whole_value(e->operands[1]) == 0) return e->operands[0];
            return same(e, lane) ? number : e;
        });
    };
    Writer writer(out);
    const Value first = writer.let(stream->variable()->name + "_first", at(zero(int_type)));
    const Value reach = Value(count_) - 1;
    Value is_whole = both(at_least(first, 0), equal(at(reach), first + reach));
    if (!regions_.empty()) {
        const Expr held = word(Word::first_lanes, lanes_, bool_type.with_lanes(lanes_), {count_});
        is_whole = both(is_whole, negation(any(both(held, negation(regions_.back().mask)))));
    }
    const Expr store = word(Word::store, lanes_, {}, {subscript(stream, first), values, count_});
    out.push_back({If{is_whole, {{Evaluate{store}}}, {std::move(in_turn)}}});
}

void Widener::add_scatter(Block& out, const Declare& offset, const If& guard) {
    const Assign& assign = *guard.then[0].as<Assign>();
    const Value lane = use(variable("lane", int_type));
    VarMap<Var> own{{offset.variable, std::make_shared<Variable>(*offset.variable)}};
    if (mentions_in(guard.then).at(offset.variable) > 1) throw reading_own_scatter();
    Block turn;
    if (assign.style == Assign::Style::atomic) {
        const Var old = replaced_value(assign)->variable();
        if (mentions_.at(old) > mentions_in(guard.then).at(old))
            throw Unsuitable{"it uses the result of an update"};
        own[old] = std::make_shared<Variable>(*old);
        turn.push_back({Declare{own[old], {zero(old->type)}}});
    }
    const auto is_own = [&](const Expr& e) { return own.contains(e->variable()); };
    const auto scalar = [&](const auto& self, const char* name, const Expr& e) -> Expr {
        if (is_own(e)) return use(own.at(e->variable()));
        if (e != offset.values[0] && !holds_any(e, is_own))
            return in_one_lane(out, name, subscript_value(e), lane);
        std::vector<Expr> operands = e->operands;
        for (Expr& each : operands) each = self(self, name, each);
        return make(e->form, e->type, std::move(operands));
    };
    const auto located = [&](const Expr& e) { return scalar(scalar, "index", e); };
    const Expr own_offset = located(offset.values[0]);
    const Expr values = goes_along_row(offset.values[0], assign)
                            ? Expr(named(out, "value", in_lanes(whole_value_of(out, assign.value))))
                            : nullptr;
    // A branch for each lane would often be mispredicted.
    const bool all_write = scalar_->updates_alone && !regions_.empty();
    const auto harmless_if_idle = [&](const Expr& update) {
        const Expr& operand = update->operands[1];
        const Expr neutral = neutral_operand(update->as<Operation>()->op, operand->type);
        const Value changes =
            named(out, "change",
                  select(regions_.back().mask, in_lanes(value(operand)), spread(neutral, lanes_)));
        return make(update->form, update->type,
                    {located(update->operands[0]), lane_of(changes, lane)});
    };
    const Assign write{located(assign.place),
                       values      ? lane_of(values, lane)
                       : all_write ? harmless_if_idle(assign.value)
                                   : scalar(scalar, "value", assign.value),
                       assign.style};
    turn.push_back({Declare{own.at(offset.variable), {own_offset}, true}});
    turn.push_back({If{located(guard.test), {{write, guard.then[0].at}}, {}}});
    if (!regions_.empty() && !all_write)
        turn = {{If{lane_of(named(out, "active", regions_.back().mask), lane), turn, {}}}};
    Statement in_turn = for_each_lane(lane, count_, std::move(turn));
    if (values)
        return store_if_inside(out, own_offset, lane, write.place->operands[0], values,
                               std::move(in_turn));
    if (all_write) in_turn = {If{any(regions_.back().mask), {std::move(in_turn)}, {}}};
    out.push_back(std::move(in_turn));
    ++tally.scatters;
}

} // namespace freshet::ir::lanes
