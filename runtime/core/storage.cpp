#include "core/storage.h"

#include "core/failure.h"

namespace freshet {

BufferPtr Storage::allocate(Device& device) const {
    return make_buffer(device, shape_, element_size_, "a stream");
}

BufferPtr Storage::contents(Device& device) {
    const std::lock_guard lock(mutex_);
    if (buffer_ && &buffer_->device() == &device) return buffer_;
    const BufferPtr fresh = allocate(device);
    if (bytes() > 0 && (buffer_ || steps_.write)) {
        std::vector<std::byte> staged(bytes());
        if (buffer_) {
            buffer_->device().download(buffer_->handle(), 0, bytes(), staged.data());
        } else {
            steps_.write(staged.data());
        }
        device.upload(staged.data(), fresh->handle(), 0, bytes());
    } else if (bytes() > 0) {
        device.clear(fresh->handle(), bytes());
    }
    buffer_ = fresh;
    return buffer_;
}

BufferPtr Storage::space(Device& device) {
    const std::lock_guard lock(mutex_);
    return buffer_ && &buffer_->device() == &device ? buffer_ : allocate(device);
}

BufferPtr Storage::separate_space(Device& device, bool copy_contents) {
    BufferPtr fresh = allocate(device);
    if (copy_contents) device.copy({contents(device)->handle()}, {fresh->handle()}, bytes());
    return fresh;
}

void Storage::adopt(BufferPtr buffer) {
    const std::lock_guard lock(mutex_);
    buffer_ = std::move(buffer);
}

void require_valid(const Shape& shape, std::size_t element_size, const char* name) {
    // Half of what an Index holds, which leaves room to round a count up.
    constexpr double most_bytes = 0x1p62;
    const Point& extent = shape.extent();
    double count = 1;
    for (const Index length : {extent.x, extent.y, extent.z, extent.w}) {
        if (length < 0) throw Failure(name + (" has a negative extent: " + describe(shape)));
        count *= static_cast<double>(length > 0 ? length : 1);
    }
    if (count * static_cast<double>(element_size) > most_bytes) {
        throw Failure("cannot allocate " + std::string(name) + ": " + describe(shape) +
                      " has more elements than memory has addresses");
    }
}

Storage& storage_of(const UntypedStream& stream, const char* name) {
    if (!stream.storage()) throw Failure(name + std::string(" was never given a shape"));
    require_valid(stream.storage()->shape(), stream.storage()->element_size(), name);
    return *stream.storage();
}

Layout layout_of(const UntypedStream& stream) {
    const Point& whole = stream.storage()->shape().extent();
    const Point stride{1, whole.x, whole.x * whole.y, whole.x * whole.y * whole.z};
    const Point& at = stream.origin();
    return {stream.shape().extent(), stride,
            at.x + (at.y * stride.y) + (at.z * stride.z) + (at.w * stride.w)};
}

} // namespace freshet
