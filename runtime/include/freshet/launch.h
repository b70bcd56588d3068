// What generated host code calls. docs/generated-code.md gives the entry points' parameters.
#pragma once

#include "freshet/arguments.h"
#include "freshet/call_checks.h"
#include "freshet/checks.h"
#include "freshet/cluster.h"
#include "freshet/collectives.h"
#include "freshet/devices.h"
#include "freshet/entry.h"
#include "freshet/execution_domain.h"
#include "freshet/iterator.h"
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

/// How a kernel's elements are shared out. Where one is 0, the runtime chooses.
struct Sizes {
    int items = 0;      ///< of a GPU thread in a map's dense entry point; 0 is 1
    int row_items = 0;  ///< and in its general one
    int group = 0;      ///< a GPU's threads in a group
    int tile_width = 0; ///< of a group's positions, if there is an entry point for tiles
    int tile_height = 0;
    int span = 0;        ///< the elements of a CPU's task
    int local_bytes = 0; ///< of one element's local variables, if they are many
};

/// What a kernel converts its positions to, where that can lose bits.
enum class Positions : std::uint8_t { exact, ints, floats, ints_and_floats };

/// A kernel or a fused group, and the names of its entry points. Either name may be null.
struct Kernel {
    const Program& (*program)();
    const char* operation; ///< for messages
    const char* dense;     ///< for whole streams of one shape
    const char* general;   ///< for any arguments
    int work;              ///< rough operations per element, which sets the size of CPU tasks
    Sizes sizes = {};
    Positions positions = {};
    int group_size = 0; ///< of the threads that share memory, if the kernel says
    /// If it was split, these run in its place. They end with a null entry.
    const SplitPass* passes = nullptr;
    const Collective* collective = nullptr;
    const Sharing* sharing = nullptr; ///< if it was translated with --mpi
};

/// Its address tells one shared library from another.
FRESHET_PRIVATE inline const char this_library = 0;

/// Lets .br files that have only the kernel's prototype launch it.
struct Export {
    /// `combiner` makes a reduction's later passes, if it does not make them itself.
    Export(const char* prototype, const Kernel& kernel, const Kernel* combiner = nullptr,
           const void* library = &this_library) noexcept;

    const Kernel* kernel;
    const Kernel* combiner;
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
/// `arguments` and then `operands`, which the later passes, by `combine`, take too. Those are the
/// reduce functions' own constants and gathers, and then the arguments of any work on the results.
/// If there is such work, it is what stores them.
void launch_reduction(const Kernel& kernel, const Site& site, const Shape& shape,
                      Arguments arguments, const Kernel& combine, Arguments operands,
                      std::initializer_list<UntypedTarget> targets);

/// For the profile: fused calls are about to run one by one.
void note_fallback(const char* operation, const Site& site);

/// Throws Error, for calls under `#pragma freshet fuse` that cannot share their sweep.
[[noreturn]] void refuse_to_unfuse(const char* operation, const Site& site);

} // namespace freshet
