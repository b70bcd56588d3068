#pragma once

#include "explain/report.h"
#include "graph/mpi/sharing.h"
#include "schedule/schedule.h"

namespace freshet::explain {

struct Decisions {
    const Sources& sources;
    const Preprocessed& input;
    const host::Outline& outline;
    const graph::Graph& graph;
    const graph::Plan& plan;
    const std::vector<schedule::Entries>& entries;
    const ir::Module& module;
    const graph::Sharings& sharings;
};

/// All but the remarks.
Report describe(const Decisions& decisions);

} // namespace freshet::explain
