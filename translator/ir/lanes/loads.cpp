// Each load takes the cheapest form that its subscripts allow. Only a ramp that is known to lie
// inside its stream is loaded without a test.
#include "ir/fold.h"
#include "ir/geometry.h"
#include "ir/indexing.h"
#include "ir/lanes/leaves.h"
#include "ir/lanes/widener.h"

#include <algorithm>
#include <cmath>

namespace freshet::ir::lanes {
namespace {

Expr times(const Expr& step, std::int64_t factor) {
    if (const auto known = whole_value(step)) return number(*known * factor, index_type);
    return factor == 1 ? step : Expr(Value(step) * number(factor, index_type));
}

/// The same place in another element of its stream.
Expr moved_to(const Expr& place, const Expr& offset) {
    std::vector<Expr> operands = place->operands;
    if (operands[0]->variable()) return subscript(operands[0], offset);
    operands[0] = moved_to(operands[0], offset);
    return make(place->form, place->type, std::move(operands));
}

Word form_for(const Change& x) {
    const double step = std::abs(x.steps[0]);
    if (x.is_loaded || (step > 2 && !std::isinf(step))) return Word::gather_row;
    if (x.steps[0] > 0 && x.steps[0] < 1) return Word::load_repeats;
    return x.steps[0] == 1 ? Word::load_along : Word::load_near;
}

} // namespace

void Widener::note_gather(const Expr& place) {
    tally.single_accesses += place->type.width;
    tally.gathered.insert(root_of(place)->name);
}

bool Widener::moves_whole(const Expr& element) const {
    return copies_->facts.move_structs && is_even_struct(element);
}

Expr Widener::scaled_step(const Expr& step, const Expr& element, const Expr& leaf) {
    return times(step, element->type.bytes() / leaf->type.bytes());
}

std::optional<Widener::Line> Widener::line_of(const Expr& offset) {
    const Wide& whole = subscript_value(offset);
    if (!whole.is_in_lanes()) return Line{whole.value, number(whole.step(), index_type)};
    const bool adds = offset->is(Operator::add);
    if (offset->type != index_type || (!adds && !offset->is(Operator::multiply))) return {};
    const auto a = line_of(offset->operands[0]);
    const auto b = a ? line_of(offset->operands[1]) : std::nullopt;
    if (!b) return {};
    const Expr first = make(offset->form, index_type, {a->first, b->first});
    const bool is_a_shared = whole_value(a->step) == 0;
    if (!is_a_shared && whole_value(b->step) != 0) return {};
    const Expr& step = is_a_shared ? b->step : a->step;
    if (adds) return Line{first, step};
    const auto known = whole_value(step);
    if (!known) return {};
    return Line{first, times(is_a_shared ? a->first : b->first, *known)};
}

Expr Widener::load(const Expr& e, const Part& part) {
    const Expr& element = part.varying[0];
    const Expr stream = value(element->operands[0]).value;
    const bool is_flat = part.varying.size() == 1 && element->operands.size() == 2 &&
                         element->operands[0]->variable();
    if (!is_flat) return load_anywhere(part);
    const Expr& offset = element->operands[1];
    const auto address = address_in(offset);
    // A rank has only what the lanes that are active will read. And a view's test of whether it
    // lies inside has become a mask.
    const bool is_held = !module_->is_for_mpi || root_of(e)->kind != Variable::Kind::buffer;
    // A tile holds what every lane would read, and its layout's extent is its source's.
    const bool is_tile = root_of(e)->is_tile;
    if (is_tile) tally.tiled.insert(root_of(e)->name);
    const bool is_sure =
        regions_.empty() || is_tile || (is_held && (!address || address->is_clamped));
    if (const auto line = is_sure ? line_of(offset) : std::nullopt)
        return load_line(moved_to(part.place, line->first), element, line->step);
    if (is_held && !is_tile && address && !element->type.record)
        return load_clamped(stream, *address);
    if (offset->is(Operator::add) && is_resized_coordinate(offset->operands[1]) && e == element &&
        !subscript_value(offset->operands[0]).varies()) {
        if (Expr loaded = load_resized(stream, offset->operands[0], offset->operands[1]))
            return loaded;
    }
    return load_anywhere(part);
}

Expr Widener::load_line(const Expr& place, const Expr& element, const Expr& step) {
    const auto of = [&](const Expr& leaf, const Expr& own_step) {
        const Type type = stored_type(leaf, lanes_);
        const auto known = whole_value(own_step);
        if (known && std::abs(*known) > longest_near_step) note_gather(leaf);
        return as_loaded(
            known ? word(Word::load, lanes_, type, {leaf, count_}, static_cast<int>(*known))
                  : word(Word::load_apart, lanes_, type, {leaf, own_step, count_}),
            leaf);
    };
    if (whole_value(step) == 1 && place->type == element->type && moves_whole(place))
        return word(Word::load_struct, lanes_, place->type.with_lanes(lanes_), {place, count_});
    if (!element->type.record && whole_value(step)) return of(place, step);
    return from_leaves(
        place, [&](const Expr& leaf) { return of(leaf, scaled_step(step, element, leaf)); });
}

Widener::Located Widener::locate(const Expr& stream, const Address& address) {
    std::vector<Wide> subscripts;
    Address shared_part = address;
    std::size_t varying = 0;
    for (Expr& each : shared_part.subscripts) {
        Wide own = subscript_value(as_written(each));
        if (own.value->type.scalar == Scalar::boolean) own = subscript_value(each);
        if (own.is_ramp() && std::abs(own.step()) > longest_ramp_step) own.value = in_lanes(own);
        subscripts.push_back(own);
        if (own.varies()) varying = subscripts.size();
        each = own.value;
    }
    shared_part.layout = value(address.layout).value;
    subscripts.resize(std::max<std::size_t>(varying, 1));
    return {subscript(stream, shared_part.start(*module_, subscripts.size())), shared_part.layout,
            subscripts};
}

void Widener::add_runs(Block& out, const Loop& fill) {
    const Assign& assign = *fill.body[0].as<Assign>();
    const Var& counter = fill.start[0].as<Declare>()->variable;
    const Expr first = rewrite(assign.value, [&](const Expr& e) {
        if (!e->is(Operator::add)) return e->variable() == counter ? zero(int_type) : e;
        return whole_value(e->operands[1]) == 0 ? e->operands[0] : e;
    });
    const auto [start, layout, subscripts] =
        locate(value(first->operands[0]).value, address_in(first->operands[1]).value());
    Expr x = in_lanes(subscripts[0]);
    // An idle lane that lay outside would send all the slow way.
    if (const Expr mask = subscripts[0].varies() ? live() : nullptr)
        x = select(mask, x, zero(x->type));
    std::vector<Expr> operands{subscript(value(assign.place->operands[0]).value, zero(int_type)),
                               shared(value(fill.test->operands[1])), start, layout, x};
    for (const Wide& each : std::span(subscripts).subspan(1)) operands.push_back(in_lanes(each));
    out.push_back({Evaluate{word(Word::load_runs, lanes_, {}, std::move(operands))}});
}

Expr Widener::load_clamped(const Expr& stream, const Address& address) {
    const auto [start, layout, subscripts] = locate(stream, address);
    const Type type = stream->type.with_lanes(lanes_);
    if (subscripts.size() == 2 && !subscripts[0].varies() && subscripts[1].is_ramp() &&
        subscripts[1].step() == 1) {
        note_gather(start);
        return word(Word::load_column, lanes_, type,
                    {start, layout, subscripts[0].value, subscripts[1].value});
    }
    if (subscripts.size() > 1) {
        std::vector<Expr> operands{start, layout};
        for (const Wide& each : subscripts)
            operands.push_back(operands.size() == 2 ? without_ramp(each) : in_lanes(each));
        note_gather(start);
        return word(Word::gather, lanes_, type, std::move(operands));
    }
    const Wide& x = subscripts[0];
    const Expr width = layout.field("extent").axis(0);
    const Word form = x.is_ramp() ? Word::load_run : form_for(x.changes[0]);
    if (form == Word::gather_row || (x.is_ramp() && std::abs(x.step()) > longest_near_step))
        note_gather(start);
    if (x.is_ramp()) return word(form, lanes_, type, {start, width, x.value}, x.step());
    return word(form, lanes_, type, {start, width, in_lanes(x)});
}

/// Null unless it is at a position.
Expr Widener::load_resized(const Expr& stream, const Expr& row, const Expr& resized) {
    const Wide& x = subscript_value(resized->operands[0]);
    if (!x.is_ramp() || x.step() != 1 || !regions_.empty()) return nullptr;
    const Value start = subscript_value(row).value;
    const Expr own = value(resized->operands[1]).value;
    const Expr swept = value(resized->operands[2]).value;
    const Expr first = subscript(stream, start);
    if (!stream->type.record && !module_->is_for_mpi) {
        return word(Word::load_resized, lanes_, first->type.with_lanes(lanes_),
                    {first, x.value, own, swept, count_});
    }
    const Tally before = tally;
    const Expr element = subscript(stream, binary(Operator::add, row, resized));
    Expr loaded = load_anywhere({subscript(stream, zero(int_type)), {element}});
    tally = before;
    if (!module_->is_for_mpi) loaded = select(equal(own, 1), in_lanes({first}), loaded);
    const Expr whole = subscript(stream, start + x.value);
    return select(equal(own, swept), load_line(whole, whole, number(1, index_type)), loaded);
}

Expr Widener::load_anywhere(const Part& part) {
    const Var root = root_of(part.place);
    const bool is_stream = root->kind == Variable::Kind::buffer;
    // The index into a table of a loop's turns is not clamped, and an idle lane's may be anything.
    const bool may_be_table = root->is_read_only && root->kind != Variable::Kind::constant;
    const auto address = is_stream ? address_in(part.varying[0]->operands[1]) : std::nullopt;
    const bool is_safe =
        is_stream ? address && address->is_clamped && !address->is_x_inside && !module_->is_for_mpi
                  : !may_be_table;
    std::vector<Expr> indices;
    indices.reserve(part.varying.size());
    for (const Expr& each : part.varying) indices.push_back(index_in(each));
    if (const Expr mask = is_safe ? nullptr : live())
        indices[0] = select(mask, indices[0], zero(indices[0]->type));

    const auto pick = [&](const Expr& place, const std::vector<Expr>& own) {
        const auto of = [&](const Expr& leaf) {
            Expr offsets;
            for (std::size_t at = 0; at < own.size(); ++at) {
                const int factor = part.varying[at]->type.bytes() / leaf->type.bytes();
                const Value term = factor == 1 ? Value(own[at]) : Value(own[at]) * factor;
                offsets = offsets ? Value(offsets) + term : term;
            }
            return as_loaded(word(Word::pick, lanes_, stored_type(leaf, lanes_), {leaf, offsets}),
                             leaf);
        };
        const bool is_whole = own.size() == 1 && !part.varying[0]->type.record;
        return is_whole ? of(place) : from_leaves(place, of);
    };
    for (const Expr& leaf : leaves_of(part.place)) note_gather(leaf);
    const Expr& stream = part.place->operands[0];
    if (!is_stream || !stream->variable() || !stream->type.record) return pick(part.place, indices);
    if (moves_whole(part.place)) {
        return word(Word::pick_struct, lanes_, part.place->type.with_lanes(lanes_),
                    {part.place, indices[0]});
    }
    const std::string name = stream->variable()->is_read_only ? "pick" : "pick written";
    return call_helper(
        *module_, name, {"from", "offsets"}, {stream, indices[0]},
        [&](Writer& out, const std::vector<Value>& p) { out.give(pick(p[0][0], {p[1]})); });
}

} // namespace freshet::ir::lanes
