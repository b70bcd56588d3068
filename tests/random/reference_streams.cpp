#include "reference_streams.h"

namespace random_programs {
namespace {

/// The size of harness.h's arrays.
constexpr int most_values = 65536;

int width_of(const Handle& stream) { return stream.storage->element.window.count(); }

Value& value_in(const Handle& stream, int index) {
    const int width = width_of(stream);
    Point at = stream.shape().point_at(index / width);
    for (int axis = 0; axis < 4; ++axis) at[axis] += stream.origin[axis];
    Grid& grid = stream.storage->grid;
    return grid.values[grid.shape.index_of(at) * width + index % width];
}

} // namespace

void Storage::allocate(const Shape& shape) {
    const int count = shape.count() * element.window.count();
    require(count <= most_values);
    grid = {shape, std::vector<Value>(has_values ? count : 0)};
}

bool Handle::overlaps(const Handle& other) const {
    if (storage != other.storage) return false;
    if (!domain || !other.domain) return true;
    for (int axis = 0; axis < 4; ++axis) {
        if (origin[axis] + shape().extent[axis] <= other.origin[axis]) return false;
        if (other.origin[axis] + other.shape().extent[axis] <= origin[axis]) return false;
    }
    return true;
}

Grid Handle::load() const {
    Grid grid{shape(), {}};
    refuse_unless(grid.shape.rank > 0);
    const int count = storage->has_values ? grid.shape.count() * width_of(*this) : 0;
    for (int at = 0; at < count; ++at) grid.values.push_back(value_in(*this, at));
    return grid;
}

void Handle::prepare_to_write(const Shape& wanted) const {
    if (takes_any_shape() && shape() != wanted) storage->allocate(wanted);
    refuse_unless(shape().extent == wanted.extent);
}

void Handle::save(const std::vector<Value>& values) const {
    int at = 0;
    for (const Value& value : values) value_in(*this, at++) = value;
}

} // namespace random_programs
