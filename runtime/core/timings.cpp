#include "core/timings.h"

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

namespace freshet {
namespace {

const char* file_name() {
    static const char* const name = std::getenv("FRESHET_TIMINGS");
    return name;
}

struct Totals {
    std::mutex mutex;
    std::map<std::string, std::chrono::nanoseconds> by_kernel;
};

// Never destroyed, since a static destructor may launch a kernel.
Totals& totals() {
    static auto* const instance = new Totals;
    return *instance;
}

void write_totals() {
    const std::lock_guard lock(totals().mutex);
    std::ofstream file(file_name());
    for (const auto& [kernel, time] : totals().by_kernel)
        file << time.count() << ' ' << kernel << '\n';
}

} // namespace

bool are_timings_wanted() { return file_name() != nullptr; }

void time_launch(Device& device, const Kernel& kernel, const std::function<void()>& start) {
    [[maybe_unused]] static const int registered = std::atexit(write_totals);
    device.wait();
    const auto before = std::chrono::steady_clock::now();
    start();
    device.wait();
    const auto time = std::chrono::steady_clock::now() - before;
    if (!kernel.general) return;
    const std::lock_guard lock(totals().mutex);
    totals().by_kernel[kernel.general + std::string(" ") + kernel.program().name()] += time;
}

} // namespace freshet
