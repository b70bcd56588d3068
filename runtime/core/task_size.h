#pragma once

#include "core/pass.h"

namespace freshet {

/// Several tasks a core even out kernels whose elements differ in cost.
inline constexpr Index tasks_per_core = 16;

inline TaskCost cost_of(const Kernel& kernel) { return {kernel.work, kernel.sizes.span}; }
inline Index smallest_task(const Kernel& kernel) { return smallest_task(cost_of(kernel)); }
inline Index span_for(const Kernel& kernel, Index count, Index tasks) {
    return span_for(cost_of(kernel), count, tasks);
}

/// Whether a second thread would have enough to do.
inline bool is_worth_threads(const Kernel& kernel, Index count) {
    return count >= 2 * smallest_task(kernel);
}

} // namespace freshet
