// Queues all work on each device's default stream, which keeps it in order across threads.
#include "core/entry_cache.h"

#include <cuda_runtime.h>

#include <limits>

namespace freshet {
namespace {

void check(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    cudaGetLastError(); // or the next launch would report it again
    throw Failure(std::string(call) + " failed: " + cudaGetErrorString(status));
}

class CudaDevice final : public Device {
public:
    explicit CudaDevice(int ordinal) : ordinal_(ordinal) {}

    [[nodiscard]] const Backend& backend() const override { return cuda_backend(); }
    [[nodiscard]] Index cores() const override { return 1; }
    [[nodiscard]] bool groups_may_wait() const override { return true; }
    [[nodiscard]] bool uses_cpu_schedule(const Code& /*code*/) const override { return false; }

    void* allocate(std::size_t bytes) override {
        select();
        void* buffer = nullptr;
        check(cudaMalloc(&buffer, bytes), "cudaMalloc");
        return buffer;
    }
    void release(void* buffer) noexcept override { cudaFree(buffer); }
    void clear(void* buffer, std::size_t bytes) override {
        select();
        check(cudaMemset(buffer, 0, bytes), "cudaMemset");
    }
    void copy(const Address& from, const Address& to, std::size_t bytes) override {
        transfer(static_cast<std::byte*>(to.buffer) + to.offset,
                 static_cast<std::byte*>(from.buffer) + from.offset, bytes,
                 cudaMemcpyDeviceToDevice);
    }
    void upload(const void* from, void* buffer, std::size_t offset, std::size_t bytes) override {
        transfer(static_cast<std::byte*>(buffer) + offset, from, bytes, cudaMemcpyHostToDevice);
    }
    void download(void* buffer, std::size_t offset, std::size_t bytes, void* to) override {
        transfer(to, static_cast<std::byte*>(buffer) + offset, bytes, cudaMemcpyDeviceToHost);
    }

    Entry find(const Code& code, const EntryName& name) override {
        return entries_.get(code, name, [&] {
            return Entry{nullptr, find_in_table(code.cuda_entries, name.text()), nullptr,
                         largest_group};
        });
    }

    void launch(const Entry& entry, const Grid& grid, std::vector<Slot>& slots) override {
        if (grid.groups > std::numeric_limits<int>::max()) {
            throw Failure("it needs more blocks than one CUDA launch can have");
        }
        select();
        std::vector<void*> arguments = addresses(slots);
        const int status =
            entry.cuda->launch(static_cast<unsigned>(grid.groups),
                               static_cast<unsigned>(grid.group_size), arguments.data());
        check(static_cast<cudaError_t>(status), "cudaLaunchKernel");
    }

    void wait() override {
        select();
        check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    }

private:
    void select() const { check(cudaSetDevice(ordinal_), "cudaSetDevice"); }

    void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
        select();
        check(cudaMemcpy(to, from, bytes, kind), "cudaMemcpy");
    }

    int ordinal_;
    EntryCache entries_;
};

std::vector<DeviceInfo> list() {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw Failure("the CUDA driver is missing, or older than the CUDA runtime");
    }
    check(status, "cudaGetDeviceCount");
    if (count == 0) throw Failure("CUDA finds no GPU");
    std::vector<DeviceInfo> devices;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
        devices.push_back({"cuda:" + std::to_string(ordinal), properties.name, true});
    }
    return devices;
}

std::unique_ptr<Device> open(std::size_t index) {
    return std::make_unique<CudaDevice>(static_cast<int>(index));
}

} // namespace

const Backend& cuda_backend() {
    static constexpr Backend backend{"cuda", list, open};
    return backend;
}

} // namespace freshet
