// Calls what halide_pipelines.cpp compiled.
#include "trials.h"

#include <HalideBuffer.h>

#include <stdexcept>

using HalideInput = halide_buffer_t*;
using HalidePipeline = int(HalideInput a, HalideInput b, HalideInput c, int n,
                           halide_buffer_t* result);

extern "C" {
HalidePipeline by_halide_chain, by_halide_dot, by_halide_matrix_vector, by_halide_column_sums,
    by_halide_blur, by_halide_black_scholes, by_halide_mandelbrot;
int by_halide_jacobi(HalideInput a, HalideInput b, HalideInput c, int n, halide_buffer_t* next,
                     halide_buffer_t* residual);
}

namespace benchmark::workloads {
namespace {

using Input = Halide::Runtime::Buffer<const float>;
using Output = Halide::Runtime::Buffer<float>;

Output output_for(Workload workload, const Arrays& in) {
    const bool is_image = workload == Workload::blur || workload == Workload::jacobi ||
                          workload == Workload::mandelbrot;
    return is_image ? Output(in.result, in.n, in.n)
                    : Output(in.result, workload == Workload::dot ? 1 : in.n);
}

void run(Workload workload, const Arrays& in) {
    constexpr std::array<HalidePipeline*, 8> pipelines{
        by_halide_chain, by_halide_dot, by_halide_matrix_vector, by_halide_column_sums,
        by_halide_blur,  nullptr,       by_halide_black_scholes, by_halide_mandelbrot};
    const bool has_matrix = workload >= Workload::matrix_vector && workload <= Workload::jacobi;
    Input a(in.a, in.n, has_matrix ? in.n : 1);
    Input b(in.b, in.n, 1);
    Input c(in.c, in.n, 1);
    Output result = output_for(workload, in);
    int status = 0;
    if (workload == Workload::jacobi) {
        Output residual(in.result + result.number_of_elements(), 1);
        status = by_halide_jacobi(a, b, c, in.n, result, residual);
    } else {
        status = pipelines.at(static_cast<std::size_t>(workload))(a, b, c, in.n, result);
    }
    if (status != 0) throw std::runtime_error("Halide failed with " + std::to_string(status));
}

} // namespace

Code halide_code(Workload workload) {
    return workload <= Workload::mandelbrot ? Code(std::bind_front(run, workload)) : Code();
}

} // namespace benchmark::workloads
