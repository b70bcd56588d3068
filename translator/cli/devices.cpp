#include "cli/devices.h"

#include "cli/process.h"
#include "cli_config.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::cli {

std::optional<DeviceInfo> default_device() {
    const std::string named = environment_variable("FRESHET_DEVICE");
    if (!named.empty()) return find_device(named);
    for (const char* target : {"cuda", "opencl"}) {
        std::optional<DeviceInfo> device = find_device(target);
        if (device && device->is_gpu) return device;
    }
    return find_device("cpu");
}

std::vector<DeviceInfo> devices_of(const std::string& name) {
    const std::string target = name.substr(0, name.find(':'));
    if (target == "cpu") return list_devices(cpu_backend());
#if FRESHET_HAS_OPENCL
    if (target == "opencl") return list_devices(opencl_backend());
#endif
#if FRESHET_HAS_CUDA
    if (target == "cuda") return list_devices(cuda_backend());
#endif
    return {};
}

std::optional<DeviceInfo> find_device(const std::string& name) {
    const std::vector<DeviceInfo> devices = devices_of(name);
    if (devices.empty()) return std::nullopt;
    const std::size_t colon = name.find(':');
    if (colon == std::string::npos) {
        const auto gpu = std::ranges::find_if(devices, &DeviceInfo::is_gpu);
        return gpu != devices.end() ? *gpu : devices.front();
    }
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (name.substr(colon + 1) == std::to_string(index)) return devices[index];
    }
    return std::nullopt;
}

void print_devices() {
    const std::optional<DeviceInfo> chosen = default_device();
    for (const char* target : {"cpu", "opencl", "cuda"}) {
        for (const DeviceInfo& device : devices_of(target)) {
            const bool is_default = chosen && chosen->name == device.name;
            fmt::print("{:<10}{}{}\n", device.name, device.description,
                       is_default ? " (default)" : "");
        }
    }
    if (!chosen) {
        fmt::print(stderr, "freshet: warning: FRESHET_DEVICE is '{}', which is not available\n",
                   environment_variable("FRESHET_DEVICE"));
    }
}

} // namespace freshet::cli
