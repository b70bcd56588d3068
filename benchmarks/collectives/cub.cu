// Trials of CUB.
#include "../cuda_support.h"
#include "trial.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

namespace benchmark::collectives {
namespace {

/// `code(scratch, bytes, input, output, count)` follows CUB: without scratch, it only sets `bytes`.
/// It writes `results` elements, or leaves their number in `selected`.
template <typename Input, typename Output, typename Code>
Trial trial_of(const Problem& problem, int device, std::size_t results, Code code,
               const std::shared_ptr<int>& selected = nullptr) {
    const int count = static_cast<int>(problem.first.size());
    const auto input = device_zeros<Input>(count);
    const auto output = device_zeros<Output>(results);
    check(cudaMemcpy(input.get(), problem.first.data(), count * sizeof(Input), cudaMemcpyDefault));
    std::size_t needed = 0;
    check(code(nullptr, needed, input.get(), output.get(), count));
    const auto scratch = device_zeros<char>(needed);
    const auto written = std::make_shared<int>(results);

    const Work run = [=] {
        std::size_t bytes = needed;
        check(code(scratch.get(), bytes, input.get(), output.get(), count));
        // Brook's host learns how many were kept, too.
        check(selected ? cudaMemcpy(written.get(), selected.get(), sizeof(int), cudaMemcpyDefault)
                       : cudaDeviceSynchronize());
    };
    return {{run, [=] { check(cudaSetDevice(device)); }}, [=] {
                Words words(*written);
                check(cudaMemcpy(words.data(), output.get(), words.size() * sizeof(Word),
                                 cudaMemcpyDefault));
                return words;
            }};
}

struct IsSmall {
    __device__ bool operator()(float x) const { return fabsf(x) < filter_limit; }
};

cudaError_t scan(void* scratch, std::size_t& bytes, const float* from, float* to, int count) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, from, to, count);
}

cudaError_t histogram(void* scratch, std::size_t& bytes, const float* from, int* to, int count) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, from, to, int{bins + 1}, 0.0F, 1.0F,
                                               count);
}

/// It leaves its input as it was, so there is nothing to restore.
cudaError_t sort(void* scratch, std::size_t& bytes, const Word* from, Word* to, int count) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, from, to, count);
}

Trial compaction(const Problem& problem, int device) {
    const auto selected = device_zeros<int>(1);
    const auto code = [=](void* scratch, std::size_t& bytes, const float* from, float* to, int n) {
        return cub::DeviceSelect::If(scratch, bytes, from, to, selected.get(), n, IsSmall());
    };
    return trial_of<float, float>(problem, device, problem.first.size(), code, selected);
}

} // namespace

std::optional<Trial> cub_trial(const Problem& problem, int device) {
    check(cudaSetDevice(device));
    const std::size_t count = problem.first.size();
    switch (problem.operation) {
    case Operation::scan: return trial_of<float, float>(problem, device, count, scan);
    case Operation::compact: return compaction(problem, device);
    case Operation::histogram: return trial_of<float, int>(problem, device, bins, histogram);
    case Operation::sort: return trial_of<Word, Word>(problem, device, count, sort);
    default: return std::nullopt;
    }
}

} // namespace benchmark::collectives
