#include "kernel_pool.h"

namespace random_programs {
namespace {

Step assignment(const Expression& target, const Expression& value) {
    return {Step::Kind::assign, target, value};
}

/// Composes the functions `x * scale + shift`. An odd scale forgets nothing.
std::vector<Step> composition(const Expression& next, const Expression& result) {
    const auto odd_scale = [](const Expression& cell) {
        return binary(Op::bit_or, lane_of(cell, 1), literal(1));
    };
    const Expression scaled = binary(Op::multiply, lane_of(result, 2), odd_scale(next));
    return {
        assignment(lane_of(result, 2), binary(Op::add, scaled, lane_of(next, 2))),
        assignment(lane_of(result, 1), binary(Op::multiply, odd_scale(result), odd_scale(next))),
        {Step::Kind::update, lane_of(result, 0), lane_of(next, 0)},
        assignment(lane_of(result, 3), binary(Op::max, lane_of(result, 3), lane_of(next, 3))),
    };
}

/// Adds, after negating the result so far if the next is odd. It forgets neither order nor operand.
Step reflection(const Expression& next, const Expression& result) {
    const Expression is_odd = binary(Op::bit_and, next, literal(1));
    const Expression sign =
        binary(Op::subtract, literal(1), binary(Op::multiply, literal(2), is_odd));
    return assignment(result, binary(Op::add, binary(Op::multiply, result, sign), next));
}

/// Multiplies the numbers `1 + 2 * weight * x`, which are odd and so forget nothing.
Step weighted_product(const Expression& next, const Expression& result, const Expression& weight) {
    const Expression twice = binary(Op::multiply, literal(2), weight);
    const Expression product = binary(Op::multiply, binary(Op::multiply, twice, result), next);
    return assignment(result, binary(Op::add, binary(Op::add, result, next), product));
}

} // namespace

Kernel make_reduction(Type type, bool may_have_parameters, const Theme& theme, Dice& dice) {
    Kernel kernel{"reduce", {{Role::input, {type, {}}}, {Role::accumulator, {type, {}}}}, {}};
    const Expression next = variable(0, type);
    const Expression result = variable(1, type);
    const int choice = dice.below(10);
    if (choice == 0) {
        kernel.body = {assignment(result, next)};
    } else if (type == Type::cell) {
        kernel.body = composition(next, result);
    } else if (type == Type::packet && choice > 2) {
        for (int lane = 0; lane < lanes_of(type); ++lane) {
            const Expression field = lane_of(result, lane);
            const Expression next_field = lane_of(next, lane);
            kernel.body.push_back(lane == 1 ? reflection(next_field, field)
                                            : Step{Step::Kind::update, field, next_field});
        }
    } else if (choice <= 2) {
        // The first or the last that is negative.
        const auto& [wanted, other] = choice == 1 ? std::tie(result, next) : std::tie(next, result);
        const Expression first_lane = lane_of(wanted, 0);
        const Expression is_negative =
            binary(Op::less, first_lane,
                   literal(0, is_integer(first_lane.type) ? Type::int_ : Type::float_));
        kernel.body = {assignment(result, {Op::select, type, {is_negative, wanted, other}})};
    } else if (choice <= 4 && is_integer(type) && (!may_have_parameters || dice.percent(25))) {
        kernel.body = {reflection(next, result)};
    } else if (choice <= 4 && is_integer(type)) {
        const bool gathers = choice == 4;
        kernel.variables.push_back({gathers ? Role::gather : Role::constant, {}, 1});
        const Expression weight = gathers ? Expression{Op::subscript, Type::int_, {literal(1)}, 2}
                                          : variable(2, Type::int_);
        kernel.body = {weighted_product(next, result, weight)};
    } else if (choice <= 6 || (theme.rounds_floats && !is_integer(type))) {
        const Op op =
            is_integer(type) && dice.percent(55)
                ? dice.pick({Op::bit_xor, Op::bit_xor, Op::bit_and, Op::bit_or, Op::multiply})
                : dice.pick({Op::min, Op::max});
        kernel.body = {assignment(result, binary(op, result, next))};
    } else {
        kernel.body = {{Step::Kind::update, result, next}};
        kernel.sums_floats = !is_integer(type);
    }
    return kernel;
}

} // namespace random_programs
