// What one translation has made so far, and the steps that add to it. pipeline.cpp has their order.
#pragma once

#include "emit/host/files.h"
#include "explain/arithmetic.h"
#include "explain/report.h"
#include "graph/split/plan_passes.h"
#include "pipeline.h"
#include "schedule/scheduler.h"

namespace freshet::steps {

struct Work {
    Sources& sources;
    const Options& options;
    Diagnostics& diagnostics;
    Translation& result;
    emit::Unit unit{sources[0].path(), options};

    // After the front end, only the editor of the host file reads these.
    Preprocessed input = {};
    host::Outline outline = {};
    syntax::Unit tree = {};
    std::vector<Assumption> assumptions = {};

    ir::Module module = {};
    stream::Program& program = outline.program;
    bool names_launchers = false; ///< host code does, through the generated namespace
    bool has_main = false;

    graph::Graph graph = {};
    graph::Plan plan = {};
    std::vector<nest::Forecast> forecasts = {};
    graph::Sharings sharings = {};
    graph::Splits splits = {};
    std::vector<schedule::Job> jobs = {}; ///< for each of the plan's launchers
    std::vector<schedule::Job> pass_jobs = {};
    std::vector<schedule::Job> scout_jobs = {};
    std::optional<schedule::Scheduler> scheduler = {};

    // For explain.
    std::vector<explain::Remark> remarks = {};
    std::map<std::string, explain::Arithmetic> arithmetic = {};
};

// The front end.
void preprocess(Work& work);
void outline(Work& work);
void parse(Work& work);
void check(Work& work);
void specialise(Work& work);
void simplify(Work& work);
void examine_kernels(Work& work);

// The stream IR.
void inline_calls(Work& work);
void follow_handles(Work& work);
void keep_results_on_device(Work& work);

// The plan.
void build_graph(Work& work);
void make_plan(Work& work);
void forecast_shapes(Work& work);
void clean_fused(Work& work);
void plan_sharing(Work& work);
void add_checks(Work& work);
void split_large_kernels(Work& work);
void return_outputs(Work& work);

// The back end.
void choose_sizes(Work& work);
void explain(Work& work);
void schedule(Work& work);
void print(Work& work);

/// Those of the launchers, of the passes that some were split into, and of MPI's scouts.
std::vector<const nest::Nest*> nests_of(const Work& work);
/// Of every target's kernels, and then the drivers.
std::string scheduled_text(Work& work, bool is_legalized);

} // namespace freshet::steps
