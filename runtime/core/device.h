// The interface that each back end implements.
#pragma once

#include "core/process.h"
#include "freshet/launch.h"

#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace freshet {

/// One parameter of an entry point: a buffer's handle, or a constant.
struct Slot {
    Slot(const void* value, std::size_t value_size) : size(value_size) {
        if (size > bytes.size()) {
            const auto* first = static_cast<const std::byte*>(value);
            large.assign(first, first + size);
            return;
        }
        // Only a vector's padding needs clearing. Clearing all would slow a small launch.
        std::memset(bytes.data(), 0, 4 * sizeof(double));
        std::memcpy(bytes.data(), value, size);
    }

    [[nodiscard]] void* data() { return large.empty() ? bytes.data() : large.data(); }

    alignas(16) std::array<std::byte, sizeof(Box)> bytes;
    std::vector<std::byte> large; ///< in place of `bytes`, if they are too few
    std::size_t size = 0;         ///< as OpenCL counts it, which pads three components to four
};

/// A place in a buffer.
struct Address {
    void* buffer;
    std::size_t offset = 0;
};

/// An entry point, made ready on one device.
struct Entry {
    const CpuEntry* cpu = nullptr;
    const CudaEntry* cuda = nullptr;
    void* opencl = nullptr;
    Index group_limit = 1; ///< the most threads that one group may have
};

/// The GPU schedule runs `groups` of `group_size` threads. The CPU schedule runs `groups` tasks.
struct Grid {
    Index groups = 0;
    Index group_size = 1;
    bool worth_threads = true;
};

/// Operations take effect in the order called, from any thread. They throw Failure.
class Device {
public:
    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// False for a driver's device in a child that was forked after the driver had started.
    [[nodiscard]] bool is_usable() const;
    void require_usable() const;

    [[nodiscard]] virtual const Backend& backend() const = 0;
    [[nodiscard]] virtual Index cores() const = 0;
    [[nodiscard]] virtual bool shares_host_memory() const { return false; }
    /// Whether a buffer's handle is a pointer to its first byte.
    [[nodiscard]] virtual bool has_addresses() const { return true; }
    /// Whether groups that have started make progress, so that one may wait for another.
    [[nodiscard]] virtual bool groups_may_wait() const { return false; }
    /// Room for the local variables of all a group's threads, if they share one stack.
    [[nodiscard]] virtual Index group_stack_bytes() const { return INT64_MAX; }
    [[nodiscard]] virtual bool uses_cpu_schedule(const Code& code) const = 0;

    /// Returns a handle to memory aligned to 256 bytes.
    virtual void* allocate(std::size_t bytes) = 0;
    virtual void release(void* buffer) noexcept = 0;
    virtual void clear(void* buffer, std::size_t bytes) = 0;
    virtual void copy(const Address& from, const Address& to, std::size_t bytes) = 0;
    /// Both return once the host memory may be used again.
    virtual void upload(const void* from, void* buffer, std::size_t offset, std::size_t bytes) = 0;
    virtual void download(void* buffer, std::size_t offset, std::size_t bytes, void* to) = 0;

    /// `name` is a string literal.
    virtual Entry find(const Code& code, const char* name) = 0;
    virtual void launch(const Entry& entry, const Grid& grid, std::vector<Slot>& slots) = 0;
    virtual void wait() = 0;
    /// This thread's, on which the caller's next work will follow all that came before.
    virtual void* native_queue() { return nullptr; }

private:
    int fork_depth_ = fork_depth();
};

struct Backend {
    const char* name;
    /// Throws Failure, with the reason, if there is none.
    std::vector<DeviceInfo> (*list)();
    std::unique_ptr<Device> (*open)(std::size_t index);
};

/// This thread's device. Devices are never destroyed, because streams may outlive main.
Device& current_device();
void make_current(Device& device);
Device& open_device(const Backend& backend, std::size_t index);

/// While it lives, this thread's device is the CPU.
class CpuScope {
public:
    CpuScope();
    CpuScope(const CpuScope&) = delete;
    CpuScope& operator=(const CpuScope&) = delete;
    ~CpuScope();

private:
    Device* outer_;
};

void register_backend(const Backend& backend) noexcept;
/// The CPU's is first.
std::vector<const Backend*> registered_backends();

} // namespace freshet
