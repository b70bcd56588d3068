// Runs kernels on the calling thread and OpenMP's pool. A launch has finished when it returns.
#include "core/entry_cache.h"
#include "core/host_memory.h"
#include "core/process.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace freshet {
namespace {

Index thread_count() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

#ifdef _OPENMP
/// Each thread starts on the same part of every launch, so it finds in its own cache what the last
/// one left. It then helps with the others' parts.
template <typename Run>
void share_tasks(Index tasks, const Run& run) {
    struct alignas(64) Part {
        std::atomic<Index> taken{0};
    };
    const Index threads = thread_count();
    const Index batch = std::max(tasks / (threads * 16), Index{1});
    std::vector<Part> parts(static_cast<std::size_t>(threads));
    const auto take_from = [&](Index part) {
        std::atomic<Index>& taken = parts[static_cast<std::size_t>(part)].taken;
        const Index begin = tasks * part / threads;
        const Index end = tasks * (part + 1) / threads;
        while (begin + taken.load(std::memory_order_relaxed) < end) {
            const Index first = begin + taken.fetch_add(batch, std::memory_order_relaxed);
            run(first, std::min(first + batch, end));
        }
    };
    with_threads([&] {
#pragma omp parallel num_threads(threads)
        for (Index turn = 0; turn < threads; ++turn)
            take_from((omp_get_thread_num() + turn) % threads);
    });
}
#endif

class CpuDevice final : public Device {
public:
    [[nodiscard]] const Backend& backend() const override { return cpu_backend(); }
    [[nodiscard]] Index cores() const override { return thread_count(); }
    [[nodiscard]] bool shares_host_memory() const override { return true; }
    [[nodiscard]] bool uses_cpu_schedule(const Code& /*code*/) const override { return true; }

    void* allocate(std::size_t bytes) override { return allocate_on_host(bytes); }
    void release(void* buffer) noexcept override { release_on_host(buffer); }
    void clear(void* buffer, std::size_t bytes) override { std::memset(buffer, 0, bytes); }
    void copy(const Address& from, const Address& to, std::size_t bytes) override {
        upload(static_cast<std::byte*>(from.buffer) + from.offset, to.buffer, to.offset, bytes);
    }
    void upload(const void* from, void* buffer, std::size_t offset, std::size_t bytes) override {
        std::memcpy(static_cast<std::byte*>(buffer) + offset, from, bytes);
    }
    void download(void* buffer, std::size_t offset, std::size_t bytes, void* to) override {
        std::memcpy(to, static_cast<std::byte*>(buffer) + offset, bytes);
    }

    Entry find(const Code& code, const char* name) override {
        return entries_.get(code, name,
                            [&] { return Entry{find_in_table(code.cpu_entries, name)}; });
    }

    void launch(const Entry& entry, const Grid& grid, std::vector<Slot>& slots) override {
        const auto run = entry.cpu->run;
        const std::vector<void*> arguments = addresses(slots);
#ifdef _OPENMP
        if (grid.worth_threads)
            return share_tasks(grid.groups,
                               [&](Index first, Index end) { run(first, end, arguments.data()); });
#endif
        run(0, grid.groups, arguments.data());
    }

    void wait() override {}

private:
    EntryCache entries_;
};

std::vector<DeviceInfo> list_cpus() {
    const Index threads = thread_count();
    return {{"cpu", "C++ kernels on " + std::to_string(threads) +
                        (threads == 1 ? " thread" : " threads")}};
}

std::unique_ptr<Device> open_cpu(std::size_t /*index*/) { return std::make_unique<CpuDevice>(); }

} // namespace

const Backend& cpu_backend() {
    static constexpr Backend backend{"cpu", list_cpus, open_cpu};
    return backend;
}

} // namespace freshet
