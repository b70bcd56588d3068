#include "cli/explain.h"

#include "cli/errors.h"
#include "cli/files.h"
#include "cli/overwriting.h"
#include "cli/translations.h"
#include "explain/analysis.h"

namespace freshet::cli {
namespace {

std::string formatted(Request& request, const Translation& translation, Targets targets) {
    if (request.format == "text") return translation.explanation;
    if (request.format == "json") return explain::as_json(*translation.analysis);
    if (request.format == "dot") return explain::as_dot(translation.analysis->report);
    request.options.fuse = false;
    request.options.warnings = Warnings::hidden;
    return explain::as_html(*translation.analysis,
                            *translate_inputs(request, targets).front().analysis);
}

} // namespace

void explain_program(Request request) {
    const std::set<std::string> formats{"text", "json", "dot", "html"};
    if (!formats.contains(request.format))
        wrong_call("'{}' is not a format; the formats are text, json, dot and html",
                   request.format);
    const bool is_page = request.format == "html";
    if (request.format != "text") request.options.explanation = Explanation::report;
    request.options.only_analyses = !is_page;
    const Targets targets = request.targets.value_or(Targets{.opencl = true, .cuda = is_page});
    const Translation translation = translate_inputs(request, targets).front();
    const std::string text = formatted(request, translation, targets);
    if (request.output == ".") return fmt::print("{}", text);
    refuse_to_overwrite("-o", request.output, inputs_of(request, {translation}));
    if (fs::exists(request.output) && !fs::is_regular_file(request.output))
        return write_file(request.output, text);
    make_directories(fs::absolute(request.output).parent_path());
    Replacement(request.output, text).commit();
}

} // namespace freshet::cli
