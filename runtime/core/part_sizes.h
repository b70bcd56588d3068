// How many elements go into a CPU's task, or a part of a reduction. `freshet explain` uses these
// too.
#pragma once

#include "freshet/geometry.h"

#include <algorithm>

namespace freshet {

inline Index divide_up(Index count, Index step) { return (count + step - 1) / step; }

/// CPU tasks begin at multiples of this, which keeps their blocks of lanes aligned.
inline constexpr Index task_granule = 64;
inline constexpr Index elements_per_gpu_thread = 16;
inline constexpr Index plenty_of_gpu_threads = Index{1} << 18U;

struct TaskCost {
    Index work;
    Index span; ///< if tuned
};

/// The fewest elements that repay handing them to another thread.
inline Index smallest_task(const TaskCost& cost) {
    if (cost.span > 0) return cost.span;
    constexpr Index operations_per_task = Index{1} << 17U;
    constexpr Index least_work = 4;
    const Index elements = operations_per_task / std::max(cost.work, least_work);
    return std::max(elements / task_granule, Index{1}) * task_granule;
}

/// The elements of each task, if `count` are shared among no more than `tasks`.
inline Index span_for(const TaskCost& cost, Index count, Index tasks) {
    if (cost.span > 0) return cost.span;
    return std::max(divide_up(count, tasks * task_granule) * task_granule, smallest_task(cost));
}

inline Index cpu_part(const TaskCost& cost, Index count) {
    // Short enough that a float sum's lanes lose little precision.
    constexpr Index longest_part = 16384;
    constexpr Index plenty_of_parts = 256;
    return std::min(span_for(cost, count, plenty_of_parts), longest_part);
}

/// The threads that reduce one part of `length` values together.
inline Index team_size(Index length, Index limit) {
    Index team = 1;
    while (team < limit && team * elements_per_gpu_thread < length) team *= 2;
    return team;
}

/// Each thread takes more than the least if that still fills the device, or if it saves a pass.
inline Index gpu_part(Index segments, Index length, Index team) {
    constexpr Index most = 4 * elements_per_gpu_thread;
    const bool is_large = segments * length >= most * plenty_of_gpu_threads;
    Index each = elements_per_gpu_thread;
    if (!is_large && length > most * team) return each * team;
    while (each < most && each * team < length) each *= 2;
    return each * team;
}

} // namespace freshet
