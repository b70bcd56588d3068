// The kinds of machine that schedules are written for, and what each can do.
#pragma once

#include "ir/lanes/facts.h"

#include <array>
#include <cstdint>

namespace freshet::schedule {

enum class Machine : std::uint8_t {
    cpu_threads,    ///< C++
    cpu_work_items, ///< OpenCL on a CPU
    gpu_groups,     ///< OpenCL on a GPU
    gpu_wavefronts, ///< HIP
    gpu_warps,      ///< CUDA
};

struct MachineFacts {
    bool runs_tasks = false;   ///< with loops over SIMD lanes. Otherwise it runs groups of threads
    bool calls_tasks = false;  ///< a task is a call, which is given its number
    bool has_shuffles = false; ///< among 32 lanes, of however many run together
    bool groups_may_wait = false; ///< for another that has started
    /// As many as keep a matrix product's sums in registers. With AVX2, OpenCL needs fewer for a
    /// row.
    int rows_sharing_loads = 0;
    ir::LaneFacts lanes = {};
};

constexpr MachineFacts facts_of(Machine machine) {
    constexpr auto all = std::to_array<MachineFacts>({
        {.runs_tasks = true,
         .calls_tasks = true,
         .rows_sharing_loads = 4,
         .lanes = {.follow_registers = true,
                   .resize_flat = true,
                   .turn_tiles = true,
                   .load_runs = true,
                   .move_structs = true}},
        {.runs_tasks = true, .rows_sharing_loads = 6, .lanes = {.pad_triples = true}},
        {},
        {.has_shuffles = true},
        {.has_shuffles = true, .groups_may_wait = true},
    });
    return all.at(static_cast<std::size_t>(machine));
}

constexpr bool runs_tasks(Machine machine) { return facts_of(machine).runs_tasks; }
constexpr bool has_shuffles(Machine machine) { return facts_of(machine).has_shuffles; }

} // namespace freshet::schedule
