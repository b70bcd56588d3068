// Choosing a device, waiting for it, and asking what it has done.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace freshet {

struct Backend;

// Each lives in a library of its own, so a program links only those that it names.
const Backend& cpu_backend();
const Backend& opencl_backend();
const Backend& cuda_backend();
const Backend& hip_backend();

struct DeviceInfo {
    std::string name; ///< as FRESHET_DEVICE takes it: cpu, opencl:0
    std::string description;
    bool is_gpu = false;
};

std::vector<DeviceInfo> list_devices(const Backend& backend);

/// Makes "cpu", "opencl[:N]", "cuda[:N]" or "hip[:N]" this thread's device. Streams follow when
/// next used.
void use_device(const std::string& name);

/// The device for threads that have chosen none, unless FRESHET_DEVICE names another.
void prefer_device(const char* name) noexcept;

/// Waits for everything launched on this thread's device.
void finish();

/// Totals for the whole process.
struct Statistics {
    std::size_t sweeps = 0;     ///< maps and reductions; a fused group counts once
    std::size_t launches = 0;   ///< kernel launches; a reduction makes one per pass
    std::size_t peak_bytes = 0; ///< the most device memory that was in use at once
    std::size_t waits = 0;      ///< for streamWrite, or for a reduction's result to reach the host
    std::size_t sent_bytes = 0; ///< from this rank to others
};

Statistics statistics();

} // namespace freshet
