// A stand-in for the CUDA runtime that runs the text of a generated .cu file on the CPU:
//
//     g++ -std=c++17 -x c++ -I tests/cuda_emulator/include -include cuda_runtime.h -c blur.br.cu
//
// Link with libfreshet-cuda-emulated.a, libfreshet.a and -lboost_context, in that order.
//
// There is one device, or none if CUDA_VISIBLE_DEVICES is empty. A launch has finished when it
// returns, and reports a kernel's fault at once. As on a GPU, later calls then fail too, until
// cudaDeviceReset. Blocks run one at a time, so one that waits for a later one waits for ever.
//
// Not checked: __launch_bounds__, data races, reads outside an allocation, shared memory's bounds
// and first contents, and alignment (for which there is -fsanitize=alignment).
#pragma once

#include "cuda_emulator/device_functions.h"
#include "cuda_emulator/vector_types.h"

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

// NOLINTBEGIN: CUDA's names and types

enum cudaError_t {
    cudaSuccess = 0,
    cudaErrorInvalidValue = 1,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoDevice = 100,
    cudaErrorInvalidDevice = 101,
    cudaErrorIllegalAddress = 700,
    cudaErrorLaunchFailure = 719,
};

enum cudaMemcpyKind {
    cudaMemcpyHostToDevice = 1,
    cudaMemcpyDeviceToHost = 2,
    cudaMemcpyDeviceToDevice = 3,
};

struct cudaDeviceProp {
    char name[256];
};

enum cudaMemoryType { cudaMemoryTypeUnregistered = 0, cudaMemoryTypeDevice = 2 };

struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
};

/// Work is done at once, so a stream only counts what it is given.
struct CUstream_st {
    int launches = 0;
    int transfers = 0;
    int waits = 0;
};
using cudaStream_t = CUstream_st*;
using cudaEvent_t = struct CUevent_st*;
constexpr unsigned cudaEventDisableTiming = 2;

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaGetLastError();
/// Describes the latest failure with this status in detail. Valid until the next such failure.
const char* cudaGetErrorString(cudaError_t status);

cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMemset(void* memory, int value, std::size_t bytes);
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);

inline cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes,
                                   cudaStream_t stream) {
    if (stream) ++stream->transfers;
    return cudaMemset(memory, value, bytes);
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    if (stream) ++stream->transfers;
    return cudaMemcpy(to, from, bytes, kind);
}
inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t, unsigned) {
    if (stream) ++stream->waits;
    return cudaDeviceSynchronize();
}
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned) {
    return cudaDeviceSynchronize();
}
inline cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaDeviceSynchronize(); }
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaDeviceSynchronize(); }

// NOLINTEND

namespace cuda_emulator {

/// A kernel with its arguments.
struct Call {
    void (*run)(const void* closure);
    const void* closure;
    unsigned lanes = warpSize;
};

/// `pointers` has one entry per argument, which is null unless that argument is a pointer.
cudaError_t launch(const Call& call, dim3 grid, dim3 block,
                   std::initializer_list<const void*> pointers);

template <typename T>
T unpack(const void* argument) {
    T value;
    std::memcpy(static_cast<void*>(&value), argument, sizeof(T));
    return value;
}

template <typename T>
const void* as_pointer([[maybe_unused]] const void* argument) {
    if constexpr (std::is_pointer_v<T>) return unpack<const void*>(argument);
    return nullptr;
}

template <typename... Parameters, std::size_t... Positions>
cudaError_t unpack_and_launch(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                              [[maybe_unused]] void** arguments,
                              std::index_sequence<Positions...> /*positions*/) {
    const auto closure = [&] { kernel(unpack<Parameters>(arguments[Positions])...); };
    const auto run = [](const void* erased) { (*static_cast<decltype(&closure)>(erased))(); };
    return launch({run, &closure}, grid, block, {as_pointer<Parameters>(arguments[Positions])...});
}

} // namespace cuda_emulator

template <typename... Parameters>
// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                             std::size_t /*shared_bytes*/ = 0, cudaStream_t stream = nullptr) {
    if (stream) ++stream->launches;
    return cuda_emulator::unpack_and_launch(kernel, grid, block, arguments,
                                            std::index_sequence_for<Parameters...>());
}
