#include "core/process.h"

#include <atomic>
#include <cstdlib>

#ifndef _WIN32
#include <pthread.h>
#endif
#ifdef _OPENMP
#include <thread>
#endif

namespace freshet {
namespace {

std::atomic<int>& forks() {
    static std::atomic<int> count{0};
    return count;
}

std::atomic<bool>& is_torn_down() {
    static std::atomic<bool> flag{false};
    return flag;
}

} // namespace

int fork_depth() {
#ifndef _WIN32
    [[maybe_unused]] static const int counts = pthread_atfork(nullptr, nullptr, [] { ++forks(); });
#endif
    return forks();
}

// What is registered last runs first.
void expect_teardown() {
    std::atexit([] { is_torn_down() = true; });
}

bool drivers_are_gone() { return is_torn_down(); }

void with_threads(const std::function<void()>& work) {
#ifdef _OPENMP
    if (fork_depth() > 0) return std::thread(work).join();
#endif
    work();
}

} // namespace freshet
