#include "cli/command_line.h"

#include "cli/errors.h"
#include "cli/files.h"
#include "cli_config.h"
#include "pipeline.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

namespace freshet::cli {
namespace {

struct Manual {
    Command command;
    const char* word;
    const char* usage;
    const char* summary;
    const char* examples;
};

constexpr std::array manuals{
    Manual{Command::translate, "", "freshet FILE.br... [OPTIONS]",
           "Translate Brook stream programs into OpenCL C, CUDA C++ and CPU C++",
           "  freshet run blur.br                     try a program on the best device here\n"
           "  freshet blur.br -t opencl,cuda -o gen   write sources to review and check in\n"
           "  freshet build blur.br main.cpp -o blur  make an executable\n"
           "  freshet explain blur.br                 see which kernels were fused\n"},
    Manual{Command::build, "build", "freshet build FILE.br [more .br .cpp .c] -o EXE [OPTIONS]",
           "Translate, compile for this machine, and link",
           "  freshet build blur.br -o blur\n"
           "  CXX=clang++ freshet build blur.br main.cpp image.c -t cpu -o blur\n"},
    Manual{Command::run, "run", "freshet run FILE.br [more .br .cpp .c] [OPTIONS] [-- ARGS]",
           "Build, unless the cache has the program, and run it",
           "  freshet run blur.br\n"
           "  freshet run blur.br -t opencl:1 -D RADIUS=3 -- in.pgm out.pgm\n"},
    Manual{Command::tune, "tune", "freshet tune FILE.br [more .br .cpp .c] [OPTIONS] [-- ARGS]",
           "Search for the sizes that suit a device, and write them to a file",
           "  freshet tune blur.br -t cuda -o blur.tuning -- in.pgm out.pgm\n"
           "  freshet blur.br -t cuda --tuning blur.tuning\n"},
    Manual{Command::explain, "explain", "freshet explain FILE.br [OPTIONS]",
           "Show the stream graph, what fused, and why the rest did not",
           "  freshet explain blur.br\n"
           "  freshet explain blur.br --format html -o blur.html\n"},
    Manual{Command::devices, "devices", "freshet devices", "List the devices that can run here",
           "  freshet devices\n"},
    Manual{Command::flags, "flags", "freshet flags [OPTIONS]",
           "Print the flags that compile and link generated files",
           "  c++ $(freshet flags --cflags) blur.br.cpp blur.br.cpu.cpp $(freshet flags --libs)\n"},
    Manual{Command::runtime, "runtime", "freshet runtime -o DIR [OPTIONS]",
           "Write the runtime as a few files to check in",
           "  freshet runtime -o gen && freshet blur.br -t cpu -o gen\n"
           "  g++ -std=c++17 -I gen gen/*.cpp\n"},
    Manual{Command::lsp, "lsp", "freshet lsp [OPTIONS]",
           "Serve an editor, by the Language Server Protocol",
           "  freshet lsp -I include --checked\n"},
};

/// The options that need more than storing.
struct Arguments {
    std::vector<std::string> files;
    std::vector<std::string> targets;
    std::vector<std::string> include_directories;
    std::vector<std::string> limits;
    std::string output = ".";
    std::string tuning;
    std::string depfile;
    std::string schedule;
    std::string api = "native";
    std::vector<std::string> warning_flags;
    bool no_warnings = false;
    bool no_fuse = false;
};

bool runs(Command command) { return command == Command::run || command == Command::tune; }
bool compiles(Command command) { return command == Command::build || runs(command); }

void add_repeatable(CLI::App& app, const char* name, std::vector<std::string>& values,
                    const char* value_name, const std::string& help) {
    app.add_option(name, values, help)->option_text(value_name)->allow_extra_args(false);
}

void add_target_option(CLI::App& app, Command command, Arguments& arguments) {
    const bool is_run = runs(command);
    const bool needs_runtime = command == Command::build || command == Command::flags;
    const std::string help =
        is_run ? "Run on cpu, opencl[:N], cuda[:N] or hip[:N] (default: the best here)"
               : fmt::format("Any of cpu,opencl,cuda,hip (default: opencl{})",
                             needs_runtime ? ", if installed" : "; cpu is implied");
    add_repeatable(app, "-t,--target", arguments.targets, is_run ? "TARGET" : "LIST", help);
    app.get_option("-t")->delimiter(',');
}

void add_translation_options(CLI::App& app, Request& request, Arguments& arguments) {
    app.add_option("FILE", arguments.files)->group("");
    add_repeatable(app, "-I", arguments.include_directories, "DIR", "Look for includes in DIR");
    add_repeatable(app, "-D", request.options.defines, "NAME[=VALUE]", "Define a macro");
    app.add_option("--api", arguments.api,
                   "The interface for callers: native, c, brookgpu or brook+")
        ->option_text("NAME");
    app.add_flag("-w", arguments.no_warnings, "Show no warnings");
    add_repeatable(app, "-W", arguments.warning_flags, "error", "Treat warnings as errors");
    app.add_flag("--no-fuse", arguments.no_fuse, "Keep one kernel for each call");
    app.add_flag("--checked", request.options.checked,
                 "Report kernels' mistakes, and allow printf and assert in them");
    add_repeatable(app, "--limit", arguments.limits, "NAME=N,...",
                   "Split kernels beyond N instructions, registers, inputs or outputs");
    app.get_option("--limit")->delimiter(',');
    if (request.command != Command::tune) {
        app.add_option("--tuning", arguments.tuning,
                       "Use the sizes that freshet tune wrote to FILE")
            ->option_text("FILE");
    }
    arguments.schedule = compiles(request.command) ? "both" : "gpu";
    app.add_option(
           "--opencl-schedule", arguments.schedule,
           fmt::format("Tune OpenCL for gpu, cpu or both (default: {})", arguments.schedule))
        ->option_text("KIND");
}

void add_options(CLI::App& app, Request& request, Arguments& arguments) {
    const Command command = request.command;
    app.set_version_flag("--version", "freshet " FRESHET_VERSION, "Print the version and exit");
    if (command == Command::devices) return;
    if (command == Command::translate || command == Command::runtime) {
        app.add_flag("--check", request.only_checks,
                     "Write nothing; show a diff and fail if a file is out of date");
    }
    if (command == Command::runtime) {
        app.add_option("-o,--output", arguments.output, "Write into DIR")
            ->option_text("DIR")
            ->required();
        app.add_option("--api", arguments.api, "With brookgpu or brook+, add those interfaces")
            ->option_text("NAME");
        return;
    }
    add_target_option(app, command, arguments);
    if (command == Command::translate) {
        app.add_option("-o,--output", arguments.output, "Write into DIR (default: here)")
            ->option_text("DIR");
    } else if (command == Command::build) {
        app.add_option("-o,--output", arguments.output,
                       "The executable to write, or a library that ends in .so")
            ->option_text("EXE")
            ->required();
    } else if (command == Command::explain) {
        app.add_option("--format", request.format, "text, json, dot or html (default: text)")
            ->option_text("NAME");
        app.add_option("-o,--output", arguments.output, "Write to FILE, and not to standard output")
            ->option_text("FILE");
    } else if (command == Command::run) {
        app.add_flag("--profile", request.profiles,
                     "Print each kernel's time and bandwidth at the end");
        app.add_option("--trace", request.trace, "Write a trace that Chrome and Perfetto can show")
            ->option_text("FILE");
    } else if (command == Command::lsp) {
        app.add_flag("--stdio")->description("No effect; some editors pass it");
    } else if (command == Command::tune) {
        app.add_option("-o,--output", arguments.output, "The file to update (default: FILE.tuning)")
            ->option_text("FILE");
    }
    if (command == Command::flags) {
        app.add_flag("--cflags", request.cflags, "Only the compiler's flags");
        app.add_flag("--libs", request.libs, "Only the linker's flags");
    } else {
        add_translation_options(app, request, arguments);
    }
    if (command != Command::tune)
        app.add_flag("--mpi", request.options.mpi,
                     "Spread streams over the ranks that mpirun starts");
    app.add_flag("--fast-math", request.options.fast_math, "Trade exact rounding for speed");
    if (command == Command::translate || command == Command::explain)
        app.add_flag("--export", request.options.exports,
                     "Let other files call the kernels of a file that defines main");
    if (command == Command::translate) {
        app.add_flag("--line-directives", request.options.line_directives,
                     "Point compilers and debuggers at the .br file, with #line");
        app.add_flag("--manifest", request.options.manifest,
                     "Also write FILE.br.json, which says how to launch the kernels");
        app.add_option("--depfile", arguments.depfile, "List the files read, for Make or Ninja")
            ->option_text("FILE");
        app.add_option("--depfile-target", request.depfile_target,
                       "What depends on them (default: the generated files)")
            ->option_text("NAME");
        app.add_option("--dump-after", request.options.dump_after,
                       "Print the program after PASS, and write no file")
            ->option_text("PASS");
    }
}

void print_help(const CLI::App& app, const Manual& manual) {
    const bool is_overview = manual.command == Command::translate;
    fmt::print("{}.\n\nUsage: {}\n", manual.summary, manual.usage);
    if (is_overview) {
        fmt::print("       freshet COMMAND ...   (see freshet COMMAND --help)\n\nCommands:\n");
        for (const Manual& other : manuals) {
            if (&other != &manual) fmt::print("  {:<10}{}\n", other.word, other.summary);
        }
    }
    fmt::print("{}Examples:\n{}", CLI::Formatter().make_groups(&app, CLI::AppFormatMode::Normal),
               manual.examples);
    if (is_overview) {
        fmt::print("\nExit status: 0, 1 for an error in the input, 2 for a wrong call.\n");
    }
}

void take_files(Request& request, const std::vector<std::string>& files) {
    for (const std::string& file : files) {
        const Language language = language_of(file);
        if (language == Language::brook) {
            request.brook_files.emplace_back(file);
        } else if (!compiles(request.command)) {
            const bool may_be_command = request.command == Command::translate && file == files[0];
            wrong_call("'{}' is not {}a .br file", file, may_be_command ? "a command or " : "");
        } else if (language == Language::unknown) {
            wrong_call("'{}' is not a .br, .cpp or .c file{}", file,
                       runs(request.command) ? "; put arguments after --" : "");
        } else {
            request.host_files.emplace_back(file);
        }
    }
    if (request.command == Command::lsp) {
        if (!files.empty()) wrong_call("lsp takes no file; the editor sends them");
        return;
    }
    if (request.brook_files.empty()) wrong_call("no .br file was given");
    if (request.command == Command::explain && files.size() > 1) {
        wrong_call("explain takes one file");
    }
}

void take_targets(Request& request, const std::vector<std::string>& names) {
    if (names.empty()) return;
    const bool is_run = runs(request.command);
    if (is_run && names.size() > 1) wrong_call("a program runs on one target");
    if (is_run) request.device = names.front();
    Targets targets;
    for (const std::string& name : names) {
        const std::string kind = is_run ? name.substr(0, name.find(':')) : name;
        if (kind != "cpu" && kind != "opencl" && kind != "cuda" && kind != "hip") {
            wrong_call("'{}' is not a target; the targets are cpu, opencl, cuda and hip", name);
        }
        targets.add(kind);
    }
    request.targets = targets;
}

OpenClSchedule schedule_named(const std::string& name) {
    if (name == "gpu") return OpenClSchedule::gpu;
    if (name == "cpu") return OpenClSchedule::cpu;
    if (name == "both") return OpenClSchedule::both;
    wrong_call("'{}' is not a schedule; the schedules are gpu, cpu and both", name);
}

Api api_named(const std::string& name) {
    if (name == "native" || name == "c") return Api::native;
    if (name == "brookgpu") return Api::brookgpu;
    if (name == "brook+") return Api::brook_plus;
    wrong_call("'{}' is not an interface; the interfaces are native, c, brookgpu and brook+", name);
}

void take_limit(Counts& limits, std::string_view setting) {
    const std::string_view key = setting.substr(0, setting.find('='));
    const auto* resource = std::ranges::find(resources, key, &Resource::key);
    if (resource == resources.end()) {
        wrong_call("'{}' is not a limit; the limits are {}", key,
                   fmt::join(resources | std::views::transform(&Resource::key), ", "));
    }
    const std::string digits(setting.substr(std::min(key.size() + 1, setting.size())));
    std::int64_t& limit = limits.*resource->count;
    const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), limit);
    if (fault != std::errc() || end != digits.data() + digits.size() || limit < 1) {
        wrong_call("--limit takes {}=N with a whole number from 1 up, not '{}'", key, setting);
    }
}

/// As with C compilers, -w wins.
Warnings warnings_wanted(const Arguments& arguments) {
    for (const std::string& flag : arguments.warning_flags) {
        if (flag != "error") wrong_call("'-W{}' is not an option; there are -Werror and -w", flag);
    }
    if (arguments.no_warnings) return Warnings::hidden;
    return arguments.warning_flags.empty() ? Warnings::shown : Warnings::errors;
}

void check_pass(const std::string& pass) {
    const std::vector<std::string> passes = pass_names();
    if (std::ranges::find(passes, pass) == passes.end()) {
        wrong_call("'{}' is not a pass; the passes are {}", pass, fmt::join(passes, ", "));
    }
}

void take_translation_options(Request& request, const Arguments& arguments) {
    take_files(request, arguments.files);
    if (arguments.output.empty()) wrong_call("-o needs a name");
    request.output = arguments.output;
    if (request.command == Command::tune && arguments.output == ".")
        request.output = request.brook_files.front().filename().replace_extension(".tuning");
    Options& options = request.options;
    if (!arguments.tuning.empty()) {
        request.tuning_file = arguments.tuning;
        options.tuning = parse_tuning(read_file(request.tuning_file), arguments.tuning);
        options.tuning_name = request.tuning_file.filename().string();
    }
    options.fuse = !arguments.no_fuse && !options.checked;
    options.explanation =
        request.command != Command::explain ? Explanation::none : Explanation::text;
    for (const std::string& limit : arguments.limits) take_limit(options.limits, limit);
    options.api = api_named(arguments.api);
    options.c_interface = arguments.api == "c";
    options.warnings = warnings_wanted(arguments);
    options.line_directives = options.line_directives || compiles(request.command);
    request.depfile = arguments.depfile;
    if (request.depfile.empty() && !request.depfile_target.empty())
        wrong_call("--depfile-target needs --depfile");
    if (compiles(request.command)) {
        options.exports = request.brook_files.size() > 1 || !request.host_files.empty() ||
                          request.builds_library();
    }
    options.opencl_schedule = schedule_named(arguments.schedule);
    for (const std::string& directory : arguments.include_directories) {
        options.include_directories.emplace_back(directory.empty() ? "." : directory);
    }
    std::ranges::for_each(options.defines, check_define);
    if (!options.dump_after.empty()) check_pass(options.dump_after);
}

const Manual& take_command_word(std::vector<std::string>& words) {
    for (const Manual& manual : manuals) {
        if (manual.command == Command::translate) continue;
        if (!words.empty() && words.front() == manual.word) {
            words.erase(words.begin());
            return manual;
        }
    }
    return manuals.front();
}

} // namespace

void check_define(const std::string& define) {
    const std::string name = define.substr(0, define.find_first_of("=("));
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const bool starts_with_digit = name.find_first_of("0123456789") == 0;
    if (name.empty() || starts_with_digit || !std::ranges::all_of(name, in_name) ||
        define.find_first_of("\r\n") != std::string::npos) {
        wrong_call("-D takes NAME or NAME=VALUE on one line, not '{}'", define);
    }
}

std::optional<Request> parse_command_line(std::vector<std::string> words) {
    const Manual& manual = take_command_word(words);
    Request request;
    request.command = manual.command;
    const auto separator = std::ranges::find(words, "--");
    if (runs(request.command) && separator != words.end()) {
        request.program_arguments.assign(separator + 1, words.end());
        words.erase(separator, words.end());
    }

    CLI::App app;
    Arguments arguments;
    add_options(app, request, arguments);
    try {
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::CallForHelp&) {
        print_help(app, manual);
        return std::nullopt;
    } catch (const CLI::CallForVersion& version) {
        fmt::print("{}\n", version.what());
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }

    take_targets(request, arguments.targets);
    if (request.command == Command::runtime) {
        if (arguments.output.empty()) wrong_call("-o needs a name");
        request.output = arguments.output;
        request.options.api = api_named(arguments.api);
    } else if (request.command != Command::devices && request.command != Command::flags) {
        take_translation_options(request, arguments);
    }
    return request;
}

} // namespace freshet::cli
