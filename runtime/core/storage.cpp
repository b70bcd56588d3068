#include "core/storage.h"

#include "core/failure.h"

#include <algorithm>

namespace freshet {

BufferPtr Storage::allocate(Device& device) const {
    return make_buffer(device, held_ ? Shape(held_->count) : shape_, element_size_, "a stream");
}

bool Storage::is_at_home_on(const Device& device) const {
    return home_.buffer && home_.is_aligned && &home_.buffer->device() == &device;
}

void Storage::transfer(const Buffer& from, const Buffer& to) const {
    if (bytes() == 0) return;
    Device& source = from.device();
    Device& target = to.device();
    source.require_usable();
    target.require_usable();
    if (&source == &target) return source.copy({from.handle()}, {to.handle()}, bytes());
    if (source.shares_host_memory()) return target.upload(from.handle(), to.handle(), 0, bytes());
    if (target.shares_host_memory()) return source.download(from.handle(), 0, bytes(), to.handle());
    std::vector<std::byte> staged(bytes());
    source.download(from.handle(), 0, bytes(), staged.data());
    target.upload(staged.data(), to.handle(), 0, bytes());
}

BufferPtr Storage::contents(Device& device) {
    const std::lock_guard lock(mutex_);
    if (is_at_home_on(device)) return home_.buffer;
    BufferPtr present = home_.buffer ? away_.lock() : buffer_;
    if (present && &present->device() == &device) return present;
    BufferPtr fresh = allocate(device);
    if (home_.buffer) {
        transfer(*home_.buffer, *fresh);
        away_ = fresh;
        return fresh;
    }
    if (buffer_) {
        transfer(*buffer_, *fresh);
    } else if (bytes() > 0 && steps_.write) {
        std::vector<std::byte> staged(bytes());
        steps_.write(staged.data());
        device.upload(staged.data(), fresh->handle(), 0, bytes());
    } else if (bytes() > 0) {
        device.clear(fresh->handle(), bytes());
    }
    buffer_ = fresh;
    return fresh;
}

BufferPtr Storage::space(Device& device) {
    const std::lock_guard lock(mutex_);
    if (is_at_home_on(device)) return home_.buffer;
    return buffer_ && &buffer_->device() == &device ? buffer_ : allocate(device);
}

BufferPtr Storage::separate_space(Device& device, bool copy_contents) {
    BufferPtr fresh = allocate(device);
    if (copy_contents) device.copy({contents(device)->handle()}, {fresh->handle()}, bytes());
    return fresh;
}

void Storage::adopt(BufferPtr buffer) {
    const std::lock_guard lock(mutex_);
    if (!home_.buffer) {
        buffer_ = std::move(buffer);
    } else if (buffer != home_.buffer) {
        require_writable();
        transfer(*buffer, *home_.buffer);
        away_.reset();
    }
}

BufferPtr Storage::pin(Device& device) {
    if (!home_.buffer) {
        home_.buffer = contents(device);
        buffer_ = nullptr;
    }
    if (&home_.buffer->device() == &device) return home_.buffer;
    throw Failure(std::string("the stream's memory is on another device, of the kind ") +
                  home_.buffer->device().backend().name);
}

void Storage::require_writable() const {
    if (home_.is_read_only) throw Failure("it would write a stream that wraps const memory");
}

bool Storage::shares_home_with(const Storage& other) const {
    if (!home_.buffer || !other.home_.buffer) return false;
    const auto own = reinterpret_cast<std::uintptr_t>(home_.buffer->handle());
    const auto others = reinterpret_cast<std::uintptr_t>(other.home_.buffer->handle());
    if (!home_.buffer->device().has_addresses()) return own == others;
    return own < others + other.bytes() && others < own + bytes();
}

bool Storage::coincides_with(const Storage& other) const {
    return this == &other ||
           (shares_home_with(other) && home_.buffer->handle() == other.home_.buffer->handle() &&
            shape_ == other.shape_ && element_size_ == other.element_size_);
}

WriteLock::WriteLock(const std::vector<Argument>& arguments,
                     std::initializer_list<UntypedTarget> targets) {
    // A whole stream leaves no elements for another thread, and may get new storage meanwhile.
    const auto add = [&](const UntypedStream& stream) {
        if (stream.storage() && !is_whole(stream)) held_.push_back(stream.storage());
    };
    for (const Argument& each : arguments) {
        if (each.is_written()) add(each.stream());
    }
    for (const UntypedTarget& each : targets) {
        if (each.stream) add(*each.stream);
    }
    std::sort(held_.begin(), held_.end(), std::less<>());
    for (Storage* storage : held_) storage->writing().lock();
}

WriteLock::~WriteLock() {
    for (Storage* storage : held_) storage->writing().unlock();
}

void require_valid_if_large(const Shape& shape, std::size_t element_size, const char* name) {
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
    Point extent = stream.shape().extent();
    // An index may have fewer axes than the stream, but it always has x.
    if (count_in(extent) == 0) extent.x = 0;
    return {extent, stride,
            at.x + (at.y * stride.y) + (at.z * stride.z) + (at.w * stride.w) -
                stream.storage()->held().first};
}

Stretch hull_of(const Box& box) {
    if (count_in(box.size) == 0) return {};
    Index first = 0;
    Index last = 0;
    for (std::size_t number = axes.size(); number-- > 0;) {
        const auto axis = axes.at(number);
        first = (first * box.extent.*axis) + box.origin.*axis;
        last = (last * box.extent.*axis) + box.origin.*axis + box.size.*axis - 1;
    }
    return {first, last + 1 - first};
}

UntypedStream with_buffer(const UntypedStream& stream, BufferPtr buffer) {
    const Storage& storage = *stream.storage();
    const UntypedStream whole(storage.shape(), storage.element_size());
    whole.storage()->hold(storage.held(), std::move(buffer));
    Point end = stream.origin();
    for (const auto axis : axes) end.*axis += stream.shape().extent().*axis;
    return whole.view(stream.shape().rank(), stream.origin(), end);
}

} // namespace freshet
