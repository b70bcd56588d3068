#pragma once

#include "explain/arithmetic.h"
#include "explain/report.h"
#include "graph/mpi/sharing.h"
#include "schedule/schedule.h"

namespace freshet::explain {

struct Decisions {
    const Sources& sources;
    const std::map<std::string, Arithmetic>& arithmetic;
    const graph::Graph& graph;
    const graph::Plan& plan;
    const std::vector<schedule::Job>& jobs;
    ir::Module& module;
    const graph::Sharings& sharings;
    std::vector<std::optional<Lanes>> lanes; ///< by job, if they are wanted
};

/// All but the remarks.
Report describe(const Decisions& decisions);

} // namespace freshet::explain
