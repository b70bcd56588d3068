// What generated host code calls.
#pragma once

#include "freshet/arguments.h"
#include "freshet/call_checks.h"
#include "freshet/checks.h"
#include "freshet/cluster.h"
#include "freshet/collectives.h"
#include "freshet/devices.h"
#include "freshet/driver.h"
#include "freshet/entry.h"
#include "freshet/execution_domain.h"
#include "freshet/iterator.h"
#include "freshet/library/drivers.h"
#include "freshet/sharing.h"
#include "freshet/split.h"
#include "freshet/views.h"

#include <array>
#include <initializer_list>

namespace freshet {

enum class Schedules : std::uint8_t { gpu = 1, cpu = 2, both = 3 };

/// A program's kernels for one back end. Tables and source end with a null entry.
struct Code {
    const Backend* backend = nullptr;
    const CpuEntry* cpu_entries = nullptr;
    const CudaEntry* cuda_entries = nullptr;
    const char* const* opencl_source = nullptr;
    Schedules schedules = Schedules::cpu;
};

inline Code cpu_code(const CpuEntry* entries) {
    return {&cpu_backend(), entries, nullptr, nullptr, Schedules::cpu};
}
inline Code cuda_code(const CudaEntry* entries) {
    return {&cuda_backend(), nullptr, entries, nullptr, Schedules::gpu};
}
inline Code hip_code(const CudaEntry* entries) {
    return {&hip_backend(), nullptr, entries, nullptr, Schedules::gpu};
}
inline Code opencl_code(const char* const* source, Schedules schedules) {
    return {&opencl_backend(), nullptr, nullptr, source, schedules};
}

/// The kernels of one .br file. Constructing it makes its back ends available.
class Program {
public:
    Program(const char* name, std::initializer_list<Code> code,
            const Check* checks = nullptr) noexcept;

    [[nodiscard]] const char* name() const { return name_; }
    /// Null unless it is a checked build.
    [[nodiscard]] const Check* checks() const { return checks_; }
    [[nodiscard]] const Code* code_for(const Backend& backend) const;

private:
    const char* name_;
    const Check* checks_;
    std::array<Code, 4> code_{};
};

/// The arguments that a kernel's entry points were written for. The translator leaves out the code
/// for any others if it expects none, and the runtime copies such streams if they come after all.
enum class Takes : std::uint8_t {
    anything,
    aligned, ///< whole streams of one shape
    dense,   ///< those, visited in the order that they lie in memory
};

/// What a kernel converts its positions to, where that can lose bits.
enum class Positions : std::uint8_t { exact, ints, floats, ints_and_floats };

/// A kernel or a fused group.
struct Kernel {
    const Program& (*program)();
    const char* operation; ///< for messages
    drivers::Drivers drivers;
    Takes takes = {};
    const char* name = nullptr; ///< in a tuning file, if that is not `operation`
    Positions positions = {};
    int group_size = 0;  ///< of the threads that share memory, if the kernel says
    int local_bytes = 0; ///< of one element's local variables, if they are many
    /// Under MPI, the later passes of a reduction. For a kernel that may push several values for an
    /// element, the sums of their counts.
    drivers::Drivers follow_up = {};
    /// If it was split, the driver of the passes that run in its place.
    void (*passes)(Passes&) = nullptr;
    const Sharing* sharing = nullptr; ///< if it was translated with --mpi
};

/// Its address tells one shared library from another.
FRESHET_PRIVATE inline const char this_library = 0;

/// Lets .br files that have only the kernel's prototype launch it.
struct Export {
    Export(const char* prototype, const Kernel& kernel,
           const void* library = &this_library) noexcept;

    const Kernel* kernel;
    const void* library;
};

/// Throws Error unless exactly one file exports this: of this library, or else of the program.
const Export& imported(const char* prototype, const Site& site,
                       const void* library = &this_library);

/// Runs `kernel` once per element of its outputs, else of its inputs, else of what it scatters to.
void launch_map(const Kernel& kernel, const Site& site, Arguments arguments);
/// The same, once per element of `shape`.
void launch_map(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments);

/// Reduces the values that `kernel` makes over `shape`, one for each target. Its first pass takes
/// `arguments` and then `operands`, which the later passes take too. Those are the reduce
/// functions' own constants and gathers, and then the arguments of any work on the results. If
/// there is such work, it is what stores them.
void launch_reduction(const Kernel& kernel, const Site& site, const Shape& shape,
                      Arguments arguments, std::initializer_list<UntypedTarget> targets,
                      Arguments operands = {});

/// For the profile: fused calls are about to run one by one.
void note_fallback(const char* operation, const Site& site);

/// Throws Error, for calls under `#pragma freshet fuse` that cannot share their sweep.
[[noreturn]] void refuse_to_unfuse(const char* operation, const Site& site);

} // namespace freshet
