// Lays the stream IR out in a line, and cuts it into runs: calls with only harmless code between.
#pragma once

#include "stream/program.h"

namespace freshet::graph {

using stream::none;

/// An Apply, with what stands between it and the one before.
struct Step {
    const stream::Apply* call;
    int function;
    int position;           ///< among all the operations
    std::vector<int> loops; ///< the positions of those around it, outermost first
    bool starts_run = false;
    stream::Refusal separator = {};             ///< why, unless it is its function's first
    const stream::Transfer* transfer = nullptr; ///< if that is why
    stream::Mentions uses = {};
    stream::Mentions assigns = {};
    bool follows_effects = false;
};

struct Runs {
    std::vector<Step> steps;
    /// For each stream, the position of its declaration, or 0.
    std::vector<int> declarations;
    /// And the last at which the host needs its elements, or the shape that a call gave it.
    std::vector<int> last_host_reads;
};

Runs find_runs(const stream::Program& program);

} // namespace freshet::graph
