#include "ir/fold.h"
#include "ir/lanes/leaves.h"
#include "ir/lanes/widener.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

/// The element, of the first array on the way up from a leaf, whose subscripts are all 0.
Expr element_in(const Expr& place, const Expr& scalar_place, const Expr& scalar_element) {
    return scalar_place == scalar_element
               ? place
               : element_in(place->operands[0], scalar_place->operands[0], scalar_element);
}

void require_number(const Expr& leaf) {
    if (leaf->type.scalar == Scalar::boolean)
        throw Unsuitable{"each element picks its own part of an array of bools"};
}

bool is_in_struct(const Expr& place) {
    return place->type.record || (!place->variable() && is_in_struct(place->operands[0]));
}

} // namespace

Widener::Part Widener::part_of(const Expr& e) {
    if (!e->as<Subscript>() && !e->as<Member>() && !e->as<Swizzle>()) {
        return {e->variable() ? value(e).value : without_ramp(value(e))};
    }
    Part part = part_of(e->operands[0]);
    std::vector<Expr> operands{part.place};
    bool varies = false;
    for (const Expr& each : std::span(e->operands).subspan(1)) {
        operands.push_back(subscript_value(each).value);
        varies = varies || subscript_value(each).varies();
    }
    if (varies) {
        std::fill(operands.begin() + 1, operands.end(), zero(int_type));
        part.varying.push_back(e);
    } else if (const Var stream = e->operands[0]->variable();
               stream && stream->kind == Variable::Kind::buffer && module_->is_for_mpi &&
               !regions_.empty()) {
        // A rank has the element only if some lane really reads it.
        operands[1] = select(any(live()), operands[1], zero(operands[1]->type));
    }
    part.place = make(e->form, e->type, std::move(operands));
    return part;
}

// A subscript is asked about several times, and may hold other subscripts.
const Wide& Widener::subscript_value(const Expr& index) {
    const auto known = subscripts_.find(index);
    if (known != subscripts_.end()) return known->second;
    const auto counts = std::pair(tally.operations, tally.single_accesses);
    Wide wide = value(index);
    // A whole offset is seldom what the load is then made of.
    if (index->type == index_type) std::tie(tally.operations, tally.single_accesses) = counts;
    return subscripts_.emplace(index, std::move(wide)).first->second;
}

/// The number of each lane's element, in row-major order.
Expr Widener::index_in(const Expr& subscript) {
    const std::span<const int> dimensions = dimensions_of(subscript->operands[0]);
    Expr index;
    for (std::size_t at = 1; at < subscript->operands.size(); ++at) {
        Expr own = without_ramp(subscript_value(subscript->operands[at]));
        if (!dimensions.empty()) own = convert(own, Scalar::i32);
        index = index ? Expr((Value(index) * dimensions[at - 1]) + own) : own;
    }
    return spread(index, lanes_);
}

Wide Widener::read(const Expr& e) {
    if (is_scatter(root_of(e))) throw reading_own_scatter();
    const Part part = part_of(e);
    const bool is_own = part.place->type.lanes > 0;
    if (part.varying.empty()) return {part.place, is_own ? anything() : Changes{}};
    if (!root_of(part.place) || !dimensions_of(e).empty() || (is_own && part.varying.size() > 1))
        throw Unsuitable{"each element picks its own part of a nested array"};
    if (is_own || !is_in_struct(e)) std::ranges::for_each(leaves_of(e), require_number);
    if (!is_own) return {load(e, part), anything()};
    const Expr element = element_in(part.place, e, part.varying[0]);
    const Expr index = index_in(part.varying[0]);
    return {from_leaves(part.place,
                        [&](const Expr& leaf) {
                            note_gather(leaf);
                            return word(Word::own_element, lanes_, leaf->type,
                                        {leaf, element, index});
                        }),
            anything()};
}

void Widener::write(Block& out, const Assign& assign) {
    const Var root = root_of(assign.place);
    if (!variables_.contains(root)) return write_memory(out, assign.place, assign.value, nullptr);
    const Part part = part_of(assign.place);
    if (part.varying.empty()) return write_variable(out, assign, part);
    if (part.varying.size() > 1)
        throw Unsuitable{"each element picks its own part of a nested array"};

    Writer writer(out);
    const auto named = [&](const char* name, const Expr& each) {
        return is_cheap(each) || leaves_of(assign.place).size() == 1 ? each
                                                                     : Expr(writer.let(name, each));
    };
    const Expr element = element_in(part.place, assign.place, part.varying[0]);
    const Expr index = named("index", index_in(part.varying[0]));
    Expr whole = in_lanes(whole_value_of(out, assign.value));
    // It may be made of what it replaces.
    if (leaves_of(assign.place).size() > 1) whole = writer.let("value", whole);
    const std::vector<Expr> values = leaves_of(whole);
    const Expr mask =
        regions_.empty() ? spread(number(1, bool_type), lanes_) : regions_.back().mask;
    auto next = values.begin();
    for (const Expr& leaf : leaves_of(part.place)) {
        require_number(leaf);
        note_gather(leaf);
        writer.evaluate(
            word(Word::set_own_element, lanes_, {}, {leaf, element, index, *next++, mask}));
    }
}

void Widener::write_variable(Block& out, const Assign& assign, const Part& part) {
    const Var root = root_of(assign.place);
    const Wide& whole = variables_.at(root);
    const Wide given = whole_value_of(out, assign.value);
    if (whole.is_ramp()) {
        const Changes wanted = value(assign.place).changes;
        if (given.is_in_lanes() || !have_same_steps(given, {given.value, wanted}))
            throw NoRamp{root};
        return out.push_back({Assign{part.place, given.value, assign.style}});
    }
    if (!whole.is_in_lanes())
        return out.push_back({Assign{part.place, shared(given), assign.style}});
    const bool is_seen = regions_.size() > callers_regions_
                             ? variation_->outlives(root, *regions_.back().block)
                             : !regions_.empty() && root->kind == Variable::Kind::reference;
    if (is_seen) {
        ++tally.operations;
        return out.push_back({Assign{
            part.place, blend(*module_, regions_.back().mask, in_lanes(given), part.place)}});
    }
    const bool is_plain =
        assign.style == Assign::Style::plain || given.value->type.scalar == Scalar::boolean;
    out.push_back({Assign{part.place, in_lanes(given),
                          is_plain ? Assign::Style::plain : Assign::Style::compound}});
}

/// A schedule stores only at places that are evenly spaced, and in every lane.
void Widener::write_memory(Block& out, const Expr& place, const Expr& stored,
                           const Expr& is_streaming) {
    if (scalar_->scatters()) throw Unsuitable{"it scatters"};
    const auto line = place->as<Subscript>() && place->operands.size() == 2 &&
                              place->operands[0]->variable() && regions_.empty()
                          ? line_of(place->operands[1])
                          : std::nullopt;
    if (!line || whole_value(line->step) == 0)
        throw Unsuitable{"two elements may write to one place"};
    Writer writer(out);
    const Expr first = subscript(place->operands[0], line->first);
    Expr whole = in_lanes(whole_value_of(out, stored));
    if (!first->type.record && whole_value(line->step) == 1) {
        require_number(first);
        std::vector<Expr> operands{first, whole, count_};
        if (is_streaming) operands.push_back(is_streaming);
        return writer.evaluate(word(Word::store, lanes_, {}, std::move(operands)));
    }
    if (whole_value(line->step) == 1 && moves_whole(first))
        return writer.evaluate(word(Word::store_struct, lanes_, {}, {first, whole, count_}));
    if (!is_cheap(whole) && leaves_of(first).size() > 1) whole = writer.let("value", whole);
    const std::vector<Expr> values = leaves_of(whole);
    auto next = values.begin();
    for (const Expr& leaf : leaves_of(first)) {
        if (!first->type.record) require_number(leaf);
        if (first->type.record) tally.single_stores += leaf->type.width;
        writer.evaluate(
            word(Word::store_apart, lanes_, {},
                 {leaf, scaled_step(line->step, first, leaf), as_stored(*next++), count_}));
    }
}

} // namespace freshet::ir::lanes
