// A schedule turns a launch's element function into entry points, with their loops, lanes and
// barriers, and into the driver that launches them. Both are kernel IR, and one file writes both,
// so a size or a parameter stands once, and the runtime need not know of it.
#pragma once

#include "graph/forecast.h"
#include "ir/interior.h"
#include "ir/shared_loops.h"
#include "ir/windows.h"
#include "schedule/machine.h"
#include "support/tuning.h"

#include <functional>

namespace freshet::schedule {

/// A GPU's group of threads works on a tile: `items` elements for each of them.
struct Tiling {
    int group = 0;
    int items = 0; ///< odd, so that threads which each take a run use different banks of memory

    [[nodiscard]] int tile() const { return group * items; }
};

/// How a launch's elements are shared out. What is 0 has not been chosen, or has no bearing.
struct Sizes {
    int items = 0;     ///< of a GPU's thread in a dense entry point
    int row_items = 0; ///< and in a general one
    int group = 0;     ///< a GPU's threads in a group
    int tile_width = 0;
    int tile_height = 0;
    int span = 0;        ///< the elements of a CPU's task, if tuned
    int local_bytes = 0; ///< of one element's variables, if they are many
};

/// What a map's tiled entry keeps in shared memory: windows, or what loops gather.
struct Tiles {
    std::map<int, ir::Window> windows = {};
    ir::Windowed windowed = {};
    std::optional<ir::SharedLoops> loops = {};
};

/// The arguments that a launch's entry points are written for. The runtime copies any others.
enum class Takes : std::uint8_t { anything, aligned, dense };

/// What holds for a launch's entry points on every machine.
struct Entries {
    std::string name = {}; ///< that theirs start with
    graph::Forecast forecast = {};
    Takes takes = Takes::anything;
    bool needs_positions = false; ///< so it has no dense entry point
    int work = 0;
    int task_work = 0;             ///< that sets the size of a CPU's tasks
    bool rounds_positions = false; ///< it converts them to floats
    bool counts_in_ints = false;
    int group_size = 0;
    std::optional<ir::Interior> interior = {};
    Tiling tiling = {};      ///< of a collective
    std::string sorter = {}; ///< what the names of its sort's functions start with
    bool is_small = false;   ///< enough to be worth a copy that runs in lockstep
    bool is_light = false;   ///< enough to be worth unrolling for a GPU thread's items
    Sizes sizes = {};
    std::optional<Tiles> tiles = {};
    int lanes = 0;             ///< of a CPU's lockstep copy, if tuned
    std::set<Knob> knobs = {}; ///< those that have a bearing on it
};

using SettingsOf = std::function<Settings(const graph::Launch&)>;

/// For each launch. Must come before gathers are lowered.
std::vector<Entries> describe_entries(const graph::Plan& plan,
                                      const std::vector<graph::Forecast>& forecasts,
                                      ir::Module& module, const SettingsOf& settings_of);

/// Makes the last pass of a reduction that was split group its operands as the whole would.
void cut_like(Entries& last_pass, const Entries& whole, const graph::Launch& launch);

/// What an entry point needs from its driver for one parameter.
struct Need {
    ir::Var variable;
    int port = graph::none; ///< of the operand that it is, or whose layout it is
    bool is_layout = false;
    std::string key = {};   ///< that the driver knows it by, if it has no port
    bool is_packed = false; ///< with the other such, in memory
};

/// Where the schedules of one machine write.
struct Scheduling {
    ir::Module& kernels;
    ir::Module& drivers;
    Machine machine;
    /// One driver serves all the kinds of GPU that the program is translated for.
    std::set<Machine> gpus = {};
    std::int64_t argument_bytes = 0; ///< that an entry point may take, or 0 for any number
    bool writes_entries = true;      ///< or else only drivers, whose launches have no arguments
    std::map<std::string, std::vector<Need>> needs = {}; ///< by entry point
};

/// Adds the launch's entry points and its driver. Needs outputs returned and gathers lowered.
void add_launch(Scheduling& scheduling, const graph::Launch& launch, const Entries& entries);

// The names of drivers, in their module.
std::string driver_of(const Entries& entries, Machine machine);
/// The one that the runtime may start after that, or nothing.
std::string follow_up_of(const graph::Launch& launch, const Entries& entries, bool is_for_mpi,
                         Machine machine);

/// What an entry point or a driver is called in its file.
std::string entry_symbol(const ir::Function& entry);

} // namespace freshet::schedule
