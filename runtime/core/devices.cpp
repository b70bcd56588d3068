// Which device a thread runs on.
#include "brook/runtime_names.h"
#include "core/checking.h"
#include "core/device.h"
#include "core/failure.h"
#include "core/layer.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

namespace freshet {
namespace {

struct Registry {
    std::mutex mutex;
    std::vector<const Backend*> backends{&cpu_backend()};
    std::map<std::pair<std::string, std::size_t>, std::unique_ptr<Device>> opened;
    const char* preferred = nullptr;
};

Registry& registry() {
    static auto* const instance = new Registry;
    return *instance;
}

[[noreturn]] void refuse_after_fork(const Backend& backend) {
    throw Failure(std::string("a child cannot use ") + backend.name +
                  " after fork, because its parent had started the driver; fork before the first "
                  "stream operation, or use the cpu");
}

/// Listing a driver's devices starts it. Throws Failure.
std::vector<DeviceInfo> devices_of(const Backend& backend) {
    if (&backend == &cpu_backend()) return backend.list();
    struct Starts {
        std::mutex mutex;
        std::map<const Backend*, int> fork_depths;
    };
    static auto* const starts = new Starts;
    const std::lock_guard lock(starts->mutex);
    if (starts->fork_depths.try_emplace(&backend, fork_depth()).first->second != fork_depth())
        refuse_after_fork(backend);
    return backend.list();
}

const Backend* find_backend(const std::string& name) {
    for (const Backend* backend : registry().backends) {
        if (name == backend->name) return backend;
    }
    return nullptr;
}

Device& open(const Backend& backend, std::size_t index) {
    std::unique_ptr<Device>& device = registry().opened[{backend.name, index}];
    if (device) return *device;
    device = backend.open(index);
    if (!device->shares_host_memory()) expect_teardown();
    return *device;
}

/// The ranks of one machine take turns.
std::optional<std::size_t> own_gpu(const std::vector<DeviceInfo>& devices) {
    std::vector<std::size_t> gpus;
    for (std::size_t at = 0; at < devices.size(); ++at) {
        if (devices[at].is_gpu) gpus.push_back(at);
    }
    if (gpus.empty()) return std::nullopt;
    return gpus[installed_layer() ? installed_layer()->local_rank() % gpus.size() : 0];
}

Device& open_named(const std::string& name) {
    const std::size_t colon = name.find(':');
    const std::string kind = name.substr(0, colon);
    std::size_t index = 0;
    bool well_formed = kind == "cpu" || kind == "opencl" || kind == "cuda" || kind == "hip";
    if (colon != std::string::npos) {
        const char* const end = name.data() + name.size();
        const auto parsed = std::from_chars(name.data() + colon + 1, end, index);
        well_formed = well_formed && parsed.ec == std::errc() && parsed.ptr == end;
    }
    try {
        if (!well_formed) throw Failure("a device is cpu, opencl[:N], cuda[:N] or hip[:N]");
        const Backend* backend = find_backend(kind);
        if (!backend) throw Failure("this program was translated without -t " + kind);
        const std::vector<DeviceInfo> devices = devices_of(*backend);
        if (colon == std::string::npos) index = own_gpu(devices).value_or(0);
        if (index >= devices.size()) {
            throw Failure("the last " + kind + " device is " + devices.back().name);
        }
        return open(*backend, index);
    } catch (const Failure& failure) {
        throw Failure("the device '" + name + "' is not available: " + failure.what());
    }
}

Device& open_default() {
    const char* named = std::getenv("FRESHET_DEVICE");
    if (named && *named != '\0') return open_named(named);
    if (const char* runtime = std::getenv("BRT_RUNTIME"); runtime && *runtime != '\0') {
        return open_named(device_for_runtime(runtime, registry().backends));
    }
    if (registry().preferred) return open_named(registry().preferred);
    for (const char* kind : {"cuda", "hip", "opencl"}) {
        if (const Backend* backend = find_backend(kind)) {
            if (const auto gpu = own_gpu(list_devices(*backend))) return open(*backend, *gpu);
        }
    }
    return open(cpu_backend(), 0);
}

Device*& thread_device() {
    thread_local Device* device = nullptr;
    return device;
}

/// Drivers tear themselves down in static destructors, and may crash if work is still queued.
/// A thread's own destructors run before those.
struct WaitAtThreadExit {
    WaitAtThreadExit() = default;
    WaitAtThreadExit(const WaitAtThreadExit&) = delete;
    WaitAtThreadExit& operator=(const WaitAtThreadExit&) = delete;
    ~WaitAtThreadExit() {
        try {
            if (thread_device()->is_usable()) thread_device()->wait();
        } catch (const Failure& failure) {
            std::fprintf(stderr, "%s\n", message("error", "exit", {}, failure.what()).c_str());
        }
    }
};

} // namespace

bool Device::is_usable() const { return shares_host_memory() || fork_depth_ == fork_depth(); }

void Device::require_usable() const {
    if (!is_usable()) refuse_after_fork(backend());
}

void make_current(Device& device) {
    thread_device() = &device;
    thread_local const WaitAtThreadExit wait_at_exit;
}

Device& open_device(const Backend& backend, std::size_t index) {
    const std::lock_guard lock(registry().mutex);
    return open(backend, index);
}

void register_backend(const Backend& backend) noexcept {
    const std::lock_guard lock(registry().mutex);
    if (!find_backend(backend.name)) registry().backends.push_back(&backend);
}

std::vector<const Backend*> registered_backends() {
    const std::lock_guard lock(registry().mutex);
    return registry().backends;
}

std::vector<DeviceInfo> list_devices(const Backend& backend) {
    try {
        return devices_of(backend);
    } catch (const Failure&) {
        return {};
    }
}

Device& current_device() {
    if (drivers_are_gone()) return *(thread_device() = &open_device(cpu_backend(), 0));
    if (!thread_device()) {
        cluster_rank(); // ranks share out the cores before a driver counts them
        const std::lock_guard lock(registry().mutex);
        make_current(open_default());
    }
    thread_device()->require_usable();
    return *thread_device();
}

CpuScope::CpuScope() : outer_(&current_device()) {
    thread_device() = &open_device(cpu_backend(), 0);
}

CpuScope::~CpuScope() { thread_device() = outer_; }

void use_device(const std::string& name) {
    as_operation("use_device", {}, [&] {
        if (thread_device() && thread_device()->is_usable()) thread_device()->wait();
        cluster_rank();
        const std::lock_guard lock(registry().mutex);
        make_current(open_named(name));
    });
}

void prefer_device(const char* name) noexcept {
    const std::lock_guard lock(registry().mutex);
    registry().preferred = name;
}

void finish() {
    as_operation("finish", {}, [] { current_device().wait(); });
}

Program::Program(const char* name, std::initializer_list<Code> code, const Check* checks) noexcept
    : name_(name), checks_(checks) {
    fork_depth(); // starts counting, since the host's own OpenMP may come before any launch
    if (checks) watch_unwritten_streams();
    std::copy_n(code.begin(), std::min(code.size(), code_.size()), code_.begin());
    for (const Code& part : code) register_backend(*part.backend);
}

const Code* Program::code_for(const Backend& backend) const {
    for (const Code& part : code_) {
        if (part.backend == &backend) return &part;
    }
    return nullptr;
}

} // namespace freshet
