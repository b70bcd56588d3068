#pragma once

#include <functional>
#include <vector>

namespace benchmark {

constexpr int rounds = 11;
constexpr int runs_per_round = 5;

/// Has finished when it returns.
using Work = std::function<void()>;

/// In milliseconds.
struct Times {
    double brook = 0;
    double tuned = 0;
    double floor = 0;
};

/// Gives each a turn in every round, so that a change in the machine's load touches all alike.
/// A time is the median over the rounds of the best run in a turn.
std::vector<double> time_interleaved(const std::vector<Work>& contenders, int round_count);

/// Work that needs preparing before each run, as a sort in place does.
struct PreparedWork {
    Work run;
    Work prepare = [] {}; ///< not timed
};

/// As above, but a turn ends early once its runs have taken `turn_milliseconds` together.
std::vector<double> time_interleaved(const std::vector<PreparedWork>& contenders, int round_count,
                                     double turn_milliseconds);

/// The floor is the fastest of `floors`.
Times time_interleaved(const Work& brook, const Work& tuned, const std::vector<Work>& floors);

} // namespace benchmark
