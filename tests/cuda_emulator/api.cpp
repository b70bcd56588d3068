// CUDA's host functions: their checks, and how their errors are remembered.
#include "device_memory.h"
#include "fault.h"
#include "grid.h"

#include <mutex>
#include <optional>

namespace cuda_emulator {
namespace {

struct Device {
    std::mutex mutex;
    Memory memory;
    std::optional<Fault> kernel_fault;
    std::map<cudaError_t, std::string> latest_texts;
};

// Never destroyed, because a stream at file scope frees its memory after main.
Device& device() {
    static auto* const instance = new Device;
    return *instance;
}

cudaError_t& last_error() {
    thread_local cudaError_t status = cudaSuccess;
    return status;
}

template <typename Work>
cudaError_t status_of(const Work& work) {
    const std::lock_guard lock(device().mutex);
    try {
        const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
        if (visible && *visible == '\0') throw Fault(cudaErrorNoDevice, "no device is visible");
        if (const auto& fault = device().kernel_fault) throw Fault(*fault);
        work(device().memory);
        return cudaSuccess;
    } catch (const Fault& fault) {
        device().latest_texts[fault.status()] = fault.what();
        last_error() = fault.status();
        return fault.status();
    }
}

void require_ordinal(int ordinal) {
    if (ordinal != 0) throw Fault(cudaErrorInvalidDevice, "the only device is number 0");
}

void require_place(const Memory& memory, const std::string& role, const void* pointer,
                   std::size_t bytes, bool on_device) {
    const char* problem = nullptr;
    if (!pointer) {
        problem = " is null";
    } else if (!on_device) {
        if (memory.holds(pointer, 0)) problem = " is not host memory";
    } else if (!memory.holds(pointer, 0)) {
        problem = " is not device memory";
    } else if (!memory.holds(pointer, bytes)) {
        problem = " runs past the end of its allocation";
    }
    if (problem) throw Fault(cudaErrorInvalidValue, role + problem);
}

void require_size(const std::string& what, dim3 size, dim3 limit) {
    const auto fits = [](unsigned length, unsigned most) { return length > 0 && length <= most; };
    if (fits(size.x, limit.x) && fits(size.y, limit.y) && fits(size.z, limit.z)) return;
    throw Fault(cudaErrorInvalidConfiguration,
                "a " + what + " cannot be " + std::to_string(size.x) + " by " +
                    std::to_string(size.y) + " by " + std::to_string(size.z));
}

void require_configuration(dim3 grid, dim3 block) {
    require_size("grid", grid, {0x7FFFFFFF, 65535, 65535});
    require_size("block", block, {1024, 1024, 64});
    if (block.x * block.y * block.z > 1024) {
        throw Fault(cudaErrorInvalidConfiguration, "a block cannot have more than 1024 threads");
    }
}

void require_device_pointers(const Memory& memory, std::initializer_list<const void*> pointers) {
    int number = 0;
    for (const void* pointer : pointers) {
        ++number;
        if (!pointer || memory.holds(pointer, 0)) continue;
        throw Fault(cudaErrorIllegalAddress,
                    "argument " + std::to_string(number) + " does not point to device memory");
    }
}

} // namespace

cudaError_t launch(const Call& call, dim3 grid, dim3 block,
                   std::initializer_list<const void*> pointers) {
    return status_of([&](const Memory& memory) {
        require_configuration(grid, block);
        try {
            require_device_pointers(memory, pointers);
            run_grid(call, grid, block);
            memory.check_guard_zones();
        } catch (const Fault& fault) {
            device().kernel_fault = fault;
            throw;
        }
    });
}

} // namespace cuda_emulator

using namespace cuda_emulator;

cudaError_t cudaGetDeviceCount(int* count) {
    return status_of([&](const Memory&) { *count = 1; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    return status_of([&](const Memory&) {
        require_ordinal(device);
        *properties = {"CUDA emulated on the CPU"};
    });
}

cudaError_t cudaSetDevice(int device) {
    return status_of([&](const Memory&) { require_ordinal(device); });
}

cudaError_t cudaGetDevice(int* device) {
    return status_of([&](const Memory&) { *device = 0; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return status_of([&](const Memory& all) {
        *attributes = {all.holds(pointer, 0) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered,
                       0};
    });
}

cudaError_t cudaDeviceSynchronize() {
    return status_of([](const Memory&) {});
}

cudaError_t cudaDeviceReset() {
    const std::lock_guard lock(device().mutex);
    device().memory.release_all();
    device().kernel_fault.reset();
    last_error() = cudaSuccess;
    return cudaSuccess;
}

cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }

const char* cudaGetErrorString(cudaError_t status) {
    if (status == cudaSuccess) return "no error";
    const std::lock_guard lock(device().mutex);
    return device().latest_texts.try_emplace(status, "unknown error").first->second.c_str();
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
    return status_of([&](Memory& all) { *memory = bytes > 0 ? all.allocate(bytes) : nullptr; });
}

cudaError_t cudaFree(void* memory) {
    return status_of([&](Memory& all) {
        if (memory) all.release(memory);
    });
}

cudaError_t cudaMemset(void* memory, int value, std::size_t bytes) {
    return status_of([&](const Memory& all) {
        if (bytes == 0) return;
        require_place(all, "the destination", memory, bytes, true);
        std::memset(memory, value, bytes);
    });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    return status_of([&](const Memory& all) {
        if (bytes == 0) return;
        require_place(all, "the destination", to, bytes, kind != cudaMemcpyDeviceToHost);
        require_place(all, "the source", from, bytes, kind != cudaMemcpyHostToDevice);
        std::memmove(to, from, bytes);
    });
}
