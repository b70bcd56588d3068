#pragma once

#include "core/buffer.h"
#include "freshet/cluster.h"
#include "freshet/iterator.h"

#include <any>
#include <mutex>
#include <optional>

namespace freshet {

inline Index count_in(const Point& size) { return size.x * size.y * size.z * size.w; }

/// Memory that the caller knows, and where a stream's elements must be after every operation.
struct Home {
    BufferPtr buffer;
    bool is_aligned = true; ///< as kernels need. Otherwise they work on a copy
    bool is_read_only = false;
};

/// The elements behind a stream and all its copies and views.
class Storage {
public:
    Storage(const Shape& shape, std::size_t element_size)
        : shape_(shape), element_size_(element_size) {}

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] std::size_t element_size() const { return element_size_; }
    /// The elements that its buffer has room for. Only under MPI is that not all of them.
    [[nodiscard]] Stretch held() const { return held_ ? *held_ : Stretch{0, shape_.count()}; }
    [[nodiscard]] std::size_t bytes() const {
        return static_cast<std::size_t>(held().count) * element_size_;
    }
    /// With no buffer, they read as zeros.
    void hold(const Stretch& elements, BufferPtr buffer) {
        held_ = elements;
        buffer_ = std::move(buffer);
    }
    [[nodiscard]] bool has_home() const { return home_.buffer != nullptr; }
    [[nodiscard]] UntypedStream& successor() { return successor_; }
    /// An operation that writes some elements may replace the buffer, and holds this meanwhile.
    [[nodiscard]] std::recursive_mutex& writing() { return writing_; }
    /// Whatever the MPI layer keeps about it.
    [[nodiscard]] std::any& notes() { return notes_; }

    /// Makes it read as these steps, and not as zeros, until it is written.
    void start_as(Steps steps) { steps_ = std::move(steps); }
    [[nodiscard]] const Steps& steps() const { return steps_; }

    [[nodiscard]] bool is_unwritten() const { return !buffer_ && !home_.buffer && !steps_.write; }

    /// The elements on `device`, moved there or cleared as needed.
    BufferPtr contents(Device& device);

    // A writer adopts what these two return only once it has succeeded, so a failure loses nothing.

    /// Memory on `device` for a caller that will write every element.
    BufferPtr space(Device& device);
    /// Memory that nothing reads, so the present buffer can go on serving its readers.
    BufferPtr separate_space(Device& device, bool copy_contents);
    /// Makes `buffer`, which must be large enough, the stream's contents.
    void adopt(BufferPtr buffer);

    void settle_in(Home home) { home_ = std::move(home); }
    /// Makes its buffer on `device` its home, and gives that.
    BufferPtr pin(Device& device);
    /// Throws Failure.
    void require_writable() const;
    /// Whether the caller has given the two some of the same memory.
    [[nodiscard]] bool shares_home_with(const Storage& other) const;
    /// Whether each element is the other's too.
    [[nodiscard]] bool coincides_with(const Storage& other) const;

private:
    [[nodiscard]] bool is_at_home_on(const Device& device) const;
    void transfer(const Buffer& from, const Buffer& to) const;
    [[nodiscard]] BufferPtr allocate(Device& device) const;

    Shape shape_;
    std::size_t element_size_;
    std::optional<Stretch> held_;
    std::any notes_;
    Steps steps_;
    UntypedStream successor_;
    std::recursive_mutex writing_;
    std::mutex mutex_;
    BufferPtr buffer_;
    Home home_;
    /// A copy of the home, for the length of one operation. The caller may change it after that.
    std::weak_ptr<Buffer> away_;
};

/// While one lives, no other thread writes these streams, not even through another domain.
class WriteLock {
public:
    explicit WriteLock(const UntypedStream& stream) : WriteLock({}, {UntypedTarget{&stream}}) {}
    explicit WriteLock(const std::vector<Argument>& arguments,
                       std::initializer_list<UntypedTarget> targets = {});
    WriteLock(const WriteLock&) = delete;
    WriteLock& operator=(const WriteLock&) = delete;
    ~WriteLock();

private:
    std::vector<Storage*> held_;
};

void require_valid_if_large(const Shape& shape, std::size_t element_size, const char* name);
/// Throws Failure for a negative extent, or for more elements than could ever be addressed.
inline void require_valid(const Shape& shape, std::size_t element_size, const char* name) {
    // Every call comes here several times, and on small streams that would be much of its time.
    constexpr std::size_t surely_small = 4096;
    const Point& extent = shape.extent();
    const auto bits = static_cast<std::uint64_t>(extent.x | extent.y | extent.z | extent.w);
    if ((bits | element_size) >= surely_small) require_valid_if_large(shape, element_size, name);
}

/// Throws Failure for a null handle or an invalid shape.
Storage& storage_of(const UntypedStream& stream, const char* name);

Layout layout_of(const UntypedStream& stream);

inline bool is_whole(const UntypedStream& stream) {
    return stream.shape() == stream.storage()->shape();
}

/// From the first element of a box to its last.
Stretch hull_of(const Box& box);

/// What `stream` would be if this were its storage's buffer.
UntypedStream with_buffer(const UntypedStream& stream, BufferPtr buffer);

/// Throws Error.
void copy_to_host(const char* operation, const UntypedStream& stream, const HostMemory& host,
                  const Site& site);

/// These copy between a stream or a view and dense host data.
void download(Device& device, const UntypedStream& stream, void* to);
void upload(Device& device, const void* from, const UntypedStream& stream);

} // namespace freshet
