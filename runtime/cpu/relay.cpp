#include "cpu/relay.h"

#include "core/process.h"

#include <atomic>
#include <thread>

namespace freshet {

void run_relay(Index tasks, const Task& first, const Task& link, const Task& last) {
    constexpr std::size_t cache_line = 64;
    alignas(cache_line) std::atomic<Index> taken{0};
    alignas(cache_line) std::atomic<Index> linked{0};
    const auto take_tasks = [&] {
#ifdef _OPENMP
#pragma omp parallel if (tasks > 1)
#endif
        for (Index task = taken++; task < tasks; task = taken++) {
            first(task);
            while (linked.load(std::memory_order_acquire) != task) std::this_thread::yield();
            link(task);
            linked.store(task + 1, std::memory_order_release);
            last(task);
        }
    };
    tasks > 1 ? with_threads(take_tasks) : take_tasks();
}

} // namespace freshet
