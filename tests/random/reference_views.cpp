#include "reference_streams.h"

#include <algorithm>

namespace random_programs {
namespace {

using Kind = Statement::Kind;

Value read_within(const Grid& source, Point at, Bounds bounds) {
    for (int axis = 0; axis < 4; ++axis) {
        const int extent = source.shape.extent[axis];
        if (at[axis] >= 0 && at[axis] < extent) continue;
        if (bounds == Bounds::zero) return {};
        at[axis] = bounds == Bounds::clamp ? std::clamp(at[axis], 0, extent - 1)
                                           : (at[axis] % extent + extent) % extent;
    }
    return source.values[source.shape.index_of(at)];
}

/// Value `part` of the result's element `at`.
Value value_of_view(const Statement& view, const Grid& source, const Shape& window, Point at,
                    int part) {
    if (view.kind == Kind::transpose) {
        std::swap(at[0], at[1]);
        return source.values[source.shape.index_of(at) * window.count() + part];
    }
    Point within = window.point_at(part);
    for (int axis = 0; axis < 4; ++axis) {
        if (view.kind == Kind::flatten) {
            within[axis] = at[axis] % window.extent[axis];
            at[axis] /= window.extent[axis];
        } else if (view.kind == Kind::group) {
            at[axis] = at[axis] * window.extent[axis] + within[axis];
        } else {
            at[axis] += within[axis] + (view.bounds == Bounds::halo ? 0 : view.low[axis]);
        }
    }
    if (view.kind != Kind::flatten) return read_within(source, at, view.bounds);
    return source.values[source.shape.index_of(at) * window.count() + window.index_of(within)];
}

} // namespace

Shape shape_of_view(const Statement& view, const Shape& source, const Shape& window,
                    const Shape& extent) {
    Shape result = source;
    if (view.kind == Kind::reshape) {
        refuse_unless(extent.count() == source.count());
        return extent;
    }
    if (view.kind == Kind::transpose) {
        require(source.rank > 1);
        std::swap(result.extent[0], result.extent[1]);
        return result;
    }
    require(window.rank == source.rank);
    const bool is_halo = view.bounds == Bounds::halo;
    for (int axis = 0; axis < source.rank; ++axis) {
        const int size = window.extent[axis];
        int& length = result.extent[axis];
        if (view.kind == Kind::flatten) {
            length *= size;
        } else if (view.kind == Kind::group) {
            length = (length + (is_halo ? 0 : size - 1)) / size;
        } else if (is_halo) {
            require(view.low[axis] <= 0 && view.low[axis] + size > 0);
            length = std::max(0, length - size + 1);
        }
    }
    return result;
}

std::vector<Value> values_of_view(const Statement& view, const Grid& source, const Shape& window,
                                  const Shape& result) {
    if (view.kind == Kind::reshape) return source.values;
    const int parts = view.kind == Kind::flatten ? 1 : window.count();
    std::vector<Value> values;
    for (int index = 0; index < result.count(); ++index) {
        for (int part = 0; part < parts; ++part) {
            values.push_back(value_of_view(view, source, window, result.point_at(index), part));
        }
    }
    return values;
}

} // namespace random_programs
