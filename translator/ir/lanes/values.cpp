#include "ir/fold.h"
#include "ir/intrinsics.h"
#include "ir/lanes/leaves.h"
#include "ir/lanes/widener.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace freshet::ir::lanes {
namespace {

/// A scalar that all lanes share is kept as one value.
Wide settled(Wide wide) {
    const Type& type = wide.value->type;
    for (Change& each : wide.changes) {
        if (!wide.is_in_lanes() && each.steps[0] == 0) each = {};
    }
    if (!wide.is_in_lanes() || wide.varies() || type.record || type.is_vector() || type.is_void())
        return wide;
    if (wide.value->is(Word::spread)) return {wide.value->operands[0]};
    if (type.scalar == Scalar::boolean) return {any(wide.value)};
    return {word(Word::first, type.lanes, type.of_one_lane(), {wide.value})};
}

Changes changes_of(const Expr& e, const std::vector<Wide>& operands) {
    std::vector<Changes> all;
    all.reserve(operands.size());
    for (const Wide& each : operands) all.push_back(each.varies() ? each.changes : Changes{});
    return changes_from(e, all);
}

/// Whether its last operation shows that an integer lies from 0 to the largest int.
bool is_small(const Expr& whole) {
    if (!whole->as<Operation>() || whole->operands.size() != 2) return false;
    const auto right = whole_value(whole->operands[1]);
    if (!right || *right < 0) return false;
    const int bits = whole->type.bits();
    if (whole->is(Operator::bit_and)) return *right <= highest(int_type);
    if (!whole->type.is_unsigned()) return false;
    if (whole->is(Operator::remainder)) return *right > 0 && *right <= highest(int_type);
    return whole->is(Operator::shift_right) && *right < bits && bits - *right < int_type.bits();
}

/// Before AVX-512, an int is the only integer that one instruction makes a real of.
bool converts_better_as_int(const Expr& e) {
    if (!e->as<Convert>() || !e->type.is_real()) return false;
    const Type& from = e->operands[0]->type;
    return from.is_whole() && !from.is_vector() && from.bits() >= 32 && from != int_type &&
           is_small(e->operands[0]);
}

/// Null unless `e` asks whether two truths are equal, or differ. Masks need not become numbers for
/// that.
Expr masks_compared(const Expr& e, std::vector<Expr> operands) {
    if (!e->is(Operator::equal) && !e->is(Operator::not_equal)) return nullptr;
    for (Expr& each : operands) {
        if (each->as<Convert>() && each->type.is_whole()) each = each->operands[0];
        if (each->type.scalar != Scalar::boolean) return nullptr;
    }
    const Expr differs = binary(Operator::not_equal, operands[0], operands[1]);
    return e->is(Operator::equal) ? unary(Operator::logical_not, differs) : differs;
}

/// Within an expression a mask has no name, so a chain of tests that each need one doubles with
/// each.
Expr repeated(Expr mask) {
    constexpr int most_nodes = 400;
    if (count_nodes(mask) > most_nodes)
        throw Unsuitable{"it has a long chain of tests that guard loads"};
    return mask;
}

bool is_pure(const Intrinsic& named) {
    return find_intrinsic(named.name)->kind != IntrinsicFacts::Kind::internal ||
           named.name.ends_with("_bits") || named.name.ends_with("_from");
}

/// A function that takes a position and gives a number, as one that wraps or mirrors does, most
/// likely keeps its step.
Changes guessed(Changes result, const std::vector<Wide>& arguments) {
    const auto varying = std::ranges::count_if(arguments, &Wide::varies);
    for (const Wide& argument : arguments) {
        if (!argument.varies()) continue;
        const Change& given = argument.changes[0];
        for (Change& each : result) {
            if (each.axes == 0) continue;
            each.is_loaded |= given.is_loaded;
            if (varying == 1 && !each.is_loaded && std::isinf(each.steps[0]))
                each.steps[0] = given.steps[0] == 1 ? 1 : Change::uneven;
        }
    }
    return result;
}

} // namespace

bool Wide::varies() const {
    return std::ranges::any_of(std::span(changes).first(components_of(value->type)),
                               [](const Change& each) { return each.axes != 0; });
}

bool steps_evenly(const Type& type, const Changes& changes) {
    // A uint wraps alike in every lane, so the first product of a hash can stay a ramp.
    const double longest_step =
        type.scalar == Scalar::u32 ? static_cast<double>(highest(int_type)) : longest_ramp_step;
    const bool is_point = type == point_type();
    return (is_point || (type.is_whole() && type.bits() >= 32)) &&
           std::ranges::all_of(
               std::span(changes).first(components_of(type)), [&](const Change& each) {
                   const double step = each.steps[0];
                   return !each.wraps && std::abs(step) <= longest_step && step == std::floor(step);
               });
}

Wide Widener::value(const Expr& e) {
    if (e->as<Literal>()) return {e};
    if (e->variable()) {
        const auto found = variables_.find(e->variable());
        return found == variables_.end() ? Wide{e} : found->second;
    }
    if (e->as<Call>()) return settled(call(e));
    if (e->as<Select>() && !e->operands[0]->type.is_vector()) return settled(choice(e));
    if (e->is_and_or() && !e->type.is_vector()) return logic(e);
    const bool is_part =
        e->as<Subscript>() || (e->as<Member>() && e->operands[0]->type != point_type());
    return settled(is_part ? read(e) : operation(e));
}

/// Whether the first lane's result, with the steps, gives every lane's.
bool Widener::keeps_ramps(const Expr& e, const std::vector<Wide>& operands) const {
    if (std::ranges::any_of(operands, &Wide::is_in_lanes)) return false;
    if (e->as<Convert>()) {
        // A user's int may wrap between one lane and the next.
        const bool only_counts = scalar_->kind == Function::Kind::entry || scalar_->only_counts;
        return only_counts || e->type.bits() <= e->operands[0]->type.bits();
    }
    if (e->is(Operator::shift_left)) {
        const auto places = whole_value(e->operands[1]);
        return places && *places >= 0 && *places < e->type.bits();
    }
    return e->as<Construct>() || e->as<Swizzle>() || e->as<Member>() || e->is(Operator::add) ||
           e->is(Operator::subtract) || e->is(Operator::negate) || e->is(Operator::multiply);
}

Wide Widener::operation(const Expr& e) {
    if (e->as<Native>() || (e->as<Intrinsic>() && !is_pure(*e->as<Intrinsic>())))
        throw Unsuitable{"it works with other threads"};
    std::vector<Wide> operands;
    std::vector<Expr> plain;
    for (const Expr& each : e->operands) plain.push_back(operands.emplace_back(value(each)).value);
    const bool varies = std::ranges::any_of(operands, &Wide::varies);
    const Changes changes = changes_of(e, operands);
    if (e->as<Swizzle>() && !operands[0].is_ramp())
        return {swizzle(plain[0], e->as<Swizzle>()->components), changes};
    if (plain == e->operands && !varies) return {e};
    if (!varies && std::ranges::none_of(operands, &Wide::is_in_lanes))
        return {make(e->form, e->type, std::move(plain))};
    if (keeps_ramps(e, operands) && steps_evenly(e->type, changes))
        return {make(e->form, e->type, std::move(plain)), changes};

    tally.operations += e->as<Intrinsic>() ? find_intrinsic(e->as<Intrinsic>()->name)->work : 1;
    if (e->as<Convert>() && e->type.is_real() && operands[0].is_ramp() &&
        plain[0]->type == index_type)
        return {word(Word::ramp, lanes_, e->type.with_lanes(lanes_), plain, operands[0].step()),
                changes};
    if (Expr compared = masks_compared(e, plain)) return {compared, changes};
    const bool compares_truths = e->as<Operation>() && !is_logical(e->as<Operation>()->op) &&
                                 plain[0]->type.scalar == Scalar::boolean;
    for (std::size_t at = 0; at < plain.size(); ++at) {
        const bool is_struct = plain[at]->type.record || plain[at]->as<List>();
        plain[at] = is_struct ? in_lanes(operands[at]) : without_ramp(operands[at]);
        if (compares_truths) plain[at] = convert(plain[at], Scalar::i32);
    }
    if (converts_better_as_int(e)) plain[0] = convert(plain[0], Scalar::i32);
    if (compares_truths && !is_comparison(e->as<Operation>()->op))
        return {truth(make(e->form, int_type, std::move(plain))), changes};
    return {make(e->form, e->type, std::move(plain)), changes};
}

Wide Widener::where(const Expr& mask, const Expr& e) {
    regions_.push_back({within_mask(mask)});
    auto outside = std::exchange(subscripts_, {});
    Wide result = value(e);
    subscripts_ = std::move(outside);
    regions_.pop_back();
    return result;
}

Wide Widener::choice(const Expr& e) {
    const Wide test = value(e->operands[0]);
    if (test.varies()) {
        const Wide a = where(test.value, e->operands[1]);
        const Wide b = where(negation(test.value), e->operands[2]);
        ++tally.operations;
        Changes changes = changes_of(e, {test, a, b});
        for (Change& each : changes) each.axes = across;
        return {blend(*module_, test.value, in_lanes(a), in_lanes(b)), changes};
    }
    const Wide a = value(e->operands[1]);
    const Wide b = value(e->operands[2]);
    const Changes changes = changes_of(e, {test, a, b});
    if (!a.is_in_lanes() && !b.is_in_lanes() && have_same_steps(a, b))
        return {select(test.value, a.value, b.value), a.changes};
    return {select(test.value, in_lanes(a), in_lanes(b)), changes};
}

Wide Widener::logic(const Expr& e) {
    const bool is_and = e->is(Operator::logical_and);
    const Wide left = value(e->operands[0]);
    const Wide right = left.varies()
                           ? where(is_and ? left.value : negation(left.value), e->operands[1])
                           : value(e->operands[1]);
    const Changes changes = changes_of(e, {left, right});
    // The operators on lanes work out both sides.
    if (!left.varies() && right.varies() && may_need_guard(e->operands[1])) {
        const Expr known = number(is_and ? 0 : 1, bool_type);
        return {select(left.value, is_and ? right.value : known, is_and ? known : right.value),
                changes};
    }
    return {make(e->form, e->type, {left.value, right.value}), changes};
}

Wide Widener::call(const Expr& e) {
    const Function& callee = (*module_)[e->as<Call>()->function];
    std::vector<Wide> arguments;
    std::vector<Expr> given;
    for (const Expr& each : e->operands) {
        if (callee.parameters[given.size()].role == Role::gather && is_scatter(each->variable()))
            throw reading_own_scatter();
        if (callee.parameters[given.size()].variable->kind == Variable::Kind::reference) {
            const Part part = part_of(each);
            if (!part.varying.empty() || !variables_.contains(root_of(each)))
                throw Unsuitable{"it hands on a place that differs between elements"};
            arguments.push_back({part.place, part.place->type.lanes > 0 ? anything() : Changes{}});
        } else {
            arguments.push_back(value(each));
        }
        given.push_back(arguments.back().value);
    }
    const bool needs_mask =
        !regions_.empty() && copies_->profiler.of(callee.name).needs_mask(*module_);
    const auto is_plain = [](const Wide& each) { return !each.varies() && !each.is_in_lanes(); };
    if (!needs_mask && !callee.scatters() && std::ranges::all_of(arguments, is_plain))
        return {ir::call(callee, std::move(given))};

    const Copies::Copy& copy = copies_->of(callee, arguments, lanes_, !regions_.empty());
    tally.add(copy.tally);
    for (std::size_t at = 0; at < given.size(); ++at) {
        const Variable& parameter = *copy.function->parameters[at].variable;
        if ((parameter.type.lanes > 0) == arguments[at].is_in_lanes()) continue;
        if (parameter.kind == Variable::Kind::reference || !parameter.dimensions.empty())
            throw Unsuitable{"it hands on a variable that all elements share"};
        given[at] = value_for(copy.function->parameters[at].variable, arguments[at]);
    }
    if (copy.takes_mask) given.push_back(repeated(regions_.back().mask));
    if (copy.takes_count) given.push_back(count_);
    const Expr made = ir::call(*copy.function, std::move(given));
    return {made, made->type.lanes > 0 ? guessed(copy.result, arguments) : copy.result};
}

Expr Widener::in_lanes(const Wide& wide) {
    const Type& type = wide.value->type;
    if (wide.is_in_lanes()) return wide.value;
    if (!wide.varies()) {
        return type.record ? spread_struct(*module_, wide.value, lanes_)
                           : spread(wide.value, lanes_);
    }
    if (!type.record && !type.is_vector())
        return word(Word::ramp, lanes_, type.with_lanes(lanes_), {wide.value}, wide.step());
    std::size_t at = 0;
    return from_leaves(wide.value, [&](const Expr& leaf) {
        return in_lanes({leaf, in_all_components(wide.changes.at(at++))});
    });
}

Expr Widener::without_ramp(const Wide& wide) {
    return wide.is_ramp() ? in_lanes(wide) : wide.value;
}

/// For a value that Variation has found all lanes to share.
Expr Widener::shared(const Wide& wide) {
    if (!wide.is_in_lanes()) return wide.value;
    return from_leaves(wide.value, [](const Expr& leaf) { return settled({leaf}).value; });
}

Expr Widener::within_mask(const Expr& test) const {
    return regions_.empty() ? test : Expr(both(regions_.back().mask, test));
}

Expr Widener::live() const {
    if (count_->is(Word::size)) return regions_.empty() ? nullptr : repeated(regions_.back().mask);
    return repeated(
        within_mask(word(Word::first_lanes, lanes_, bool_type.with_lanes(lanes_), {count_})));
}

} // namespace freshet::ir::lanes
