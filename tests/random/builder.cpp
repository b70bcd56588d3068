#include "builder.h"

#include <utility>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

bool fits_in(const Shape& part, const Shape& whole) {
    return part.rank == whole.rank &&
           std::ranges::equal(part.extent, whole.extent, std::less_equal());
}

} // namespace

bool Builder::attempt(const std::function<void()>& change) {
    const Scope scope_before = scope;
    const Snapshot before = now_;
    std::vector<Statement>& setup = program.functions[scope.function].setup;
    const std::array sizes{setup.size(), scope.block->size(), program.functions.size()};
    try {
        change();
        return true;
    } catch (const Undefined&) {
        scope = scope_before;
        now_ = before;
        setup.resize(sizes[0]);
        scope.block->resize(sizes[1]);
        program.functions.resize(sizes[2]);
        return false;
    }
}

void Builder::add_to(std::vector<Statement>& block, Statement statement) {
    // Only a kernel can be given a stream whose declaration Freshet cannot see.
    if (is_operation(statement) && statement.kind != Kind::launch) {
        for (const Argument& each : statement.arguments) {
            require(each.stream == none || !about(each.stream).is_opaque);
        }
    }
    statement.id = next_id_++;
    block.push_back(std::move(statement));
    if (&block != scope.block) return add({});
    now_ = rehearse(program, block.back().id, pushed_shapes_);
    require(!now_.shapes.empty());
}

void Builder::add_to_setup(Statement statement) {
    if (declares(statement)) early.insert(statement.variable);
    add_to(program.functions[scope.function].setup, std::move(statement));
}

int Builder::add_variable(const HostVariable& variable) {
    program.variables.push_back(variable);
    return static_cast<int>(program.variables.size()) - 1;
}

Place Builder::declare(const Element& element, const Shape& shape, bool filled) {
    const int stream = add_variable({element, true});
    const Statement declaration{
        .kind = Kind::declare_stream, .variable = stream, .extents = spell(shape)};
    if (filled || dice.percent(scope.is_in_try ? 90 : 60)) {
        add_to_setup(declaration);
    } else {
        add(declaration);
    }
    if (filled)
        add_to_setup({.kind = Kind::read, .arguments = {{stream}}, .number = dice.below(64)});
    scope.streams.push_back(stream);
    return place(stream);
}

Place Builder::declare_global(const Element& element, const Shape& shape) {
    const int stream = add_variable({element, true, true});
    Statement declaration{.kind = Kind::declare_stream, .variable = stream};
    for (int axis = 0; axis < shape.rank; ++axis) {
        declaration.extents.push_back(literal(shape.extent[axis]));
    }
    add_to(program.globals, declaration);
    early.insert(stream);
    add({.kind = Kind::read, .arguments = {{stream}}, .number = dice.below(64)});
    scope.streams.push_back(stream);
    return place(stream);
}

Expression Builder::declare_scalar(Type type) {
    const int number = add_variable({.element = {type, {}}});
    const Expression first{.op = Op::sample, .type = type, .number = 1.0 * dice.below(64)};
    add_to_setup(
        {.kind = Kind::declare_scalar, .arguments = {{.scalar = first}}, .variable = number});
    scope.scalars.push_back(number);
    if (dice.percent(25)) declare_reference(number);
    return mention(number);
}

void Builder::declare_reference(int referent) {
    HostVariable own{about(referent).element, about(referent).is_stream};
    own.is_reference = true;
    own.is_opaque = own.is_stream;
    own.spelling =
        own.is_stream
            ? dice.pick({Spelling::auto_, Spelling::decltype_})
            : static_cast<Spelling>(dice.between(0, static_cast<int>(Spelling::decltype_)));
    const int reference = add_variable(own);
    const Statement declaration{Kind::declare_reference, {named(referent)}, reference};
    if (is_early(referent) && dice.percent(80)) {
        add_to_setup(declaration);
    } else {
        add(declaration);
    }
    (own.is_stream ? scope.streams : scope.scalars).push_back(reference);
}

Scope Builder::add_block(const Statement& head, const std::function<void()>& fill) {
    add(head);
    Scope outer = scope;
    scope.block = &outer.block->back().body;
    add({});
    fill();
    outer.unread = scope.unread;
    outer.latest = scope.latest;
    outer.block->back().is_unfinished = false;
    Scope inner = std::exchange(scope, outer);
    add({});
    return inner;
}

Argument Builder::named(int variable) const {
    if (about(variable).is_stream) return {variable};
    return {.scalar = random_programs::variable(variable, about(variable).element.type)};
}

void Builder::show(int variable) {
    attempt([&] {
        add({Kind::show,
             {about(variable).is_stream ? Argument{variable}
                                        : Argument{.scalar = mention(variable)}}});
    });
    scope.unread.erase(variable);
}

Place Builder::place(int stream) const {
    return {{stream}, program.variables[stream].element, now_.shapes[stream]};
}

std::vector<int> Builder::streams(const std::function<bool(const Place&)>& suits) const {
    std::vector<int> found = scope.streams;
    std::erase_if(found, [&](int stream) { return !suits(place(stream)); });
    return found;
}

Expression Builder::spell(int number, bool is_size) {
    if (scope.size == none || !is_size || dice.percent(5)) return literal(number);
    Expression size = variable(scope.size, Type::int_);
    const int excess = number - static_cast<int>(evaluate(size, now_.scalars)[0]);
    if (excess == 0) return size;
    if (std::abs(excess) > 3) return literal(number);
    return binary(excess > 0 ? Op::add : Op::subtract, size, literal(std::abs(excess)));
}

Extents Builder::spell(const Shape& shape) {
    Extents extents;
    extents.reserve(shape.rank);
    for (int axis = 0; axis < shape.rank; ++axis) {
        const int extent = shape.extent[axis];
        extents.push_back(spell(extent, axis == 0 ? extent > 1 : extent == usual_shape.extent[0]));
    }
    return extents;
}

Place Builder::domain(const Place& whole, const Shape& shape) {
    require(fits_in(shape, whole.shape));
    Place part{whole.argument, whole.element, shape};
    Domain& bounds = part.argument.domains.emplace_back();
    for (int axis = 0; axis < shape.rank; ++axis) {
        const int low = dice.between(0, whole.shape.extent[axis] - shape.extent[axis]);
        bounds.low.push_back(literal(low));
        bounds.high.push_back(spell(low + shape.extent[axis], axis == 0));
    }
    return part;
}

Place Builder::sometimes_a_domain(const Place& whole) {
    if (whole.shape != usual_shape && fits_in(usual_shape, whole.shape) && dice.percent(50)) {
        return domain(whole, usual_shape);
    }
    if (!dice.percent(6)) return whole;
    Shape shape = whole.shape;
    for (int axis = 0; axis < shape.rank; ++axis) {
        int& extent = shape.extent[axis];
        extent = dice.percent(4) ? 0 : std::max(std::min(extent, 1), extent - dice.below(3));
    }
    return sometimes_a_domain(domain(whole, shape));
}

Place Builder::any_source() {
    const std::vector<int> readable =
        streams([](const Place& each) { return each.shape.rank > 0; });
    if (readable.empty() || dice.percent(5)) return declare({usual_type, {}}, usual_shape, true);
    const bool continues = std::ranges::count(readable, scope.latest) > 0 && dice.percent(65);
    return sometimes_a_domain(place(continues ? scope.latest : dice.pick(readable)));
}

Place Builder::source(const Element& element, const Shape& shape) {
    const int choice = dice.below(100);
    const std::vector<int> found = streams([&](const Place& each) {
        if (each.element != element || each.shape.rank == 0) return false;
        if (choice < 12) return true;
        return choice < 24 ? fits_in(shape, each.shape) : each.shape == shape;
    });
    if (!found.empty() && choice < 85) {
        std::vector<int> unread = found;
        std::erase_if(unread, [&](int stream) { return !scope.unread.contains(stream); });
        const Place chosen = place(dice.pick(!unread.empty() && dice.percent(50) ? unread : found));
        return choice >= 12 && chosen.shape != shape ? domain(chosen, shape) : chosen;
    }
    Shape own = shape;
    if (choice >= 88) own.extent[dice.below(shape.rank)] = 1;
    while (choice >= 94 && own.rank > 1 && own.extent[own.rank - 1] == 1) --own.rank;
    return declare(element, own, true);
}

Place Builder::gather_source(Type type, int rank) {
    const std::vector<int> found = streams([&](const Place& each) {
        return each.element == Element{type, {}} && each.shape.rank == rank;
    });
    if (!found.empty()) return sometimes_a_domain(place(dice.pick(found)));
    return declare({type, {}}, rank == usual_shape.rank ? usual_shape : any_shape(rank), true);
}

Place Builder::target(const Element& element, const Shape& shape, bool may_be_shapeless) {
    const int choice = dice.below(100);
    const std::vector<int> found = streams([&](const Place& each) {
        const int stream = each.argument.stream;
        if (each.element != element || read_only.contains(stream)) return false;
        if (choice < 10) return fits_in(shape, each.shape) && each.shape != shape;
        return each.shape == shape || (may_be_shapeless && takes_any_shape(stream));
    });
    if (!found.empty() && choice < 52) {
        const Place chosen = place(dice.pick(found));
        return choice < 10 ? domain(chosen, shape) : chosen;
    }
    if (choice < 5) {
        Shape roomy = shape;
        for (int axis = 0; axis < shape.rank; ++axis) roomy.extent[axis] += dice.below(3);
        return domain(declare(element, roomy, dice.percent(70)), shape);
    }
    if (may_be_shapeless && dice.percent(element.window.rank > 0 ? 75 : 25)) {
        return declare(element, {}, false);
    }
    return declare(element, shape, dice.percent(12));
}

Place Builder::push_target(const Element& element, const Shape& shape) {
    const int choice = dice.below(100);
    const std::vector<int> found = streams([&](const Place& each) {
        return each.element == element && !read_only.contains(each.argument.stream);
    });
    if (!found.empty() && choice < 25) return place(dice.pick(found));
    return declare(element, choice < 50 ? Shape() : choice < 85 ? Shape{1} : shape, false);
}

void Builder::note_written(const Place& target) {
    scope.latest = target.argument.stream;
    scope.unread.insert(scope.latest);
}

Expression Builder::scalar_variable(Type type) {
    std::vector<int> found = scope.scalars;
    std::erase_if(found, [&](int each) { return program.variables[each].element.type != type; });
    if (found.empty() || dice.percent(15)) return declare_scalar(type);
    const bool repeats = std::ranges::count(found, scope.last_scalar) > 0 && dice.percent(50);
    return mention(repeats ? scope.last_scalar : dice.pick(found));
}

Expression Builder::mention(int scalar) {
    std::vector<int> names = scope.scalars;
    std::erase_if(names, [&](int each) {
        return now_.scalars.resolve(each) != now_.scalars.resolve(scalar);
    });
    require(!names.empty());
    scope.last_scalar = dice.pick(names);
    return named(scope.last_scalar).scalar;
}

Expression Builder::constant(Type type) {
    const int last = scope.last_result;
    const bool uses_result =
        last != none && program.variables[last].element.type == type && dice.percent(70);
    const bool is_number = type == Type::int_ || type == Type::float_;
    if (is_number && !uses_result && dice.percent(35)) return literal(dice.between(-1, 4), type);
    Expression named = uses_result ? mention(last) : scalar_variable(type);
    if (!is_number || dice.percent(75)) return named;
    if (type == Type::int_) return binary(Op::remainder, named, literal(dice.between(5, 9)));
    return binary(Op::multiply, named, literal(0.5, type));
}

Shape Builder::any_shape(int rank) {
    Shape shape{rank};
    // Now and then, enough for several tasks and for a reduction or a scan of several passes.
    if (rank <= 2 && dice.percent(2 + pool.theme().collectives / 5)) {
        shape.extent[0] = rank == 1 ? dice.pick({1024, 1025, 2049, 4099, 20011})
                                    : dice.pick({3, 130, 1025, 4100});
        shape.extent[1] = rank == 1 ? 1 : 9000 / shape.extent[0];
        return shape;
    }
    // Most rows are long enough to fill a block of SIMD lanes.
    shape.extent[0] = dice.percent(40) ? dice.pick({1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 31})
                                       : dice.pick({32, 33, 48, 63, 64, 65, 66, 96, 128, 131, 258});
    for (int axis = 1; axis < rank; ++axis) {
        const int extent = dice.pick({1, 2, 3, 4, 5, 6, 8, 11, 66, shape.extent[0]});
        shape.extent[axis] = shape.count() * extent <= 900 ? extent : dice.between(1, 3);
    }
    if (dice.percent(3)) shape.extent[dice.below(rank)] = 0;
    return shape;
}

} // namespace random_programs
