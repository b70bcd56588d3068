#include "core/buffer.h"

#include "core/failure.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

namespace freshet {
namespace {

// Idle memory beyond this is given back before more is asked for, so the pool adds little to a
// peak.
constexpr std::size_t idle_bytes_allowance = std::size_t{64} << 20U;
constexpr std::size_t most_idle_buffers = 256;
constexpr std::size_t most_tables = 1024;

class Pool {
public:
    void* take(Device& device, std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        void* handle = reuse(device, bytes);
        if (!handle) handle = allocate(device, bytes);
        used_bytes_ += bytes;
        peak_bytes_ = std::max(peak_bytes_, used_bytes_);
        return handle;
    }

    void give_back(Device& device, std::size_t bytes, void* handle) {
        const std::lock_guard lock(mutex_);
        used_bytes_ -= bytes;
        idle_bytes_ += bytes;
        idle_.push_front({&device, bytes, handle});
        if (idle_.size() > most_idle_buffers) release_oldest();
    }

    void count(std::ptrdiff_t change) {
        const std::lock_guard lock(mutex_);
        used_bytes_ += change;
        peak_bytes_ = std::max(peak_bytes_, used_bytes_);
    }

    std::size_t peak_bytes() {
        const std::lock_guard lock(mutex_);
        return peak_bytes_;
    }

private:
    struct Idle {
        Device* device;
        std::size_t bytes;
        void* handle;
    };

    void* reuse(const Device& device, std::size_t bytes) {
        const auto match = std::find_if(idle_.begin(), idle_.end(), [&](const Idle& idle) {
            return idle.device == &device && idle.bytes == bytes;
        });
        if (match == idle_.end()) return nullptr;
        void* handle = match->handle;
        idle_bytes_ -= bytes;
        idle_.erase(match);
        return handle;
    }

    void* allocate(Device& device, std::size_t bytes) {
        while (idle_bytes_ > idle_bytes_allowance) release_oldest();
        try {
            return device.allocate(bytes);
        } catch (const Failure&) {
            while (!idle_.empty()) release_oldest();
            return device.allocate(bytes);
        }
    }

    void release_oldest() {
        if (idle_.back().device->is_usable()) idle_.back().device->release(idle_.back().handle);
        idle_bytes_ -= idle_.back().bytes;
        idle_.pop_back();
    }

    std::mutex mutex_;
    std::list<Idle> idle_;
    std::size_t idle_bytes_ = 0;
    std::size_t used_bytes_ = 0;
    std::size_t peak_bytes_ = 0;
};

// Never destroyed: a stream at file scope may die after any static object here.
Pool& pool() {
    static auto* const instance = new Pool;
    return *instance;
}

struct Tables {
    std::mutex mutex;
    std::map<std::pair<Device*, std::string>, BufferPtr> by_contents;
};

} // namespace

// Sizes are rounded up only to the word in which a GPU updates a byte, so that a memory checker
// sees a kernel's first step out of bounds.
Buffer::Buffer(Device& device, std::size_t bytes)
    : device_(&device), bytes_((std::max(bytes, std::size_t{1}) + 3) / 4 * 4),
      handle_(pool().take(device, bytes_)) {}

Buffer::~Buffer() {
    if (owner_ == Owner::pool) pool().give_back(*device_, bytes_, handle_);
    if (owner_ == Owner::both && device_->is_usable()) device_->release(handle_);
}

BufferPtr make_buffer(Device& device, const Shape& shape, std::size_t element_size,
                      const char* purpose) {
    const std::size_t bytes = static_cast<std::size_t>(shape.count()) * element_size;
    try {
        return std::make_shared<Buffer>(device, bytes);
    } catch (const Failure& failure) {
        throw Failure("cannot allocate " + std::to_string(bytes) + " bytes for " + purpose + " " +
                      describe(shape) + " on " + device.backend().name + ": " + failure.what());
    }
}

BufferPtr constant_table(Device& device, const void* data, std::size_t bytes) {
    static auto* const tables = new Tables;
    const std::lock_guard lock(tables->mutex);
    std::pair key(&device, std::string(static_cast<const char*>(data), bytes));
    const auto found = tables->by_contents.find(key);
    if (found != tables->by_contents.end()) return found->second;

    if (tables->by_contents.size() == most_tables) tables->by_contents.clear();
    auto table = std::make_shared<Buffer>(device, bytes);
    if (bytes > 0) device.upload(data, table->handle(), 0, bytes);
    tables->by_contents.emplace(std::move(key), table);
    return table;
}

void count_buffer_bytes(std::ptrdiff_t change) { pool().count(change); }

std::size_t peak_buffer_bytes() { return pool().peak_bytes(); }

} // namespace freshet
