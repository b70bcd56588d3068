// The host code around the operations: functions, loops, handles and constants.
#include "builder.h"

#include <utility>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

/// Adds to a depth of nesting while it lives.
class Deeper {
public:
    explicit Deeper(int& depth) : depth_(&depth) { ++depth; }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --*depth_; }

private:
    int* depth_;
};

class ProgramMaker {
public:
    ProgramMaker(KernelPool& pool, Dice& dice) : builder_(pool, dice), dice_(dice) {}

    Program make() {
        const Theme& theme = builder_.pool.theme();
        builder_.usual_type = dice_.pick(theme.types);
        builder_.usual_shape = builder_.any_shape(dice_.pick(theme.ranks));
        scope().block = &builder_.program.functions.emplace_back().body;
        if (dice_.percent(55)) {
            scope().size = builder_.add_variable({});
            builder_.add_to_setup({.kind = Kind::declare_scalar,
                                   .arguments = {{.scalar = literal(width())}},
                                   .variable = scope().size});
        }
        if (dice_.percent(15)) builder_.declare_global(usual_element(), builder_.usual_shape);
        if (dice_.percent(60)) {
            add_function(dice_.between(3, 8), false);
        } else {
            add_statements(dice_.between(4, 10));
        }
        show_results(100);
        return builder_.program;
    }

private:
    Scope& scope() { return builder_.scope; }
    [[nodiscard]] int width() const { return builder_.usual_shape.extent[0]; }
    [[nodiscard]] Element usual_element() const { return {builder_.usual_type, {}}; }
    [[nodiscard]] const HostVariable& about(int number) const { return builder_.about(number); }

    /// Most other streams stay unseen, so that they need not be stored.
    void show_results(int chance, const std::vector<int>& excepted = {}) {
        for (const std::vector<int>& variables : {scope().streams, scope().scalars}) {
            for (const int each : variables) {
                if (std::ranges::count(excepted, each) > 0) continue;
                const int wanted = scope().unread.contains(each) ? 90 : 8;
                if (dice_.percent(wanted * chance / 100)) builder_.show(each);
            }
        }
    }

    void add_statements(int count, bool operations_only = false) {
        for (int tries = count * 5; count > 0 && tries > 0; --tries) {
            const bool added = builder_.attempt([&] {
                if (operations_only || dice_.percent(62)) return add_operation(builder_);
                if (dice_.percent(45)) return add_plain_cpp();
                add_host_statement();
            });
            if (added) --count;
        }
    }

    void add_host_statement() {
        const int choice = dice_.below(100);
        if (choice < 20)
            return change_scalar(builder_,
                                 builder_.scalar_variable(dice_.pick({Type::int_, Type::float_})));
        if (choice < 36) return add_block(Kind::loop);
        if (choice < 40) return add_block(Kind::branch);
        if (choice < 52) return add_function(dice_.between(1, 3), true);
        if (choice < 59) return add_iterator();
        if (choice < 61) return builder_.add({Kind::barrier});
        if (choice < 64) return change_size();
        const Place place = builder_.any_source();
        if (choice < 71) return builder_.add({Kind::show, {place.argument}});
        if (choice < 74) {
            return builder_.add(
                {Kind::show_extent, {place.argument}, none, dice_.below(place.shape.rank)});
        }
        require(!builder_.read_only.contains(place.argument.stream));
        if (choice < 80) return builder_.add({Kind::read, {place.argument}, none, dice_.below(64)});
        if (choice < 88) return add_handle(place);
        rebind(place, choice < 96 ? Kind::swap : Kind::assign);
    }

    /// C++ that Freshet does not parse, and must not move calls across.
    void add_plain_cpp() {
        const int choice = dice_.below(100);
        if (choice < 6) return builder_.declare_reference(builder_.any_source().argument.stream);
        if (choice < 25) return add_result_through_reference();
        if (choice < 55) return add_run_with_effects();
        if (scope().is_in_try && choice < 65) return add_thrower(builder_);
        require(depth_ < 2);
        const Deeper deeper(depth_);
        if (choice >= 78)
            return add_try(builder_, [&](int count) { add_statements(count, dice_.percent(70)); });
        const std::vector<int> outside = visible_in(scope());
        add_lambda(builder_, [&] {
            const Expression captured = builder_.named(scope().last_scalar).scalar;
            builder_.attempt([&] {
                if (dice_.percent(75)) add_result_and_use(builder_.any_source(), captured);
            });
            add_statements(dice_.between(0, 2));
            show_results(80, outside);
        });
    }

    /// A reduction into a variable, and a map that takes the variable, often by another name.
    void add_result_and_use(const Place& source, const Expression& result) {
        require(source.element == Element{result.type, {}});
        add_reduction(builder_, source, {.scalar = result});
        Expression use = builder_.mention(result.variable);
        if (use.variable == result.variable) use = builder_.mention(result.variable);
        add_map_with_constant(builder_, source, result.type, use);
    }

    void add_result_through_reference() {
        const Place source = builder_.any_source();
        const int scalar = builder_.scalar_variable(source.element.type).variable;
        builder_.declare_reference(scalar);
        const int target = dice_.percent(75) ? scope().scalars.back() : scalar;
        add_result_and_use(source, builder_.named(target).scalar);
    }

    /// Maps that could fuse, with side effects in their arguments or between them.
    void add_run_with_effects() {
        const Type type = builder_.usual_type == Type::float_ ? Type::float_ : Type::int_;
        const bool is_between = dice_.percent(40);
        const int usual = std::exchange(scope().invocations, is_between ? 0 : 60);
        add_map_with_constant(builder_, builder_.any_source(), type);
        if (is_between) add_invocation(builder_);
        add_map_with_constant(builder_, builder_.place(scope().latest), type);
        scope().invocations = usual;
    }

    /// Extents that are spelled alike before and after this differ.
    void change_size() {
        require(scope().size != none);
        const Expression larger = binary(Op::add, variable(scope().size, Type::int_), literal(1));
        builder_.add({Kind::assign, {{.scalar = larger}}, scope().size});
    }

    void add_iterator() {
        const Shape shape = builder_.usual_shape;
        const Type type = shape.rank == 1 ? Type::float_ : float_vector(shape.rank);
        const int stream = builder_.add_variable({{type, {}}, true});
        const Extents extents = builder_.spell(shape);
        Expression low{Op::construct, type};
        Expression high = low;
        for (const Expression& extent : extents) {
            const Expression first = literal(dice_.between(-3, 3));
            const Expression length = binary(Op::multiply, extent, literal(dice_.pick({1, 2, -1})));
            low.operands.push_back(literal(first.number, Type::float_));
            high.operands.push_back({Op::convert, Type::float_, {binary(Op::add, length, first)}});
        }
        builder_.add({.kind = Kind::declare_iterator,
                      .arguments = {{.scalar = shape.rank == 1 ? low.operands[0] : low},
                                    {.scalar = shape.rank == 1 ? high.operands[0] : high}},
                      .variable = stream,
                      .extents = extents});
        scope().streams.push_back(scope().latest = stream);
        builder_.read_only.insert(stream);
        add_operation(builder_);
    }

    void add_handle(const Place& place) {
        const int stream = builder_.add_variable({place.element, true});
        builder_.add({Kind::declare_handle, {place.argument}, stream});
        scope().streams.push_back(stream);
    }

    void rebind(const Place& place, Kind kind) {
        const int own = place.argument.stream;
        const bool any_shape = dice_.percent(15);
        const std::vector<int> others = builder_.streams([&](const Place& each) {
            const int other = each.argument.stream;
            return other != own && !builder_.read_only.contains(other) &&
                   each.element == place.element && (any_shape || each.shape == place.shape);
        });
        require(!others.empty());
        const int other = dice_.pick(others);
        if (kind == Kind::assign) return builder_.add({kind, {place.argument}, other});
        builder_.add({kind, {{own}, {other}}});
        scope().unread.insert({own, other});
    }

    void add_block(Kind kind) {
        require(depth_ < 2);
        Statement head{kind};
        if (dice_.percent(40)) head.style = static_cast<Style>(dice_.between(1, 4));
        if (kind == Kind::loop) {
            head.variable = builder_.add_variable({});
            head.number = dice_.between(2, 3);
        } else {
            const Expression number = builder_.scalar_variable(Type::int_);
            head.arguments = {{.scalar = binary(Op::remainder, number, literal(3))}};
        }
        const std::vector<int> outside = visible_in(scope());
        const bool has_streams = !scope().streams.empty();
        const Deeper deeper(depth_);
        builder_.add_block(head, [&] {
            // A copy, since constants may be changed and reduced into.
            if (kind == Kind::loop) copy_counter(head.variable);
            add_statements(dice_.between(2, 4));
            if (kind == Kind::loop && head.style <= Style::other_keyword && dice_.percent(25)) {
                const Expression turn = variable(head.variable, Type::int_);
                builder_.add({Kind::leave, {{.scalar = binary(Op::subtract, turn, literal(1))}}});
                add_statements(1);
            }
            if (has_streams && dice_.percent(40)) builder_.attempt([&] { carry(); });
            show_results(80, outside);
        });
    }

    void copy_counter(int counter) {
        const int copy = builder_.add_variable({});
        builder_.add({Kind::declare_scalar, {{.scalar = variable(counter, Type::int_)}}, copy});
        scope().scalars.push_back(copy);
    }

    /// Hands the last result to the next turn of a loop.
    void carry() {
        require(scope().latest != none && std::ranges::count(scope().streams, scope().latest) > 0);
        const Place last = builder_.place(scope().latest);
        require(!builder_.read_only.contains(scope().latest));
        rebind(last, Kind::swap);
    }

    static std::vector<int> visible_in(const Scope& scope) {
        std::vector<int> visible = scope.streams;
        visible.insert(visible.end(), scope.scalars.begin(), scope.scalars.end());
        return visible;
    }

    Place stream_argument(bool is_first, bool is_new) {
        if (!is_first && dice_.percent(15)) {
            return builder_.declare(usual_element(), {}, false);
        }
        const Element element = dice_.percent(85)
                                    ? usual_element()
                                    : Element{dice_.pick(builder_.pool.theme().types), {}};
        if (is_new) return builder_.declare(element, builder_.usual_shape, true);
        return is_first ? builder_.any_source() : builder_.source(element, builder_.usual_shape);
    }

    /// A function and calls of it. A helper's body is one run, and it gets what is at hand.
    void add_function(int statements, bool is_helper) {
        require(depth_ < 2);
        Function function;
        Scope inner{static_cast<int>(builder_.program.functions.size())};
        Statement call{.kind = Kind::call, .number = inner.function};
        inner.streams = builder_.streams(
            [&](const Place& each) { return about(each.argument.stream).is_global; });
        for (int count = dice_.between(2, 4); count > 0; --count) {
            const Place place = stream_argument(call.arguments.empty(), !is_helper);
            require(!builder_.read_only.contains(place.argument.stream));
            call.arguments.push_back(place.argument);
            function.parameters.push_back(builder_.add_variable({place.element, true}));
            inner.streams.push_back(function.parameters.back());
        }
        inner.latest = function.parameters[0];
        call.arguments.push_back({.scalar = builder_.constant(Type::int_)});
        inner.scalars.push_back(function.parameters.emplace_back(builder_.add_variable({})));
        for (int count = dice_.pick({0, 0, 0, 1, 2}); count > 0; --count) {
            call.arguments.push_back({.scalar = builder_.scalar_variable(builder_.usual_type)});
            const int parameter = builder_.add_variable(
                {.element = usual_element(),
                 .is_reference = true,
                 .spelling =
                     dice_.pick({Spelling::ampersand, Spelling::typedef_, Spelling::using_})});
            inner.scalars.push_back(function.parameters.emplace_back(parameter));
            scope().unread.insert(call.arguments.back().scalar.variable);
        }
        if (scope().size != none) {
            call.arguments.push_back({.scalar = variable(scope().size, Type::int_)});
            inner.size = function.parameters.emplace_back(builder_.add_variable({}));
        }
        builder_.early.insert(function.parameters.begin(), function.parameters.end());
        inner.is_in_try = scope().is_in_try;
        inner.block = &builder_.program.functions.emplace_back(function).body;
        builder_.add(call);

        const Scope outer = std::exchange(scope(), inner);
        builder_.add({});
        add_statements(statements, is_helper);
        if (inner.is_in_try && dice_.percent(50)) builder_.attempt([&] { add_thrower(builder_); });
        show_results(is_helper ? 30 : 100, inner.streams);
        scope() = outer;
        builder_.add({});
        after_call(call, is_helper);
        for (int count = is_helper ? dice_.below(2) : 3; count > 0; --count) {
            builder_.attempt([&] { call_again(call, is_helper); });
        }
    }

    void after_call(const Statement& call, bool is_helper) {
        for (const Argument& argument : call.arguments) {
            if (argument.stream == none) continue;
            builder_.note_written(builder_.place(argument.stream));
        }
        for (const int stream : std::vector(scope().streams)) {
            if (!is_helper && (scope().unread.contains(stream) || about(stream).is_global)) {
                builder_.show(stream);
            }
        }
    }

    /// With arguments that the function cannot foresee: aliased, overlapping or of other shapes.
    void call_again(Statement call, bool is_helper) {
        std::vector<Argument*> streams;
        for (Argument& argument : call.arguments) {
            if (argument.stream != none) streams.push_back(&argument);
        }
        dice_.shuffle(streams);
        const Element element = about(streams[0]->stream).element;
        std::erase_if(streams,
                      [&](Argument* each) { return about(each->stream).element != element; });
        const int choice = dice_.below(100);
        Shape shape = builder_.usual_shape;
        if (choice < 40) {
            for (Argument* each : streams) {
                if (each == streams.back() || dice_.percent(50)) *each = *streams[0];
            }
        } else if (choice < 65) {
            for (int axis = 0; axis < shape.rank; ++axis) shape.extent[axis] += dice_.below(3);
            const Place roomy = builder_.declare(element, shape, true);
            for (Argument* each : streams) {
                *each = builder_.domain(roomy, builder_.usual_shape).argument;
            }
        } else if (choice < 75) {
            *streams[0] = builder_.target(element, shape, true).argument;
        } else {
            shape.extent[0] = builder_.any_shape(1).extent[0] % 140;
            for (Argument* each : streams) {
                if (dice_.percent(80)) *each = builder_.declare(element, shape, true).argument;
            }
            if (scope().size != none && dice_.percent(75)) {
                call.arguments.back().scalar = literal(shape.extent[0]);
            }
        }
        builder_.add(call);
        after_call(call, is_helper);
    }

    Builder builder_;
    Dice& dice_;
    int depth_ = 0;
};

} // namespace

Case make_program(KernelPool& pool, Dice& dice) {
    for (;;) {
        try {
            Program program = ProgramMaker(pool, dice).make();
            Expectation expectation = run_reference(program);
            if (expectation.operations < 2 || expectation.output.empty()) continue;
            return {std::move(program), std::move(expectation)};
        } catch (const Undefined&) {
            continue; // mostly over a sum of floats that is not exact
        }
    }
}

} // namespace random_programs
