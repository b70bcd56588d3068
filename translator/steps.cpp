#include "steps.h"

#include "emit/host/original_features.h"
#include "emit/host/struct_twins.h"
#include "emit/legalize/legalize.h"
#include "emit/manifest.h"
#include "emit/print.h"
#include "emit/reserved.h"
#include "explain/analysis.h"
#include "explain/describe.h"
#include "explain/lanes.h"
#include "explain/passes.h"
#include "explain/remarks.h"
#include "frontend/parse.h"
#include "graph/drop_uncalled.h"
#include "graph/forecast.h"
#include "graph/report_plan.h"
#include "graph/scan_halves.h"
#include "ir/checks/checks.h"
#include "ir/clean/clean.h"
#include "ir/passes.h"
#include "stream/passes.h"
#include "support/ascii.h"

#include <algorithm>

namespace freshet::steps {
namespace {

using emit::Target;
using schedule::Machine;

constexpr std::array targets{Target::cpp, Target::opencl, Target::cuda, Target::hip};

/// None if it was not asked for.
std::vector<Machine> machines_of(Target target, const Options& options) {
    if (target == Target::cpp) return {Machine::cpu_threads};
    std::vector<Machine> all;
    if (target == Target::cuda && options.cuda) all.push_back(Machine::gpu_warps);
    if (target == Target::hip && options.hip) all.push_back(Machine::gpu_wavefronts);
    if (target != Target::opencl || !options.opencl) return all;
    if (options.opencl_schedule != OpenClSchedule::cpu) all.push_back(Machine::gpu_groups);
    if (options.opencl_schedule != OpenClSchedule::gpu) all.push_back(Machine::cpu_work_items);
    return all;
}

ir::Module kernels_for(Work& work, Target target, bool is_legalized) {
    const std::vector<Machine> machines = machines_of(target, work.options);
    ir::Module kernels = work.scheduler.value().kernels_for(machines);
    if (!is_legalized) return kernels;
    return emit::legalized(std::move(kernels), target, work.options.fast_math);
}

/// Drops the launches that nothing can call. Gives whether the file keeps to itself.
bool settle_callers(Work& work) {
    const Options& options = work.options;
    if (work.names_launchers) {
        for (graph::Launcher& launcher : work.plan.launchers)
            launcher.linkage.is_offered = !launcher.is_fused();
        return false;
    }
    const bool may_close = work.has_main && !options.c_interface && !options.manifest;
    work.unit.was_asked_to_export = may_close && options.exports;
    const bool is_closed = may_close && !options.exports;
    if (is_closed || options.api == Api::native) graph::drop_uncalled(work.plan, !is_closed);
    return is_closed;
}

void prepare_tuned(Work& work, std::vector<schedule::Job>& jobs) {
    const auto name_of = [&](const nest::Nest& nest) {
        return work.unit.space + "::" + in_ascii(nest.name);
    };
    schedule::prepare_jobs(jobs, work.module, [&](const nest::Nest& nest) {
        auto found = work.options.tuning.find(name_of(nest));
        // A kernel's settings also serve its copies that have none.
        if (found == work.options.tuning.end() && nest.calls.size() == 1)
            found = work.options.tuning.find(name_of({nest.calls[0]}));
        return found == work.options.tuning.end() ? Settings{} : found->second;
    });
    for (const schedule::Job& job : jobs) {
        if (!job.nest.is_empty())
            work.result.tunables[name_of(job.nest)] = {job.name, job.sizes.knobs};
    }
}

void prepare_passes(Work& work) {
    std::vector<schedule::Job>& passes = work.pass_jobs;
    for (const nest::Nest& pass : work.splits.passes) passes.push_back({pass});
    std::map<int, const schedule::Job*> wholes; // by the last passes of reductions
    for (const schedule::Job& whole : work.jobs) {
        const graph::SplitNest* split = work.splits.find(whole.nest.name);
        if (!split) continue;
        for (const auto& pass : split->passes)
            passes[pass.nest].forecast = whole.forecast.for_pass(passes[pass.nest].nest);
        if (whole.nest.reduces()) wholes[split->passes.back().nest] = &whole;
    }
    prepare_tuned(work, passes);
    for (const auto& [last, whole] : wholes) schedule::cut_like(passes[last], *whole);
}

} // namespace

void preprocess(Work& work) {
    work.input = freshet::preprocess(work.sources, work.options, work.diagnostics);
}

void outline(Work& work) {
    work.outline = host::outline(work.input, work.sources, work.diagnostics);
    work.unit.distinguish(work.outline.first_external, work.input.tokens);
    work.names_launchers = std::ranges::count(work.input.tokens, work.unit.space, &Token::text) > 0;
    work.has_main = work.outline.function_names.contains("main");
    if (const auto& analysis = work.result.analysis)
        find_symbols(analysis->symbols, work.outline, work.input, work.sources);
    emit::refuse_graphics(work.input, work.outline, work.diagnostics);
    emit::report_scatter_ops(work.outline, work.options.api, work.diagnostics);
}

void parse(Work& work) {
    work.tree = freshet::parse(work.input, work.outline, work.sources, work.diagnostics);
    if (const auto& analysis = work.result.analysis) {
        find_symbols(analysis->symbols, work.tree, work.input);
        analysis->has_kernels_parsed = true;
    }
}

void check(Work& work) {
    auto [module, assumptions] =
        freshet::check(work.tree, work.outline, work.diagnostics, work.options.checked);
    work.module = std::move(module);
    work.module.is_for_mpi = work.options.mpi;
    work.assumptions = std::move(assumptions);
    stream::check_calls(work.program, work.module, work.diagnostics);
}

// A literal would fold away what a checked build reports, and a copy is no Brook+ kernel object.
void specialise(Work& work) {
    if (!work.options.checked && work.options.api != Api::brook_plus)
        stream::specialise_kernels(work.program, work.module);
}

void simplify(Work& work) {
    work.module.for_each_function([&](ir::Function& each) { ir::simplify(each, work.module); });
    ir::hoist_tables(work.module);
}

void examine_kernels(Work& work) {
    if (work.options.explanation == Explanation::none) return;
    work.remarks = explain::find_remarks(work.module);
    work.arithmetic = explain::count_arithmetic(work.module);
}

void inline_calls(Work& work) {
    if (work.options.fuse) stream::inline_calls(work.program, emit::is_reserved_in_cpp);
}

void follow_handles(Work& work) { stream::follow_handles(work.program); }

void keep_results_on_device(Work& work) {
    const Api api = work.options.api;
    // BrookGPU's vectors and structs are other types than those that launchers take. Brook+'s
    // errors would pass through a stream, and do not through a variable.
    if (work.options.fuse && api != Api::brook_plus)
        stream::keep_results_on_device(work.program, work.module, api == Api::brookgpu);
}

void build_graph(Work& work) {
    work.graph = graph::build_graph(work.program, work.module, work.options.api == Api::brook_plus);
}

void make_plan(Work& work) {
    work.plan = graph::make_plan(work.graph, work.module, work.options.fuse);
    if (work.options.fuse) graph::report_plan(work.plan, work.graph, work.diagnostics);
}

void forecast_shapes(Work& work) {
    const bool is_closed = settle_callers(work);
    // The original interfaces and MPI run kernels on parts of streams, and a manifest's reader may.
    const bool foresees =
        work.options.api == Api::native && !work.options.mpi && !work.options.manifest;
    work.forecasts = foresees ? graph::forecast_calls(work.plan, work.graph, work.module, is_closed)
                              : graph::forecast_anything(work.plan);
}

// A kernel that runs alone keeps the shape that the user gave it.
void clean_fused(Work& work) {
    std::set<std::string> fused;
    for (const graph::Launcher& launcher : work.plan.launchers) {
        if (!launcher.is_fused()) continue;
        nest::for_each<nest::Compute>(
            launcher.nest.root, [&](const nest::Compute& each) { fused.insert(each.function); });
    }
    work.module.for_each_function([&](ir::Function& function) {
        if (fused.contains(function.name)) ir::clean(function, work.module);
    });
}

void plan_sharing(Work& work) { work.sharings = graph::plan_sharing(work.plan, work.module); }

void add_checks(Work& work) {
    if (!work.options.checked) return;
    std::map<std::string, bool> scatters;
    for (const graph::Launcher& launcher : work.plan.launchers) {
        if (launcher.nest.collects(ir::Collective::Kind::scatter))
            scatters[launcher.nest.element()] = !launcher.nest.collective().op.empty();
    }
    ir::add_checks(work.module, scatters);
}

void split_large_kernels(Work& work) {
    const Options& options = work.options;
    const Counts budget =
        options.checked ? budget_for({}, false, false)
                        : budget_for(options.limits, options.opencl, options.cuda || options.hip);
    work.splits = graph::plan_passes(work.plan, work.graph, work.module, budget, work.diagnostics);
    if (options.fuse)
        graph::check_split_blocks(work.plan, work.splits, work.graph, work.diagnostics);
}

void return_outputs(Work& work) {
    ir::return_outputs(work.module);
    clean_fused(work); // again, now that outputs are locals and more calls are pure
    ir::remove_dead_locals(work.module);
    ir::tidy_declarations(work.module);
    graph::trim_scan_halves(work.plan, work.module);
}

void choose_sizes(Work& work) {
    for (const graph::Launcher& launcher : work.plan.launchers) {
        work.jobs.push_back({launcher.linkage.is_external ? nest::Nest{} : launcher.nest,
                             work.forecasts[work.jobs.size()]});
    }
    prepare_tuned(work, work.jobs);
    prepare_passes(work);
    for (const nest::Nest& scout : work.sharings.scouts)
        work.scout_jobs.push_back({scout, nest::Forecast::of_anything(true)});
    schedule::prepare_jobs(work.scout_jobs, work.module,
                           [](const nest::Nest&) { return Settings{}; });
}

void explain(Work& work) {
    if (work.options.explanation == Explanation::none) return;
    const auto is_split = [&](const schedule::Job& job) {
        return work.splits.find(job.nest.name) != nullptr;
    };
    explain::Report report =
        explain::describe({work.sources, work.arithmetic, work.graph, work.plan, work.jobs,
                           work.module, work.sharings,
                           work.options.explains_lanes
                               ? explain::find_lanes(work.module, work.jobs, is_split, work.options)
                               : std::vector<std::optional<explain::Lanes>>()});
    report.notes += explain_passes(work.splits);
    report.remarks = std::move(work.remarks);
    work.result.explanation = as_text(report, work.sources);
    if (const auto& analysis = work.result.analysis) {
        analysis->report = std::move(report);
        describe_streams(analysis->symbols, work.graph, work.plan);
    }
}

// Each target's kernels are written when they are wanted, which takes less memory and time.
void schedule(Work& work) {
    ir::lower_gathers(work.module);
    std::vector<Machine> machines;
    for (const Target target : targets)
        std::ranges::copy(machines_of(target, work.options), std::back_inserter(machines));
    schedule::Scheduler& scheduler = work.scheduler.emplace(work.module, machines, work.options);
    for (const schedule::Job& job : work.jobs) {
        if (!work.splits.find(job.nest.name)) scheduler.add(job);
    }
    for (const schedule::Job& job : work.pass_jobs) scheduler.add(job);
    for (const schedule::Job& job : work.scout_jobs) scheduler.add(job);
}

void print(Work& work) {
    const emit::Launchers launchers(work.plan, work.jobs, {&work.splits, &work.pass_jobs},
                                    {&work.sharings, &work.scout_jobs}, work.unit,
                                    emit::struct_twins(work.plan, work.assumptions, work.outline));
    emit::Manifest manifest(work.unit);
    manifest.add(work.jobs);
    manifest.add(work.pass_jobs);
    const emit::HostCode code{work.sources,     work.input,
                              work.outline,     work.graph,
                              work.plan,        launchers,
                              work.unit,        work.module.check_sites,
                              work.assumptions, work.options.manifest ? &manifest : nullptr};
    const emit::Modules modules{[&](Target target) { return kernels_for(work, target, true); },
                                work.scheduler.value().drivers()};
    for (emit::NamedText& file : emit::generated_files(code, modules)) {
        if (work.result.analysis && !file.marks.empty())
            work.result.analysis->listings.emplace_back(
                file.name, emit::Listing{file.text, std::move(file.marks)});
        work.result.files.push_back({std::move(file.name), std::move(file.text)});
    }
}

std::vector<const nest::Nest*> nests_of(const Work& work) {
    std::vector<const nest::Nest*> all;
    for (const graph::Launcher& each : work.plan.launchers) {
        if (!each.linkage.is_external) all.push_back(&each.nest);
    }
    for (const nest::Nest& each : work.splits.passes) all.push_back(&each);
    for (const nest::Nest& each : work.sharings.scouts) all.push_back(&each);
    return all;
}

std::string scheduled_text(Work& work, bool is_legalized) {
    constexpr std::array names{"cpu", "opencl", "cuda", "hip"};
    std::string text;
    for (std::size_t at = 0; at < targets.size(); ++at) {
        if (machines_of(targets.at(at), work.options).empty()) continue;
        text += fmt::format("// For {}\n\n{}\n", names.at(at),
                            emit::to_text(kernels_for(work, targets.at(at), is_legalized)));
    }
    return text + "// For the host\n\n" + emit::to_text(work.scheduler.value().drivers());
}

} // namespace freshet::steps
