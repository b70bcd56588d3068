#include "cli/brcc.h"

#include "cli/command_line.h"
#include "cli/errors.h"
#include "cli/exit_status.h"
#include "cli/files.h"
#include "cli/outputs.h"
#include "cli/translations.h"
#include "cli_config.h"
#include "frontend/host/tokens.h"

#include <span>

namespace freshet::cli {
namespace {

struct Original {
    const char* command;
    const char* summary;
    const char* lines_help;
    std::string_view ignored_switches;
    std::string_view ignored_with_value;
};

constexpr Original stanford{
    "brcc",
    "Stands in for BrookGPU's compiler. X.br gives X.cpp, and X.brh gives X.hpp.",
    "  -l               Point the C++ compiler at the Brook source, with #line\n",
    "ANSdknrtvy",
    "af",
};

constexpr Original amd{
    "brcc+",
    "Stands in for the compiler of AMD's Brook+. X.br gives X.cpp, X.h and X_gpu.h.",
    "  -n l             Write no #line\n",
    "abcefkrsx",
    "",
};

constexpr std::string_view old_targets =
    "cpu cpumt cal ps20 ps2a ps2b ps30 fp30 fp40 arb glsl gles ctm legacy opencl";

void print_help(const Original& original) {
    std::string ignored;
    for (const char letter : original.ignored_switches) ignored += fmt::format(" -{}", letter);
    for (const char letter : original.ignored_with_value) ignored += fmt::format(" -{} X", letter);
    fmt::print("{}\n\nUsage: {} [OPTIONS] FILE\n\n"
               "  -o PREFIX        The output's path without its suffix (default: beside FILE)\n"
               "  -p cuda          Write PREFIX.cu too. CPU and OpenCL kernels need no -p\n"
               "  -I DIR           Look for includes in DIR, and then here\n"
               "  -D NAME[=VALUE]  Define a macro\n"
               "{}"
               "  -Werror, -w      Treat warnings as errors, or show none\n"
               "  --no-fuse        Keep one kernel for each call\n"
               "  -h, --version\n\n"
               "Accepted, with no effect: other targets after -p, -w NUMBER,{}{}\n"
               "Compile with Freshet's include directory, and link with -lbrook.\n",
               original.summary, original.command, original.lines_help,
               &original == &amd ? " -pp" : "", ignored);
}

/// Reads options as the originals' getopt did: `-kA`, `-oPREFIX`, and in any order.
class Call {
public:
    Call(Api api, std::span<const std::string> words)
        : original_(api == Api::brookgpu ? &stanford : &amd), rest_(words) {
        request_.options.api = api;
        request_.options.exports = true;
        request_.options.explanation = Explanation::none;
        request_.options.line_directives = api == Api::brook_plus;
        request_.options.opencl_schedule = OpenClSchedule::both;
    }

    void carry_out() {
        while (!rest_.empty() && !is_answered_) read_word(next());
        if (is_answered_) return;
        if (request_.brook_files.size() != 1) wrong_call("give one Brook file");
        const fs::path input = request_.brook_files.front();
        const fs::path prefix = prefix_.value_or(fs::path(input).replace_extension());
        if (!prefix.has_filename()) wrong_call("-o takes a prefix of file names, as in -o built/x");
        request_.options.original_stem = prefix.filename().string();
        // The makefiles give -I. to the C++ compiler alone.
        request_.options.include_directories.emplace_back(".");

        const std::vector<Translation> translations = translate_inputs(request_, targets_);
        const fs::path directory = prefix.has_parent_path() ? prefix.parent_path() : ".";
        for (const GeneratedFile& file : translations.front().files) {
            if (same_file(directory / file.name, input)) {
                wrong_call("the output would overwrite the input '{}'", input.string());
            }
        }
        write_outputs(translations.front().files, directory);
        // Or make would find an unchanged file out of date for ever.
        for (const GeneratedFile& file : translations.front().files) touch(directory / file.name);
    }

private:
    std::string next() {
        std::string word = rest_.front();
        rest_ = rest_.subspan(1);
        return word;
    }

    void read_word(const std::string& word) {
        Options& options = request_.options;
        if (word == "--") {
            while (!rest_.empty()) request_.brook_files.emplace_back(next());
        } else if (word == "--help") {
            read_switches("h");
        } else if (word == "--version") {
            fmt::print("{} (Freshet) {}\n", original_->command, FRESHET_VERSION);
            is_answered_ = true;
        } else if (word == "--no-fuse") {
            options.fuse = false;
        } else if (word == "-Werror") {
            if (options.warnings == Warnings::shown) options.warnings = Warnings::errors;
        } else if (word.starts_with("--")) {
            wrong_call("'{}' is not an option", word);
        } else if (word.size() < 2 || word[0] != '-') {
            request_.brook_files.emplace_back(word);
        } else if (word != "-pp") {
            read_switches(word.substr(1));
        }
    }

    void read_switches(const std::string& letters) {
        for (std::size_t at = 0; at < letters.size(); ++at) {
            const char letter = letters[at];
            if (letter == 'h') {
                print_help(*original_);
                is_answered_ = true;
                return;
            }
            if (letter == 'l') {
                request_.options.line_directives = true;
            } else if (original_->ignored_switches.find(letter) == std::string_view::npos) {
                read_option(letter, letters.substr(at + 1));
                return;
            }
        }
    }

    void read_option(char letter, const std::string& joined) {
        const auto value = [&] {
            if (!joined.empty()) return joined;
            if (rest_.empty()) wrong_call("-{} needs a value", letter);
            return next();
        };
        const std::string upcoming = !joined.empty() || rest_.empty() ? joined : rest_.front();
        Options& options = request_.options;
        if (letter == 'o') {
            prefix_ = value();
        } else if (letter == 'p') {
            add_target(value());
        } else if (letter == 'D') {
            check_define(options.defines.emplace_back(value()));
        } else if (letter == 'I' || (letter == 'i' && fs::is_directory(upcoming))) {
            options.include_directories.emplace_back(value());
        } else if (letter == 'w' && !is_number(upcoming) && joined.empty()) {
            options.warnings = Warnings::hidden;
        } else if (letter == 'n') {
            if (value().find('l') != std::string::npos) options.line_directives = false;
        } else if (letter == 'w' ||
                   original_->ignored_with_value.find(letter) != std::string_view::npos) {
            value();
        } else if (letter != 'i' || original_ != &amd) {
            wrong_call("'-{}' is not an option", letter);
        }
    }

    static bool is_number(const std::string& word) {
        return !word.empty() && word.find_first_not_of("0123456789") == std::string::npos;
    }

    void add_target(const std::string& name) {
        if (name != "cuda" && !host::is_among(name, old_targets)) {
            wrong_call("'{}' is not a target; the targets are {} cuda", name, old_targets);
        }
        targets_.add(name);
    }

    const Original* original_;
    std::span<const std::string> rest_;
    Request request_;
    std::optional<fs::path> prefix_;
    /// What -lbrook has.
    Targets targets_{.opencl = FRESHET_HAS_OPENCL != 0};
    bool is_answered_ = false;
};

} // namespace

int brcc(Api api, const std::vector<std::string>& words) {
    return exit_status_of((api == Api::brookgpu ? stanford : amd).command,
                          [&] { Call(api, words).carry_out(); });
}

} // namespace freshet::cli
