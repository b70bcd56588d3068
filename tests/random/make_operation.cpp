#include "builder.h"
#include "reference_streams.h"

namespace random_programs {
namespace {

using Kind = Statement::Kind;

/// The shape of a map that reads a stream of this one.
Shape shape_after(Builder& builder, Shape shape) {
    Dice& dice = builder.dice;
    const bool is_small = shape.count() < builder.usual_shape.count();
    if (dice.percent(is_small ? 35 : 8)) return builder.usual_shape;
    if (dice.percent(4)) return builder.any_shape(dice.pick(builder.pool.theme().ranks));
    if (dice.percent(4) && shape.count() < 300) {
        if (shape.rank < 4 && dice.percent(50)) ++shape.rank;
        shape.extent[shape.rank - 1] *= dice.between(2, 3);
    }
    return shape;
}

int divisor_of(int number, Dice& dice) {
    std::vector<int> divisors{1};
    for (int each = 2; each <= number; ++each) {
        if (number % each == 0) divisors.push_back(each);
    }
    return dice.pick(divisors);
}

/// Of rows, columns or blocks.
Shape reduced_shape(Shape shape, Dice& dice) {
    const int choice = dice.below(10);
    if (choice < 4) {
        shape.extent[0] = 1;
    } else if (choice < 7) {
        shape.extent[shape.rank - 1] = 1;
        if (shape.rank > 1 && dice.percent(30)) --shape.rank;
    } else {
        for (int& extent : shape.extent) extent = divisor_of(extent, dice);
    }
    return shape;
}

Shape reshaped(Builder& builder, int count) {
    if (count == builder.usual_shape.count() && builder.dice.percent(30))
        return builder.usual_shape;
    Shape shape{builder.dice.pick(builder.pool.theme().ranks)};
    for (int axis = shape.rank - 1; axis > 0; --axis) {
        shape.extent[axis] = divisor_of(count, builder.dice);
        count /= shape.extent[axis];
    }
    shape.extent[0] = count;
    return shape;
}

void add_view_and_reader(Builder& builder, const Place& source, Kind kind) {
    add_view(builder, source, kind,
             kind == Kind::reshape ? reshaped(builder, source.shape.count()) : Shape());
    // A view is usually read at once.
    builder.attempt([&] {
        if (builder.dice.percent(75)) add_operation(builder);
    });
}

} // namespace

std::vector<Place> add_launch(Builder& builder, const KernelPtr& kernel, std::optional<Place> first,
                              const Shape& shape, const std::map<int, Argument>& given) {
    Statement call{.kind = Kind::launch, .kernel = kernel};
    std::vector<Place> outputs;
    const auto count = [&](Role role) {
        return std::ranges::count(kernel->variables, role, &KernelVariable::role);
    };
    const Role main_role =
        count(Role::gather) > 0 && count(Role::accumulator) + count(Role::pushed) == 0
            ? Role::gather
            : Role::input;
    for (const KernelVariable& parameter : kernel->variables) {
        const Element& element = parameter.element;
        if (parameter.role == Role::local) break;
        if (const auto known = given.find(static_cast<int>(call.arguments.size()));
            known != given.end()) {
            call.arguments.push_back(known->second);
        } else if (parameter.role == Role::constant) {
            Expression value = builder.constant(element.type);
            const bool may_count = value.op == Op::variable && value.type == Type::int_ &&
                                   count(Role::constant) + count(Role::accumulator) == 1;
            const bool may_invoke = (value.type == Type::int_ || value.type == Type::float_) &&
                                    !builder.scope.is_in_object && !has_effects(call);
            if (may_invoke && builder.dice.percent(builder.scope.invocations)) {
                value = make_invocation(builder, value.type);
            } else if (may_count && builder.dice.percent(15)) {
                value.op = Op::increment;
            }
            call.arguments.push_back({.scalar = value});
        } else if (parameter.role == Role::output || parameter.role == Role::pushed) {
            outputs.push_back(parameter.role == Role::output ? builder.target(element, shape, true)
                                                             : builder.push_target(element, shape));
            call.arguments.push_back(outputs.back().argument);
        } else {
            const bool is_first = first && parameter.role == main_role && element == first->element;
            const Place source = is_first ? *std::exchange(first, {})
                                 : parameter.role == Role::gather
                                     ? builder.gather_source(element.type, parameter.rank)
                                     : builder.source(element, shape);
            builder.note_read(source);
            call.arguments.push_back(source.argument);
        }
    }
    for (Argument& argument : call.arguments) argument.is_disguised = builder.dice.percent(1);
    builder.add(call);
    for (Place& output : outputs) builder.note_written(output = builder.refreshed(output));
    return outputs;
}

void add_map(Builder& builder, const Place& source) {
    const int choice = source.element.window.rank > 0 ? 0 : builder.dice.below(100);
    const Family family = choice < 60   ? Family::map
                          : choice < 80 ? Family::stencil
                          : choice < 91 ? Family::pick
                          : choice < 96 ? Family::generate
                                        : Family::spread;
    const KernelPtr kernel = builder.pool.kernel(family, source.element, source.shape.rank);
    add_launch(builder, kernel, source, shape_after(builder, source.shape));
}

void add_map_with_constant(Builder& builder, const Place& source, Type type,
                           const std::optional<Expression>& value) {
    KernelPtr kernel;
    std::vector<int> constants;
    for (int tries = 0; tries < 6 && constants.empty(); ++tries) {
        kernel = builder.pool.kernel(Family::map, source.element, source.shape.rank);
        constants = variables_with(*kernel, Role::constant);
        std::erase_if(constants,
                      [&](int at) { return kernel->variables[at].element.type != type; });
    }
    std::map<int, Argument> given;
    if (value && !constants.empty()) given[constants[0]] = {.scalar = *value};
    add_launch(builder, kernel, source, source.shape, given);
}

void add_reduction(Builder& builder, const Place& source, const Argument& target) {
    const KernelPtr kernel = builder.pool.kernel(Family::reduce, source.element, 0);
    const int accumulator = variables_with(*kernel, Role::accumulator)[0];
    add_launch(builder, kernel, source, source.shape, {{accumulator, target}});
    if (target.stream != none) return;
    builder.scope.last_result = target.scalar.variable;
    builder.scope.unread.insert(target.scalar.variable);
}

void add_reductions(Builder& builder, const Place& source) {
    Dice& dice = builder.dice;
    const bool is_full = dice.percent(source.shape.rank == 1 ? 65 : 40);
    Shape shape = reduced_shape(source.shape, dice);
    for (int siblings = dice.pick({1, 1, 1, 2, 3}); siblings > 0; --siblings) {
        if (is_full != dice.percent(8)) {
            const Type type = source.element.type;
            const Expression result =
                dice.percent(50) ? builder.declare_scalar(type) : builder.scalar_variable(type);
            add_reduction(builder, source, {.scalar = result});
            continue;
        }
        const Place target = builder.target(source.element, shape, false);
        add_reduction(builder, source, target.argument);
        builder.note_written(target);
        if (dice.percent(20)) shape = reduced_shape(source.shape, dice);
    }
}

Place add_view(Builder& builder, const Place& source, Kind kind, const Shape& extent) {
    Dice& dice = builder.dice;
    Statement view{kind};
    Element element = source.element;
    Shape window = element.window;
    if (kind == Kind::flatten) {
        element.window = {};
    } else if (kind == Kind::reshape) {
        view.extents = builder.spell(extent);
    } else if (kind != Kind::transpose) {
        element.window = window = builder.pool.window(source.shape.rank);
        view.bounds = static_cast<Bounds>(dice.below(4));
        const int reach = view.bounds != Bounds::halo && dice.percent(20) ? 3 : 0;
        for (int axis = 0; axis < window.rank; ++axis) {
            view.low[axis] = dice.between(1 - window.extent[axis] - reach, reach);
        }
    }
    const Place target =
        builder.target(element, shape_of_view(view, source.shape, window, extent), true);
    view.arguments = {target.argument, source.argument};
    builder.add(view);
    builder.note_read(source);
    builder.note_written(target);
    return builder.refreshed(target);
}

void add_operation(Builder& builder) {
    Dice& dice = builder.dice;
    const Place source = builder.any_source();
    if (dice.percent(builder.pool.theme().collectives)) return add_collective(builder, source);
    const int choice = dice.below(100);
    if (source.element.window.rank > 0) {
        if (choice < 75) return add_map(builder, source);
        return add_view_and_reader(builder, source,
                                   choice < 94 ? Kind::flatten
                                               : dice.pick({Kind::reshape, Kind::transpose}));
    }
    if (choice < 64) return add_map(builder, source);
    if (choice < 80) return add_reductions(builder, source);
    add_view_and_reader(builder, source,
                        dice.pick({Kind::stencil, Kind::stencil, Kind::stencil, Kind::group,
                                   Kind::reshape, Kind::transpose}));
}

} // namespace random_programs
