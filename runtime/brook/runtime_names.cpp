#include "brook/runtime_names.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace freshet {
namespace {

std::vector<DeviceInfo> devices_of(const std::string& kind,
                                   const std::vector<const Backend*>& backends) {
    for (const Backend* backend : backends) {
        if (kind == backend->name) return list_devices(*backend);
    }
    return {};
}

bool is_old_gpu_name(const std::string& runtime) {
    constexpr std::array names{"cal", "ctm", "dx9", "gles", "ogl", "nv30gl", "arb"};
    return std::find(names.begin(), names.end(), runtime) != names.end();
}

/// Empty if there is none.
std::string find_device(const std::string& runtime, const std::vector<const Backend*>& backends) {
    if (is_old_gpu_name(runtime)) {
        const char* named = std::getenv("FRESHET_DEVICE");
        if (named && *named != '\0') return named;
        const char* adapter = std::getenv("BRT_ADAPTER");
        const std::size_t wanted = adapter ? std::strtoul(adapter, nullptr, 10) : 0;
        const std::vector<DeviceInfo> gpus = gpus_among(backends);
        return wanted < gpus.size() ? gpus[wanted].name : "";
    }
    const std::string kind = runtime.substr(0, runtime.find(':'));
    for (const DeviceInfo& device : devices_of(kind, backends)) {
        if (runtime == kind || runtime == device.name) return runtime;
    }
    return "";
}

} // namespace

std::vector<DeviceInfo> gpus_among(const std::vector<const Backend*>& backends) {
    std::vector<DeviceInfo> gpus;
    for (const char* kind : {"cuda", "hip", "opencl"}) {
        for (const DeviceInfo& device : devices_of(kind, backends)) {
            if (device.is_gpu) gpus.push_back(device);
        }
        if (!gpus.empty()) break;
    }
    return gpus;
}

std::string device_for_runtime(const std::string& runtime,
                               const std::vector<const Backend*>& backends) {
    std::string device = find_device(runtime, backends);
    if (!device.empty()) return device;
    std::fprintf(stderr, "freshet: warning: there is no device for the runtime '%s'; using cpu\n",
                 runtime.c_str());
    return "cpu";
}

} // namespace freshet
