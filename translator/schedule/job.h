// A job is what a schedule is given: a nest, the shapes that it is likely to meet, and the sizes
// and copies of its kernel that were chosen for it. All of that holds on every machine.
#pragma once

#include "ir/interior.h"
#include "ir/shared_loops.h"
#include "ir/turned_tiles.h"
#include "nest/forecast.h"
#include "support/tuning.h"

#include <functional>

namespace freshet::schedule {

/// A GPU's group of threads works on a tile: `items` elements for each of them.
struct Tiling {
    int group = 0;
    int items = 0; ///< odd, so that threads which each take a run use different banks of memory

    [[nodiscard]] int tile() const { return group * items; }
};

/// How a job's elements are shared out. What is 0 has not been chosen, or has no bearing.
struct Sizes {
    int items = 0;     ///< of a GPU's thread in a dense entry point
    int row_items = 0; ///< and in a general one
    int group = 0;     ///< a GPU's threads in a group
    int tile_width = 0;
    int tile_height = 0;
    int span = 0;              ///< the elements of a CPU's task, if tuned
    int lanes = 0;             ///< of a CPU's widest block, if tuned
    int declared_group = 0;    ///< by a kernel whose threads share memory
    Tiling tiling = {};        ///< of a collective
    std::set<Knob> knobs = {}; ///< those that have a bearing on it
};

/// What one element takes.
struct Weight {
    int work = 0;
    int task_work = 0;     ///< that sets the size of a CPU's tasks
    int local_bytes = 0;   ///< of its variables, if they are many
    bool is_light = false; ///< enough to be worth unrolling for a GPU thread's items
};

/// What the nest's functions do with the position that they are at.
struct Positions {
    bool are_needed = false; ///< so it has no dense entry point
    bool become_floats = false;
    bool become_ints = false;
    bool are_transposed = false; ///< to read a gather
    /// By binding, how many rows and planes past the position a stencil reads its gather.
    std::map<int, std::array<int, 2>> leads = {};
};

/// What a map's tiled entry keeps in shared memory: windows, or what loops gather.
struct Tiles {
    std::map<int, ir::Window> windows = {};
    ir::Windowed windowed = {};
    std::optional<ir::SharedLoops> loops = {};
};

/// The copies of a map's kernel that update tables of a task's own, in place of its scatters.
struct Tallies {
    ir::Operator op;
    std::string element;
    std::string interior; ///< or the same, if it has none
};

/// The arguments that a job's entry points are written for. The runtime copies any others.
enum class Takes : std::uint8_t { anything, aligned, dense };

struct Job {
    nest::Nest nest = {}; ///< empty if another file has it
    nest::Forecast forecast = {};

    std::string name = {};   ///< that those of its entry points start with
    std::string sorter = {}; ///< and those of its sort's functions
    Takes takes = Takes::anything;
    Weight weight = {};
    Positions positions = {};
    Sizes sizes = {};
    std::optional<ir::Interior> interior = {};
    std::optional<ir::Interior> guessed_interior = {}; ///< of a map, if that is another
    std::optional<Tiles> tiles = {};
    std::optional<Tallies> tallies = {};
    std::optional<ir::TurnedTiles> turned_tiles = {}; ///< of a map, from its interior if it has one
};

using SettingsOf = std::function<Settings(const nest::Nest&)>;

/// Completes jobs that have only a nest and a forecast. Must come before gathers are lowered.
void prepare_jobs(std::vector<Job>& jobs, ir::Module& module, const SettingsOf& settings_of);

/// Makes the last pass of a reduction that was split group its operands as the whole would.
void cut_like(Job& last_pass, const Job& whole);

} // namespace freshet::schedule
