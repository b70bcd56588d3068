#include "block_order.h"

#include "fault.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <random>
#include <string_view>

namespace cuda_emulator {
namespace {

/// An order as FRESHET_BLOCK_ORDER spells it. Each shuffle by turns has a seed of its own.
std::string next_order() {
    const char* const fixed = std::getenv("FRESHET_BLOCK_ORDER");
    if (fixed && *fixed != '\0') return fixed;
    static unsigned launches = 0;
    const unsigned turn = launches++;
    if (turn % 3 == 0) return "ascending";
    if (turn % 3 == 1) return "descending";
    return std::to_string(turn);
}

unsigned seed_in(std::string_view order) {
    unsigned seed = 0;
    const auto [end, error] = std::from_chars(order.begin(), order.end(), seed);
    if (error == std::errc() && end == order.end()) return seed;
    throw Fault(cudaErrorInvalidValue, "FRESHET_BLOCK_ORDER is '" + std::string(order) +
                                           "', not ascending, descending or a shuffle's seed");
}

} // namespace

std::vector<uint3> next_block_order(dim3 grid) {
    std::vector<uint3> blocks = positions_in(grid);
    const std::string order = next_order();
    if (order == "descending") {
        std::reverse(blocks.begin(), blocks.end());
    } else if (order != "ascending") {
        std::shuffle(blocks.begin(), blocks.end(), std::mt19937(seed_in(order)));
    }
    return blocks;
}

std::vector<uint3> positions_in(dim3 size) {
    std::vector<uint3> positions;
    for (unsigned z = 0; z < size.z; ++z) {
        for (unsigned y = 0; y < size.y; ++y) {
            for (unsigned x = 0; x < size.x; ++x) positions.push_back({x, y, z});
        }
    }
    return positions;
}

} // namespace cuda_emulator
