// Pooled device memory.
#pragma once

#include "core/device.h"

namespace freshet {

/// Its memory returns to the pool when it dies. Queued work may still use that memory, which is
/// safe because the next owner's work is queued after it.
class Buffer {
public:
    enum class Owner : std::uint8_t {
        pool,
        caller,
        both, ///< the driver counts references, and this holds one
    };

    Buffer(Device& device, std::size_t bytes);
    Buffer(Device& device, void* handle, Owner owner)
        : device_(&device), bytes_(0), handle_(handle), owner_(owner) {}
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] void* handle() const { return handle_; }

private:
    Device* device_;
    std::size_t bytes_;
    void* handle_;
    Owner owner_ = Owner::pool;
};

using BufferPtr = std::shared_ptr<Buffer>;

/// Room for the elements of `shape`. `purpose` is for the text of a Failure.
BufferPtr make_buffer(Device& device, const Shape& shape, std::size_t element_size,
                      const char* purpose);

/// A buffer that holds these bytes. Launches repeat their shapes, so it is usually there already.
BufferPtr constant_table(Device& device, const void* data, std::size_t bytes);

/// For memory that is not the pool's. It is negative for what is freed.
void count_buffer_bytes(std::ptrdiff_t change);
std::size_t peak_buffer_bytes();

} // namespace freshet
