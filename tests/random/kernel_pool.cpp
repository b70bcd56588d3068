// Each statement makes at most one call that throws dice, or makes them within braces, because C++
// does not fix the order of a call's arguments.
#include "kernel_pool.h"

#include <algorithm>

namespace random_programs {
namespace {

using Terms = std::vector<Expression>;

/// The type that arithmetic on it has.
Type working_type(Type type) { return is_integer(type) || type == Type::cell ? Type::int_ : type; }

Expression swizzle(const Expression& whole, const std::vector<int>& lanes) {
    const Type type = float_vector(static_cast<int>(lanes.size()));
    return {.op = Op::swizzle, .type = type, .operands = {whole}, .lanes = lanes};
}

class KernelMaker {
public:
    KernelMaker(KernelPool& pool, Dice& dice) : pool_(&pool), dice_(&dice) {}

    Kernel make(Family family, const Element& first, int rank) {
        constexpr std::array names{"map",    "stencil", "pick",  "generate",
                                   "spread", "filter",  "locate"};
        kernel_.family = names[static_cast<int>(family)];
        rank_ = rank;
        choose_parameters(family, first);
        const int limits = family == Family::locate ? rank : 0;
        for (const int at : with(Role::constant)) {
            if (at >= limits) terms_.push_back(named(at));
        }
        for (const int at : with(Role::input)) read_input(at);
        if (terms_.empty() || family == Family::generate || dice_->percent(20)) read_position();
        for (const int at : with(Role::gather)) read_gather(at, family != Family::pick);
        for (int count = dice_->pick({0, 0, 0, 1, 1, 2, 5}); count > 0; --count) add_local();

        if (dice_->percent(10)) {
            kernel_.keeps_old_values = true;
            add({Step::Kind::branch, {}, condition(), {{Step::Kind::leave}}});
        }
        for (const int at : with(Role::pushed)) write_pushes(named(at));
        for (const int at : with(Role::output)) {
            if (family == Family::locate && at == limits) {
                write_index(named(at));
            } else {
                write_output(at);
            }
        }
        return kernel_;
    }

private:
    int add_variable(Role role, const Element& element) {
        kernel_.variables.push_back({role, element, rank_});
        return static_cast<int>(kernel_.variables.size()) - 1;
    }

    void add(const Step& step) { kernel_.body.push_back(step); }

    [[nodiscard]] Expression named(int at) const {
        return variable(at, kernel_.variables[at].element.type);
    }

    [[nodiscard]] std::vector<int> with(Role role) const { return variables_with(kernel_, role); }

    void choose_parameters(Family family, const Element& first) {
        const auto like_first = [&](int chance) {
            return Element{dice_->percent(chance) ? first.type : dice_->pick(pool_->theme().types),
                           {}};
        };
        const bool gathers = family == Family::stencil || family == Family::pick;
        if (family == Family::locate) add_index_parameters();
        if (family != Family::generate) {
            add_variable(gathers ? Role::gather : Role::input, first);
            for (int count = dice_->pick({0, 0, 1, 1, 1, 2}); count > 0; --count) {
                add_variable(gathers && dice_->percent(15) ? Role::gather : Role::input,
                             like_first(75));
            }
        }
        for (int count = dice_->pick({0, 0, 1, 1, 2}); count > 0; --count) {
            add_variable(Role::constant, like_first(60));
        }
        if (family == Family::locate) {
            if (dice_->percent(50)) add_variable(Role::output, like_first(75));
            return;
        }
        if (family == Family::filter) {
            if (dice_->percent(20)) add_variable(Role::gather, like_first(85));
            for (int count = dice_->percent(20) ? 2 : 1; count > 0; --count) {
                const int at = add_variable(Role::pushed, like_first(75));
                kernel_.variables[at].most_pushes = dice_->pick({0, 0, 1, 1, 1, 2, 3});
            }
            if (dice_->percent(15)) add_variable(Role::output, like_first(60));
            if (dice_->percent(25)) dice_->shuffle(kernel_.variables);
            return;
        }
        Element output = like_first(family == Family::generate ? 100 : 75);
        if (family == Family::spread) output.window = pool_->window(rank_);
        add_variable(Role::output, output);
        for (int count = dice_->pick({0, 0, 0, 0, 0, 1, 1, 2}); count > 0; --count) {
            add_variable(Role::output, like_first(60));
        }
        if (dice_->percent(25)) dice_->shuffle(kernel_.variables);
    }

    void add_index_parameters() {
        for (int axis = 0; axis < rank_; ++axis) add_variable(Role::constant, {});
        const Type type =
            rank_ > 1
                ? float_vector(rank_)
                : dice_->pick({Type::int_, Type::int_, Type::int_, Type::float_, Type::char_});
        add_variable(Role::output, {type, {}});
    }

    Expression factor(Type type) {
        if (is_integer(type)) return literal(dice_->pick({3, 5, -7, 31, 1, 65537}));
        if (!pool_->theme().rounds_floats)
            return literal(dice_->pick({2, -1, 1, -2}), Type::float_);
        return literal(dice_->pick({0.1F, -0.7F, 1.3F, 1.0F, 0.33333334F}), Type::float_);
    }

    /// The term as an int, a float or a vector of floats.
    Expression as(Type type, const Expression& term) {
        const int lanes = lanes_of(term.type);
        if (lanes_of(type) > 1 && lanes > 1 && term.type != Type::cell) {
            if (type == term.type && dice_->percent(70)) return term;
            std::vector<int> chosen(lanes_of(type));
            for (int& lane : chosen) lane = dice_->below(lanes);
            return swizzle(term, chosen);
        }
        if (lanes_of(type) > 1) {
            Expression vector{Op::construct, type};
            for (int lane = 0; lane < lanes_of(type); ++lane) {
                vector.operands.push_back(lane % 2 == 0 ? as(Type::float_, term) : factor(type));
            }
            return vector;
        }
        Expression scalar = lane_of(term, dice_->below(lanes));
        if (is_integer(type) == is_integer(scalar.type)) return scalar;
        if (is_integer(type)) return {Op::convert, type, {scalar}};
        return {Op::convert, type, {binary(Op::remainder, scalar, literal(61))}};
    }

    Expression any_term(Type type) { return as(type, dice_->pick(terms_)); }

    Expression condition() {
        const Expression term = any_term(Type::int_);
        if (dice_->percent(60)) return binary(Op::bit_and, term, literal(dice_->between(1, 2)));
        return binary(Op::less, term, literal(dice_->between(-3, 3)));
    }

    /// Depends on each of the terms, mostly in ways that lose no difference between them.
    Expression mix(Type type, Terms terms) {
        dice_->shuffle(terms);
        Expression result = as(type, terms[0]);
        for (std::size_t at = 1; at < terms.size(); ++at) {
            if (dice_->percent(60)) result = binary(Op::multiply, result, factor(type));
            Expression term = as(type, terms[at]);
            if (dice_->percent(15)) term = twist(term);
            const Op op = dice_->pick(
                {Op::add, Op::add, Op::subtract, is_integer(type) ? Op::bit_xor : Op::add});
            result = binary(op, result, term);
        }
        if (terms.size() > 1) return result;
        result = binary(Op::multiply, result, factor(type));
        return binary(Op::add, result, factor(type));
    }

    Expression twist(const Expression& term) {
        const Type type = working_type(term.type);
        const Expression other = any_term(type);
        if (dice_->percent(30)) return {Op::select, type, {condition(), term, other}};
        if (!is_integer(type)) return binary(dice_->pick({Op::min, Op::max}), term, other);
        return binary(dice_->pick({Op::multiply, Op::divide, Op::remainder, Op::min, Op::max}),
                      term, other);
    }

    Expression declare(const Expression& value) {
        const Expression local = named(add_variable(Role::local, {value.type, {}}));
        add({Step::Kind::declare, local, value});
        return local;
    }

    [[nodiscard]] Expression in_window(int at, int index) const {
        const Element& element = kernel_.variables[at].element;
        if (element.window.rank == 0) return named(at);
        Expression result{Op::subscript, element.type, {}, at};
        const Point point = element.window.point_at(index);
        for (int axis = element.window.rank - 1; axis >= 0; --axis) {
            result.operands.push_back(literal(point[axis]));
        }
        return result;
    }

    void read_input(int at) {
        const Element element = kernel_.variables[at].element;
        const int count = element.window.count();
        if (element.window.rank == 0) {
            terms_.push_back(named(at));
            if (element.type == Type::cell || !dice_->percent(10)) return;
            return add({Step::Kind::update, named(at), any_term(working_type(element.type))});
        }
        terms_.push_back(in_window(at, dice_->below(count)));
        for (int index = 0; index < count; ++index) {
            if (dice_->below(count) < 3) terms_.push_back(in_window(at, index));
        }
        if (dice_->percent(30)) add_loop(in_window(at, 0), element.window.extent[0]);
    }

    /// Sums `read` with its last subscript counting up.
    void add_loop(Expression read, int count) {
        const Type type = working_type(read.type);
        const Expression total = declare(as(type, factor(Type::int_)));
        const Expression counter = named(add_variable(Role::local, {}));
        Expression& last = read.operands.back();
        last = binary(Op::add, last,
                      is_integer(last.type) ? counter
                                            : Expression{Op::convert, Type::float_, {counter}});
        const Step step{Step::Kind::assign, total, mix(type, {total, read})};
        add({Step::Kind::loop, counter, literal(count), {step}});
        terms_.push_back(total);
    }

    Expression position() {
        const std::vector<int> inputs = with(Role::input);
        const std::vector<int> outputs = with(Role::output);
        const int stream = dice_->pick(
            outputs.empty() || (!inputs.empty() && dice_->percent(25)) ? inputs : outputs);
        return {Op::indexof, Type::float4, {}, stream};
    }

    void read_position() {
        for (const int axis : {0, dice_->between(1, 3)}) {
            terms_.push_back(dice_->percent(70) ? lane_of(position(), axis)
                                                : Expression{.op = Op::instance, .lanes = {axis}});
        }
    }

    Expression offset() { return literal(dice_->pick({-1, -1, 0, 1, 1, 2, -3}), Type::float_); }

    Terms neighbour(const Expression& centre, bool as_vector) {
        if (as_vector) {
            Expression offsets{Op::construct, centre.type};
            for (int axis = 0; axis < rank_; ++axis) offsets.operands.push_back(offset());
            return {binary(dice_->pick({Op::add, Op::add, Op::subtract}), centre, offsets)};
        }
        Terms subscripts;
        for (int axis = rank_ - 1; axis >= 0; --axis) {
            subscripts.push_back(binary(Op::add, lane_of(centre, axis), offset()));
        }
        return subscripts;
    }

    Terms anywhere() {
        Terms subscripts;
        for (int axis = rank_ - 1; axis >= 0; --axis) {
            const int choice = dice_->below(4);
            if (choice == 0) {
                subscripts.push_back(
                    binary(Op::multiply, any_term(Type::float_), literal(0.25, Type::float_)));
            } else if (choice == 1 && kernel_.family != "fetch") {
                const Expression mirror = literal(dice_->pick({3, 7, 70}), Type::float_);
                subscripts.push_back(binary(Op::subtract, mirror, lane_of(position(), axis)));
            } else {
                const Expression mask = literal(axis == 0 ? dice_->pick({7, 127}) : 3);
                subscripts.push_back(binary(Op::bit_and, any_term(Type::int_), mask));
            }
        }
        return subscripts;
    }

    void read_gather(int at, bool is_stencil) {
        const Type type = named(at).type;
        if (!is_stencil) {
            if (dice_->percent(35)) return call_with_gather(at);
            const Expression read{Op::subscript, type, anywhere(), at};
            if (dice_->percent(25)) return add_loop(read, 3);
            return terms_.push_back(declare(read));
        }
        std::vector<int> axes{0, 1, 2, 3};
        axes.resize(rank_);
        Expression centre = swizzle(position(), axes);
        if (dice_->percent(40)) centre = declare(centre);
        const bool as_vector = rank_ > 1 && dice_->percent(70);
        for (int count = dice_->between(1, 4); count > 0; --count) {
            terms_.push_back({Op::subscript, type, neighbour(centre, as_vector), at});
        }
        if (!as_vector && dice_->percent(25)) add_loop(terms_.back(), 3);
    }

    /// Starts a kernel that this one calls, with a parameter for one of the terms.
    KernelMaker callee(std::string_view family, Terms& arguments) {
        KernelMaker maker(*pool_, *dice_);
        maker.kernel_.family = family;
        maker.rank_ = rank_;
        arguments.push_back(dice_->pick(terms_));
        const Role role = dice_->pick({Role::constant, Role::input});
        maker.terms_.push_back(maker.named(maker.add_variable(role, {arguments[0].type, {}})));
        return maker;
    }

    void call_with_gather(int gather) {
        Expression call{Op::call, working_type(named(gather).type)};
        KernelMaker maker = callee("fetch", call.operands);
        call.operands.push_back(named(gather));
        maker.read_gather(maker.add_variable(Role::gather, {named(gather).type, {}}), false);
        maker.add({Step::Kind::give, {}, maker.mix(call.type, maker.terms_)});
        maker.kernel_.result = call.type;
        call.callee = std::make_shared<Kernel>(maker.kernel_);
        terms_.push_back(declare(call));
    }

    void call_with_output(const Expression& target) {
        Expression call{Op::call};
        KernelMaker maker = callee("adjust", call.operands);
        call.operands.push_back(target);
        const int output = maker.add_variable(Role::output, {target.type, {}});
        maker.terms_.push_back(maker.named(output));
        if (dice_->percent(50)) {
            maker.add({Step::Kind::branch, {}, maker.condition(), {{Step::Kind::leave}}});
        }
        for (const Step& step : maker.assignments(maker.named(output))) maker.add(step);
        call.callee = std::make_shared<Kernel>(maker.kernel_);
        add({Step::Kind::call, {}, call});
    }

    void add_local() {
        const Type type = working_type(dice_->pick(terms_).type);
        const Expression local = declare(mix(type, {dice_->pick(terms_), dice_->pick(terms_)}));
        if (dice_->percent(15)) call_with_output(local);
        if (dice_->percent(15)) {
            add({Step::Kind::branch,
                 {},
                 condition(),
                 {{Step::Kind::update, local, any_term(type)}}});
        }
        terms_.push_back(local);
    }

    std::vector<Step> assignments(const Expression& target, bool uses_every_term = true) {
        const auto value = [&](Type type, bool uses_all) {
            return mix(working_type(type),
                       uses_all ? terms_ : Terms{dice_->pick(terms_), dice_->pick(terms_)});
        };
        if (target.type != Type::cell) {
            return {{Step::Kind::assign, target, value(target.type, uses_every_term)}};
        }
        std::vector<Step> steps;
        const auto whole = std::ranges::find(terms_, Type::cell, &Expression::type);
        const bool copies = whole != terms_.end() && dice_->percent(60);
        if (copies) steps.push_back({Step::Kind::assign, target, *whole});
        for (int lane = 0; lane < 4; ++lane) {
            if (copies && lane != 2) continue;
            const Expression field = lane_of(target, lane);
            steps.push_back(
                {Step::Kind::assign, field, value(field.type, uses_every_term && lane == 2)});
        }
        return steps;
    }

    void write_output(int at) {
        const Element element = kernel_.variables[at].element;
        if (element.window.rank > 0) {
            for (int index = 0; index < element.window.count(); ++index) {
                for (const Step& step : assignments(in_window(at, index), index == 0)) add(step);
            }
            return;
        }
        const Expression output = named(at);
        const int choice = dice_->below(20);
        kernel_.keeps_old_values = kernel_.keeps_old_values || choice < 4;
        if (choice == 0) return add({Step::Kind::branch, {}, condition(), assignments(output)});
        if (choice == 1) return call_with_output(output);
        if (choice < 4) {
            const Expression part = lane_of(output, dice_->below(lanes_of(element.type)));
            const bool is_whole = lanes_of(element.type) == 1;
            return add({is_whole || choice == 2 ? Step::Kind::update : Step::Kind::assign, part,
                        mix(working_type(part.type), terms_)});
        }
        if (choice < 6) {
            add({Step::Kind::branch,
                 {},
                 condition(),
                 assignments(output),
                 assignments(output, false)});
        } else {
            for (const Step& step : assignments(output)) add(step);
        }
        if (dice_->percent(30)) terms_.push_back(output);
    }

    /// From -1 up to two less than the limit, in halves if it is a float. Some stray much further.
    Expression index_below(const Expression& limit, Type type) {
        const Expression bits = binary(Op::bit_and, mix(Type::int_, terms_), literal(0xffff));
        const Expression steps = is_integer(type) ? limit : binary(Op::multiply, limit, literal(2));
        Expression index = binary(Op::remainder, bits, steps);
        if (dice_->percent(15)) {
            const Expression far = binary(Op::multiply, any_term(Type::int_), literal(65536));
            index = {Op::select, Type::int_, {condition(), index, binary(Op::add, index, far)}};
        }
        if (is_integer(type)) return binary(Op::subtract, index, literal(1));
        index = binary(Op::multiply, {Op::convert, type, {index}}, literal(0.5, type));
        return binary(Op::subtract, index, literal(1, type));
    }

    void write_index(const Expression& index) {
        for (int axis = 0; axis < rank_; ++axis) {
            const Expression lane = lane_of(index, axis);
            add({Step::Kind::assign, lane, index_below(named(axis), lane.type)});
        }
    }

    void write_pushes(const Expression& pushed) {
        const Step push{Step::Kind::push, {}, pushed};
        const auto same = std::ranges::find(terms_, pushed.type, &Expression::type);
        std::vector<Step> steps = same != terms_.end() && dice_->percent(35)
                                      ? std::vector<Step>{{Step::Kind::assign, pushed, *same}}
                                      : assignments(pushed);
        const int choice = dice_->below(20);
        if (choice < 7) {
            steps.push_back(push);
            return add({Step::Kind::branch, {}, condition(), steps});
        }
        for (const Step& step : steps) add(step);
        if (choice == 7) return add(push);
        const Expression part = lane_of(pushed, dice_->below(lanes_of(pushed.type)));
        const Step change{Step::Kind::update, part, any_term(working_type(part.type))};
        if (choice < 11) {
            const Expression turns = declare(binary(Op::bit_and, any_term(Type::int_), literal(3)));
            return add(
                {Step::Kind::loop, named(add_variable(Role::local, {})), turns, {push, change}});
        }
        add({Step::Kind::branch, {}, condition(), {push}});
        if (choice < 14) add({Step::Kind::branch, {}, condition(), {change, push}});
    }

    KernelPool* pool_;
    Dice* dice_;
    Kernel kernel_;
    int rank_ = 1;
    Terms terms_; ///< what has been read or computed so far
};

} // namespace

KernelPtr KernelPool::kernel(Family family, const Element& element, int rank) {
    const bool has_rank = family == Family::stencil || family == Family::pick ||
                          family == Family::spread || family == Family::filter ||
                          family == Family::locate;
    const bool is_common = element.window.rank == 0 && !has_rank && family != Family::generate;
    const bool is_frequent =
        family == Family::stencil || family == Family::filter || family == Family::locate;
    const int variant = dice_->below(is_common ? 4 : is_frequent ? 2 : 1);
    KernelPtr& kernel = kernels_[{family, element, has_rank ? rank : 0, variant}];
    if (!kernel) {
        kernel = std::make_shared<Kernel>(
            family == Family::reduce || family == Family::combine
                ? make_reduction(element.type, family == Family::reduce, theme_, *dice_)
                : KernelMaker(*this, *dice_).make(family, element, rank));
    }
    return kernel;
}

Shape KernelPool::window(int rank) {
    Shape& window = windows_[{rank, dice_->below(2)}];
    while (window.rank < rank) {
        window.extent[window.rank] = window.count() > 3
                                         ? dice_->between(1, window.count() > 6 ? 1 : 2)
                                         : dice_->pick({1, 2, 2, 3, 3, 3, 4});
        ++window.rank;
    }
    return window;
}

} // namespace random_programs
