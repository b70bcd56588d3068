// Trials of Thrust's OpenMP back end.
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_OMP

#include "host_trial.h"

#include <thrust/copy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/omp/execution_policy.h>

#include <cmath>

namespace benchmark::collectives {
namespace {

std::size_t scan(const float* from, std::size_t count, float* to) {
    return thrust::inclusive_scan(thrust::omp::par, from, from + count, to) - to;
}

std::size_t compact(const float* from, std::size_t count, float* to) {
    const auto is_small = [](float x) { return std::abs(x) < filter_limit; };
    return thrust::copy_if(thrust::omp::par, from, from + count, to, is_small) - to;
}

void sort(Word* keys, std::size_t count) { thrust::sort(thrust::omp::par, keys, keys + count); }

} // namespace

std::optional<Trial> thrust_trial(const Problem& problem) {
    switch (problem.operation) {
    case Operation::scan: return host_trial<float>(problem, problem.first.size(), scan);
    case Operation::compact: return host_trial<float>(problem, problem.first.size(), compact);
    case Operation::sort: return host_sort_trial(problem, sort);
    default: return std::nullopt;
    }
}

} // namespace benchmark::collectives
