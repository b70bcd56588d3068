#include "cli/translations.h"

#include "cli/errors.h"
#include "cli/files.h"
#include "cli/process.h"

#include <unistd.h>

#include <map>

namespace freshet::cli {
namespace {

void refuse_clashing_names(const std::vector<fs::path>& inputs) {
    std::map<fs::path, fs::path> by_name;
    for (const fs::path& input : inputs) {
        const auto [earlier, is_new] = by_name.emplace(input.filename(), input);
        if (!is_new) {
            wrong_call("'{}' and '{}' would generate files of the same names",
                       earlier->second.string(), input.string());
        }
    }
}

bool wants_colour() {
    return isatty(STDERR_FILENO) != 0 && environment_variable("NO_COLOR").empty() &&
           environment_variable("TERM") != "dumb";
}

void warn_of_stale_tuning(const Options& options, const fs::path& input,
                          const Translation& translation) {
    if (options.warnings == Warnings::hidden || translation.tunables.empty()) return;
    const std::string& any = translation.tunables.begin()->first;
    const std::string space = any.substr(0, any.find("::") + 2);
    for (const auto& [kernel, settings] : options.tuning) {
        if (!kernel.starts_with(space) || translation.tunables.contains(kernel)) continue;
        fmt::print(stderr, "freshet: warning: '{}' has no kernel {}; tune it again\n",
                   input.string(), kernel);
    }
}

} // namespace

std::vector<Translation> translate_inputs(const Request& request, Targets targets) {
    refuse_clashing_names(request.brook_files);
    Options options = request.options;
    options.opencl = targets.opencl;
    options.cuda = targets.cuda;
    options.hip = targets.hip;
    options.colours_diagnostics = wants_colour();

    std::vector<Translation> translations;
    bool succeeded = true;
    for (const fs::path& input : request.brook_files) {
        const Translation& translation = translations.emplace_back(translate(input, options));
        fmt::print(stderr, "{}", translation.diagnostics);
        if (translation.succeeded) warn_of_stale_tuning(options, input, translation);
        succeeded = succeeded && translation.succeeded;
    }
    if (!succeeded) throw TranslationFailed();
    return translations;
}

std::set<fs::path> inputs_of(const Request& request, const std::vector<Translation>& translations) {
    std::set<fs::path> inputs{request.tuning_file};
    inputs.insert(request.brook_files.begin(), request.brook_files.end());
    inputs.insert(request.host_files.begin(), request.host_files.end());
    for (const Translation& each : translations)
        inputs.insert(each.files_read.begin(), each.files_read.end());
    return inputs;
}

std::vector<GeneratedFile> files_of(const std::vector<Translation>& translations) {
    std::vector<GeneratedFile> files;
    for (const Translation& each : translations)
        files.insert(files.end(), each.files.begin(), each.files.end());
    return files;
}

} // namespace freshet::cli
