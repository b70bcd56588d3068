// The best way to move bytes differs between CPUs, so there are several, and the fastest counts.
#include "../host_array.h"
#include "../simd.h"
#include "trials.h"

namespace benchmark::workloads {
namespace {

// Keeps the compiler from dropping the reads.
volatile double sink = 0;

/// `Runs` is how many places of each array a thread works through at once.
template <std::size_t Runs, bool ReadsTwo, bool Writes>
void move(const Arrays& in, std::size_t count) {
    constexpr std::size_t run_elements = task_elements / Runs;
    const float* const a = in.a;
    const float* const b = in.b;
    float* const to = in.result;
    double total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (std::size_t task = 0; task < count; task += task_elements) {
        std::array<Vector, Runs> partial{};
        for (std::size_t step = task; step < task + run_elements; step += lanes) {
            for (std::size_t run = 0; run < Runs; ++run) {
                const std::size_t at = step + (run * run_elements);
                const Vector value = ReadsTwo ? load(a + at) + load(b + at) : load(a + at);
                Writes ? store_past_cache(to + at, value) : void(partial[run] += value);
            }
        }
        finish_stores();
        for (const Vector& part : partial) total += sum_of_lanes(part);
    }
    sink = total;
}

template <bool ReadsTwo, bool Writes>
std::vector<Code> ways(std::size_t count) {
    return {[=](const Arrays& in) { move<1, ReadsTwo, Writes>(in, count); },
            [=](const Arrays& in) { move<Writes ? 2 : 4, ReadsTwo, Writes>(in, count); }};
}

} // namespace

std::vector<Code> floor_codes(const Problem& problem) {
    const std::size_t count = problem.inputs[0].size();
    if (count % task_elements != 0) return {};
    switch (problem.workload) {
    case Workload::chain: return ways<true, true>(count);
    case Workload::dot: return ways<true, false>(count);
    case Workload::matrix_vector:
    case Workload::column_sums: return ways<false, false>(count);
    case Workload::blur:
    case Workload::jacobi: return ways<false, true>(count);
    default: return {};
    }
}

} // namespace benchmark::workloads
