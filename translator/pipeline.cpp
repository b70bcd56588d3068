#include "pipeline.h"

#include "analysis/accesses.h"
#include "emit/print.h"
#include "explain/analysis.h"
#include "ir/passes.h"
#include "steps.h"
#include "stream/passes.h"
#include "support/deep_stack.h"

namespace freshet {
namespace {

using steps::Work;

/// What a pass leaves to be validated and shown.
enum class Form : std::uint8_t {
    nothing,
    tokens,
    trees,
    kernels,
    accesses,
    variation,
    streams,
    graph,
    plan,
    nests,
    entries,
    legal_entries,
};

struct Pass {
    std::string_view name;
    void (*run)(Work&);
    Form gives = Form::nothing;
};

constexpr auto passes = std::to_array<Pass>({
    {"preprocess", steps::preprocess, Form::tokens},
    {"outline", steps::outline},
    {"parse", steps::parse, Form::trees},
    {"check", steps::check, Form::kernels},
    {"specialise", steps::specialise}, // first, so that all else sees the literals
    {"simplify", steps::simplify, Form::kernels},
    {"accesses", nullptr, Form::accesses},   // which each pass finds for the kernels that it has
    {"variation", nullptr, Form::variation}, // likewise
    {"examine", steps::examine_kernels},     // while they are as the user wrote them
    {"stream", nullptr, Form::streams},      // which the outline has made
    {"inline", steps::inline_calls, Form::streams},
    {"handles", steps::follow_handles, Form::streams},
    {"keep", steps::keep_results_on_device, Form::streams}, // once it is known which shapes last
    {"graph", steps::build_graph, Form::graph},
    {"plan", steps::make_plan, Form::plan},
    {"forecast", steps::forecast_shapes},
    {"clean", steps::clean_fused},
    {"share", steps::plan_sharing},
    {"guard", steps::add_checks},
    {"split", steps::split_large_kernels},
    {"fuse", steps::return_outputs,
     Form::kernels},                // last, since fusion binds outputs as parameters
    {"nest", nullptr, Form::nests}, // which the plan, the splitter and the scouts have made
    {"size", steps::choose_sizes},
    {"explain", steps::explain},
    {"schedule", steps::schedule, Form::entries},
    {"legalize", nullptr, Form::legal_entries}, // each target in turn, as it is printed
    {"print", steps::print},
});

std::string nests_text(const Work& work) {
    std::string text;
    for (const nest::Nest* each : steps::nests_of(work)) text += to_text(*each, work.module);
    return text;
}

void validate(const Pass& pass, const Work& work) {
    if (pass.gives == Form::kernels) ir::validate(work.module, pass.name);
    if (pass.gives == Form::streams) stream::validate(work.program, pass.name);
    if (pass.gives != Form::plan && pass.gives != Form::nests) return;
    for (const nest::Nest* each : steps::nests_of(work))
        nest::validate(*each, work.module, pass.name);
}

std::string text_of(Form form, Work& work) {
    switch (form) {
    case Form::tokens: return to_text(work.input);
    case Form::trees: return to_text(work.tree);
    case Form::kernels: return emit::to_text(work.module);
    case Form::accesses: return analysis::accesses_text(work.module);
    case Form::variation: return ir::variation_text(work.module);
    case Form::streams: return to_text(work.program, work.module);
    case Form::graph: return to_text(work.graph);
    case Form::plan: return to_text(work.plan, work.graph);
    case Form::nests: return nests_text(work);
    default: return steps::scheduled_text(work, form == Form::legal_entries);
    }
}

void run_passes(Work& work) {
    for (const Pass& pass : passes) {
        if (pass.run == steps::schedule && work.options.only_analyses) return;
        if (pass.run) pass.run(work);
        const bool is_wanted = pass.name == work.options.dump_after;
        // What parsed is still checked, so that one run reports all that it can.
        const bool goes_on =
            pass.gives == Form::nothing || (pass.gives == Form::trees && !is_wanted);
        if (goes_on) continue;
        if (work.diagnostics.has_errors()) return;
        validate(pass, work);
        if (!is_wanted) continue;
        work.result.dump = text_of(pass.gives, work);
        return;
    }
}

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
                Work work{sources, options, diagnostics, result};
                run_passes(work);
            });
        } catch (const TooManyErrors&) {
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
    std::vector<std::string> names;
    for (const Pass& pass : passes) {
        if (pass.gives != Form::nothing) names.emplace_back(pass.name);
    }
    return names;
}

bool has_banner(std::string_view text) { return emit::starts_with_banner(text); }

} // namespace freshet
