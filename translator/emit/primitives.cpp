#include "emit/primitives.h"

#include <fmt/core.h>

namespace freshet::emit {
namespace {

// OpenCL has no store that bypasses the cache, but the compilers of its CPU drivers do.
constexpr std::string_view opencl_lane_stores = R"(
// Stores whole, aligned cache lines. A streaming store does not read the line first.
static void store_lanes(__global void* to, const void* lanes, size_t bytes, bool streaming) {
#ifdef __clang__
    typedef uint8 __attribute__((may_alias, aligned(1))) Lanes;
    typedef uint8 __attribute__((may_alias)) Register;
    for (size_t at = 0; at < bytes / sizeof(Register); ++at) {
        if (streaming) {
            __builtin_nontemporal_store(((const Lanes*)lanes)[at], (__global Register*)to + at);
            __asm__ volatile(""); // keeps the two stores from being merged
        } else {
            ((__global Register*)to)[at] = ((const Lanes*)lanes)[at];
        }
    }
#else
    for (size_t at = 0; at < bytes; ++at) ((__global char*)to)[at] = ((const char*)lanes)[at];
#endif
}

static void finish_stores(void) {
#if defined(__clang__) && defined(__SSE2__)
    __builtin_ia32_sfence();
#endif
}
)";

constexpr std::string_view opencl_prefix_sums = R"(
// Replaces eight values by their running sums after `carry`, and gives the last.
static {0} prefix_sums_{0}({0}* lanes, {0} carry) {{
    {0}8 sums = vload8(0, lanes);
    sums.odd += sums.even;
    sums.s2367 += sums.s1155;
    sums.hi += sums.s3333;
    vstore8(carry + sums, 0, lanes);
    return carry + sums.s7;
}}
)";

constexpr std::string_view cuda_board = R"(
// Blocks pass values to later ones on a board that starts as zeros. Each 32 bits go in one store
// with a flag above them, so no fence is needed.
template <typename T>
__device__ void publish(volatile unsigned long long* board, Index at, T value) {
    constexpr int words = (sizeof value + 3) / 4;
    unsigned bits[words] = {};
    memcpy(bits, &value, sizeof value);
    for (int word = 0; word < words; ++word) board[at * words + word] = 1ULL << 32 | bits[word];
}

template <typename T>
__device__ T awaited(volatile unsigned long long* board, Index at, T value) {
    constexpr int words = (sizeof value + 3) / 4;
    unsigned bits[words];
    for (int word = 0; word < words; ++word) {
        unsigned long long flagged = 0;
        while (flagged == 0) flagged = board[at * words + word];
        bits[word] = (unsigned)flagged;
    }
    memcpy(&value, bits, sizeof value);
    return value;
}
)";

bool calls(const Contents& contents, const std::string& function) {
    const auto next = contents.patterns.lower_bound(function + "(");
    return next != contents.patterns.end() && next->starts_with(function + "(");
}

} // namespace

std::string primitives_for(const Contents& contents, Target target) {
    std::string text;
    if (target == Target::cuda && calls(contents, "publish")) text += cuda_board;
    if (target != Target::opencl) return text;
    if (calls(contents, "finish_stores")) text += opencl_lane_stores;
    for (const std::string type : {"uint", "ulong", "float", "double"}) {
        if (calls(contents, "prefix_sums_" + type)) text += fmt::format(opencl_prefix_sums, type);
    }
    return text;
}

} // namespace freshet::emit
