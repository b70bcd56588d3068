#include "cli/flags.h"

#include "cli_config.h"

#include <string_view>

namespace freshet::cli {
namespace {

constexpr const char* standard = "-std=c++17";
constexpr bool has_openmp = FRESHET_HAS_OPENMP != 0;

std::string include_flag(const Installation& installation) {
    return "-I" + installation.include_directory().string();
}

} // namespace

Words host_flags(const Installation& installation) {
    return {standard, include_flag(installation), "-O2"};
}

Words kernel_flags(const Installation& installation, bool fast_math) {
    Words flags{standard, include_flag(installation), "-O3", "-march=native"};
    // Without these two, g++ leaves a loop scalar if it holds a square root or a comparison.
    append(flags, {"-fno-math-errno", "-fno-trapping-math"});
    flags.emplace_back(fast_math ? "-ffp-contract=fast" : "-ffp-contract=off");
    if (has_openmp) flags.emplace_back("-fopenmp");
    return flags;
}

Words nvcc_flags(bool fast_math, bool for_this_gpu) {
    Words flags{standard, "-O3", fast_math ? "-fmad=true" : "-fmad=false"};
    if (for_this_gpu) flags.emplace_back("-arch=native");
    return flags;
}

Words mpi_flags() { return {FRESHET_MPI_CFLAGS}; }

Words link_flags(const Installation& installation, Targets targets) {
    Words flags;
    for (const auto& library : installation.libraries(targets)) flags.push_back(library.string());
    if (targets.opencl) flags.emplace_back("-lOpenCL");
    if (targets.cuda) append(flags, {"-L" FRESHET_CUDA_LIBDIR, "-lcudart_static", "-ldl", "-lrt"});
    if (targets.hip) flags.emplace_back("-lamdhip64");
    if (targets.mpi) append(flags, {FRESHET_MPI_LIBS});
    if (has_openmp) flags.emplace_back("-fopenmp");
    flags.emplace_back("-pthread");
    return flags;
}

std::string shell_line(const Words& words) {
    constexpr std::string_view special = " \t\"#$&'()*;<>?[\\]`{|}!";
    std::string line;
    for (const std::string& word : words) {
        if (!line.empty()) line += ' ';
        for (const char c : word) {
            if (special.find(c) != std::string_view::npos) line += '\\';
            line += c;
        }
    }
    return line;
}

} // namespace freshet::cli
