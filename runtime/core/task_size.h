#pragma once

#include "core/pass.h"

#include <algorithm>

namespace freshet {

/// CPU tasks begin at multiples of this, which keeps their blocks of lanes aligned.
constexpr Index task_granule = 64;

/// Several tasks a core even out kernels whose elements differ in cost.
constexpr Index tasks_per_core = 16;

/// The fewest elements that repay handing them to another thread.
inline Index smallest_task(const Kernel& kernel) {
    if (kernel.sizes.span > 0) return kernel.sizes.span;
    constexpr Index operations_per_task = Index{1} << 17U;
    constexpr Index least_work = 4;
    const Index elements = operations_per_task / std::max<Index>(kernel.work, least_work);
    return std::max(elements / task_granule, Index{1}) * task_granule;
}

/// Whether a second thread would have enough to do.
inline bool is_worth_threads(const Kernel& kernel, Index count) {
    return count >= 2 * smallest_task(kernel);
}

/// The elements of each task, if `count` are shared among no more than `tasks`.
inline Index span_for(const Kernel& kernel, Index count, Index tasks) {
    if (kernel.sizes.span > 0) return kernel.sizes.span;
    return std::max(divide_up(count, tasks * task_granule) * task_granule, smallest_task(kernel));
}

} // namespace freshet
