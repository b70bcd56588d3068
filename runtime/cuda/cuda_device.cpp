// Work goes to the thread's own stream, or else the default one. Events keep it in order between
// them.
#include "core/entry_cache.h"
#include "core/interop.h"
#include "cuda/vendor.h"

#include <limits>

#define FRESHET_GPU_CALL(name, ...) require(FRESHET_GPU(name)(__VA_ARGS__), #name)

namespace freshet {
namespace {

namespace vendor = FRESHET_VENDOR;
using GpuStatus = FRESHET_GPU(Error_t);
using GpuStream = FRESHET_GPU(Stream_t);

void require(GpuStatus status, const char* call) {
    if (status == FRESHET_GPU(Success)) return;
    (void)FRESHET_GPU(GetLastError)(); // or the next launch would report it again
    throw Failure(vendor::kind + std::string(call) +
                  " failed: " + FRESHET_GPU(GetErrorString)(status));
}

class GpuDevice final : public Device {
public:
    explicit GpuDevice(int ordinal) : ordinal_(ordinal) {}

    [[nodiscard]] const Backend& backend() const override { return FRESHET_GPU(_backend)(); }
    [[nodiscard]] Index cores() const override { return 1; }
    [[nodiscard]] bool groups_may_wait() const override { return vendor::lets_groups_wait; }
    [[nodiscard]] bool uses_cpu_schedule(const Code& /*code*/) const override { return false; }

    void use_stream(GpuStream stream) {
        const std::lock_guard lock(mutex_);
        thread_stream() = {this, stream};
        // A new stream may have the address of one that was destroyed with work left.
        must_wait_ = must_wait_ || latest_ != nullptr;
    }

    void* allocate(std::size_t bytes) override {
        select();
        void* buffer = nullptr;
        FRESHET_GPU_CALL(Malloc, &buffer, bytes);
        return buffer;
    }
    void release(void* buffer) noexcept override { (void)FRESHET_GPU(Free)(buffer); }
    void clear(void* buffer, std::size_t bytes) override {
        in_order(
            [&](GpuStream stream) { FRESHET_GPU_CALL(MemsetAsync, buffer, 0, bytes, stream); });
    }
    void copy(const Address& from, const Address& to, std::size_t bytes) override {
        transfer(static_cast<std::byte*>(to.buffer) + to.offset,
                 static_cast<std::byte*>(from.buffer) + from.offset, bytes,
                 FRESHET_GPU(MemcpyDeviceToDevice));
    }
    void upload(const void* from, void* buffer, std::size_t offset, std::size_t bytes) override {
        transfer(static_cast<std::byte*>(buffer) + offset, from, bytes,
                 FRESHET_GPU(MemcpyHostToDevice));
        wait();
    }
    void download(void* buffer, std::size_t offset, std::size_t bytes, void* to) override {
        transfer(to, static_cast<std::byte*>(buffer) + offset, bytes,
                 FRESHET_GPU(MemcpyDeviceToHost));
        wait();
    }

    Entry find(const Code& code, const char* name) override {
        constexpr Index most_threads = 1024;
        return entries_.get(code, name, [&] {
            return Entry{nullptr, find_in_table(code.cuda_entries, name), nullptr, most_threads};
        });
    }

    void launch(const Entry& entry, const Grid& grid, std::vector<Slot>& slots) override {
        if (grid.groups > std::numeric_limits<int>::max()) {
            throw Failure(std::string("it needs more blocks than one ") + vendor::title +
                          " launch can have");
        }
        std::vector<void*> arguments = addresses(slots);
        in_order([&](GpuStream stream) {
            const int status = entry.cuda->launch(static_cast<unsigned>(grid.groups),
                                                  static_cast<unsigned>(grid.group_size),
                                                  arguments.data(), stream);
            require(static_cast<GpuStatus>(status), "LaunchKernel");
        });
    }

    void wait() override {
        select();
        std::unique_lock lock(mutex_);
        const bool is_on_default = latest_ == nullptr;
        lock.unlock();
        is_on_default ? FRESHET_GPU_CALL(StreamSynchronize, nullptr)
                      : FRESHET_GPU_CALL(EventSynchronize, done_);
    }

    void* native_queue() override {
        GpuStream own = nullptr;
        in_order([&](GpuStream stream) { own = stream; });
        return own;
    }

private:
    struct ThreadStream {
        const Device* device = nullptr;
        GpuStream stream = nullptr;
    };

    static ThreadStream& thread_stream() {
        thread_local ThreadStream own;
        return own;
    }

    void select() const { FRESHET_GPU_CALL(SetDevice, ordinal_); }

    template <typename Work>
    void in_order(const Work& work) {
        select();
        GpuStream stream = thread_stream().device == this ? thread_stream().stream : nullptr;
        const std::lock_guard lock(mutex_);
        if (stream != latest_ || must_wait_) {
            if (!done_)
                FRESHET_GPU_CALL(EventCreateWithFlags, &done_, FRESHET_GPU(EventDisableTiming));
            if (!latest_) FRESHET_GPU_CALL(EventRecord, done_, nullptr);
            FRESHET_GPU_CALL(StreamWaitEvent, stream, done_, 0);
            latest_ = stream;
            must_wait_ = false;
        }
        work(stream);
        // Now, because the caller may destroy the stream at any time.
        if (stream) FRESHET_GPU_CALL(EventRecord, done_, stream);
    }

    void transfer(void* to, const void* from, std::size_t bytes, FRESHET_GPU(MemcpyKind) kind) {
        in_order([&](GpuStream stream) {
            FRESHET_GPU_CALL(MemcpyAsync, to, from, bytes, kind, stream);
        });
    }

    int ordinal_;
    EntryCache entries_;
    std::mutex mutex_;
    GpuStream latest_ = nullptr; ///< which has the last work
    bool must_wait_ = false;
    FRESHET_GPU(Event_t) done_ = nullptr;
};

std::vector<DeviceInfo> list_gpus() {
    const std::string title = vendor::title;
    int count = 0;
    const GpuStatus status = FRESHET_GPU(GetDeviceCount)(&count);
    if (status == FRESHET_GPU(ErrorInsufficientDriver))
        throw Failure("the " + title + " driver is missing, or older than the " + title +
                      " runtime");
    require(status, "GetDeviceCount");
    if (count == 0) throw Failure(title + " finds no GPU");
    std::vector<DeviceInfo> devices;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        vendor::Properties properties{};
        FRESHET_GPU_CALL(GetDeviceProperties, &properties, ordinal);
        devices.push_back({vendor::kind + (":" + std::to_string(ordinal)), properties.name, true});
    }
    return devices;
}

std::unique_ptr<Device> open_gpu(std::size_t index) {
    return std::make_unique<GpuDevice>(static_cast<int>(index));
}

GpuDevice& gpu_number(int ordinal) {
    return static_cast<GpuDevice&>(open_device(FRESHET_GPU(_backend)(), ordinal));
}

} // namespace

const Backend& FRESHET_GPU(_backend)() {
    static constexpr Backend backend{vendor::kind, list_gpus, open_gpu};
    return backend;
}

void FRESHET_GPU_NAMED(use_, _stream)(GpuStream stream) {
    as_operation(__func__, {}, [&] {
        int ordinal = 0;
        FRESHET_GPU_CALL(GetDevice, &ordinal);
        gpu_number(ordinal).use_stream(stream);
        make_current(gpu_number(ordinal));
    });
}

UntypedStream FRESHET_GPU_NAMED(wrap_, )(const Borrowed& array) {
    UntypedStream stream;
    as_operation(__func__, {}, [&] {
        vendor::PointerAttributes attributes{};
        if (array.memory) {
            FRESHET_GPU_CALL(PointerGetAttributes, &attributes, array.memory);
            if (!vendor::is_device_memory(attributes)) throw Failure("that is not device memory");
        }
        constexpr std::uintptr_t widest_access = 16;
        const bool is_aligned = reinterpret_cast<std::uintptr_t>(array.memory) % widest_access == 0;
        stream = stream_in(array, {borrow(gpu_number(attributes.device), array), is_aligned});
    });
    return stream;
}

} // namespace freshet
