// The translator as a library: a .br file in, text out. It writes no file and prints nothing.
#pragma once

#include "support/options.h"

#include <memory>
#include <optional>
#include <set>
#include <string_view>

namespace freshet {

namespace explain {
struct Analysis;
}

struct GeneratedFile {
    std::string name; ///< the input's file name and a suffix, such as blur.br.cl
    std::string text;

    bool operator==(const GeneratedFile&) const = default;
};

struct Tunable {
    std::string entry; ///< what the runtime's timings call it
    std::set<Knob> knobs;
};

struct Translation {
    bool succeeded = false;
    std::string diagnostics; ///< errors and warnings, ready to print
    std::vector<GeneratedFile> files;
    std::string explanation;
    std::shared_ptr<explain::Analysis> analysis; ///< if the options ask for a report
    std::string dump; ///< in place of files and explanation, if Options::dump_after asked
    std::vector<std::filesystem::path> files_read;
    std::map<std::string, Tunable> tunables; ///< by the name that a tuning file uses
};

Translation translate(const std::filesystem::path& input, const Options& options);

/// Translates `text` as if `input` held it.
Translation translate_text(const std::filesystem::path& input, std::string text,
                           const Options& options);

/// What Options::dump_after may be, in the order that the passes run.
std::vector<std::string> pass_names();

/// Whether `text` starts as a generated file does.
bool has_banner(std::string_view text);

} // namespace freshet
