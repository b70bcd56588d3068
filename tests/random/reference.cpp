#include "reference.h"

#include "reference_streams.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

struct UnknownShape : std::exception {};

class Interpreter {
public:
    /// It rehearses if it watches a statement. With `known`, it computes no elements.
    Interpreter(const Program& program, std::optional<int> watched, const PushedShapes* known)
        : program_(&program), known_(known), rehearses_(watched.has_value()), computes_(!known),
          watched_(watched.value_or(none)), streams_(program.variables.size()) {
        scalars_.slots.resize(program.variables.size());
        run(program.globals);
        run(program.functions[0]);
    }

    Expectation expectation;
    Snapshot snapshot;
    PushedShapes pushed_shapes;

private:
    Value& scalar(int variable) { return scalars_.slots[variable].own.values[0]; }

    int whole(const Expression& expression) {
        return static_cast<int>(evaluate(expression, scalars_)[0]);
    }

    Shape shape_of(const Extents& extents) {
        Shape shape{static_cast<int>(extents.size())};
        for (int axis = 0; axis < shape.rank; ++axis) {
            shape.extent[axis] = whole(extents[axis]);
            require(shape.extent[axis] >= 0);
        }
        return shape;
    }

    Handle handle(const Argument& argument) {
        Handle stream = streams_[argument.stream];
        for (const Domain& domain : argument.domains) {
            Shape shape = stream.shape();
            require(shape.rank == static_cast<int>(domain.low.size()));
            for (int axis = 0; axis < shape.rank; ++axis) {
                const int low = whole(domain.low[axis]);
                const int high = whole(domain.high[axis]);
                require(0 <= low && low <= high && high <= shape.extent[axis]);
                stream.origin[axis] += low;
                shape.extent[axis] = high - low;
            }
            stream.domain = shape;
        }
        return stream;
    }

    /// For a handle that outlives the statement. Reshaping what it is a domain of has no meaning.
    Handle lasting_handle(const Argument& argument) {
        const Handle stream = handle(argument);
        require(!stream.domain || !stream.storage->is_shapeless);
        return stream;
    }

    void declare_stream(const Statement& statement) {
        auto storage = std::make_shared<Storage>();
        storage->element = program_->variables[statement.variable].element;
        storage->is_shapeless = statement.extents.empty();
        storage->has_values = computes_;
        storage->allocate(shape_of(statement.extents));
        streams_[statement.variable] = {storage};
    }

    void declare_iterator(const Statement& statement) {
        declare_stream(statement);
        Storage& storage = *streams_[statement.variable].storage;
        const Shape shape = storage.grid.shape;
        const Value low = evaluate(statement.arguments[0].scalar, scalars_);
        const Value high = evaluate(statement.arguments[1].scalar, scalars_);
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

    void assign(int variable, const Argument& argument) {
        if (argument.stream == none) {
            scalar(variable) = evaluate(argument.scalar, scalars_);
        } else {
            streams_[variable] = lasting_handle(argument);
        }
    }

    void print(int variable, Type type, const std::vector<Value>& values) {
        if (rehearses_) return;
        std::string line;
        for (const Value& value : values) {
            for (int lane = 0; lane < lanes_of(type); ++lane) {
                line += fmt::format(" {:.10g}", value[lane] + 0.0);
            }
        }
        while (line.ends_with(" 0")) line.resize(line.size() - 2);
        expectation.output += fmt::format("{}:{}\n", variable, line);
    }

    void show(const Argument& shown) {
        if (shown.stream == none) {
            return print(shown.scalar.variable, shown.scalar.type,
                         {evaluate(shown.scalar, scalars_)});
        }
        const Handle stream = handle(shown);
        print(shown.stream, stream.storage->element.type, stream.load().values);
    }

    void show_extent(const Argument& shown, int dimension) {
        const Shape shape = handle(shown).shape();
        require(dimension < shape.rank);
        print(shown.stream, Type::int_,
              {{static_cast<double>(shape.extent[shape.rank - 1 - dimension])}});
    }

    static void read(const Handle& stream, int first) {
        Grid grid = stream.load();
        for (Value& value : grid.values) value = sample(stream.storage->element.type, first++);
        stream.save(grid.values);
    }

    void view(const Statement& statement) {
        const Handle target = handle(statement.arguments[0]);
        const Handle source = handle(statement.arguments[1]);
        const Shape window =
            (statement.kind == Kind::flatten ? source : target).storage->element.window;
        const Grid grid = source.load();
        const Shape shape =
            shape_of_view(statement, grid.shape, window, shape_of(statement.extents));
        target.prepare_to_write(shape);
        if (computes_) target.save(values_of_view(statement, grid, window, shape));
        ++expectation.operations;
    }

    void collective(const Statement& statement) {
        std::vector<Handle> streams;
        std::optional<Value> first;
        for (const Argument& argument : statement.arguments) {
            if (argument.stream == none) {
                first = evaluate(argument.scalar, scalars_);
            } else {
                streams.push_back(handle(argument));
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

    /// Other handles keep the old stream, unless it is shapeless.
    void receive_pushes(int id, Handle& variable, const Grid& pushed) {
        std::vector<Shape>& shapes = pushed_shapes[id];
        shapes.push_back(computes_ ? pushed.shape : known_shape(id, shapes.size()));
        if (!variable.takes_any_shape()) {
            variable = {std::make_shared<Storage>(
                Storage{variable.storage->element, {}, false, computes_})};
        }
        variable.storage->allocate(shapes.back());
        variable.save(pushed.values);
    }

    void launch(const Statement& statement) {
        const Kernel& kernel = *statement.kernel;
        const std::size_t count = statement.arguments.size();
        Launch launch{&kernel, frame_for(kernel), std::vector<Handle>(count),
                      std::vector<Grid>(count), computes_};
        for (std::size_t at = 0; at < count; ++at) {
            const Argument& argument = statement.arguments[at];
            const KernelVariable& parameter = kernel.variables[at];
            if (argument.stream == none) {
                launch.frame.slots[at].own.values[0] = evaluate(argument.scalar, scalars_);
                continue;
            }
            launch.streams[at] = handle(argument);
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
                receive_pushes(statement.id, streams_[statement.arguments[at].stream],
                               launch.grids[at]);
            }
        } else if (const auto results = run_reduction(launch); !results.empty()) {
            const Argument& target = statement.arguments[accumulators[0]];
            if (target.stream != none) launch.streams[accumulators[0]].save(results);
            if (target.stream == none) scalar(target.scalar.variable) = results[0];
        }
        ++expectation.operations;
    }

    void call(const Function& function, const std::vector<Argument>& arguments) {
        for (std::size_t at = 0; at < arguments.size(); ++at) {
            assign(function.parameters[at], arguments[at]);
        }
        run(function);
    }

    void run(const Statement& statement) {
        const std::vector<Argument>& arguments = statement.arguments;
        switch (statement.kind) {
        case Kind::nothing:
        case Kind::barrier: return;
        case Kind::declare_stream: return declare_stream(statement);
        case Kind::declare_iterator: return declare_iterator(statement);
        case Kind::declare_scalar:
        case Kind::declare_handle:
        case Kind::assign: return assign(statement.variable, arguments[0]);
        case Kind::swap:
            return std::swap(streams_[arguments[0].stream], streams_[arguments[1].stream]);
        case Kind::read: return read(handle(arguments[0]), statement.number);
        case Kind::show: return show(arguments[0]);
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
        case Kind::loop:
            for (int turn = 0; turn < statement.number && !is_leaving_; ++turn) {
                assign(statement.variable, {.scalar = literal(turn)});
                run(statement.body);
            }
            is_leaving_ = false;
            return;
        case Kind::leave: is_leaving_ = !rehearses_ && whole(arguments[0].scalar) == 0; return;
        case Kind::branch:
            if (rehearses_ || whole(arguments[0].scalar) != 0) run(statement.body);
        }
    }

    void run(const std::vector<Statement>& statements) {
        for (const Statement& statement : statements) {
            run(statement);
            if (is_leaving_) return;
            if (statement.id != watched_ || !snapshot.shapes.empty()) continue;
            snapshot.scalars = scalars_;
            for (const Handle& stream : streams_) {
                snapshot.shapes.push_back(stream.storage ? stream.shape() : Shape());
                snapshot.takes_any_shape.push_back(stream.storage && stream.takes_any_shape());
            }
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
    // No function calls itself, so each variable needs just one place.
    std::vector<Handle> streams_;
    Frame scalars_;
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
