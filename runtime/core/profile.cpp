#include "core/profile.h"

#include "core/layer.h"
#include "core/profile_report.h"
#include "cpu/relay.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <mutex>

namespace freshet {
namespace profile {
namespace {

constexpr std::size_t most_events = 1'000'000;

const char* setting(const char* name) {
    const char* value = std::getenv(name);
    return value && *value != '\0' && std::string_view(value) != "0" ? value : nullptr;
}

double now() {
    static const auto start = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct State {
    const bool prints = setting("FRESHET_PROFILE") != nullptr;
    const char* const trace = setting("FRESHET_TRACE");
    const char* const timings = setting("FRESHET_TIMINGS");
    std::mutex mutex;
    Report report;
    std::size_t threads = 0;
    std::string last_write; ///< its place, if the last transfer was one
};

// Never destroyed, since a static destructor may launch a kernel.
State& state() {
    static auto* const instance = new State;
    return *instance;
}

void write_reports() {
    if (!speaks_for_all()) return;
    const std::lock_guard lock(state().mutex);
    std::fflush(stdout);
    if (state().prints) state().report.print_table(stderr);
    if (state().trace) state().report.write_trace(state().trace);
    if (state().timings) state().report.write_timings(state().timings);
}

/// In bytes read and written a second.
double measure_bandwidth(Device& device) {
    constexpr std::size_t bytes = std::size_t{64} << 20U;
    constexpr std::size_t piece = std::size_t{1} << 20U;
    constexpr int rounds = 3;
    // Not from the pool, whose peak is the program's own.
    const auto release = [&](void* buffer) { device.release(buffer); };
    const std::unique_ptr<void, decltype(release)> from(device.allocate(bytes), release);
    const std::unique_ptr<void, decltype(release)> to(device.allocate(bytes), release);
    device.clear(from.get(), bytes);
    double least = 1e9;
    for (int round = 0; round < rounds; ++round) {
        device.wait();
        const double start = now();
        if (device.shares_host_memory()) {
            const auto nothing = [](Index /*task*/) {};
            run_relay(bytes / piece, nothing, nothing, [&](Index task) {
                device.copy({from.get(), task * piece}, {to.get(), task * piece}, piece);
            });
        } else {
            device.copy({from.get()}, {to.get()}, bytes);
        }
        device.wait();
        least = std::min(least, now() - start);
    }
    return 2 * bytes / least;
}

std::string place_of(const Site& site) {
    return site.file ? site.file + (':' + std::to_string(site.line)) : "a call from C++";
}

Row& add_call(const char* operation, const Site& site, double bytes) {
    Device& device = current_device();
    const std::lock_guard lock(state().mutex);
    Row& row = state().report.rows[{place_of(site), operation}];
    row.place = place_of(site);
    row.operation = operation;
    ++row.calls;
    row.bytes += bytes;
    if (!state().prints) return row;
    const auto [bandwidth, is_new] = state().report.bandwidths.try_emplace(device.backend().name);
    if (is_new) bandwidth->second = measure_bandwidth(device);
    row.seconds_to_copy += bytes / bandwidth->second;
    return row;
}

double add_time(Row& row, const char* entry, Device& device, const std::function<void()>& work) {
    device.wait();
    const double start = now();
    work();
    device.wait();
    const double seconds = now() - start;
    const std::lock_guard lock(state().mutex);
    thread_local const std::size_t thread = ++state().threads;
    row.seconds += seconds;
    ++row.launches;
    if (state().trace && state().report.events.size() < most_events)
        state().report.events.push_back({&row, entry, start, seconds, thread});
    return seconds;
}

Row*& thread_row() {
    thread_local Row* row = nullptr;
    return row;
}

} // namespace

bool is_on() {
    static const bool answer =
        (state().prints || state().trace || state().timings) && std::atexit(write_reports) == 0;
    return answer;
}

void begin_sweep(const Kernel& kernel, const Site& site, const Shape& shape,
                 const std::vector<Argument>& arguments) {
    double bytes = 0;
    for (const Argument& each : arguments) {
        if (!each.is_stream()) continue;
        const int directions = each.access() == Argument::Access::update ? 2 : 1;
        bytes += static_cast<double>(directions *
                                     std::min(each.stream().shape().count(), shape.count())) *
                 static_cast<double>(each.stream().element_size());
    }
    thread_row() = &add_call(kernel.operation, site, bytes);
}

void time_launch(Device& device, const Kernel& kernel, const char* entry,
                 const std::function<void()>& start) {
    if (!thread_row()) thread_row() = &add_call(kernel.operation, {}, 0);
    const double seconds = add_time(*thread_row(), entry, device, start);
    const std::string name = kernel.name ? kernel.name : kernel.operation;
    const std::lock_guard lock(state().mutex);
    state().report.seconds_by_kernel[name + ' ' + kernel.program().name()] += seconds;
}

void time_transfer(const char* operation, const Site& site, std::size_t bytes,
                   const std::function<void()>& transfer) {
    Row& row = add_call(operation, site, static_cast<double>(bytes));
    add_time(row, nullptr, current_device(), transfer);
    const std::lock_guard lock(state().mutex);
    row.is_transfer = true;
    const bool is_write = row.operation == "streamWrite";
    if (!is_write && !state().last_write.empty())
        ++state().report.round_trips[{state().last_write, row.place}];
    state().last_write = is_write ? row.place : "";
}

void note_stand_ins(const char* operation, const Site& site) {
    if (!is_on()) return;
    const std::lock_guard lock(state().mutex);
    ++state().report.stand_ins[{place_of(site), operation}];
}

void note_exchange(const char* operation, const Site& site, std::size_t bytes, double seconds) {
    const std::lock_guard lock(state().mutex);
    Exchanges& all = state().report.exchanges[{place_of(site), operation}];
    ++all.calls;
    all.bytes += bytes;
    all.seconds += seconds;
}

} // namespace profile

void note_fallback(const char* operation, const Site& site) {
    if (!profile::is_on()) return;
    const std::lock_guard lock(profile::state().mutex);
    ++profile::state().report.fallbacks[{profile::place_of(site), operation}];
}

} // namespace freshet
