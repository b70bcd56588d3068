#include "cli/installation.h"

#include "cli/errors.h"
#include "cli/files.h"
#include "cli_config.h"

#include <fstream>

namespace freshet::cli {
namespace {

constexpr const char* core_library = "libfreshet.a";
constexpr const char* opencl_library = "libfreshet-opencl.a";
constexpr const char* cuda_library = "libfreshet-cuda.a";
constexpr const char* hip_library = "libfreshet-hip.a";
constexpr const char* mpi_library = "libfreshet-mpi.a";

fs::path relocated(const fs::path& configured, const fs::path& bin_directory) {
    return (bin_directory / configured.lexically_relative(FRESHET_BINDIR)).lexically_normal();
}

fs::path next_line(std::istream& lines) {
    std::string line;
    std::getline(lines, line);
    return line;
}

} // namespace

Installation::Installation() {
    const fs::path bin_directory = fs::read_symlink("/proc/self/exe").parent_path();
    if (std::ifstream marker{bin_directory / "freshet-uninstalled"}) {
        include_ = next_line(marker);
        libraries_ = next_line(marker);
        sources_ = include_.parent_path();
    } else {
        include_ = relocated(FRESHET_INCLUDEDIR, bin_directory);
        libraries_ = relocated(FRESHET_LIBDIR, bin_directory);
        sources_ = relocated(FRESHET_SOURCEDIR, bin_directory);
    }
    for (const fs::path& part : {include_ / "freshet/brook.h", libraries_ / core_library}) {
        if (!fs::exists(part)) {
            give_up("this installation is incomplete: '{}' is missing", part.string());
        }
    }
}

std::vector<fs::path> Installation::libraries(Targets targets) const {
    std::vector<fs::path> libraries;
    if (targets.mpi) libraries.push_back(libraries_ / mpi_library);
    if (targets.opencl) libraries.push_back(libraries_ / opencl_library);
    if (targets.cuda) libraries.push_back(libraries_ / cuda_library);
    if (targets.hip) libraries.push_back(libraries_ / hip_library);
    libraries.push_back(libraries_ / core_library);
    return libraries;
}

Targets Installation::targets() const {
    // A library may be left over from an installation with other options.
    constexpr Targets built{FRESHET_HAS_OPENCL != 0, FRESHET_HAS_CUDA != 0, FRESHET_HAS_HIP != 0,
                            FRESHET_HAS_MPI != 0};
    return {built.opencl && fs::exists(libraries_ / opencl_library),
            built.cuda && fs::exists(libraries_ / cuda_library),
            built.hip && fs::exists(libraries_ / hip_library),
            built.mpi && fs::exists(libraries_ / mpi_library)};
}

void Installation::require(Targets wanted) const {
    const auto check = [](bool is_missing, const char* target) {
        if (!is_missing) return;
        give_up("this installation has no {0} back end; build Freshet with -D{0}=enabled", target);
    };
    const Targets present = targets();
    check(wanted.opencl && !present.opencl, "opencl");
    check(wanted.cuda && !present.cuda, "cuda");
    check(wanted.hip && !present.hip, "hip");
    check(wanted.mpi && !present.mpi, "mpi");
}

fs::path nvcc_path() { return FRESHET_NVCC; }

} // namespace freshet::cli
