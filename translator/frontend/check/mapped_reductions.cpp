#include "frontend/check/mapped_reductions.h"

#include "frontend/check/scalars.h"
#include "ir/build.h"
#include "ir/components.h"
#include "ir/fold.h"
#include "ir/walk.h"

#include <algorithm>
#include <cmath>

namespace freshet::checking {
namespace {

using ir::Expr;
using ir::Operator;

enum class Joiner : std::uint8_t {
    first,
    add,
    multiply,
    bit_and,
    bit_or,
    bit_xor,
    all,
    any,
    min,
    max
};

constexpr std::array<std::pair<Joiner, Operator>, 7> joining_operators{{
    {Joiner::add, Operator::add},
    {Joiner::multiply, Operator::multiply},
    {Joiner::bit_and, Operator::bit_and},
    {Joiner::bit_or, Operator::bit_or},
    {Joiner::bit_xor, Operator::bit_xor},
    {Joiner::all, Operator::logical_and},
    {Joiner::any, Operator::logical_or},
}};

Expr identity(Joiner joiner, const ir::Type& type) {
    switch (joiner) {
    case Joiner::multiply:
    case Joiner::all: return ir::number(1, type);
    case Joiner::bit_and: return ir::number(-1, type);
    case Joiner::min:
        return type.is_real() ? ir::real(HUGE_VAL, type) : ir::number(ir::highest(type), type);
    case Joiner::max:
        return type.is_real() ? ir::real(-HUGE_VAL, type) : ir::number(ir::lowest(type), type);
    default: return ir::zero(type);
    }
}

Expr joined(Joiner joiner, const Expr& a, const Expr& b) {
    const ir::Scalar wide = ir::common_scalar(a->type.scalar, a->type.scalar);
    const auto narrowed = [&](const Expr& e) {
        return a->type == ir::bool_type ? ir::truth(e) : ir::convert(e, a->type.scalar);
    };
    if (joiner >= Joiner::min) {
        return narrowed(ir::intrinsic(joiner == Joiner::min ? "min" : "max",
                                      {ir::convert(a, wide), ir::convert(b, wide)}));
    }
    const Operator op = joining_operators.at(static_cast<std::size_t>(joiner) - 1).second;
    if (ir::is_logical(op) && !a->type.is_vector())
        return narrowed(ir::binary(op, ir::truth(a), ir::truth(b)));
    return narrowed(ir::binary(op, ir::convert(a, wide), ir::convert(b, wide)));
}

/// One component of a vector, as an expression of scalars as far as it works on each alone.
Expr part_of(const Expr& e, int which) {
    if (!e->type.is_vector()) return e;
    const auto* named = e->as<ir::Intrinsic>();
    const bool is_per_component = e->as<ir::Operation>() || e->as<ir::Select>() ||
                                  e->as<ir::Convert>() ||
                                  (named && (named->name == "min" || named->name == "max"));
    if (!is_per_component)
        return e->as<ir::Construct>() ? ir::take_apart(e, which) : ir::component(e, which);
    std::vector<Expr> parts;
    for (const Expr& operand : e->operands) {
        if (!parts.emplace_back(part_of(operand, which))) return nullptr;
    }
    return ir::make(e->form, e->type.component(), std::move(parts));
}

/// `place = op(place, operand)`. The operand is null if there are several.
struct Update {
    Joiner joiner;
    Expr operand;
};

/// Finds how each scalar of the result is updated.
class Updates {
public:
    Updates(const ir::Function& reduction, ir::Var result, ir::Var input)
        : joiners(scalar_types(result->type).size(), Joiner::first), result_(std::move(result)),
          input_(std::move(input)) {
        ir::for_each_statement(reduction.body, [&](const ir::Statement& each) {
            if (const auto* assign = each.as<ir::Assign>())
                changing_.insert(ir::root_of(assign->place));
        });
        ir::for_each_expression(reduction.body, [&](const Expr& e) {
            if (!e->as<ir::Call>()) return;
            for (const Expr& argument : e->operands) changing_.insert(ir::root_of(argument));
        });
        for (const ir::Parameter& each : reduction.parameters) {
            if (each.role == ir::Role::gather ||
                (each.role == ir::Role::constant && !changing_.contains(each.variable)))
                constants_.insert(each.variable);
        }
    }

    /// Gives whether the result is mentioned only in updates.
    bool read(const ir::Block& block, bool is_conditional) {
        return std::ranges::all_of(
            block, [&](const ir::Statement& each) { return read(each, is_conditional); });
    }

    std::vector<Joiner> joiners;
    bool transforms = false; ///< an operand, or leaves one out

private:
    /// Whether it does not depend on the element.
    [[nodiscard]] bool is_same_for_all(const Expr& root) const {
        bool holds = true;
        ir::for_each_expression(root, [&](const Expr& e) {
            holds = holds && (!e->variable() || constants_.contains(e->variable()));
        });
        return holds;
    }

    [[nodiscard]] bool mentions_result(const Expr& root) const {
        bool found = false;
        ir::for_each_expression(root,
                                [&](const Expr& e) { found = found || e->variable() == result_; });
        return found;
    }

    bool read(const ir::Statement& statement, bool is_conditional) {
        const auto* assign = statement.as<ir::Assign>();
        if (assign && ir::root_of(assign->place) == result_)
            return read_assignment(assign->place, assign->value, is_conditional);
        const auto* fork = statement.as<ir::If>();
        if (fork && mentions_result(fork->test)) {
            // if (y > r) r = y;
            ir::Block then = fork->then;
            std::erase_if(then, [](const ir::Statement& each) { return each.as<ir::Comment>(); });
            assign =
                then.size() == 1 && fork->otherwise.empty() ? then[0].as<ir::Assign>() : nullptr;
            return assign && ir::root_of(assign->place) == result_ &&
                   read_assignment(assign->place,
                                   ir::select(fork->test, assign->value, assign->place),
                                   is_conditional);
        }
        for (const Expr& each : expressions_of(statement)) {
            if (mentions_result(each)) return false;
        }
        const bool changes_input = assign && ir::root_of(assign->place) == input_;
        may_differ_ = may_differ_ || changes_input || statement.as<ir::Return>() ||
                      statement.as<ir::Evaluate>() || statement.as<ir::Break>() ||
                      statement.as<ir::Continue>();
        const auto* declare = statement.as<ir::Declare>();
        if (declare && !changing_.contains(declare->variable) &&
            std::ranges::all_of(declare->values,
                                [&](const Expr& each) { return is_same_for_all(each); }))
            constants_.insert(declare->variable);
        return std::ranges::all_of(blocks_of(statement), [&](const ir::Block* inner) {
            return read(*inner, is_conditional || fork || statement.as<ir::Switch>());
        });
    }

    /// Takes choices, vectors and structs apart, until each part is an update or no change.
    bool read_assignment(const Expr& place, const Expr& value, bool is_conditional) {
        if (!value) return false;
        if (is_value_of(value, place)) return true;
        if (const auto update = update_in(value, place)) return note(place, update, is_conditional);
        const Expr e = unwidened(value, place->type);
        const std::vector<Expr>& parts = e->operands;
        if (e->as<ir::Select>() && !parts[0]->type.is_vector()) {
            const Expr& test = parts[0];
            if (!mentions_result(test))
                return read_assignment(place, parts[1], true) &&
                       read_assignment(place, parts[2], true);
            // x > 0 && x < r ? x : r
            if (!test->is(Operator::logical_and) || !is_value_of(parts[2], place)) return false;
            const bool is_first = mentions_result(test->operands[0]);
            return !(is_first && mentions_result(test->operands[1])) &&
                   read_assignment(place,
                                   ir::select(test->operands[is_first ? 0 : 1], parts[1], parts[2]),
                                   true);
        }
        bool holds = place->type.is_vector() || (place->type.record && e->as<ir::Construct>());
        for (int at = 0; holds && place->type.is_vector() && at < place->type.width; ++at)
            holds = read_assignment(ir::component(place, at), part_of(e, at), is_conditional);
        for (std::size_t at = 0; holds && place->type.record && at < parts.size(); ++at) {
            const ir::Field& field = place->type.record->fields[at];
            holds = field.dimensions.empty() &&
                    read_assignment(ir::member(place, field.name), parts[at], is_conditional);
        }
        return holds;
    }

    bool note(const Expr& place, const std::optional<Update>& update, bool is_conditional) {
        if (!update || place->type.record) return false;
        for (Expr part = place; !part->variable(); part = part->operands[0]) {
            if (std::any_of(part->operands.begin() + 1, part->operands.end(),
                            [&](const Expr& index) { return mentions_result(index); }))
                return false;
        }
        const Expr own = ir::rewrite(
            place, [&](const Expr& e) { return e->variable() == result_ ? ir::use(input_) : e; });
        transforms = transforms || is_conditional || may_differ_ || !update->operand ||
                     !is_value_of(update->operand, own);
        for (const std::size_t at : scalars_of_place(place, ir::whole_value)) {
            if (joiners[at] != Joiner::first && joiners[at] != update->joiner) return false;
            transforms = transforms || joiners[at] != Joiner::first;
            joiners[at] = update->joiner;
        }
        return true;
    }

    /// Looks through the conversions that lose nothing of a `type`.
    static Expr unwidened(Expr e, const ir::Type& type) {
        while (e->as<ir::Convert>() && e->type.bits() >= type.bits() &&
               (e->type.is_real() || !type.is_real()))
            e = e->operands[0];
        return e;
    }

    static bool is_value_of(const Expr& e, const Expr& place) {
        return same(unwidened(e, place->type), place);
    }

    [[nodiscard]] std::optional<Update> choice_in(const Expr& test, const Expr& then,
                                                  const Expr& otherwise, const Expr& place) const {
        const auto* comparison = test->as<ir::Operation>();
        if (!comparison || comparison->op < Operator::less ||
            comparison->op > Operator::greater_equal)
            return {};
        const bool keeps_if_true = is_value_of(then, place);
        const bool is_left = is_value_of(test->operands[0], place);
        const Expr other = unwidened(keeps_if_true ? otherwise : then, place->type);
        if (!is_value_of(keeps_if_true ? then : otherwise, place) || mentions_result(other) ||
            !is_value_of(test->operands[is_left ? 0 : 1], place) ||
            !same(unwidened(test->operands[is_left ? 1 : 0], place->type), other))
            return {};
        const bool is_less =
            comparison->op == Operator::less || comparison->op == Operator::less_equal;
        return Update{(is_less == is_left) == keeps_if_true ? Joiner::min : Joiner::max, other};
    }

    [[nodiscard]] std::optional<Update> update_in(const Expr& value, const Expr& place) const {
        const Expr e = unwidened(value, place->type);
        const std::vector<Expr>& operands = e->operands;
        if (e->as<ir::Select>()) return choice_in(operands[0], operands[1], operands[2], place);
        const std::string name = e->as<ir::Intrinsic>() ? e->as<ir::Intrinsic>()->name : "";
        std::optional<Joiner> joiner;
        if (name == "min" || name == "max") joiner = name == "min" ? Joiner::min : Joiner::max;
        if (name == "fma" || e->is(Operator::subtract)) joiner = Joiner::add;
        for (const auto& [each, op] : joining_operators) {
            if (e->is(op)) joiner = each;
        }
        const auto has_result = [&](const Expr& each) { return mentions_result(each); };
        if (!joiner || std::ranges::count_if(operands, has_result) != 1) return {};
        const auto side = std::ranges::find_if(operands, has_result) - operands.begin();
        if ((name == "fma" && side != 2) || (e->is(Operator::subtract) && side != 0)) return {};

        const bool is_logical = joiner == Joiner::all || joiner == Joiner::any;
        if (is_value_of(operands[side], place) ||
            (is_logical && same(operands[side], ir::truth(place)))) {
            if (e->is(Operator::subtract)) return {};
            Expr other = name == "fma" ? nullptr : operands[1 - side];
            if (is_logical && other->is(Operator::not_equal) &&
                same(other, ir::truth(other->operands[0])))
                other = other->operands[0];
            // x * k * r is a chain too, and associative as it stands.
            while (side == 1 && other && other->form == e->form && e->as<ir::Operation>()) {
                const bool is_last = is_same_for_all(other->operands[1]);
                if (!is_last && !is_same_for_all(other->operands[0])) break;
                other = other->operands[is_last ? 0 : 1];
            }
            return Update{*joiner, other};
        }
        // r + y + z is r + (y + z), rounding aside.
        auto inner = update_in(operands[side], place);
        if (!inner || inner->joiner != joiner) return {};
        // But r + x + gap is associative as it stands, and means a gap between each two.
        const Expr& last = operands[1 - std::min<std::ptrdiff_t>(side, 1)];
        if (name == "fma" || !inner->operand) return Update{*joiner, nullptr};
        if (is_same_for_all(last)) return inner;
        const bool keeps_last = is_same_for_all(inner->operand) && !e->is(Operator::subtract);
        return Update{*joiner, keeps_last ? last : nullptr};
    }

    ir::Var result_;
    ir::Var input_;
    ir::VarSet changing_;     ///< that are assigned, or passed to a kernel
    ir::VarSet constants_;    ///< that are the same for all elements
    bool may_differ_ = false; ///< later updates may be skipped, or see a changed input
};

using PartWork = std::function<void(ir::Writer&, Joiner, const Expr& result, const Expr& input)>;

/// Visits the largest parts that have one joiner, and takes their joiners from the front.
void for_each_part(ir::Writer& out, const Expr& result, const Expr& input,
                   std::span<const Joiner>& joiners, const PartWork& work) {
    const std::span<const int> dimensions = ir::dimensions_of(result);
    const std::span own = joiners.first(scalar_types(result->type, dimensions).size());
    const bool is_uniform = std::ranges::count(own, own[0]) == std::ssize(own);
    if (is_uniform && !dimensions.empty()) {
        for_each_element(
            out, result, [&](ir::Writer& body, const Expr& element, std::vector<Expr> at) {
                at.insert(at.begin(), input);
                std::span same = own;
                for_each_part(body, element, ir::make(ir::Subscript{}, input->type, std::move(at)),
                              same, work);
            });
    } else if (!dimensions.empty()) {
        for (std::int64_t at = 0; at < ir::elements_in(dimensions); ++at)
            for_each_part(out, ir::nth_element(result, at), ir::nth_element(input, at), joiners,
                          work);
        return;
    } else if (result->type.record) {
        for (const ir::Field& field : result->type.record->fields)
            for_each_part(out, ir::member(result, field.name), ir::member(input, field.name),
                          joiners, work);
        return;
    } else if (is_uniform) {
        work(out, own[0], result, input);
    } else {
        for (int at = 0; at < result->type.width; ++at)
            work(out, own[at], ir::component(result, at), ir::component(input, at));
    }
    joiners = joiners.subspan(own.size());
}

std::size_t position_of(const ir::Function& function, ir::Role role) {
    return std::ranges::find(function.parameters, role, &ir::Parameter::role) -
           function.parameters.begin();
}

} // namespace

std::optional<ReductionHalves> split_reduction(const ir::Function& reduction) {
    const std::size_t accumulator = position_of(reduction, ir::Role::accumulator);
    const std::size_t input = position_of(reduction, ir::Role::input);
    Updates updates(reduction, reduction.parameters[accumulator].variable,
                    reduction.parameters[input].variable);
    if (!updates.read(reduction.body, false) || !updates.transforms) return {};

    ReductionHalves halves{ir::renewed(reduction), ir::renewed(reduction), accumulator};
    const auto write = [&](const ir::Function& half, const PartWork& work) {
        ir::Block block;
        ir::Writer out(block);
        std::span<const Joiner> joiners = updates.joiners;
        for_each_part(out, ir::use(half.parameters[accumulator].variable),
                      ir::use(half.parameters[input].variable), joiners, work);
        return block;
    };
    const ir::Block start = write(
        halves.operand, [](ir::Writer& out, Joiner joiner, const Expr& result, const Expr& given) {
            out.assign(result, joiner == Joiner::first ? given : identity(joiner, result->type));
        });
    halves.operand.body.insert(halves.operand.body.begin(), start.begin(), start.end());
    halves.operand.parameters[accumulator].keeps_old = false;
    halves.operand.comment = "What one element brings to " + ir::word_of(reduction.name) + ".";

    halves.combiner.body = write(halves.combiner, [](ir::Writer& out, Joiner joiner,
                                                     const Expr& result, const Expr& given) {
        if (joiner == Joiner::first) return;
        out.add({ir::Assign{result, joined(joiner, result, given), ir::Assign::Style::compound}});
    });
    std::vector<ir::Parameter>& parameters = halves.combiner.parameters;
    parameters = {parameters[input], parameters[accumulator]};
    for (int at = 0; at < std::ssize(parameters); ++at) parameters[at].binding = at;
    halves.combiner.comment.clear();
    return halves;
}

} // namespace freshet::checking
