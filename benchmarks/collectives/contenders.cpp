#include "contenders.h"

#include "freshet/devices.h"

#include <algorithm>

namespace benchmark::collectives {
namespace {

using HostPeer = std::optional<Trial> (*)(const Problem&);
using DevicePeer = std::optional<Trial> (*)(const Problem&, int);

#ifdef HAVE_THRUST
constexpr HostPeer thrust = thrust_trial;
#else
constexpr HostPeer thrust = nullptr;
#endif

#ifdef HAVE_CUB
constexpr DevicePeer cub = cub_trial;
constexpr DevicePeer cuda_copy = cuda_copy_trial;
#else
constexpr DevicePeer cub = nullptr;
constexpr DevicePeer cuda_copy = nullptr;
#endif

#ifdef HAVE_BOOST_COMPUTE
constexpr DevicePeer boost_compute = boost_compute_trial;
#else
constexpr DevicePeer boost_compute = nullptr;
#endif

/// Without a number, a name stands for its first GPU, or else its first device.
int number_of(const std::string& device) {
    const std::size_t colon = device.find(':');
    if (colon != std::string::npos) return std::stoi(device.substr(colon + 1));
#ifdef HAVE_BOOST_COMPUTE
    if (device == "opencl") {
        const auto all = freshet::list_devices(freshet::opencl_backend());
        const auto gpu = std::ranges::find_if(all, &freshet::DeviceInfo::is_gpu);
        if (gpu != all.end()) return static_cast<int>(gpu - all.begin());
    }
#endif
    return 0;
}

Contender on_device(const std::string& name, DevicePeer peer, const std::string& device,
                    Contender::Role role = Contender::Role::rival) {
    Contender contender{name + " on " + device, nullptr, role};
    if (peer) {
        contender.set_up = [=](const Problem& problem) { return peer(problem, number_of(device)); };
    }
    return contender;
}

bool is_cuda(const std::string& device) { return device.starts_with("cuda"); }

} // namespace

std::vector<Contender> contenders_for(const std::vector<std::string>& devices, bool with_peers) {
    std::vector<Contender> all;
    for (const std::string& device : devices) {
        const auto set_up = [=](const Problem& problem) { return brook_trial(problem, device); };
        all.push_back({device, set_up, Contender::Role::brook});
    }
    if (!std::ranges::all_of(devices, is_cuda)) {
        if (with_peers) {
            all.push_back({"hand-tuned C++", tuned_trial});
            all.push_back({"Thrust with OpenMP", thrust});
        } else {
            all.push_back({"simple C++", simple_trial});
        }
    }
    for (const std::string& device : devices) {
        if (with_peers && device.starts_with("opencl")) {
            all.push_back(on_device("Boost.Compute", boost_compute, device));
        }
        if (!is_cuda(device)) continue;
        if (with_peers) all.push_back(on_device("CUB", cub, device));
        all.push_back(on_device("copy of one input", cuda_copy, device, Contender::Role::copy));
    }
    return all;
}

} // namespace benchmark::collectives
