// Runs kernels on the calling thread and OpenMP's pool. A launch has finished when it returns.
#include "core/entry_cache.h"
#include "core/host_memory.h"
#include "core/process.h"

#include <algorithm>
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
        if (grid.worth_threads) {
            // Neighbouring tasks stay on one thread, so that each reads long runs of memory.
            const auto threads = static_cast<int>(thread_count());
            const Index batch = std::max(grid.groups / (Index{threads} * 16), Index{1});
            return with_threads([&] {
#pragma omp parallel for schedule(dynamic, batch) num_threads(threads)
                for (Index task = 0; task < grid.groups; ++task) run(task, arguments.data());
            });
        }
#endif
        for (Index task = 0; task < grid.groups; ++task) run(task, arguments.data());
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
