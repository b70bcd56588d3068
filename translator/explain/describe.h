#pragma once

#include "explain/report.h"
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
};

/// All but the remarks.
Report describe(const Decisions& decisions);

} // namespace freshet::explain
