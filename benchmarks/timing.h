#pragma once

#include <functional>
#include <vector>

namespace benchmark {

/// Has finished when it returns.
using Work = std::function<void()>;

/// Work that may need preparing before each run, as a sort in place does.
struct PreparedWork {
    Work run;
    Work prepare = [] {}; ///< not timed
};

/// Gives each a turn in every round, so that a change in the machine's load touches all alike.
/// A time, in milliseconds, is the median over the rounds of the best run in a turn.
std::vector<double> time_interleaved(const std::vector<PreparedWork>& contenders, int round_count);

} // namespace benchmark
