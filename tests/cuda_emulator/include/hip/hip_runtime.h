// Runs the text of a generated .hip file in wavefronts of 64 lanes, all of which take part in a
// shuffle.
#pragma once

#include "hip/hip_runtime_api.h"

// NOLINTBEGIN: HIP's names

constexpr int wavefront_lanes = 64;

template <typename T>
T __shfl_up(T value, unsigned distance, int width = wavefront_lanes, int line = __builtin_LINE()) {
    return cuda_emulator::shuffle_value(cuda_emulator::Shuffle::up, ~0ULL, value, distance, width,
                                        line);
}

template <typename T>
T __shfl_down(T value, unsigned distance, int width = wavefront_lanes,
              int line = __builtin_LINE()) {
    return cuda_emulator::shuffle_value(cuda_emulator::Shuffle::down, ~0ULL, value, distance, width,
                                        line);
}

template <typename... Parameters>
void hipLaunchKernelGGL(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t,
                        hipStream_t, Parameters... values) {
    const auto closure = [&] { kernel(values...); };
    const auto run = [](const void* erased) { (*static_cast<decltype(&closure)>(erased))(); };
    cuda_emulator::launch({run, &closure, wavefront_lanes}, grid, block,
                          {cuda_emulator::as_pointer<Parameters>(&values)...});
}

// NOLINTEND
