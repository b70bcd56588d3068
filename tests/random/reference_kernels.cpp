#include "reference_streams.h"

#include <cmath>
#include <utility>

namespace random_programs {
namespace {

void require_elements(const Launch& launch) {
    for (const Role role : {Role::input, Role::gather}) {
        for (const int at : launch.with(role)) refuse_unless(launch.grids[at].shape.count() > 0);
    }
}

Shape largest_input(const Launch& launch) {
    Shape largest{0, {}};
    for (const int input : launch.with(Role::input)) {
        const Shape& shape = launch.grids[input].shape;
        largest.rank = std::max(largest.rank, shape.rank);
        for (int axis = 0; axis < 4; ++axis) {
            largest.extent[axis] = std::max(largest.extent[axis], shape.extent[axis]);
        }
    }
    require(largest.rank > 0);
    return largest;
}

Shape swept_shape(const Launch& launch) {
    std::optional<Shape> fixed;
    for (const int output : launch.with(Role::output)) {
        const Handle& stream = launch.streams[output];
        if (stream.takes_any_shape()) continue;
        refuse_unless(stream.shape().extent == fixed.value_or(stream.shape()).extent);
        require(stream.shape() == fixed.value_or(stream.shape()));
        fixed = stream.shape();
    }
    return fixed ? *fixed : largest_input(launch);
}

/// Takes one element's pushes, and leaves the parameter as the next element finds it.
void keep_pushes(Slot& slot, int most, std::vector<Value>& kept) {
    const std::vector<Value> pushes = std::exchange(slot.pushes, {});
    const int made = static_cast<int>(pushes.size());
    const int count = most == 0 ? made : std::min(most, made);
    std::copy_n(pushes.begin() + (most == 1 ? made - count : 0), count, std::back_inserter(kept));
    slot.own.values[0] = {};
}

void shape_pushes(Launch& launch, int at, const Shape& swept) {
    const Handle& old = launch.streams[at];
    for (const Role role : {Role::output, Role::pushed}) {
        for (const int other : launch.with(role)) {
            require(other == at || launch.streams[other].storage != old.storage);
        }
    }
    Grid& kept = launch.grids[at];
    const int count = static_cast<int>(kept.values.size());
    kept.shape = {1, {count, 1, 1, 1}};
    if ((old.shape().rank > 0 ? old.shape() : swept).rank == 1) return;

    const int width = swept.extent[0];
    require(width > 0 && width == largest_input(launch).extent[0]);
    kept.shape = {2, {width, (count + width - 1) / width, 1, 1}};
    const Type type = old.storage->element.type;
    require(!is_struct(type) || count % width == 0);
    Value padding{};
    if (!is_integer(type)) std::fill_n(padding.begin(), lanes_of(type), INFINITY);
    kept.values.resize(kept.shape.count(), padding);
}

} // namespace

void require_exact_sum(const std::vector<Value>& values) {
    double total = 0;
    for (const Value& value : values) {
        for (const double lane : value) {
            require(lane * 8 == std::floor(lane * 8));
            total += std::abs(lane);
        }
    }
    require(total * 8 < 1 << 24);
}

void run_map(Launch& launch) {
    const Shape shape = swept_shape(launch);
    if (shape.count() > 0) require_elements(launch);
    const std::vector<int> outputs = launch.with(Role::output);
    for (const int output : outputs) {
        const Handle& stream = launch.streams[output];
        for (const int other : outputs) {
            require(other == output || !stream.overlaps(launch.streams[other]));
        }
        // A stream that changes shape has no old values to speak of.
        const Shape before = stream.shape();
        require(!launch.kernel->keeps_old_values || before.rank == 0 || before == shape);
        stream.prepare_to_write(shape);
        launch.grids[output] = stream.load();
    }
    if (!launch.computes) return;

    std::vector<int> swept = launch.with(Role::input);
    swept.insert(swept.end(), outputs.begin(), outputs.end());
    const std::vector<int> pushed = launch.with(Role::pushed);
    Frame& frame = launch.frame;
    for (int index = 0; index < shape.count(); ++index) {
        frame.instance = shape.point_at(index);
        for (const int at : swept) {
            const Grid& grid = launch.grids[at];
            Slot& slot = frame.slots[at];
            for (int axis = 0; axis < 4; ++axis) {
                slot.position[axis] =
                    static_cast<int>(std::int64_t{frame.instance[axis]} * grid.shape.extent[axis] /
                                     shape.extent[axis]);
            }
            const auto width = std::ssize(slot.own.values);
            std::copy_n(grid.values.begin() + grid.shape.index_of(slot.position) * width, width,
                        slot.own.values.begin());
        }
        run_kernel(*launch.kernel, frame);
        for (const int at : outputs) {
            const std::vector<Value>& values = frame.slots[at].own.values;
            std::ranges::copy(values, launch.grids[at].values.begin() + index * std::ssize(values));
        }
        for (const int at : pushed) {
            keep_pushes(frame.slots[at], launch.kernel->variables[at].most_pushes,
                        launch.grids[at].values);
        }
    }
    for (const int at : pushed) shape_pushes(launch, at, shape);
    for (const int output : outputs) launch.streams[output].save(launch.grids[output].values);
}

std::vector<Value> run_reduction(Launch& launch) {
    const int accumulator = launch.with(Role::accumulator)[0];
    const int input = launch.with(Role::input)[0];
    const Grid& source = launch.grids[input];
    if (source.shape.count() == 0) return {};
    require_elements(launch);
    const Shape shape = launch.grids[accumulator].shape;
    Shape block;
    for (int axis = 0; axis < 4; ++axis) {
        refuse_unless(shape.extent[axis] > 0 &&
                      source.shape.extent[axis] % shape.extent[axis] == 0);
        block.extent[axis] = source.shape.extent[axis] / shape.extent[axis];
    }
    if (!launch.computes) return {};
    if (launch.kernel->sums_floats) require_exact_sum(source.values);

    std::vector<Value> results;
    Value& result = launch.frame.slots[accumulator].own.values[0];
    for (int index = 0; index < shape.count(); ++index) {
        const Point corner = shape.point_at(index);
        for (int within = 0; within < block.count(); ++within) {
            Point at = block.point_at(within);
            for (int axis = 0; axis < 4; ++axis) at[axis] += corner[axis] * block.extent[axis];
            launch.frame.slots[within == 0 ? accumulator : input].own.values[0] =
                source.values[source.shape.index_of(at)];
            if (within > 0) run_kernel(*launch.kernel, launch.frame);
        }
        results.push_back(result);
    }
    return results;
}

} // namespace random_programs
