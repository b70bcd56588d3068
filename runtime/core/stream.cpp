#include "freshet/stream.h"

#include "core/checking.h"
#include "core/failure.h"
#include "core/layer.h"
#include "core/pass.h"
#include "core/profile.h"
#include "core/storage.h"

#include <algorithm>

namespace freshet {
namespace {

/// Calls visit(offset in the buffer, offset in dense data, size) for each contiguous run of bytes.
template <typename Visit>
void for_each_run(const UntypedStream& stream, const Visit& visit) {
    const Layout layout = layout_of(stream);
    const Point& extent = layout.extent;
    const auto bytes = [&](Index elements) {
        return static_cast<std::size_t>(elements) * stream.storage()->element_size();
    };
    const Index count = stream.shape().count();
    Index run = extent.x;
    if (run == layout.stride.y) run *= extent.y;
    if (run == layout.stride.z) run *= extent.z;
    if (run == layout.stride.w) run *= extent.w;
    for (Index done = 0; done < count; done += run) {
        const Index row = done / extent.x;
        const Index plane = row / extent.y;
        const Index start = layout.offset + (row % extent.y * layout.stride.y) +
                            (plane % extent.z * layout.stride.z) +
                            (plane / extent.z * layout.stride.w);
        visit(bytes(start), bytes(done), bytes(run));
    }
}

template <typename Work>
void as_transfer(const char* operation, const Site& site, const UntypedStream& stream,
                 const Work& work) {
    if (!profile::is_on()) return work();
    profile::time_transfer(operation, site,
                           static_cast<std::size_t>(stream.shape().count()) * stream.element_size(),
                           work);
}

void require_memory(const HostMemory& host, const UntypedStream& stream) {
    const auto count = static_cast<std::size_t>(stream.shape().count());
    if (host.bytes / stream.element_size() < count) {
        throw Failure("the stream " + describe(stream.shape()) + " has " + std::to_string(count) +
                      " elements, but the host's array has room for " +
                      std::to_string(host.bytes / stream.element_size()));
    }
    if (!host.start && count > 0) throw Failure("the host pointer is null");
}

} // namespace

void download(Device& device, const UntypedStream& stream, void* to) {
    const BufferPtr buffer = stream.storage()->contents(device);
    for_each_run(stream, [&](std::size_t offset, std::size_t dense_offset, std::size_t bytes) {
        device.download(buffer->handle(), offset, bytes,
                        static_cast<std::byte*>(to) + dense_offset);
    });
}

Shape::Shape(Shapeless /*tag*/) : is_shapeless_(true) {}

void Shape::assign(std::initializer_list<Index> extents) {
    rank_ = static_cast<int>(extents.size());
    std::size_t axis = extents.size();
    for (const Index extent : extents) extent_.*axes.at(--axis) = extent;
}

UntypedStream::UntypedStream(const Shape& shape, std::size_t element_size)
    : element_size_(element_size) {
    if (shape.is_shapeless()) {
        latest_ = std::make_shared<UntypedStream>();
    } else {
        storage_ = std::make_shared<Storage>(shape, element_size);
        successor_ = &storage_->successor();
        shape_ = shape;
    }
}

UntypedStream stepping_stream(const Shape& shape, std::size_t element_size, std::size_t real_size,
                              Steps steps, const Site& site) {
    as_operation("iter", site, [&] {
        require_valid(shape, element_size, "the stream");
        for (const auto axis : axes) {
            if (real_size > sizeof(float) || shape.extent().*axis <= INT32_MAX) continue;
            throw Failure("floats cannot count the steps of " + describe(shape));
        }
    });
    UntypedStream stream(shape, element_size);
    stream.storage()->start_as(std::move(steps));
    return stream;
}

const void* bounds_of(const UntypedStream& iterator) {
    return iterator.storage()->steps().bounds.get();
}

UntypedStream UntypedStream::view(int rank, const Point& low, const Point& high) const {
    if (&present() != this) return present().view(rank, low, high);
    UntypedStream part = *this;
    part.successor_ = nullptr;
    as_operation("domain", {}, [&] {
        storage_of(*this, "the stream");
        Point extent{};
        for (const auto axis : axes) {
            if (low.*axis < 0 || low.*axis > high.*axis || high.*axis > shape_.extent().*axis) {
                throw Failure("the range from " + describe(Shape::of(rank, low)) + " to " +
                              describe(Shape::of(rank, high)) + " does not lie in the stream " +
                              describe(shape_));
            }
            extent.*axis = high.*axis - low.*axis;
            part.origin_.*axis += low.*axis;
        }
        part.shape_ = Shape::of(std::max(rank, shape_.rank()), extent);
    });
    return part;
}

bool UntypedStream::overlaps(const UntypedStream& other) const {
    if (is_shapeless() && latest_ == other.latest_) return true;
    if (&present() != this || &other.present() != &other)
        return present().overlaps(other.present());
    if (storage_ != other.storage_)
        return storage_ && other.storage_ && storage_->shares_home_with(*other.storage_);
    return std::all_of(axes.begin(), axes.end(), [&](auto axis) {
        return std::max(origin_.*axis, other.origin_.*axis) <
               std::min(origin_.*axis + shape_.extent().*axis,
                        other.origin_.*axis + other.shape_.extent().*axis);
    });
}

void upload(Device& device, const void* from, const UntypedStream& stream) {
    Storage& storage = *stream.storage();
    storage.require_writable();
    const BufferPtr buffer = is_whole(stream) ? storage.space(device) : storage.contents(device);
    for_each_run(stream, [&](std::size_t offset, std::size_t dense_offset, std::size_t bytes) {
        device.upload(static_cast<const std::byte*>(from) + dense_offset, buffer->handle(), offset,
                      bytes);
    });
    storage.adopt(buffer);
}

void UntypedStream::read(const HostMemory& host, const Site& site) const {
    const void* const from = host.start;
    as_operation("streamRead", site, [&] {
        storage_of(*this, "the stream");
        require_memory(host, *this);
        const WriteLock lock(*this);
        as_transfer("streamRead", site, *this, [&] {
            Layer* const layer = active_layer();
            layer ? layer->read(*this, from, false, site) : upload(current_device(), from, *this);
        });
    });
}

void copy_to_host(const char* operation, const UntypedStream& stream, const HostMemory& host,
                  const Site& site) {
    as_operation(operation, site, [&] {
        storage_of(stream, "the stream");
        require_memory(host, stream);
        as_transfer(operation, site, stream, [&] {
            Layer* const layer = active_layer();
            layer ? layer->write(stream, host.start, false, site)
                  : download(current_device(), stream, host.start);
        });
    });
}

void UntypedStream::write(const HostMemory& to, const Site& site) const {
    if (storage()) note_read("streamWrite", site, "its stream", *this);
    copy_to_host("streamWrite", *this, to, site);
    count_wait();
}

} // namespace freshet
