// Lambdas, and objects with overloaded operators. Both hide side effects behind text that looks
// harmless, and both take variables from around them, so one description serves: a function with
// members. They aim at the scalar and the stream that the last call used, since a side effect
// shows a mistake only if it touches what a call nearby reads or writes.
#include "builder.h"

#include <utility>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

bool is_int_or_float(Type type) { return type == Type::int_ || type == Type::float_; }

/// Gives a new capture the name of a variable like it, and takes that one out of `visible`.
void hide_one(Builder& builder, int capture, std::vector<int>& visible) {
    std::vector<int> alike = visible;
    std::erase_if(alike, [&](int each) {
        return builder.about(each).element != builder.about(capture).element;
    });
    if (alike.empty()) return;
    const int hidden = builder.dice.pick(alike);
    builder.program.variables[capture].hides = hidden;
    std::erase(visible, hidden);
}

Capture capture_of(Builder& builder, int outer, bool by_reference) {
    HostVariable own{builder.about(outer).element, builder.about(outer).is_stream};
    own.is_reference = by_reference;
    own.is_opaque = own.is_stream;
    const int inner = builder.add_variable(own);
    if (builder.read_only.contains(outer)) builder.read_only.insert(inner);
    return {inner, builder.named(outer)};
}

class ObjectMaker {
public:
    ObjectMaker(Builder& builder, Type type)
        : builder_(builder), dice_(builder.dice), type_(type) {}

    int make(bool must_throw) {
        inner_.function = static_cast<int>(builder_.program.functions.size());
        inner_.is_in_object = true;
        choose_form();
        choose_members();
        Function& function = builder_.program.functions.emplace_back(function_);
        const int object =
            builder_.add_variable({.element = {type_, {}}, .function = inner_.function});
        if (function.form != Form::lambda_in_place) {
            builder_.add_to_setup({.kind = Kind::declare_object, .variable = object});
            builder_.scope.objects.push_back(object);
        }

        // The body can be rehearsed only while something invokes it.
        builder_.add({Kind::evaluate, {{.scalar = invocation_of(builder_, object)}}});
        inner_.block = &function.body;
        const Scope outer = std::exchange(builder_.scope, inner_);
        builder_.add({});
        fill_body(function);
        if (must_throw) builder_.add({Kind::throw_, {{.scalar = literal(1)}}});
        builder_.scope = outer;
        outer.block->pop_back();
        builder_.add({});
        return object;
    }

    static Expression invocation_of(Builder& builder, int object) {
        const HostVariable own = builder.about(object);
        Expression invocation{.op = Op::invoke, .type = own.element.type, .variable = object};
        for (const int each : builder.program.functions[own.function].parameters) {
            const HostVariable parameter = builder.about(each);
            const Type type = parameter.element.type;
            invocation.operands.push_back(parameter.is_reference ? builder.scalar_variable(type)
                                                                 : builder.constant(type));
            if (parameter.is_reference)
                builder.scope.unread.insert(invocation.operands[0].variable);
        }
        return invocation;
    }

private:
    void choose_form() {
        const Form with_operators = builder_.pool.theme().defines_operators && dice_.percent(75)
                                        ? Form::own_class
                                        : Form::unseen_class;
        function_.form =
            dice_.percent(80) ? with_operators : dice_.pick({Form::lambda, Form::lambda_in_place});
        const bool has_operand = dice_.percent(50);
        if (function_.form == with_operators && has_operand) {
            function_.overload = dice_.pick<Overload>({{},
                                                       {"operator[]", "{0}[{1}]"},
                                                       {"operator[]", "{0}[{1}]"},
                                                       {"operator>>", "({0} >> {1})"},
                                                       {"operator>>", "({0} >> {1})"},
                                                       {"operator+", "{0} + {1}"},
                                                       {"operator+=", "({0} += {1})"},
                                                       {"next", "{0}.next({1})"}});
        } else if (function_.form == with_operators) {
            function_.overload = dice_.pick<Overload>({{},
                                                       {"", "{0}"},
                                                       {"", "{0}"},
                                                       {"", "{0}"},
                                                       {"operator*", "*{0}"},
                                                       {"operator-", "-{0}"},
                                                       {"operator++", "++{0}"}});
        }
        if (!has_operand) return;
        const int operand =
            builder_.add_variable({.element = {type_, {}}, .is_reference = dice_.percent(60)});
        function_.parameters.push_back(operand);
        inner_.scalars.push_back(operand);
    }

    /// Objects are declared at the start of the function, where they end no run of calls.
    [[nodiscard]] bool can_capture(int variable, const std::vector<int>& visible) const {
        return std::ranges::count(visible, variable) > 0 &&
               (function_.form == Form::lambda_in_place || builder_.is_early(variable));
    }

    void add_member(const Capture& member, std::vector<int> outside) {
        if (dice_.percent(30)) hide_one(builder_, member.variable, outside);
        function_.members.push_back(member);
        builder_.early.insert(member.variable);
        (builder_.about(member.variable).is_stream ? inner_.streams : inner_.scalars)
            .push_back(member.variable);
    }

    void choose_members() {
        Scope& outer = builder_.scope;
        state_ = variable(builder_.add_variable({{type_, {}}}), type_);
        add_member({state_.variable, {.scalar = literal(dice_.between(1, 9), type_)}}, {});
        const int scalar = outer.last_scalar;
        if (can_capture(scalar, outer.scalars) &&
            is_int_or_float(builder_.about(scalar).element.type) && dice_.percent(60)) {
            add_member(capture_of(builder_, scalar, true), outer.scalars);
            outer.unread.insert(scalar);
        }
        if (can_capture(outer.latest, outer.streams) && dice_.percent(60)) {
            const bool by_reference = function_.form != Form::own_class && dice_.percent(50);
            add_member(capture_of(builder_, outer.latest, by_reference), outer.streams);
            inner_.latest = inner_.streams[0];
        }
    }

    void fill_body(Function& function) {
        if (!inner_.streams.empty()) {
            builder_.attempt([&] {
                if (dice_.percent(75))
                    builder_.add({Kind::digest, {{inner_.streams[0]}}, state_.variable});
            });
            builder_.attempt([&] {
                if (!dice_.percent(20)) return;
                require(!builder_.read_only.contains(inner_.streams[0]));
                builder_.add({Kind::read, {{inner_.streams[0]}}, none, dice_.below(64)});
            });
            if (dice_.percent(10) && builder_.attempt([&] { add_operation(builder_); })) {
                builder_.show(builder_.scope.latest == none ? inner_.streams[0]
                                                            : builder_.scope.latest);
            }
        }
        for (const int each : inner_.scalars) change_scalar(builder_, builder_.named(each).scalar);
        if (dice_.percent(30)) builder_.show(dice_.pick(inner_.scalars));
        function.result = state_;
    }

    Builder& builder_;
    Dice& dice_;
    Type type_;
    Function function_;
    Scope inner_;
    Expression state_; ///< a member that each invocation changes and returns
};

} // namespace

void change_scalar(Builder& builder, const Expression& target) {
    const auto small = [&](const Expression& value) {
        return target.type == Type::int_ ? binary(Op::remainder, value, literal(1000)) : value;
    };
    Expression value = small(builder.constant(target.type));
    if (builder.scope.is_in_object) value = binary(Op::add, small(target), value);
    value = binary(Op::add, value, literal(builder.dice.between(1, 5), target.type));
    builder.add({Kind::assign, {{.scalar = value}}, target.variable});
}

Expression make_invocation(Builder& builder, Type type, bool must_throw) {
    std::vector<int> known = builder.scope.objects;
    std::erase_if(known, [&](int each) { return builder.about(each).element.type != type; });
    const bool reuses = !must_throw && !known.empty() && builder.dice.percent(50);
    const int object = reuses ? known.back() : ObjectMaker(builder, type).make(must_throw);
    // It must not be invoked once the `try` is over.
    if (must_throw) std::erase(builder.scope.objects, object);
    return ObjectMaker::invocation_of(builder, object);
}

void add_invocation(Builder& builder, bool must_throw) {
    const int last = builder.scope.last_scalar;
    const Type type = last != none && builder.about(last).element.type == Type::float_
                          ? Type::float_
                          : Type::int_;
    const Argument invocation{.scalar = make_invocation(builder, type, must_throw)};
    const Function& function =
        builder.program.functions[builder.about(invocation.scalar.variable).function];
    const int choice = builder.dice.below(10);
    // An object's name alone would convert nothing.
    if (choice < 2 && !function.overload.name.empty())
        return builder.add({Kind::evaluate, {invocation}});
    if (choice < 4)
        return builder.add({Kind::assign, {invocation}, builder.scalar_variable(type).variable});
    const int result = builder.add_variable({{type, {}}});
    builder.add({Kind::declare_scalar, {invocation}, result});
    builder.scope.scalars.push_back(result);
    builder.scope.unread.insert(result);
}

void add_lambda(Builder& builder, const std::function<void()>& fill) {
    Dice& dice = builder.dice;
    Statement lambda{Kind::lambda};
    const Place source = builder.any_source();
    const int scalar = builder.scalar_variable(source.element.type).variable;
    // So that there is another name to hide.
    for (int count = dice.below(3); count > 0; --count) builder.declare_scalar(source.element.type);
    lambda.captures.push_back(capture_of(builder, scalar, dice.percent(75)));
    builder.scope.unread.insert(scalar);
    if (dice.percent(40)) {
        lambda.captures.push_back(capture_of(builder, source.argument.stream, dice.percent(50)));
    }
    builder.scope.latest = source.argument.stream;
    builder.add_block(lambda, [&] {
        Scope& scope = builder.scope;
        for (const Capture& each : lambda.captures) {
            const bool is_stream = builder.about(each.variable).is_stream;
            std::vector<int>& visible = is_stream ? scope.streams : scope.scalars;
            if (dice.percent(75)) hide_one(builder, each.variable, visible);
            visible.push_back(each.variable);
            (is_stream ? scope.latest : scope.last_scalar) = each.variable;
        }
        scope.last_result = none;
        fill();
    });
}

} // namespace random_programs
