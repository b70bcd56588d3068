#include "kernel_draft.h"

#include <utility>

namespace random_programs {

Expression swizzle(const Expression& whole, const std::vector<int>& lanes) {
    const Type type = float_vector(static_cast<int>(lanes.size()));
    return {.op = Op::swizzle, .type = type, .operands = {whole}, .lanes = lanes};
}

int KernelDraft::add_variable(Role role, const Element& element) {
    kernel.variables.push_back({role, element, rank});
    return static_cast<int>(kernel.variables.size()) - 1;
}

std::vector<Step> KernelDraft::nested(const std::function<void()>& fill) {
    const Terms outer_terms = terms;
    const std::vector<int> outer_arrays = arrays;
    std::vector<Step> outer_body = std::exchange(kernel.body, {});
    fill();
    terms = outer_terms;
    arrays = outer_arrays;
    return std::exchange(kernel.body, std::move(outer_body));
}

KernelDraft KernelDraft::callee(std::string_view family, Expression& call) {
    KernelDraft other(theme, dice, family, rank);
    call.operands.push_back(dice.pick(terms));
    const Role role = dice.pick({Role::constant, Role::input});
    other.terms.push_back(other.named(other.add_variable(role, {call.operands[0].type, {}})));
    return other;
}

void KernelDraft::give_to(Expression& call) {
    const Expression result = value_of(call.type);
    add({Step::Kind::give, {}, result});
    kernel.result = call.type;
    call.callee = std::make_shared<Kernel>(kernel);
}

void KernelDraft::call_with_output(const Expression& target) {
    Expression call{Op::call};
    KernelDraft other = callee("adjust", call);
    call.operands.push_back(target);
    const Expression output = other.named(other.add_variable(Role::output, {target.type, {}}));
    other.terms.push_back(output);
    if (dice.percent(50)) other.add_if({{Step::Kind::leave}});
    other.assign(output);
    call.callee = std::make_shared<Kernel>(other.kernel);
    add({Step::Kind::call, {}, call});
}

Expression KernelDraft::factor(Type type) {
    if (is_integer(type)) return literal(dice.pick({3, 5, -7, 31, 1, 65537}));
    if (!theme.rounds_floats) return literal(dice.pick({2, -1, 1, -2}), Type::float_);
    return literal(dice.pick({0.1F, -0.7F, 1.3F, 1.0F, 0.33333334F}), Type::float_);
}

Expression KernelDraft::any_lane(const Expression& whole) {
    if (whole.type == Type::packet && dice.percent(50)) {
        return {Op::part, Type::short_, {whole, subscript(packet_parts)}};
    }
    return lane_of(whole, dice.below(lanes_of(whole.type)));
}

Expression KernelDraft::subscript(int size) {
    // The newest term is often a loop's counter.
    const Expression term = dice.percent(25) ? terms.back() : dice.pick(terms);
    Expression number = lane_of(term, dice.below(lanes_of(term.type)));
    if (!is_integer(number.type)) number = cast(Type::int_, number);
    const int choice = dice.below(10);
    if (choice < 5) return binary(Op::bit_and, number, literal(size > 4 ? 7 : size > 2 ? 3 : 1));
    return choice < 8 ? binary(Op::remainder, number, literal(size + 1)) : number;
}

Expression KernelDraft::any_element(int array) {
    const Element element = kernel.variables[array].element;
    Expression result{Op::subscript, element.type, {}, array};
    for (int axis = element.window.rank - 1; axis >= 0; --axis) {
        const int size = element.window.extent[axis];
        result.operands.push_back(dice.percent(15) ? literal(dice.below(size)) : subscript(size));
    }
    return result;
}

Expression KernelDraft::as(Type type, const Expression& term) {
    const int lanes = lanes_of(term.type);
    if (lanes_of(type) > 1 && lanes > 1 && !is_struct(term.type)) {
        if (type == term.type && dice.percent(70)) return term;
        std::vector<int> chosen(lanes_of(type));
        for (int& lane : chosen) lane = dice.below(lanes);
        return swizzle(term, chosen);
    }
    if (lanes_of(type) > 1) {
        Expression vector{Op::construct, type};
        for (int lane = 0; lane < lanes_of(type); ++lane) {
            vector.operands.push_back(lane % 2 == 0 ? as(Type::float_, term) : factor(type));
        }
        return vector;
    }
    Expression scalar = any_lane(term);
    if (is_integer(type) == is_integer(scalar.type)) return scalar;
    if (is_integer(type)) return {Op::convert, type, {scalar}};
    return {Op::convert, type, {binary(Op::remainder, scalar, literal(61))}};
}

Expression KernelDraft::any_term(Type type) { return as(type, dice.pick(terms)); }

Expression KernelDraft::condition() {
    const Expression term = any_term(Type::int_);
    if (dice.percent(60)) return binary(Op::bit_and, term, literal(dice.between(1, 2)));
    return binary(Op::less, term, literal(dice.between(-3, 3)));
}

Expression KernelDraft::mix(Type type, Terms chosen) {
    dice.shuffle(chosen);
    Expression result = as(type, chosen[0]);
    for (std::size_t at = 1; at < chosen.size(); ++at) {
        if (dice.percent(60)) result = binary(Op::multiply, result, factor(type));
        Expression term = as(type, chosen[at]);
        if (dice.percent(15)) term = twist(term);
        const Op op =
            dice.pick({Op::add, Op::add, Op::subtract, is_integer(type) ? Op::bit_xor : Op::add});
        result = binary(op, result, term);
    }
    if (chosen.size() > 1) return result;
    result = binary(Op::multiply, result, factor(type));
    return binary(Op::add, result, factor(type));
}

Expression KernelDraft::twist(const Expression& term) {
    const Type type = working_type(term.type);
    const Expression other = any_term(type);
    if (dice.percent(30)) return {Op::select, type, {condition(), term, other}};
    if (is_integer(type) && dice.percent(25)) return cast(narrow_type(), term);
    if (!is_integer(type)) return binary(dice.pick({Op::min, Op::max}), term, other);
    return binary(dice.pick({Op::multiply, Op::divide, Op::remainder, Op::min, Op::max,
                             Op::shift_left, Op::shift_right}),
                  term, other);
}

Expression KernelDraft::declare(Type type, const Expression& value) {
    const Expression local = named(add_variable(Role::local, {type, {}}));
    add({Step::Kind::declare, local, value});
    return local;
}

std::vector<Step> KernelDraft::assignments(const Expression& target, bool uses_every_term) {
    const auto value = [&](Type type, bool uses_all) {
        return mix(working_type(type),
                   uses_all ? terms : Terms{dice.pick(terms), dice.pick(terms)});
    };
    if (!is_struct(target.type)) {
        return {{Step::Kind::assign, target, value(target.type, uses_every_term)}};
    }
    std::vector<Step> steps;
    const auto whole = std::ranges::find(terms, target.type, &Expression::type);
    const bool copies = whole != terms.end() && dice.percent(60);
    if (copies) steps.push_back({Step::Kind::assign, target, *whole});
    for (int lane = 0; lane < 4; ++lane) {
        if (copies && lane != 2) continue;
        const Expression field = lane_of(target, lane);
        steps.push_back(
            {Step::Kind::assign, field, value(field.type, uses_every_term && lane == 2)});
    }
    return steps;
}

Expression KernelDraft::value_of(Type type) {
    if (!is_struct(type)) return mix(working_type(type), terms);
    Expression fields{Op::list, type};
    for (int lane = 0, given = dice.between(2, 4); lane < given; ++lane) {
        const Type field = working_type(lane_type(type, lane));
        fields.operands.push_back(lane == 1 ? mix(field, terms) : any_term(field));
    }
    return declare(fields);
}

} // namespace random_programs
