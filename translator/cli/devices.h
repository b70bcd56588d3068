// What can run on this machine, according to the runtime's own back ends.
#pragma once

#include <freshet/devices.h>

#include <optional>

namespace freshet::cli {

/// Of a target, or of the target of a device such as opencl:1. Loads that target's driver.
std::vector<DeviceInfo> devices_of(const std::string& name);

/// The device that FRESHET_DEVICE=name would choose.
std::optional<DeviceInfo> find_device(const std::string& name);

/// The one that a program with every back end would choose.
std::optional<DeviceInfo> default_device();

void print_devices();

} // namespace freshet::cli
