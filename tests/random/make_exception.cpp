// Exceptions in the middle of a run. What the calls before the throw wrote must be there
// afterwards, and nothing of the calls after it, however they were fused. A failing call is made by
// spoiling one argument of a sound one, so that it stands among its usual neighbours.
#include "builder.h"

namespace random_programs {
namespace {

using Kind = Statement::Kind;

/// An int whose evaluation throws freshet::Error, though it looks like arithmetic.
Expression missing_extent(Builder& builder) {
    const int stream = builder.any_source().argument.stream;
    return {.op = Op::extent, .variable = stream, .number = 1.0 * builder.dice.between(4, 6)};
}

void spoil_stream(Builder& builder, Argument& argument) {
    const Place whole = builder.place(argument.stream);
    Shape shape = whole.shape;
    require(shape.rank > 0);
    const int choice = builder.dice.below(10);
    if (choice < 2) {
        argument = builder.domain(whole, shape).argument;
        argument.domains[0].high[0] = literal(shape.extent[0] + 1);
    } else {
        shape.extent[0] = choice < 4 ? 0 : shape.extent[0] + 1;
        argument =
            builder.declare(whole.element, choice == 4 ? Shape() : shape, choice > 4).argument;
    }
}

/// Whether a failure could leave one of its variables with a new stream. The language does not say.
bool may_reshape(const Builder& builder, const Statement& call) {
    if (call.kernel && !variables_with(*call.kernel, Role::pushed).empty()) return true;
    return std::ranges::any_of(call.arguments, [&](const Argument& each) {
        return each.stream != none && builder.takes_any_shape(each.stream);
    });
}

void spoil(Builder& builder, Statement call) {
    const int at = builder.dice.below(call.arguments.size());
    Argument& argument = call.arguments[at];
    if (argument.stream != none) {
        require(!may_reshape(builder, call));
        spoil_stream(builder, argument);
    } else {
        const Type type = argument.scalar.type;
        require(type == Type::int_ || type == Type::float_);
        require(call.kind != Kind::launch || call.kernel->variables[at].role == Role::constant);
        if (builder.dice.percent(50)) {
            argument.scalar = make_invocation(builder, type, true);
            const int function = builder.about(argument.scalar.variable).function;
            // Only a kernel's arguments may hold a lambda.
            require(call.kind == Kind::launch ||
                    builder.program.functions[function].form != Form::lambda_in_place);
            return builder.add(call);
        }
        argument.scalar = cast(type, missing_extent(builder));
        if (type == Type::int_) argument.scalar = Expression(argument.scalar.operands[0]);
    }
    call.may_fail = true;
    builder.add(call);
    require(builder.was_refused());
}

void add_failing_call(Builder& builder) {
    if (builder.dice.percent(50)) {
        add_operation(builder);
    } else {
        add_map_with_constant(builder, builder.any_source(), builder.usual_type);
    }
    std::vector<Statement>& block = *builder.scope.block;
    const Statement sound = block.back();
    require(is_operation(sound) && !has_effects(sound));
    block.pop_back();
    builder.add({});
    for (int tries = 0; tries < 6; ++tries) {
        if (builder.attempt([&] { spoil(builder, sound); })) return;
    }
    throw Undefined();
}

} // namespace

void add_thrower(Builder& builder) {
    const int choice = builder.dice.below(100);
    if (choice < 70) return add_failing_call(builder);
    if (choice < 80) return add_invocation(builder, true);
    if (choice < 90) {
        const Expression number = builder.scalar_variable(Type::int_);
        return builder.add({Kind::throw_, {{.scalar = binary(Op::remainder, number, literal(4))}}});
    }
    const Argument extent{.scalar = missing_extent(builder)};
    builder.add({.kind = Kind::declare_scalar,
                 .arguments = {extent},
                 .variable = builder.add_variable({}),
                 .may_fail = true});
}

void add_try(Builder& builder, const std::function<void(int statements)>& fill) {
    Dice& dice = builder.dice;
    const Scope inner = builder.add_block({.kind = Kind::try_, .is_unfinished = true}, [&] {
        builder.scope.is_in_try = true;
        fill(dice.between(1, 2));
        for (int tries = 0; tries < 4; ++tries) {
            if (builder.attempt([&] { add_thrower(builder); })) break;
        }
        fill(dice.below(3));
    });
    Scope& outer = builder.scope;
    const auto keep_and_show = [&](const std::vector<int>& seen, std::vector<int>& visible) {
        for (const int each : seen) {
            const bool is_new = std::ranges::count(visible, each) == 0;
            if (is_new && !builder.is_early(each)) continue;
            if (is_new) visible.push_back(each);
            if (dice.percent(outer.unread.contains(each) ? 90 : is_new ? 60 : 25))
                builder.show(each);
        }
    };
    keep_and_show(inner.streams, outer.streams);
    keep_and_show(inner.scalars, outer.scalars);
}

} // namespace random_programs
