#include "timing.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

namespace benchmark {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr double unlimited = std::numeric_limits<double>::infinity();

double time_once(const PreparedWork& work) {
    work.prepare();
    const Clock::time_point start = Clock::now();
    work.run();
    return Milliseconds(Clock::now() - start).count();
}

double best_of_turn(const PreparedWork& work, double turn_milliseconds) {
    // OpenMP's workers spin for a while after a loop, and would take cores from an OpenCL
    // driver's threads, as those would from them. This lets the last turn's go to sleep.
    std::this_thread::sleep_for(Milliseconds(40));

    double best = unlimited;
    double spent = 0;
    for (int run = 0; run < runs_per_round && spent < turn_milliseconds; ++run) {
        const double time = time_once(work);
        best = std::min(best, time);
        spent += time;
    }
    return best;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

} // namespace

std::vector<double> time_interleaved(const std::vector<PreparedWork>& contenders, int round_count,
                                     double turn_milliseconds) {
    // The first run compiles kernels and touches fresh pages.
    for (const PreparedWork& work : contenders) time_once(work);

    std::vector<std::vector<double>> turns(contenders.size());
    for (int round = 0; round < round_count; ++round) {
        for (std::size_t n = 0; n < contenders.size(); ++n) {
            turns[n].push_back(best_of_turn(contenders[n], turn_milliseconds));
        }
    }

    std::vector<double> medians(turns.size());
    std::transform(turns.begin(), turns.end(), medians.begin(), median);
    return medians;
}

std::vector<double> time_interleaved(const std::vector<Work>& contenders, int round_count) {
    std::vector<PreparedWork> prepared;
    prepared.reserve(contenders.size());
    for (const Work& work : contenders) prepared.push_back({work});
    return time_interleaved(prepared, round_count, unlimited);
}

Times time_interleaved(const Work& brook, const Work& tuned, const std::vector<Work>& floors) {
    std::vector<Work> contenders{brook, tuned};
    contenders.insert(contenders.end(), floors.begin(), floors.end());
    const std::vector<double> medians = time_interleaved(contenders, rounds);
    return {medians[0], medians[1], *std::min_element(medians.begin() + 2, medians.end())};
}

} // namespace benchmark
