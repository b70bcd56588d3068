// Scans, filters, scatters and sorts, among the neighbours that might fuse with them.
#include "builder.h"

namespace random_programs {
namespace {

using Kind = Statement::Kind;

bool is_number(const Element& element) { return lanes_of(element.type) == 1; }

Place writable(const Builder& builder, const Place& place) {
    require(!builder.read_only.contains(place.argument.stream));
    return place;
}

/// Out of scope, so that no kernel reads it.
Place raw_stream(Builder& builder, const Shape& shape) {
    const Type type = builder.dice.pick({Type::raw_uchar, Type::raw_short, Type::raw_ushort,
                                         Type::raw_uint, Type::raw_long, Type::raw_ulong,
                                         Type::raw_float, Type::raw_float, Type::raw_double});
    const Place stream = builder.declare({type, {}}, shape, true);
    std::erase(builder.scope.streams, stream.argument.stream);
    return stream;
}

Place add_scan(Builder& builder, const Place& source) {
    const Place target = builder.dice.percent(12)
                             ? writable(builder, source)
                             : builder.target(source.element, source.shape, true);
    Statement scan{.kind = Kind::scan,
                   .arguments = {target.argument, source.argument},
                   .kernel = builder.pool.kernel(Family::combine, source.element, 0)};
    if (builder.dice.percent(45)) {
        Expression first = builder.constant(source.element.type);
        const bool may_count = first.op == Op::variable && first.type == Type::int_;
        if (may_count && builder.dice.percent(15)) first.op = Op::increment;
        scan.arguments.push_back({.scalar = first});
    }
    builder.add(scan);
    builder.note_read(source);
    return builder.refreshed(target);
}

Place add_filter(Builder& builder, const Place& source) {
    const KernelPtr kernel = builder.pool.kernel(Family::filter, source.element, source.shape.rank);
    return builder.dice.pick(add_launch(builder, kernel, source, source.shape));
}

/// Writes indices that mostly fall inside `shape`, or else nearly all on one element, and perhaps
/// values to go with them.
std::vector<Place> add_locator(Builder& builder, const Place& source, const Shape& shape) {
    const bool collides = builder.dice.percent(15);
    std::map<int, Argument> limits;
    for (int axis = 0; axis < shape.rank; ++axis) {
        limits[axis] = {
            .scalar = literal(collides ? 2 : shape.extent[axis] + builder.dice.between(1, 2))};
    }
    const KernelPtr kernel = builder.pool.kernel(Family::locate, source.element, shape.rank);
    return add_launch(builder, kernel, source, source.shape, limits);
}

Place add_scatter(Builder& builder, const Place& source) {
    Dice& dice = builder.dice;
    Shape shape = dice.percent(50) ? source.shape : builder.usual_shape;
    if (dice.percent(55)) shape = builder.any_shape(dice.pick({1, 1, shape.rank}));
    Place index = source;
    Place values = source;
    const int choice = dice.below(100);
    if (choice < 30 && !is_struct(source.element.type)) {
        const int rank = lanes_of(source.element.type);
        if (shape.rank != rank) shape = builder.any_shape(rank);
        if (choice < 22) values = builder.source({builder.usual_type, {}}, source.shape);
    } else if (choice < 40 && shape.rank == 1) {
        index = builder.source({dice.pick({Type::int_, Type::float_}), {}}, source.shape);
    } else if (choice < 55 && shape.rank == 1) {
        index = raw_stream(builder, source.shape);
    } else {
        const std::vector<Place> written = add_locator(builder, source, shape);
        index = written[0];
        if (written.size() > 1) values = written[1];
    }

    const Place& own = values.element == index.element && dice.percent(50) ? index : values;
    const Place target = own.shape == shape && dice.percent(20) ? writable(builder, own)
                         : dice.percent(25) ? builder.declare(values.element, shape, true)
                                            : builder.target(values.element, shape, false);
    Statement scatter{Kind::scatter, {target.argument, index.argument, values.argument}};
    if (dice.percent(70)) scatter.kernel = builder.pool.kernel(Family::combine, values.element, 0);
    builder.add(scatter);
    builder.note_read(index);
    builder.note_read(values);
    return target;
}

Place add_sort(Builder& builder, Place source) {
    Dice& dice = builder.dice;
    if (source.shape.rank > 1 || builder.read_only.contains(source.argument.stream)) {
        source = add_view(builder, source, Kind::reshape, {1, {source.shape.count(), 1, 1, 1}});
    }
    if (dice.percent(35)) {
        const Place keys = raw_stream(builder, source.shape);
        builder.add({Kind::sort, {keys.argument, source.argument}});
        if (dice.percent(50)) builder.add({Kind::show, {keys.argument}});
        return source;
    }
    std::vector<Place> streams{source};
    if (!is_number(source.element) || dice.percent(60)) {
        const Type type = is_number(source.element)
                              ? dice.pick(builder.pool.theme().types)
                              : dice.pick({Type::char_, Type::int_, Type::float_});
        streams.push_back(writable(builder, builder.source({type, {}}, source.shape)));
        if (!is_number(source.element) || (is_number(streams[1].element) && dice.percent(30))) {
            std::swap(streams[0], streams[1]);
        }
    }
    Statement sort{Kind::sort};
    for (const Place& each : streams) {
        sort.arguments.push_back(each.argument);
        builder.note_written(each);
    }
    builder.add(sort);
    return dice.pick(streams);
}

void add_reader(Builder& builder, const Place& result) {
    const int choice = builder.dice.below(100);
    if (choice < 30) return add_map(builder, result);
    if (choice < 50) return add_reductions(builder, result);
    if (choice < 70) add_collective(builder, result);
}

} // namespace

void add_collective(Builder& builder, const Place& source) {
    Dice& dice = builder.dice;
    const int choice = dice.below(100);
    // Only a kernel can read arrays.
    const bool filters = source.element.window.rank > 0 || choice < 25;
    const Place result = filters       ? add_filter(builder, source)
                         : choice < 60 ? add_scan(builder, source)
                         : choice < 84 ? add_scatter(builder, source)
                                       : add_sort(builder, source);
    builder.note_written(result);
    builder.attempt([&] { add_reader(builder, result); });
    // A stream's length does not show in what is printed of it.
    if (filters && dice.percent(20)) builder.add({Kind::show_extent, {result.argument}});
}

} // namespace random_programs
