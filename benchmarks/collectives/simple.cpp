// The other rows as direct loops on OpenMP's threads.
#include "host_trial.h"
#include "radix_sort.h"

#include <cmath>
#include <numeric>

namespace benchmark::collectives {
namespace {

std::size_t scan_rows(const float* from, std::size_t count, float* to) {
#pragma omp parallel for
    for (std::size_t start = 0; start < count; start += short_row) {
        std::partial_sum(from + start, from + start + short_row, to + start);
    }
    return count;
}

std::size_t filter_sum(const float* from, std::size_t count, float* to) {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (std::size_t at = 0; at < count; ++at) {
        total += std::abs(from[at]) < filter_limit ? from[at] : 0;
    }
    *to = total;
    return 1;
}

Trial weighted_histogram(const Problem& problem) {
    const SharedArray<float> array = array_of<float>(problem.second);
    return host_trial<float>(problem, bins, [=](const float* from, std::size_t count, float* to) {
        const float* const weights = array->data();
        std::fill_n(to, bins, 0.0F);
#pragma omp parallel for reduction(+ : to[ : bins])
        for (std::size_t at = 0; at < count; ++at) {
            to[static_cast<int>(from[at] * bins)] += weights[at];
        }
        return bins;
    });
}

Trial scatter(const Problem& problem) {
    const SharedArray<Word> array = array_of<Word>(problem.second);
    const auto code = [=](const float* from, std::size_t count, float* to) {
        const Word* const places = array->data();
        // This counts on no two places being the same, which streamScatter cannot.
#pragma omp parallel for
        for (std::size_t at = 0; at < count; ++at) to[places[at]] = from[at];
        return count;
    };
    return host_trial<float>(problem, problem.first.size(), code);
}

Trial sort_pairs(const Problem& problem) {
    const SharedArray<Word> scratch = zeros<Word>(2 * problem.first.size());
    return host_sort_trial(problem, [=](Word* pairs, std::size_t count) {
        radix_sort_pairs(pairs, scratch->data(), count);
    });
}

} // namespace

std::optional<Trial> simple_trial(const Problem& problem) {
    switch (problem.operation) {
    case Operation::scan_rows: return host_trial<float>(problem, problem.first.size(), scan_rows);
    case Operation::filter_sum: return host_trial<float>(problem, 1, filter_sum);
    case Operation::weighted_histogram: return weighted_histogram(problem);
    case Operation::scatter: return scatter(problem);
    case Operation::sort_pairs: return sort_pairs(problem);
    default: return std::nullopt;
    }
}

} // namespace benchmark::collectives
