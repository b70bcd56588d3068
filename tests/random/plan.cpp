#include "plan.h"

#include <algorithm>
#include <array>

namespace random_programs {
namespace {

Ways turn_of(std::size_t batch) {
    constexpr std::array<std::pair<const char*, const char*>, 15> turns{{
        {"fused", "cuda"},
        {"spread", "cpu-mpi"},
        {"split", "cpu"},
        {"fused", "opencl-gpu"},
        {"unfused", "cpu"},
        {"fused", "opencl-cpu"},
        {"split", "cuda"},
        {"fused", "cpu-O3"},
        {"unfused", "cuda"},
        {"split", "opencl-gpu"},
        {"fused", "cuda"},
        {"unfused", "opencl-cpu"},
        {"split", "cpu"},
        {"unfused", "opencl-gpu"},
        {"split", "opencl-cpu"},
    }};
    Ways ways{{"fused", {"cpu"}}};
    const auto [way, device] = turns[batch % turns.size()];
    ways[way].emplace_back(device);
    return ways;
}

} // namespace

Ways all_ways() {
    const std::vector<std::string> devices{"cpu", "cpu-O3", "opencl-cpu", "opencl-gpu", "cuda"};
    return {{"fused", devices}, {"split", devices}, {"unfused", devices}, {"spread", {"cpu-mpi"}}};
}

std::vector<Batch> even_batches(int count, int size, const Ways& ways) {
    std::vector<Batch> batches;
    for (int first = 0; first < count; first += size) {
        batches.push_back(
            {first, std::min(size, count - first), ways.empty() ? turn_of(batches.size()) : ways});
    }
    return batches;
}

std::vector<Batch> quick_batches() {
    std::vector<Batch> batches{
        {.count = 4, .ways = {{"fused", {"cpu", "opencl-cpu", "opencl-gpu", "cuda"}}}},
        {.count = 24, .ways = {{"fused", {"cpu"}}}},
        {.count = 4, .ways = {{"split", {"cpu"}}}},
        {.count = 4, .ways = {{"fused", {"opencl-cpu"}}, {"unfused", {"cpu"}}}},
        {.count = 4, .ways = {{"spread", {"cpu-mpi"}}}},
    };
    for (std::size_t at = 1; at < batches.size(); ++at) {
        batches[at].first = batches[at - 1].first + batches[at - 1].count;
    }
    return batches;
}

} // namespace random_programs
