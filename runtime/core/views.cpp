#include "freshet/views.h"

#include "core/failure.h"
#include "core/storage.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace freshet {
namespace {

template <typename Rule>
Shape by_axis(const Shape& a, const Shape& b, const Rule& rule) {
    Point extent{};
    for (const auto axis : axes) extent.*axis = rule(a.extent().*axis, b.extent().*axis);
    return Shape::of(std::max(a.rank(), b.rank()), extent);
}

} // namespace

Shape covering(std::initializer_list<Shape> shapes) {
    Shape largest = *shapes.begin();
    for (const Shape& each : shapes) {
        if (each != largest || each.rank() != largest.rank() || largest.is_shapeless())
            largest = by_axis(largest, each, [](Index a, Index b) { return std::max(a, b); });
    }
    return largest;
}

Shape whole_windows(const Shape& source, const Shape& window) {
    return by_axis(source, window,
                   [](Index extent, Index size) { return std::max<Index>(extent - size + 1, 0); });
}

Shape groups(const Shape& source, const Shape& group) {
    return by_axis(source, group,
                   [](Index extent, Index size) { return (extent + size - 1) / size; });
}

Shape whole_groups(const Shape& source, const Shape& group) {
    return by_axis(source, group, [](Index extent, Index size) { return extent / size; });
}

Shape flattened(const Shape& source, const Shape& group) {
    return by_axis(source, group, [](Index extent, Index size) { return extent * size; });
}

Shape transposed(const Shape& source) {
    Point extent = source.extent();
    std::swap(extent.x, extent.y);
    return Shape::of(std::max(source.rank(), 2), extent);
}

Shape reshaped(const Shape& source, const Shape& wanted, const Site& site) {
    as_operation("streamReshape", site, [&] {
        if (source.rank() == 0) throw Failure("the source was never given a shape");
        require_valid(wanted, 1, "the result");
        if (source.count() == wanted.count()) return;
        throw Failure(describe(source) + " and " + describe(wanted) +
                      " have different numbers of elements");
    });
    return wanted;
}

Shape matching(const Shape& destination, const Shape& result, const char* operation,
               const Site& site) {
    as_operation(operation, site, [&] {
        if (destination == result) return;
        throw Failure("the destination is " + describe(destination) + " but the result is " +
                      describe(result));
    });
    return result;
}

Shape matching(const UntypedStream& destination, const Shape& result, const char* operation,
               const Site& site) {
    return matching(destination.shape_or(result), result, operation, site);
}

UntypedStream holding(const void* value, std::size_t size) {
    UntypedStream stream(Shape(1), size);
    const auto* first = static_cast<const std::byte*>(value);
    stream.storage()->start_as({nullptr, [bytes = std::vector(first, first + size)](void* element) {
                                    std::memcpy(element, bytes.data(), bytes.size());
                                }});
    return stream;
}

UntypedStream copy_of(const UntypedStream& stream) {
    UntypedStream copy;
    as_operation("a copy", {}, [&] {
        Storage& storage = storage_of(stream, "the stream");
        copy = with_buffer(
            stream, storage.bytes() > 0 ? storage.separate_space(current_device(), true) : nullptr);
    });
    return copy;
}

} // namespace freshet
