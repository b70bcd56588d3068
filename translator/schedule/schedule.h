// Schedules turn a launch's element function into entry points: loops, lanes and barriers, as
// kernel IR. docs/generated-code.md gives the parameters that the runtime passes to them.
#pragma once

#include "graph/plan.h"
#include "ir/interior.h"
#include "ir/shared_loops.h"
#include "ir/windows.h"
#include "support/tuning.h"

#include <functional>

namespace freshet::schedule {

enum class Machine : std::uint8_t {
    cpu_threads,    ///< a task is a call
    cpu_work_items, ///< a task is an OpenCL work-item
    gpu_groups,     ///< threads meet in local memory
    gpu_wavefronts, ///< and can shuffle registers among 32 lanes, of however many run together
    gpu_warps,      ///< and can wait for another group
};

inline bool runs_tasks(Machine machine) { return machine <= Machine::cpu_work_items; }

inline bool has_shuffles(Machine machine) { return machine >= Machine::gpu_wavefronts; }

/// A GPU's group of threads works on a tile: `items` elements for each of them.
struct Tiling {
    int group = 0;
    int items = 0; ///< odd, so that threads which each take a run use different banks of memory

    [[nodiscard]] int tile() const { return group * items; }
};

/// How a collective is carried out. As in freshet/collectives.h.
struct Stages {
    enum class Method : std::uint8_t { scan, filter, cursors, atomics, claims, sorting };

    Method method = Method::scan;
    Tiling tiling = {};
    Tiling offsets_tiling = {};
    std::string sorter = {}; ///< what the names of its sort's entry points start with

    [[nodiscard]] bool needs_offsets() const { return offsets_tiling.group > 0; }
};

/// How a launch's elements are shared out. As in freshet/launch.h, where 0 is the runtime's choice.
struct Sizes {
    int items = 0;
    int row_items = 0;
    int group = 0;
    int tile_width = 0;
    int tile_height = 0;
    int span = 0;
    int local_bytes = 0;
};

/// What a map's tiled entry keeps in shared memory: windows, or what loops gather.
struct Tiles {
    std::map<int, ir::Window> windows = {};
    ir::Windowed windowed = {};
    std::optional<ir::SharedLoops> loops = {};
};

/// What the runtime is told about a launch's entry points, on every machine.
struct Entries {
    std::string dense; ///< empty if the kernel needs positions, which only the general one has
    std::string general;
    int work = 0;
    bool rounds_positions = false; ///< it converts them to floats
    bool counts_in_ints = false;
    int group_size = 0;
    std::string combiner = {}; ///< for the later passes of reductions, if the launch has its own
    std::optional<ir::Interior> interior = {};
    Stages stages = {};
    bool is_small = false; ///< enough to be worth a copy that runs in lockstep
    bool is_light = false; ///< enough to be worth unrolling for a GPU thread's items
    Sizes sizes = {};
    std::optional<Tiles> tiles = {};
    int lanes = 0;             ///< of a CPU's lockstep copy, if tuned
    std::set<Knob> knobs = {}; ///< those that have a bearing on it
};

using SettingsOf = std::function<Settings(const graph::Launch&)>;

/// For each launch. Must come before gathers are lowered.
std::vector<Entries> describe_entries(const graph::Plan& plan, ir::Module& module,
                                      const SettingsOf& settings_of);

/// Needs outputs returned and gathers lowered.
void add_entries(ir::Module& module, const graph::Launch& launch, const Entries& entries,
                 Machine machine);

/// The name that the runtime finds an entry function by.
std::string entry_symbol(const ir::Function& entry);

} // namespace freshet::schedule
