// A kernel's parameters, and how it reads and writes them. Its family decides both, so that the
// program's maker can ask for a kernel that suits the streams at hand.
#include "kernel_draft.h"

namespace random_programs {
namespace {

class KernelMaker : KernelDraft {
public:
    KernelMaker(KernelDraft draft, KernelPool& pool)
        : KernelDraft(std::move(draft)), pool_(&pool) {}

    Kernel make(Family family, const Element& first) {
        choose_parameters(family, first);
        const int limits = family == Family::locate ? rank : 0;
        for (const int at : with(Role::constant)) {
            if (at >= limits) terms.push_back(named(at));
        }
        for (const int at : with(Role::input)) read_input(at);
        if (terms.empty() || family == Family::generate || dice.percent(20)) read_position();
        for (const int at : with(Role::gather)) read_gather(at, family != Family::pick);
        for (int count = dice.pick({0, 0, 1, 1, 1, 2, 3}); count > 0; --count) add_local(*this);

        if (dice.percent(10)) {
            kernel.keeps_old_values = true;
            add_if({{Step::Kind::leave}});
        }
        for (const int at : with(Role::pushed)) write_pushes(named(at));
        for (const int at : with(Role::output)) {
            if (family == Family::locate && at == limits) {
                write_index(named(at));
            } else {
                write_output(at);
            }
        }
        return kernel;
    }

private:
    void choose_parameters(Family family, const Element& first) {
        const auto like_first = [&](int chance) {
            return Element{dice.percent(chance) ? first.type : dice.pick(theme.types), {}};
        };
        const bool gathers = family == Family::stencil || family == Family::pick;
        if (family == Family::locate) add_index_parameters();
        if (family != Family::generate) {
            add_variable(gathers ? Role::gather : Role::input, first);
            for (int count = dice.pick({0, 0, 1, 1, 1, 2}); count > 0; --count) {
                const Element element = like_first(75);
                add_variable(gathers && dice.percent(15) ? Role::gather : Role::input, element);
            }
        }
        for (int count = dice.pick({0, 0, 1, 1, 2}); count > 0; --count) {
            add_variable(Role::constant, like_first(60));
        }
        // It gives loops a count that all elements share, but that the translator cannot know.
        if (dice.percent(25)) add_variable(Role::constant, {});
        if (family == Family::locate) {
            if (dice.percent(50)) add_variable(Role::output, like_first(75));
            return;
        }
        if (family == Family::filter) {
            if (dice.percent(20)) add_variable(Role::gather, like_first(85));
            for (int count = dice.percent(20) ? 2 : 1; count > 0; --count) {
                const int at = add_variable(Role::pushed, like_first(75));
                kernel.variables[at].most_pushes = dice.pick({0, 0, 1, 1, 1, 2, 3});
            }
            if (dice.percent(15)) add_variable(Role::output, like_first(60));
            if (dice.percent(25)) dice.shuffle(kernel.variables);
            return;
        }
        Element output = like_first(family == Family::generate ? 100 : 75);
        if (family == Family::spread) output.window = pool_->window(rank);
        add_variable(Role::output, output);
        for (int count = dice.pick({0, 0, 0, 0, 0, 1, 1, 2}); count > 0; --count) {
            add_variable(Role::output, like_first(60));
        }
        if (dice.percent(25)) dice.shuffle(kernel.variables);
    }

    void add_index_parameters() {
        for (int axis = 0; axis < rank; ++axis) add_variable(Role::constant, {});
        const Type type =
            rank > 1 ? float_vector(rank)
                     : dice.pick({Type::int_, Type::int_, Type::int_, Type::float_, Type::char_});
        add_variable(Role::output, {type, {}});
    }

    [[nodiscard]] Expression in_window(int at, int index) const {
        const Element& element = kernel.variables[at].element;
        if (element.window.rank == 0) return named(at);
        Expression result{Op::subscript, element.type, {}, at};
        const Point point = element.window.point_at(index);
        for (int axis = element.window.rank - 1; axis >= 0; --axis) {
            result.operands.push_back(literal(point[axis]));
        }
        return result;
    }

    void read_input(int at) {
        const Element element = kernel.variables[at].element;
        const int count = element.window.count();
        if (element.window.rank == 0) {
            terms.push_back(named(at));
            if (is_struct(element.type) || !dice.percent(10)) return;
            return add({Step::Kind::update, named(at), any_term(working_type(element.type))});
        }
        terms.push_back(in_window(at, dice.below(count)));
        for (int index = 0; index < count; ++index) {
            if (dice.below(count) < 3) terms.push_back(in_window(at, index));
        }
        if (dice.percent(25)) terms.push_back(any_element(at));
        if (dice.percent(30)) add_loop(in_window(at, 0), element.window.extent[0]);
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
        terms.push_back(total);
    }

    Expression position() {
        const std::vector<int> inputs = with(Role::input);
        const std::vector<int> outputs = with(Role::output);
        const int stream =
            dice.pick(outputs.empty() || (!inputs.empty() && dice.percent(25)) ? inputs : outputs);
        return {Op::indexof, Type::float4, {}, stream};
    }

    void read_position() {
        for (const int axis : {0, dice.between(1, 3)}) {
            terms.push_back(dice.percent(70) ? lane_of(position(), axis)
                                             : Expression{.op = Op::instance, .lanes = {axis}});
        }
    }

    Expression offset() { return literal(dice.pick({-1, -1, 0, 1, 1, 2, -3}), Type::float_); }

    Terms neighbour(const Expression& centre, bool as_vector) {
        if (as_vector) {
            Expression offsets{Op::construct, centre.type};
            for (int axis = 0; axis < rank; ++axis) offsets.operands.push_back(offset());
            return {binary(dice.pick({Op::add, Op::add, Op::subtract}), centre, offsets)};
        }
        Terms subscripts;
        for (int axis = rank - 1; axis >= 0; --axis) {
            subscripts.push_back(binary(Op::add, lane_of(centre, axis), offset()));
        }
        return subscripts;
    }

    Terms anywhere() {
        Terms subscripts;
        for (int axis = rank - 1; axis >= 0; --axis) {
            const int choice = dice.below(4);
            if (choice == 0) {
                subscripts.push_back(
                    binary(Op::multiply, any_term(Type::float_), literal(0.25, Type::float_)));
            } else if (choice == 1 && kernel.family != "fetch") {
                const Expression mirror = literal(dice.pick({3, 7, 70}), Type::float_);
                subscripts.push_back(binary(Op::subtract, mirror, lane_of(position(), axis)));
            } else {
                const Expression mask = literal(axis == 0 ? dice.pick({7, 127}) : 3);
                subscripts.push_back(binary(Op::bit_and, any_term(Type::int_), mask));
            }
        }
        return subscripts;
    }

    void read_gather(int at, bool is_stencil) {
        const Type type = named(at).type;
        if (!is_stencil) {
            if (dice.percent(35)) return call_with_gather(at);
            const Expression read{Op::subscript, type, anywhere(), at};
            if (dice.percent(25)) return add_loop(read, 3);
            return terms.push_back(declare(read));
        }
        std::vector<int> axes{0, 1, 2, 3};
        axes.resize(rank);
        Expression centre = swizzle(position(), axes);
        if (dice.percent(40)) centre = declare(centre);
        const bool as_vector = rank > 1 && dice.percent(70);
        for (int count = dice.between(1, 4); count > 0; --count) {
            terms.push_back({Op::subscript, type, neighbour(centre, as_vector), at});
        }
        if (!as_vector && dice.percent(25)) add_loop(terms.back(), 3);
    }

    void call_with_gather(int gather) {
        Expression call{Op::call, working_type(named(gather).type)};
        KernelMaker other(callee("fetch", call), *pool_);
        call.operands.push_back(named(gather));
        other.read_gather(other.add_variable(Role::gather, {named(gather).type, {}}), false);
        other.give_to(call);
        terms.push_back(declare(call));
    }

    void write_output(int at) {
        const Element element = kernel.variables[at].element;
        if (element.window.rank > 0) {
            for (int index = 0; index < element.window.count(); ++index) {
                assign(in_window(at, index), index == 0);
            }
            if (dice.percent(30)) assign(any_element(at), false);
            return;
        }
        const Expression output = named(at);
        const int choice = dice.below(20);
        kernel.keeps_old_values = kernel.keeps_old_values || choice < 4;
        if (choice == 0) return add({Step::Kind::branch, {}, condition(), assignments(output)});
        if (choice == 1) return call_with_output(output);
        if (choice < 4) {
            const Expression part = lane_of(output, dice.below(lanes_of(element.type)));
            const bool is_whole = lanes_of(element.type) == 1;
            return add({is_whole || choice == 2 ? Step::Kind::update : Step::Kind::assign, part,
                        mix(working_type(part.type), terms)});
        }
        if (choice < 6) {
            add({Step::Kind::branch,
                 {},
                 condition(),
                 assignments(output),
                 assignments(output, false)});
        } else {
            assign(output);
        }
        if (dice.percent(30)) terms.push_back(output);
    }

    /// From -1 up to two less than the limit, in halves if it is a float. Some stray much further.
    Expression index_below(const Expression& limit, Type type) {
        const Expression bits = binary(Op::bit_and, mix(Type::int_, terms), literal(0xffff));
        const Expression steps = is_integer(type) ? limit : binary(Op::multiply, limit, literal(2));
        Expression index = binary(Op::remainder, bits, steps);
        if (dice.percent(15)) {
            const Expression far = binary(Op::multiply, any_term(Type::int_), literal(65536));
            index = {Op::select, Type::int_, {condition(), index, binary(Op::add, index, far)}};
        }
        if (is_integer(type)) return binary(Op::subtract, index, literal(1));
        index = binary(Op::multiply, {Op::convert, type, {index}}, literal(0.5, type));
        return binary(Op::subtract, index, literal(1, type));
    }

    void write_index(const Expression& index) {
        for (int axis = 0; axis < rank; ++axis) {
            const Expression lane = lane_of(index, axis);
            add({Step::Kind::assign, lane, index_below(named(axis), lane.type)});
        }
    }

    void write_pushes(const Expression& pushed) {
        const Step push{Step::Kind::push, {}, pushed};
        const auto same = std::ranges::find(terms, pushed.type, &Expression::type);
        std::vector<Step> steps = same != terms.end() && dice.percent(35)
                                      ? std::vector<Step>{{Step::Kind::assign, pushed, *same}}
                                      : assignments(pushed);
        const int choice = dice.below(20);
        if (choice < 7) {
            steps.push_back(push);
            return add({Step::Kind::branch, {}, condition(), steps});
        }
        for (const Step& step : steps) add(step);
        if (choice == 7) return add(push);
        const Expression part = lane_of(pushed, dice.below(lanes_of(pushed.type)));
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
};

} // namespace

Kernel make_kernel(Family family, const Element& first, int rank, KernelPool& pool, Dice& dice) {
    constexpr std::array names{"map", "stencil", "pick", "generate", "spread", "filter", "locate"};
    const KernelDraft draft(pool.theme(), dice, names[static_cast<int>(family)], rank);
    return KernelMaker(draft, pool).make(family, first);
}

} // namespace random_programs
