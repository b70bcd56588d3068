#include "cli/commands.h"

#include "cli/build.h"
#include "cli/depfile.h"
#include "cli/devices.h"
#include "cli/errors.h"
#include "cli/explain.h"
#include "cli/flags.h"
#include "cli/outputs.h"
#include "cli/overwriting.h"
#include "cli/runtime_files.h"
#include "cli/translations.h"
#include "cli/tune.h"
#include "lsp/server.h"

#include <cstdlib>

namespace freshet::cli {
namespace {

/// Translating needs no back end, so the result is the same on every machine.
std::vector<Translation> translate_portably(const Request& request) {
    return translate_inputs(request, request.targets.value_or(Targets{.opencl = true}));
}

Targets targets_to_link(const Request& request, const Installation& installation) {
    const Targets usual{.opencl = installation.targets().opencl};
    Targets targets = request.targets.value_or(usual);
    targets.mpi = request.options.mpi;
    installation.require(targets);
    return targets;
}

void deliver(const std::vector<GeneratedFile>& files, const Request& request) {
    (request.only_checks ? check_outputs : write_outputs)(files, request.output);
}

std::string depfile_for(const Request& request, const std::vector<Translation>& translations) {
    std::vector<fs::path> outputs;
    std::set<fs::path> includes;
    if (!request.tuning_file.empty()) includes.insert(request.tuning_file);
    for (const Translation& each : translations) {
        for (const GeneratedFile& file : each.files) outputs.push_back(request.output / file.name);
        includes.insert(each.files_read.begin() + 1, each.files_read.end());
    }
    refuse_to_overwrite("--depfile", request.depfile, inputs_of(request, translations));
    for (const fs::path& output : outputs) {
        if (fs::weakly_canonical(output) == fs::weakly_canonical(request.depfile))
            wrong_call("--depfile '{}' names a generated file", request.depfile.string());
    }
    if (!request.depfile_target.empty()) outputs = {request.depfile_target};
    return depfile_text(outputs, request.brook_files, {includes.begin(), includes.end()});
}

void translate(const Request& request) {
    const std::vector<Translation> translations = translate_portably(request);
    if (!request.options.dump_after.empty()) {
        for (const Translation& translation : translations) fmt::print("{}", translation.dump);
        return;
    }
    const bool has_depfile = !request.depfile.empty() && !request.only_checks;
    const std::string rule = has_depfile ? depfile_for(request, translations) : "";
    deliver(files_of(translations), request);
    if (!has_depfile) return;
    // Last, and even if it is unchanged, so that Make can take it as the time of the translation.
    make_directories(fs::absolute(request.depfile).parent_path());
    Replacement(request.depfile, rule).commit();
}

void check_executable_name(const Request& request) {
    const fs::path& output = request.output;
    refuse_to_overwrite("-o", output, inputs_of(request, {}));
    if (language_of(output) != Language::unknown) {
        wrong_call("-o '{}' names a source file, not an executable", output.string());
    }
    if (!output.has_filename() || (fs::exists(output) && !fs::is_regular_file(output))) {
        wrong_call("-o '{}' is not a regular file", output.string());
    }
}

void build(const Request& request) {
    check_executable_name(request);
    const Installation installation;
    const Targets targets = targets_to_link(request, installation);
    const std::vector<Translation> translations = translate_inputs(request, targets);
    refuse_to_overwrite("-o", request.output, inputs_of(request, translations));
    Build build(request, translations, installation, targets);
    const fs::path executable = build.make();
    refuse_to_overwrite("-o", request.output, build.files_read());
    make_directories(fs::absolute(request.output).parent_path());
    copy_executable(executable, request.output);
}

Targets targets_to_run(const Request& request, const Installation& installation) {
    Targets targets = targets_to_link(request, installation);
    if (!request.targets) {
        targets.cuda =
            installation.targets().cuda && fs::exists(nvcc_path()) && find_device("cuda");
    }
    const std::string device =
        request.targets ? request.device : environment_variable("FRESHET_DEVICE");
    if (!device.empty()) {
        targets.add(device);
        installation.require(targets);
        if (!targets.hip && !find_device(device)) {
            give_up("the device '{}' is not available; 'freshet devices' lists those that are",
                    device);
        }
    }
    return targets;
}

/// The cache is not held while compiling, so other runs go on meanwhile.
std::unique_ptr<CacheEntry> build_cached(const Request& request) {
    const Installation installation;
    const Targets targets = targets_to_run(request, installation);
    const std::vector<Translation> translations = translate_inputs(request, targets);
    refuse_to_overwrite("--trace", request.trace, inputs_of(request, translations));
    Build build(request, translations, installation, targets);
    const std::string recipe = build.recipe();
    if (auto entry = std::make_unique<CacheEntry>(recipe); entry->is_current()) return entry;
    const fs::path executable = build.make();
    auto entry = std::make_unique<CacheEntry>(recipe);
    entry->store(executable, build.dependencies());
    return entry;
}

[[noreturn]] void run(const Request& request) {
    const std::unique_ptr<CacheEntry> entry = build_cached(request);
    if (request.targets) setenv("FRESHET_DEVICE", request.device.c_str(), 1);
    if (request.profiles) setenv("FRESHET_PROFILE", "1", 1);
    if (!request.trace.empty()) {
        refuse_to_overwrite("--trace", request.trace, entry->dependencies());
        setenv("FRESHET_TRACE", fs::absolute(request.trace).c_str(), 1);
    }
    Words arguments{request.brook_files.front().stem()};
    append(arguments, request.program_arguments);
    become(entry->program(), arguments);
}

void tune(const Request& request) {
    const Installation installation;
    if (targets_to_run(request, installation).hip) {
        const std::string name =
            request.targets ? request.device : environment_variable("FRESHET_DEVICE");
        return tune_on({name, "", true}, request, installation);
    }
    const std::optional<DeviceInfo> device =
        request.targets ? find_device(request.device) : default_device();
    tune_on(device.value(), request, installation);
}

void print_flags(const Request& request) {
    const Installation installation;
    const Targets targets = targets_to_link(request, installation);
    const bool both = request.cflags == request.libs;
    Words flags;
    if (both || request.cflags) flags = kernel_flags(installation, request.options.fast_math);
    if ((both || request.cflags) && targets.mpi) append(flags, mpi_flags());
    if (both || request.libs) append(flags, link_flags(installation, targets));
    fmt::print("{}\n", shell_line(flags));
}

} // namespace

void carry_out(const Request& request) {
    switch (request.command) {
    case Command::translate: translate(request); break;
    case Command::build: build(request); break;
    case Command::run: run(request);
    case Command::tune: tune(request); break;
    case Command::explain: explain_program(request); break;
    case Command::lsp:
        if (!lsp::serve(request.options)) give_up("the editor left without a shutdown");
        break;
    case Command::devices: print_devices(); break;
    case Command::flags: print_flags(request); break;
    case Command::runtime:
        deliver(runtime_files(Installation(), request.options.api), request);
        break;
    }
}

} // namespace freshet::cli
