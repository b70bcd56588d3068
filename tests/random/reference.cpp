#include "reference.h"

#include "reference_variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

struct UnknownShape : std::exception {};

/// An exception of the program's own. One that the program does not catch makes it undefined.
struct Thrown : Undefined {
    enum class Type : std::uint8_t { error, number };

    explicit Thrown(Type thrown) : type(thrown) {}

    Type type;
};

/// As harness.h prints them.
std::string as_text(Type type, const std::vector<Value>& values) {
    std::string line;
    for (const Value& value : values) {
        for (int lane = 0; lane < lanes_of(type); ++lane) {
            line += fmt::format(" {:.10g}", value[lane] + 0.0);
        }
    }
    while (line.ends_with(" 0")) line.resize(line.size() - 2);
    return line;
}

int digest_of(const std::string& text) {
    int digest = 0;
    for (const char each : text) digest = (digest * 31 + each) % 997;
    return digest;
}

Value extent_of(const Handle& stream, int dimension) {
    const Shape shape = stream.shape();
    require(shape.rank > 0);
    refuse_unless(dimension < 4);
    require(dimension < shape.rank);
    return {static_cast<double>(shape.extent[shape.rank - 1 - dimension])};
}

class Interpreter {
public:
    /// It rehearses if it watches a statement. With `known`, it computes no elements.
    Interpreter(const Program& program, std::optional<int> watched, const PushedShapes* known)
        : program_(&program), known_(known), rehearses_(watched.has_value()), computes_(!known),
          watched_(watched.value_or(none)),
          variables_(program, [this](const Expression& each) { return on_host(each); }) {
        run(program.globals);
        run(program.functions[0]);
    }

    Expectation expectation;
    Snapshot snapshot;
    PushedShapes pushed_shapes;

private:
    Value value_of(const Expression& expression) { return variables_.value_of(expression); }
    bool holds(const Statement& owner) { return value_of(owner.arguments[0].scalar)[0] != 0; }

    void declare_stream(const Statement& statement) {
        auto storage = std::make_shared<Storage>();
        storage->element = program_->variables[statement.variable].element;
        storage->is_shapeless = statement.extents.empty();
        storage->has_values = computes_;
        storage->allocate(variables_.shape_of(statement.extents));
        variables_.stream(statement.variable) = {storage};
    }

    void declare_iterator(const Statement& statement) {
        declare_stream(statement);
        Storage& storage = *variables_.stream(statement.variable).storage;
        const Shape shape = storage.grid.shape;
        const Value low = value_of(statement.arguments[0].scalar);
        const Value high = value_of(statement.arguments[1].scalar);
        int index = 0;
        for (Value& value : storage.grid.values) {
            const Point at = shape.point_at(index++);
            for (int lane = 0; lane < lanes_of(storage.element.type); ++lane) {
                const int axis = shape.rank > 1 ? lane : 0;
                const double step = (high[lane] - low[lane]) / shape.extent[axis];
                require(step == std::floor(step) && shape.extent[axis] < 2000);
                value[lane] = low[lane] + at[axis] * step;
            }
        }
    }

    void print(std::string_view label, const std::string& values) {
        expectation.output += fmt::format("{}:{}\n", label, values);
    }

    std::string text_of(const Argument& shown) {
        if (shown.stream == none) return as_text(shown.scalar.type, {value_of(shown.scalar)});
        const Handle stream = variables_.handle(shown);
        const Grid grid = stream.load();
        return computes_ ? as_text(stream.storage->element.type, grid.values) : "";
    }

    void show_extent(const Argument& shown, int dimension) {
        const Value extent = extent_of(variables_.handle(shown), dimension);
        print(std::to_string(shown.stream), as_text(Type::int_, {extent}));
    }

    static void read(const Handle& stream, int first) {
        Grid grid = stream.load();
        for (Value& value : grid.values) value = sample(stream.storage->element.type, first++);
        stream.save(grid.values);
    }

    void view(const Statement& statement) {
        const Handle target = variables_.handle(statement.arguments[0]);
        const Handle source = variables_.handle(statement.arguments[1]);
        const Shape window =
            (statement.kind == Kind::flatten ? source : target).storage->element.window;
        const Grid grid = source.load();
        const Shape shape =
            shape_of_view(statement, grid.shape, window, variables_.shape_of(statement.extents));
        target.prepare_to_write(shape);
        if (computes_) target.save(values_of_view(statement, grid, window, shape));
        ++expectation.operations;
    }

    void collective(const Statement& statement) {
        std::vector<Handle> streams;
        std::optional<Value> first;
        for (const Given& argument : variables_.pass(statement.arguments)) {
            if (argument.stream.storage) {
                streams.push_back(argument.stream);
            } else {
                first = argument.value;
            }
        }
        if (statement.kind == Kind::scan) {
            run_scan(streams[0], streams[1], *statement.kernel, first);
        } else if (statement.kind == Kind::scatter) {
            run_scatter(streams[0], streams[1], streams[2], statement.kernel.get());
        } else {
            run_sort(streams);
        }
        ++expectation.operations;
    }

    [[nodiscard]] Shape known_shape(int id, std::size_t turn) const {
        const auto found = known_->find(id);
        if (found == known_->end() || turn >= found->second.size()) throw UnknownShape();
        return found->second[turn];
    }

    /// Other handles keep the old stream, unless it is shapeless or this one is a parameter.
    void receive_pushes(int id, int number, const Grid& pushed) {
        Handle& variable = variables_.stream(number);
        const Handle old = variable;
        std::vector<Shape>& shapes = pushed_shapes[id];
        shapes.push_back(computes_ ? pushed.shape : known_shape(id, shapes.size()));
        if (!variable.takes_any_shape()) {
            variable = {std::make_shared<Storage>(
                Storage{variable.storage->element, {}, false, computes_})};
        }
        variable.storage->allocate(shapes.back());
        variable.save(pushed.values);
        const auto takes_it = [&](const Function& each) {
            return std::ranges::count(each.parameters, number) > 0;
        };
        if (program_->variables[number].is_reference ||
            std::ranges::none_of(program_->functions, takes_it))
            return;
        require(!old.domain);
        variables_.replace(old, variable);
    }

    void launch(const Statement& statement) {
        const Kernel& kernel = *statement.kernel;
        const std::size_t count = statement.arguments.size();
        Launch launch{&kernel, frame_for(kernel), std::vector<Handle>(count),
                      std::vector<Grid>(count), computes_};
        const std::vector<Given> given = variables_.pass(statement.arguments);
        for (std::size_t at = 0; at < count; ++at) {
            const KernelVariable& parameter = kernel.variables[at];
            if (!given[at].stream.storage) {
                launch.frame.scalar(static_cast<int>(at)) = given[at].value;
                continue;
            }
            launch.streams[at] = given[at].stream;
            if (parameter.role == Role::output || parameter.role == Role::pushed) continue;
            launch.grids[at] = launch.streams[at].load();
            if (parameter.role != Role::gather) continue;
            require(launch.grids[at].shape.rank <= parameter.rank);
            launch.frame.slots[at].gather = &launch.grids[at];
        }
        const std::vector<int> accumulators = launch.with(Role::accumulator);
        if (accumulators.empty()) {
            run_map(launch);
            for (const int at : launch.with(Role::pushed)) {
                receive_pushes(statement.id, statement.arguments[at].stream, launch.grids[at]);
            }
        } else if (const auto results = run_reduction(launch); !results.empty()) {
            const Argument& target = statement.arguments[accumulators[0]];
            if (target.stream != none) launch.streams[accumulators[0]].save(results);
            if (target.stream == none) variables_.scalar(target.scalar.variable) = results[0];
        }
        ++expectation.operations;
    }

    void call(const Function& function, const std::vector<Argument>& arguments) {
        for (std::size_t at = 0; at < arguments.size(); ++at) {
            variables_.bind(function.parameters[at], arguments[at]);
        }
        run(function);
    }

    void capture(const std::vector<Capture>& captures) {
        for (const auto& [variable, from] : captures) variables_.bind(variable, from);
    }

    [[nodiscard]] const Function& function_of(int object) const {
        return program_->functions[program_->variables[object].function];
    }

    Value on_host(const Expression& expression) {
        if (expression.op == Op::extent) {
            return extent_of(variables_.stream(expression.variable),
                             static_cast<int>(expression.number));
        }
        const Function& function = function_of(expression.variable);
        if (function.form == Form::lambda_in_place) capture(function.members);
        std::vector<Argument> operands;
        operands.reserve(expression.operands.size());
        for (const Expression& each : expression.operands) operands.push_back({.scalar = each});
        call(function, operands);
        return value_of(function.result);
    }

    void throw_to_handler(Thrown::Type type) const {
        if (!skips_throws_) throw Thrown(type);
    }

    void run_try(const Statement& statement) {
        const bool outer = std::exchange(skips_throws_, statement.is_unfinished);
        try {
            run(statement.body);
        } catch (const Thrown& thrown) {
            print("caught", thrown.type == Thrown::Type::error ? " 1" : " 2");
        }
        skips_throws_ = outer;
    }

    void run_loop(const Statement& loop) {
        for (int turn = 0; turn < loop.number && !is_leaving_; ++turn) {
            variables_.assign(loop.variable, {.scalar = literal(turn)});
            run(loop.body);
        }
        is_leaving_ = false;
    }

    void run(const Statement& statement) {
        const std::vector<Argument>& arguments = statement.arguments;
        switch (statement.kind) {
        case Kind::nothing:
        case Kind::barrier: return;
        case Kind::declare_stream: return declare_stream(statement);
        case Kind::declare_iterator: return declare_iterator(statement);
        case Kind::declare_object: return capture(function_of(statement.variable).members);
        case Kind::declare_scalar:
        case Kind::declare_reference:
        case Kind::declare_handle: return variables_.bind(statement.variable, arguments[0]);
        case Kind::assign: return variables_.assign(statement.variable, arguments[0]);
        case Kind::evaluate: value_of(arguments[0].scalar); return;
        case Kind::digest:
            return variables_.assign(statement.variable,
                                     {.scalar = literal(digest_of(text_of(arguments[0])))});
        case Kind::swap:
            return std::swap(variables_.stream(arguments[0].stream),
                             variables_.stream(arguments[1].stream));
        case Kind::read: return read(variables_.handle(arguments[0]), statement.number);
        case Kind::show:
            return print(std::to_string(variable_in(arguments[0])), text_of(arguments[0]));
        case Kind::show_extent: return show_extent(arguments[0], statement.number);
        case Kind::launch: return launch(statement);
        case Kind::call: return call(program_->functions[statement.number], arguments);
        case Kind::stencil:
        case Kind::group:
        case Kind::flatten:
        case Kind::reshape:
        case Kind::transpose: return view(statement);
        case Kind::scan:
        case Kind::scatter:
        case Kind::sort: return collective(statement);
        case Kind::loop: return run_loop(statement);
        case Kind::leave: is_leaving_ = !rehearses_ && !holds(statement); return;
        case Kind::branch:
            if (holds(statement) || rehearses_) run(statement.body);
            return;
        case Kind::lambda: capture(statement.captures); return run(statement.body);
        case Kind::try_: return run_try(statement);
        case Kind::throw_:
            if (holds(statement)) throw_to_handler(Thrown::Type::number);
        }
    }

    /// False if it failed as it was meant to, and the throw was skipped.
    bool succeeds(const Statement& statement) {
        try {
            run(statement);
            return true;
        } catch (const Refused&) {
            require(statement.may_fail);
        }
        throw_to_handler(Thrown::Type::error);
        return false;
    }

    void run(const std::vector<Statement>& statements) {
        for (const Statement& statement : statements) {
            const bool was_refused = !succeeds(statement);
            if (is_leaving_) return;
            if (statement.id != watched_ || !snapshot.shapes.empty()) continue;
            snapshot = variables_.snapshot();
            snapshot.was_refused = was_refused;
        }
    }

    void run(const Function& function) {
        run(function.setup);
        run(function.body);
    }

    const Program* program_;
    const PushedShapes* known_;
    bool rehearses_;
    bool computes_;
    int watched_;
    bool is_leaving_ = false;
    bool skips_throws_ = false;
    Variables variables_;
};

} // namespace

Snapshot rehearse(const Program& program, int id, PushedShapes& known) {
    try {
        return Interpreter(program, id, &known).snapshot;
    } catch (const UnknownShape&) {
        const Interpreter computed(program, id, nullptr);
        known = computed.pushed_shapes;
        return computed.snapshot;
    }
}

Expectation run_reference(const Program& program) {
    return Interpreter(program, std::nullopt, nullptr).expectation;
}

} // namespace random_programs
