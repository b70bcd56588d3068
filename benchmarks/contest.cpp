#include "contest.h"

#include "freshet/devices.h"

#include <algorithm>

namespace benchmark {

int number_of(const std::string& device) {
    const std::size_t colon = device.find(':');
    if (colon != std::string::npos) return std::stoi(device.substr(colon + 1));
#ifdef HAVE_OPENCL
    // Without a number, the name stands for its first GPU, or else its first device.
    if (device == "opencl") {
        const auto all = freshet::list_devices(freshet::opencl_backend());
        const auto gpu = std::ranges::find_if(all, &freshet::DeviceInfo::is_gpu);
        if (gpu != all.end()) return static_cast<int>(gpu - all.begin());
    }
#endif
    return 0;
}

std::string description_of(const std::string& device) {
    const freshet::Backend* backend = &freshet::cpu_backend();
#ifdef HAVE_OPENCL
    if (device.starts_with("opencl")) backend = &freshet::opencl_backend();
#endif
#ifdef HAVE_CUDA
    if (is_cuda(device)) backend = &freshet::cuda_backend();
#endif
    return freshet::list_devices(*backend).at(number_of(device)).description;
}

Trial on_device(const std::string& device, const std::function<Trial()>& set_up) {
    freshet::use_device(device);
    const Trial trial = set_up();
    const Work run = [=] {
        trial.work.run();
        freshet::finish();
    };
    const Work prepare = [=] {
        freshet::use_device(device);
        trial.work.prepare();
        freshet::finish();
    };
    return {{run, prepare}, [=] {
                freshet::use_device(device);
                return trial.result();
            }};
}

} // namespace benchmark
