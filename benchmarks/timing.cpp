#include "timing.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

namespace benchmark {
namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

// A turn has this many runs, or more if they are short, or fewer if they are long.
constexpr int usual_runs = 5;
constexpr double shortest_turn = 20;
constexpr double longest_turn = 60;

double time_once(const PreparedWork& work) {
    work.prepare();
    const Clock::time_point start = Clock::now();
    work.run();
    return Milliseconds(Clock::now() - start).count();
}

double best_of_turn(const PreparedWork& work) {
    // OpenMP's workers spin for a while after a loop, and would take cores from an OpenCL
    // driver's threads, as those would from them. This lets the last turn's go to sleep.
    std::this_thread::sleep_for(Milliseconds(40));

    double best = std::numeric_limits<double>::infinity();
    double spent = 0;
    for (int run = 0; spent < (run < usual_runs ? longest_turn : shortest_turn); ++run) {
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

std::vector<double> time_interleaved(const std::vector<PreparedWork>& contenders, int round_count) {
    // The first run compiles kernels and touches fresh pages.
    for (const PreparedWork& work : contenders) time_once(work);

    std::vector<std::vector<double>> turns(contenders.size());
    for (int round = 0; round < round_count; ++round) {
        for (std::size_t n = 0; n < contenders.size(); ++n) {
            turns[n].push_back(best_of_turn(contenders[n]));
        }
    }

    std::vector<double> medians(turns.size());
    std::transform(turns.begin(), turns.end(), medians.begin(), median);
    return medians;
}

} // namespace benchmark
