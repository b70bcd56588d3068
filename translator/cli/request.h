// What the user asked for, once the command line has been checked.
#pragma once

#include "support/options.h"

#include <optional>

namespace freshet::cli {

enum class Command : std::uint8_t {
    translate,
    build,
    run,
    tune,
    explain,
    devices,
    flags,
    runtime,
    lsp
};

/// The CPU is always a target.
struct Targets {
    bool opencl = false;
    bool cuda = false;
    bool hip = false;
    bool mpi = false; ///< a layer over the others

    /// Takes a target, or a device such as opencl:1.
    void add(const std::string& name) {
        opencl = opencl || name.starts_with("opencl");
        cuda = cuda || name.starts_with("cuda");
        hip = hip || name.starts_with("hip");
    }
};

enum class Language : std::uint8_t { brook, cpp, c, unknown };

inline Language language_of(const std::filesystem::path& file) {
    const std::filesystem::path extension = file.extension();
    if (extension == ".br") return Language::brook;
    if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return Language::cpp;
    return extension == ".c" ? Language::c : Language::unknown;
}

struct Request {
    Command command = Command::translate;
    std::vector<std::filesystem::path> brook_files;
    std::vector<std::filesystem::path> host_files; ///< C and C++
    std::optional<Targets> targets;                ///< if -t was given
    Options options;                               ///< all but the targets
    std::filesystem::path output;
    std::filesystem::path tuning_file;
    std::filesystem::path depfile;
    std::string depfile_target;
    bool only_checks = false;

    std::string format = "text"; ///< of an explanation

    bool profiles = false;
    std::string trace;
    std::string device;
    std::vector<std::string> program_arguments;

    bool cflags = false;
    bool libs = false;

    [[nodiscard]] bool builds_library() const {
        return command == Command::build && output.extension() == ".so";
    }
};

} // namespace freshet::cli
