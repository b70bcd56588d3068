#pragma once

#include "support/budget.h"
#include "support/tuning.h"

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace freshet {

enum class OpenClSchedule : std::uint8_t { gpu, cpu, both };

enum class Warnings : std::uint8_t { shown, hidden, errors };

/// How host code sees streams and kernels.
enum class Api : std::uint8_t { native, brookgpu, brook_plus };

enum class Explanation : std::uint8_t { none, text, report };

struct Options {
    // CPU kernels are always written.
    bool opencl = true;
    bool cuda = false;
    bool hip = false;
    OpenClSchedule opencl_schedule = OpenClSchedule::gpu;

    Api api = Api::native;
    /// If not empty, the output is the files that the original compiler of `api` wrote, and their
    /// names start with this.
    std::string original_stem;

    /// Whether to add an interface for C, and a description of the entry points.
    bool c_interface = false;
    bool manifest = false;

    bool fuse = true;
    bool fast_math = false;
    /// Whether kernels report their mistakes. Nothing is then fused or split.
    bool checked = false;
    /// Whether streams may be spread over MPI's ranks.
    bool mpi = false;
    /// Of one pass of a kernel. Those that are 0 are the targets' own.
    Counts limits;
    Tuning tuning;
    std::string tuning_name; ///< of its file, for the banner
    /// Whether the files point compilers and debuggers at the .br file.
    bool line_directives = false;
    /// Whether other files may call the kernels and host functions of a file that defines main.
    bool exports = false;

    std::vector<std::filesystem::path> include_directories;
    std::vector<std::string> defines; ///< NAME or NAME=VALUE

    Warnings warnings = Warnings::shown;
    bool colours_diagnostics = false;
    /// A report is all that the other formats and an editor need.
    Explanation explanation = Explanation::text;
    /// Whether to stop before kernels are scheduled, with no files.
    bool only_analyses = false;
    bool explains_lanes = true; ///< which takes as long as scheduling
    /// A pass after which to stop and give the program's text form.
    std::string dump_after;
};

} // namespace freshet
