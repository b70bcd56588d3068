#include "pipeline.h"

#include "emit/host/files.h"
#include "emit/host/original_features.h"
#include "emit/host/struct_twins.h"
#include "emit/legalize/legalize.h"
#include "emit/manifest.h"
#include "emit/print.h"
#include "explain/analysis.h"
#include "explain/describe.h"
#include "explain/passes.h"
#include "explain/remarks.h"
#include "frontend/check/check.h"
#include "frontend/parse.h"
#include "graph/check_calls.h"
#include "graph/drop_uncalled.h"
#include "graph/join_routines.h"
#include "graph/report_plan.h"
#include "graph/resident_results.h"
#include "graph/scan_halves.h"
#include "graph/split/plan_passes.h"
#include "ir/checks/checks.h"
#include "ir/clean/clean.h"
#include "ir/lockstep/lockstep.h"
#include "ir/passes.h"
#include "support/ascii.h"
#include "support/deep_stack.h"

#include <algorithm>

namespace freshet {
namespace {

using emit::Target;
using schedule::Machine;

/// Ends the translation early: there were errors, or the dump is made.
struct Stop {};

/// A kernel that runs alone keeps the shape that the user gave it.
void clean_fused(const graph::Plan& plan, ir::Module& module) {
    std::set<std::string> fused;
    for (const graph::Launch& launch : plan.launches) {
        if (launch.is_fused()) fused.insert({launch.element, launch.epilogue, launch.consumer});
    }
    module.for_each_function([&](ir::Function& function) {
        if (fused.contains(function.name)) ir::clean(function, module);
    });
}

std::map<std::string, bool> scatters_of(const graph::Plan& plan) {
    std::map<std::string, bool> scatters;
    for (const graph::Launch& launch : plan.launches) {
        if (launch.collective && launch.collective->kind == ir::Collective::Kind::scatter)
            scatters[launch.element] = !launch.collective->op.empty();
    }
    return scatters;
}

class Pipeline {
public:
    Pipeline(Sources& sources, const Options& options, Diagnostics& diagnostics,
             Translation& result)
        : sources_(&sources), options_(&options), diagnostics_(&diagnostics), result_(&result) {}

    void run() {
        emit::Unit unit((*sources_)[0].path(), *options_);
        Preprocessed input = preprocess(*sources_, *options_, *diagnostics_);
        after("preprocess", [&] { return to_text(input); });
        host::Outline outline = host::outline(input, *sources_, *diagnostics_);
        unit.distinguish(outline.first_external, input.tokens);
        explain::Analysis* const analysis = result_->analysis.get();
        if (analysis) find_symbols(analysis->symbols, outline, input, *sources_);
        emit::refuse_graphics(input, outline, *diagnostics_);
        emit::report_scatter_ops(outline, options_->api, *diagnostics_);
        const syntax::Unit tree = parse(input, outline, *sources_, *diagnostics_);
        if (analysis) {
            find_symbols(analysis->symbols, tree, input);
            analysis->has_kernels_parsed = true;
        }
        // What parsed is still checked, so that one run reports all that it can.
        if (options_->dump_after == "parse") after("parse", [&] { return to_text(tree); });
        auto [checked, assumptions] = check(tree, outline, *diagnostics_, options_->checked);
        ir::Module module = std::move(checked);
        module.is_for_mpi = options_->mpi;
        if (diagnostics_->has_errors()) {
            graph::check_calls(outline, module, input, *diagnostics_);
            return;
        }
        after("check", module);

        ir::tidy_declarations(module); // recover_indices needs to know what is const
        ir::recover_indices(module);
        ir::remove_dead_locals(module);
        ir::tidy_declarations(module);
        after("simplify", module);
        const bool explains = options_->explanation != Explanation::none;
        auto remarks = explains ? explain::find_remarks(module) : std::vector<explain::Remark>();

        // The original interfaces keep errors in streams, so each call and variable must stay.
        if (options_->fuse && options_->api == Api::native) {
            graph::join_routines(input, outline, module, *sources_, *options_);
            graph::keep_results_on_device(outline, module, input);
        }
        graph::Graph graph = graph::build_graph(outline, module, input, *sources_, *diagnostics_);
        after("graph", [&] { return to_text(graph); });
        graph::Plan plan = graph::make_plan(graph, outline, module, options_->fuse);
        if (options_->fuse) graph::report_plan(plan, graph, outline, *diagnostics_);
        if (options_->is_whole_program &&
            std::ranges::count(input.tokens, unit.space, &Token::text) == 0)
            graph::drop_uncalled(plan, outline);
        clean_fused(plan, module);
        const graph::Sharings sharings = graph::plan_sharing(plan, module);
        if (options_->checked) ir::add_checks(module, scatters_of(plan));
        const Counts budget = options_->checked ? budget_for({}, false, false)
                                                : budget_for(options_->limits, options_->opencl,
                                                             options_->cuda || options_->hip);
        const graph::Splits splits =
            graph::plan_passes(plan, outline, module, budget, *diagnostics_);
        if (options_->fuse) graph::check_split_blocks(plan, splits, graph, outline, *diagnostics_);
        ir::return_outputs(module); // after fusion, which binds outputs as parameters
        clean_fused(plan, module);  // again, now that outputs are locals and more calls are pure
        ir::remove_dead_locals(module);
        ir::tidy_declarations(module);
        graph::trim_scan_halves(plan, module);
        after("fuse", module);

        const auto entries = describe_entries(plan, module, unit);
        const auto pass_entries = describe_entries(splits.passes, module, unit);
        const auto scout_entries = schedule::describe_entries(
            sharings.scouts, module, [](const graph::Launch&) { return Settings{}; });
        if (explains) {
            explain::Report report = explain::describe(
                {*sources_, input, outline, graph, plan, entries, module, sharings});
            report.notes += explain_passes(splits);
            report.remarks = std::move(remarks);
            result_->explanation = as_text(report, *sources_);
            if (analysis) analysis->report = std::move(report);
            if (analysis) describe_streams(analysis->symbols, graph, plan, outline, input);
        }
        if (options_->only_analyses) return;

        ir::lower_gathers(module);
        const auto scheduled = [&](Target target) {
            ir::Module own = module;
            if (runs_on_cpu(target) && !options_->checked)
                own.for_each_function(
                    [&](ir::Function& each) { ir::unroll_short_loops(each, own); });
            for (const Machine machine : machines(target)) {
                for (std::size_t at = 0; at < entries.size(); ++at) {
                    if (splits.find(plan.launches[at].name)) continue;
                    schedule::add_entries(own, plan.launches[at], entries[at], machine);
                }
                for (std::size_t at = 0; at < pass_entries.size(); ++at)
                    schedule::add_entries(own, splits.passes.launches[at], pass_entries[at],
                                          machine);
                for (std::size_t at = 0; at < scout_entries.size(); ++at)
                    schedule::add_entries(own, sharings.scouts.launches[at], scout_entries[at],
                                          machine);
            }
            if (options_->checked) ir::add_log(own);
            ir::withdraw_unproved_lanes(own);
            return own;
        };
        after_each_target("schedule", scheduled);
        const auto targets = [&](Target target) { return legalized(scheduled(target), target); };
        after_each_target("legalize", targets);

        const emit::Launchers launchers(plan, entries, {&splits, &pass_entries},
                                        {&sharings, &scout_entries}, unit,
                                        emit::struct_twins(plan, assumptions, outline));
        emit::Manifest manifest(unit);
        manifest.add(plan, entries);
        manifest.add(splits.passes, pass_entries);
        const emit::HostCode code{*sources_,
                                  input,
                                  outline,
                                  plan,
                                  launchers,
                                  unit,
                                  module.check_sites,
                                  assumptions,
                                  options_->manifest ? &manifest : nullptr};
        for (emit::NamedText& file : emit::generated_files(code, targets)) {
            if (analysis && !file.marks.empty())
                analysis->listings.emplace_back(file.name,
                                                emit::Listing{file.text, std::move(file.marks)});
            result_->files.push_back({std::move(file.name), std::move(file.text)});
        }
    }

private:
    std::vector<schedule::Entries> describe_entries(const graph::Plan& plan, ir::Module& module,
                                                    const emit::Unit& unit) const {
        const auto name_of = [&](const graph::Launch& launch) {
            return unit.space + "::" + in_ascii(launch.name);
        };
        auto all = schedule::describe_entries(plan, module, [&](const graph::Launch& launch) {
            const auto found = options_->tuning.find(name_of(launch));
            return found == options_->tuning.end() ? Settings{} : found->second;
        });
        for (std::size_t at = 0; at < all.size(); ++at)
            result_->tunables[name_of(plan.launches[at])] = {all[at].general, all[at].knobs};
        return all;
    }

    /// A function goes through all of these while it is in the cache. Its new helpers follow it.
    [[nodiscard]] ir::Module legalized(ir::Module module, Target target) const {
        emit::pack_constants(module, target);
        module.for_each_function([&](ir::Function& function) {
            ir::validate(function, module, "schedule");
            emit::pack_fields(function, module, target);
            emit::lower_atomics(function, target);
            emit::define_integers(function, module); // while it can see, and drop, needless clamps
            emit::expand_intrinsics(function, module, target, runs_on_cpu(target));
            emit::split_vectors(function, module, target);
            emit::adapt_to_target(function, target, options_->fast_math);
            ir::validate(function, module, "legalize");
        });
        return module;
    }

    [[nodiscard]] bool runs_on_cpu(Target target) const {
        return std::ranges::any_of(machines(target), schedule::runs_tasks);
    }

    [[nodiscard]] std::vector<Machine> machines(Target target) const {
        if (target == Target::cpp) return {Machine::cpu_threads};
        std::vector<Machine> all;
        if (target == Target::cuda && options_->cuda) all.push_back(Machine::gpu_warps);
        if (target == Target::hip && options_->hip) all.push_back(Machine::gpu_wavefronts);
        if (target != Target::opencl || !options_->opencl) return all;
        if (options_->opencl_schedule != OpenClSchedule::cpu) all.push_back(Machine::gpu_groups);
        if (options_->opencl_schedule != OpenClSchedule::gpu)
            all.push_back(Machine::cpu_work_items);
        return all;
    }

    void after(std::string_view pass, const std::function<std::string()>& text) const {
        if (diagnostics_->has_errors()) throw Stop{};
        if (pass != options_->dump_after) return;
        result_->dump = text();
        throw Stop{};
    }

    void after(std::string_view pass, const ir::Module& module) const {
        ir::validate(module, pass);
        after(pass, [&] { return emit::to_text(module); });
    }

    void after_each_target(std::string_view pass, const emit::Modules& modules) const {
        after(pass, [&] {
            constexpr std::array names{"", "cpu", "opencl", "cuda", "hip"};
            std::string text;
            for (const Target target : {Target::cpp, Target::opencl, Target::cuda, Target::hip}) {
                if (machines(target).empty()) continue;
                text += fmt::format("// For {}\n\n{}\n", names.at(static_cast<std::size_t>(target)),
                                    emit::to_text(modules(target)));
            }
            return text;
        });
    }

    Sources* sources_;
    const Options* options_;
    Diagnostics* diagnostics_;
    Translation* result_;
};

Translation translate_loaded(const std::function<void(Sources&)>& load, const Options& options) {
    Translation result;
    if (options.explanation == Explanation::report)
        result.analysis = std::make_shared<explain::Analysis>();
    Sources sources;
    Diagnostics diagnostics(sources, options);
    with_deep_stack([&] {
        try {
            diagnostics.reporting([&] {
                load(sources);
                Pipeline(sources, options, diagnostics, result).run();
            });
        } catch (const TooManyErrors&) {
            return;
        } catch (const Stop&) {
            return;
        }
    });
    result.succeeded = !diagnostics.refuses_program();
    if (!result.succeeded) result.files.clear();
    result.diagnostics = diagnostics.text();
    for (int file = 0; file < sources.size(); ++file)
        result.files_read.push_back(sources[file].path());
    if (result.analysis) {
        result.analysis->messages = diagnostics.messages();
        result.analysis->sources = std::move(sources);
    }
    return result;
}

} // namespace

Translation translate(const std::filesystem::path& input, const Options& options) {
    return translate_loaded([&](Sources& sources) { sources.load(input); }, options);
}

Translation translate_text(const std::filesystem::path& input, std::string text,
                           const Options& options) {
    return translate_loaded([&](Sources& sources) { sources.add(input, std::move(text)); },
                            options);
}

std::vector<std::string> pass_names() {
    return {"preprocess", "parse", "check", "simplify", "graph", "fuse", "schedule", "legalize"};
}

bool has_banner(std::string_view text) { return emit::starts_with_banner(text); }

} // namespace freshet
