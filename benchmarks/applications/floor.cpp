// Prints each application's floor on a CUDA device, in milliseconds: the time to read every input
// once and write every result once, at the bandwidth of a large copy. A workload with steps does
// that in each step, since a GPU's cache holds too little to spare it.
#include "harness.h"

#include <cuda_runtime.h>

#include <initializer_list>
#include <utility>

namespace {

void require(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

/// Counts those read and those written.
double bytes_in_a_millisecond() {
    const std::size_t bytes = sized(1 << 24, 1 << 30);
    void* from = nullptr;
    void* to = nullptr;
    require(cudaMalloc(&from, bytes));
    require(cudaMalloc(&to, bytes));
    require(cudaMemset(from, 1, bytes));
    while (again()) {
        start();
        require(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice));
        require(cudaDeviceSynchronize());
        stop();
    }
    return 2 * static_cast<double>(bytes) / best_ms;
}

template <typename... Extents>
double product(Extents... extents) {
    return (1.0 * ... * extents);
}
double squares(double side, double steps = 1) { return side * side * steps; }
double cubes(double side, double steps = 1) { return side * side * side * steps; }
double point_bytes(double points, double features, double /*centres*/) {
    return 4 * points * (features + 1);
}
double matrix_bytes(int rows) { return 8.0 * row_starts(rows)[rows] + 12.0 * rows; }

} // namespace

int main() {
    const double rate = bytes_in_a_millisecond();
    std::printf("bandwidth %.0f\n", rate / 1e6);
    // `montecarlo` has no input. In a step, `cg` reads and writes x, r and p.
    for (const auto& [name, bytes] : std::initializer_list<std::pair<const char*, double>>{
             {"softmax", 8 * product(SOFTMAX)}, {"layernorm", 8 * product(LAYERNORM)},
             {"gelu", 8 * product(GELU)},       {"kmeans", point_bytes(KMEANS)},
             {"spmv", matrix_bytes(SPMV)},      {"haversine", 40 * product(PLACES)},
             {"harris", 8 * product(IMAGE)},    {"unsharp", 6 * product(IMAGE)},
             {"conv7", 8 * product(IMAGE)},     {"median", 2 * product(IMAGE)},
             {"rotate", 8 * product(IMAGE)},    {"pyramid", 9 * product(IMAGE)},
             {"iir", 8 * product(IMAGE)},       {"transpose", 8 * product(IMAGE)},
             {"heat3d", 8 * cubes(HEAT)},       {"fdtd", 24 * product(FDTD)},
             {"lbm", 72 * product(LBM)},        {"cg", 24 * squares(CG)},
             {"floyd", 8 * cubes(FLOYD)},       {"particles", 48 * product(PARTICLES)},
             {"fft", 16 * product(FFT)},
         })
        std::printf("%s %.5f\n", name, bytes / rate);
}
