// Trials of Thrust, CUB and cuBLAS on a GPU.
#include "../cuda_support.h"
#include "by_thrust.h"
#include "trials.h"

#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>

namespace benchmark::workloads {
namespace {

/// Gives the value of a workload that ends in a reduction, which Brook's host gets too.
using DeviceCode = std::function<float(const Arrays&)>;

void check_blas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

std::shared_ptr<float> on_gpu(const std::vector<float>& values) {
    auto array = device_zeros<float>(values.size() + 1);
    check(cudaMemcpy(array.get(), values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    return array;
}

DeviceCode cub_code(Workload workload) {
    if (workload != Workload::dot) return {};
    constexpr std::size_t ample_bytes = 1 << 20;
    return [scratch = device_zeros<char>(ample_bytes)](const Arrays& in) {
        const auto products = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Element<Workload::dot>{{in}});
        std::size_t bytes = ample_bytes;
        check(cub::DeviceReduce::Sum(scratch.get(), bytes, products, in.result, in.n));
        float total = 0;
        check(cudaMemcpy(&total, in.result, sizeof total, cudaMemcpyDeviceToHost));
        return total;
    };
}

/// cuBLAS sees each matrix transposed.
DeviceCode cublas_code(Workload workload, int n) {
    const bool has_it = (workload >= Workload::dot && workload <= Workload::column_sums) || workload == Workload::matrix_product;
    if (!has_it) return {};
    cublasHandle_t handle = nullptr;
    check_blas(cublasCreate(&handle));
    const std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
    const auto ones = on_gpu(std::vector<float>(workload == Workload::column_sums ? n : 0, 1));
    return [=](const Arrays& in) {
        const float one = 1;
        const float zero = 0;
        float total = 0;
        if (workload == Workload::dot) {
            check_blas(cublasSdot(owner.get(), n, in.a, 1, in.b, 1, &total));
        } else if (workload == Workload::matrix_product) {
            check_blas(cublasSgemm(owner.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, in.b, n, in.a, n, &zero, in.result, n));
        } else {
            const bool by_rows = workload == Workload::matrix_vector;
            check_blas(cublasSgemv(owner.get(), by_rows ? CUBLAS_OP_T : CUBLAS_OP_N, n, n, &one, in.a, n, by_rows ? in.b : ones.get(), 1, &zero, in.result, 1));
        }
        return total;
    };
}

DeviceCode code_for(const Problem& problem, CudaPeer peer) {
    const Workload workload = problem.workload;
    if (peer == CudaPeer::cub) return cub_code(workload);
    if (peer == CudaPeer::cublas) return cublas_code(workload, problem.n);
    if (workload == Workload::matrix_product) return {};
    return [=](const Arrays& in) { return run_by_thrust(thrust::device, workload, in); };
}

} // namespace

std::optional<Trial> cuda_trial(const Problem& problem, CudaPeer peer, int device) {
    check(cudaSetDevice(device));
    const DeviceCode code = code_for(problem, peer);
    if (!code) return std::nullopt;
    const std::array inputs{on_gpu(problem.inputs[0]), on_gpu(problem.inputs[1]), on_gpu(problem.inputs[2])};
    const std::size_t count = problem.expected.size();
    const auto result = device_zeros<float>(count);
    const auto value = std::make_shared<float>();
    const Work run = [=, n = problem.n] {
        *value = code({inputs[0].get(), inputs[1].get(), inputs[2].get(), result.get(), n});
        check(cudaDeviceSynchronize());
    };
    return Trial{{run, [=] { check(cudaSetDevice(device)); }}, [=, &problem] {
                     std::vector<float> all(count);
                     check(cudaMemcpy(all.data(), result.get(), count * sizeof(float), cudaMemcpyDeviceToHost));
                     if (float* place = place_of_value(problem.workload, {nullptr, nullptr, nullptr, all.data(), problem.n})) *place = *value;
                     return words_of(all.data(), count);
                 }};
}

} // namespace benchmark::workloads
