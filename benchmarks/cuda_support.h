// For the trials that call CUDA themselves.
#pragma once

#include "contest.h"

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>

namespace benchmark {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <typename T>
std::shared_ptr<T> device_zeros(std::size_t count) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)));
    std::shared_ptr<T> owner(static_cast<T*>(memory), cudaFree);
    check(cudaMemset(memory, 0, count * sizeof(T)));
    return owner;
}

/// Shows what the memory allows: a copy that reads and writes so many words in all.
inline Trial cuda_copy_trial(std::size_t words, int device) {
    check(cudaSetDevice(device));
    const auto from = device_zeros<Word>(words / 2);
    const auto to = device_zeros<Word>(words / 2);
    const Work run = [=] {
        check(cudaMemcpyAsync(to.get(), from.get(), words / 2 * sizeof(Word),
                              cudaMemcpyDeviceToDevice));
        check(cudaDeviceSynchronize());
    };
    return {{run, [=] { check(cudaSetDevice(device)); }}, nullptr};
}

} // namespace benchmark
