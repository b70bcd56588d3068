// Who takes part in each row of scans, filters, scatters and sorts.
#include "trial.h"

#ifdef HAVE_CUDA
#include "../cuda_support.h"
#endif

#include <algorithm>
#include <array>
#include <memory>

namespace benchmark {
namespace collectives {
namespace {

struct Entry {
    const char* name;
    const char* description;
    Operation operation;
    bool has_peers = false;
};

constexpr std::array entries{
    Entry{"scan", "running sums of 2^25 floats", Operation::scan, true},
    Entry{"compact", "a random half of 2^25 floats kept", Operation::compact, true},
    Entry{"histogram", "2^25 floats counted in 256 bins", Operation::histogram, true},
    Entry{"sort", "2^24 random 32-bit keys", Operation::sort, true},
    Entry{"scan-rows", "running sums of 2^20 rows of 32 floats", Operation::scan_rows},
    Entry{"float-histogram", "2^25 weights added in 256 bins", Operation::weighted_histogram},
    Entry{"scatter", "2^24 floats moved by a random permutation", Operation::scatter},
    Entry{"sort-pairs", "2^24 random 32-bit keys with 32-bit values", Operation::sort_pairs},
    Entry{"filter-sum", "the sum of a random half of 2^25 floats", Operation::filter_sum},
};

std::string fault_in(const Words& result, const Words& expected) {
    if (result == expected) return {};
    const auto right = std::ranges::mismatch(result, expected).in1 - result.begin();
    return "wrong from element " + std::to_string(right) + " of " + std::to_string(result.size()) +
           "; there should be " + std::to_string(expected.size());
}

Contest contest_of(const Entry& entry, const Devices& devices) {
    const auto problem = std::make_shared<const Problem>(make_problem(entry.operation));
    const std::string by_hand = entry.has_peers ? hand_tuned : "simple C++";
    std::vector<Contender> all;
    for (const std::string& device : devices) {
        const std::string on = " on " + device;
        const std::string baseline =
            !is_cuda(device) ? by_hand : (entry.has_peers ? "CUB" : "copy") + on;
        all.push_back({"Brook" + on, baseline, [=] { return brook_trial(*problem, device); }});
        if (device.starts_with("opencl")) {
            all.push_back({"Boost.Compute" + on, by_hand, nullptr});
#ifdef HAVE_BOOST_COMPUTE
            all.back().set_up = [=] { return boost_compute_trial(*problem, number_of(device)); };
#endif
        }
#ifdef HAVE_CUDA
        if (!is_cuda(device)) continue;
        all.push_back({"CUB" + on, "", [=] { return cub_trial(*problem, number_of(device)); }});
        all.push_back({"copy" + on, "", [=] {
                           return cuda_copy_trial(2 * problem->first.size(), number_of(device));
                       }});
#endif
    }
    if (!std::ranges::all_of(devices, is_cuda)) {
        all.push_back({by_hand, "",
                       [=] { return (entry.has_peers ? tuned_trial : simple_trial)(*problem); }});
        all.push_back({"Thrust with OpenMP", by_hand, nullptr});
#ifdef HAVE_THRUST
        all.back().set_up = [=] { return thrust_trial(*problem); };
#endif
    }
    return {entry.description, all,
            [=](const Words& result) { return fault_in(result, problem->expected); }};
}

} // namespace
} // namespace collectives

std::vector<Row> collective_rows() {
    std::vector<Row> rows;
    rows.reserve(collectives::entries.size());
    for (const auto& entry : collectives::entries) {
        rows.push_back({entry.name, [&entry](Size /*size*/, const Devices& devices) {
                            return collectives::contest_of(entry, devices);
                        }});
    }
    return rows;
}

} // namespace benchmark
