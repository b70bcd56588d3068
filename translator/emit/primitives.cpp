#include "emit/primitives.h"

#include "emit/dialect.h"

#include <fmt/core.h>

namespace freshet::emit {
namespace {

constexpr std::string_view opencl_loop_hints = R"cl(
// FRESHET_SIMD stands before a loop whose iterations are independent.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#pragma clang diagnostic ignored "-Wpsabi"
#define FRESHET_SIMD _Pragma("clang loop vectorize(assume_safety) vectorize_width(16)")
#define FRESHET_INLINE __attribute__((always_inline)) static
#else
#define FRESHET_SIMD
#define FRESHET_INLINE static
#endif
)cl";

constexpr std::string_view opencl_wide_lanes = R"(
// Sixteen floats fill only one register of AVX-512, so there some values have two or four times as
// many lanes. That takes clang's own vectors.
#if defined(__clang__) && defined(__AVX512F__)
#define FRESHET_WIDE 1
#define lane_count(times) (16 * (times))
#define low_half(lanes) (lanes).lo
#define high_half(lanes) (lanes).hi
{}#else
#define FRESHET_WIDE 0
#define lane_count(times) 16
#define low_half(lanes) (lanes)
#define high_half(lanes) (lanes)
{}#endif
)";

constexpr std::string_view opencl_wide_type =
    R"(typedef {0} {0}16x{1} __attribute__((ext_vector_type(lane_count({1}))));
#define convert_{0}16x{1}(lanes) __builtin_convertvector(lanes, {0}16x{1})
#define as_{0}16x{1}(lanes) __builtin_astype(lanes, {0}16x{1})
)";

constexpr std::string_view opencl_narrow_type = R"(typedef {0}16 {0}16x{1};
#define convert_{0}16x{1} convert_{0}16
#define as_{0}16x{1} as_{0}16
)";

// OpenCL has no store that bypasses the cache, but the compilers of its CPU drivers do.
constexpr std::string_view opencl_lane_stores = R"(
// A streaming store is of whole, aligned cache lines, and does not read them first. The empty
// statements keep it from being merged with an ordinary one.
#if defined(__clang__) && defined(__SSE2__)
#define stream_out(Lanes, to, values) do { \
        __asm__ volatile(""); \
        __builtin_nontemporal_store(values, (__global Lanes*)to); \
        __asm__ volatile(""); \
    } while (0)
#define finish_stores() __builtin_ia32_sfence()
#else
#define stream_out(Lanes, to, values) vstore16(values, 0, to)
#define finish_stores() (void)0
#endif
)";

// vload16 and vstore16 are slower than the typedef.
constexpr std::string_view opencl_prefix_sums = R"(
// Replaces sixteen values by their running sums after `carry`, and gives the total.
static {0} prefix_sums_{0}({0}* lanes, {0} carry, bool is_exclusive) {{
    typedef {0}16 __attribute__((aligned(4))) Lanes;
    {0}16 sums = *(Lanes*)lanes;
    const {0} o = -({0})0; // adding it changes no real, not even -0
    sums += ({0}16)(o, sums.s0, o, sums.s2, o, sums.s4, o, sums.s6,
                    o, sums.s8, o, sums.sa, o, sums.sc, o, sums.se);
    sums += ({0}16)(o, o, sums.s1, sums.s1, o, o, sums.s5, sums.s5,
                    o, o, sums.s9, sums.s9, o, o, sums.sd, sums.sd);
    sums += ({0}16)(({0}4)o, sums.s3333, ({0}4)o, sums.sbbbb);
    sums += ({0}16)(({0}8)o, sums.s77777777);
    {0}16 results = carry + sums;
    if (is_exclusive) {{
        results = results.s00123456789abcde;
        results.s0 = carry;
    }}
    *(Lanes*)lanes = results;
    return carry + sums.sf;
}}
)";

// FRESHET_SIMD would let older compilers load every lane.
constexpr std::string_view opencl_load_first = R"(
// Loads fewer than sixteen values. Compilers make a masked load of the loop.
FRESHET_INLINE {0}16 load_first_{0}(__global const {0}* from, int count) {{
    {0} values[16];
#ifdef __clang__
#pragma clang loop vectorize_width(16)
#endif
    for (int lane = 0; lane < 16; ++lane) values[lane] = lane < count ? from[lane] : 0;
    return vload16(0, values);
}}
)";

constexpr std::string_view opencl_fetch_lanes = R"(
// Starts to bring memory into the cache.
FRESHET_INLINE void fetch_lanes(__global const void* from, int bytes) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    for (int at = 0; at < bytes; at += 64) __builtin_prefetch((const char*)(size_t)from + at, 0, 2);
#else
    prefetch((__global const char*)from, bytes);
#endif
}
)";

constexpr std::string_view opencl_any_lane = R"(
// Whether any lane of a mask is active.
FRESHET_INLINE bool any_lane(int16 active) {
#if defined(__clang__) && defined(__AVX512F__)
    return __builtin_ia32_cmpd512_mask(active, (int16)0, 4, 0xffff) != 0; // 4 is !=
#elif defined(__clang__) && defined(__AVX__)
    const long4 bits = as_long4(active.lo | active.hi);
    return __builtin_ia32_ptestz256(bits, bits) == 0;
#else
    const int8 folded = active.lo | active.hi;
    const long2 halves = as_long2(folded.lo | folded.hi);
    return (halves.x | halves.y) != 0;
#endif
}
)";

constexpr std::string_view opencl_pack_words = R"(
// Moves the values whose `keeps` are 1 to the front, without a branch, and gives their number.
static int pack_words(void* words, const int* keeps, int count) {
    typedef int __attribute__((may_alias)) Word;
    Word* values = words;
    int packed = 0;
    int at = 0;
#if defined(__clang__) && defined(__AVX512F__)
    typedef int16 __attribute__((may_alias, aligned(4))) Words;
    for (; at + 16 <= count; at += 16) {
        const int16 flags = *(const Words*)(keeps + at);
        const ushort kept = __builtin_ia32_cmpd512_mask(flags, (int16)0, 4, 0xffff); // !=
        const int16 lanes = *(Words*)(values + at);
        *(Words*)(values + packed) = __builtin_ia32_compresssi512_mask(lanes, lanes, kept);
        packed += __builtin_popcount(kept);
    }
#endif
    for (; at < count; ++at) {
        values[packed] = values[at];
        packed += keeps[at];
    }
    return packed;
}
)";

constexpr std::string_view opencl_items = R"(
// A thread moves its items 128 bits at a time.
typedef uint4 __attribute__((may_alias, aligned(1))) FreshetItems;
)";

constexpr std::string_view opencl_load_items = R"(
static void load_items(void* items, __global const void* from, size_t bytes) {
    for (size_t at = 0; at < bytes / 16; ++at) {
        ((FreshetItems*)items)[at] = ((__global const uint4*)from)[at];
    }
}
)";

constexpr std::string_view opencl_store_items = R"(
static void store_items(__global void* to, const void* items, size_t bytes) {
    for (size_t at = 0; at < bytes / 16; ++at) {
        ((__global uint4*)to)[at] = ((const FreshetItems*)items)[at];
    }
}
)";

constexpr std::string_view cuda_load_items = R"(
// A thread loads its items 128 bits at a time.
template <typename T, int N>
__device__ void load_items(T (&items)[N], const T* from) {
    uint4 words[sizeof items / 16];
    for (unsigned at = 0; at < sizeof items / 16; ++at) words[at] = ((const uint4*)from)[at];
    memcpy(items, words, sizeof items);
}
)";

constexpr std::string_view cuda_store_items = R"(
// A thread stores its items 128 bits at a time.
template <typename T, int N>
__device__ void store_items(T* to, const T (&items)[N]) {
    uint4 words[sizeof items / 16];
    memcpy(words, items, sizeof items);
    for (unsigned at = 0; at < sizeof items / 16; ++at) ((uint4*)to)[at] = words[at];
}
)";

constexpr std::string_view cuda_shuffle = R"(
// Takes a value of any type from the lane that is `distance` {0} its own 32.
template <typename T>
__device__ T shuffle_{1}(T value, int distance) {{
    unsigned words[(sizeof value + 3) / 4] = {{}};
    memcpy(words, &value, sizeof value);
    for (unsigned& word : words) word = {2};
    memcpy(&value, words, sizeof value);
    return value;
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

constexpr std::string_view opencl_replace = R"(
// Stores `wanted` if the place still has the bits of `seen`. Otherwise `seen` gets what it has.
static bool atomic_replace_{0}(__global {0}* place, {0}* seen, {0} wanted) {{
    const {1} expected = as_{1}(*seen);
    const {1} found = {2}((volatile __global {1}*)place, expected, as_{1}(wanted));
    *seen = as_{0}(found);
    return found == expected;
}}
)";

constexpr std::string_view opencl_replace_part = R"(
// Stores `wanted` if the place still has `seen`, which otherwise gets what it has. Only whole words
// can be exchanged.
static bool atomic_replace_{0}(__global {0}* place, {0}* seen, {0} wanted) {{
    const size_t at = (size_t)place % 4 / sizeof({0});
    volatile __global uint* word = (volatile __global uint*)(place - at);
    union {{
        uint whole;
        {0} parts[4 / sizeof({0})];
    }} bits;
    const uint expected = bits.whole = atomic_or(word, 0);
    if (bits.parts[at] != *seen) {{
        *seen = bits.parts[at];
        return false;
    }}
    bits.parts[at] = wanted;
    return atomic_cmpxchg(word, expected, bits.whole) == expected;
}}
)";

constexpr std::string_view cuda_replace = R"(
// Stores `wanted` if the place still has the bits of `seen`. Otherwise `seen` gets what it has.
template <typename T, typename Value>
__device__ bool {0}(T* place, T* seen, Value value) {{
    using Word = {1};
    const T wanted = value;
    const size_t at = sizeof(T) < sizeof(Word) ? (size_t)place % sizeof(Word) : 0;
    Word* word = (Word*)((char*)place - at);
    Word expected = sizeof(T) < sizeof(Word) ? *(volatile Word*)word : 0;
    memcpy((char*)&expected + at, seen, sizeof(T));
    Word changed = expected;
    memcpy((char*)&changed + at, &wanted, sizeof(T));
    const Word found = atomicCAS(word, expected, changed);
    memcpy(seen, (const char*)&found + at, sizeof(T));
    return found == expected;
}}
)";

bool calls(const Contents& contents, const std::string& function) {
    const auto next = contents.patterns.lower_bound(function + "(");
    return next != contents.patterns.end() && next->starts_with(function + "(");
}

std::string opencl_replacements(const Contents& contents) {
    std::string text;
    const auto is_used = [&](const std::string& type) {
        return calls(contents, "atomic_replace_" + type);
    };
    for (const std::string type : {"char", "uchar", "short", "ushort"}) {
        if (is_used(type)) text += fmt::format(opencl_replace_part, type);
    }
    for (const std::string type : {"int", "uint", "float"}) {
        if (is_used(type)) text += fmt::format(opencl_replace, type, "uint", "atomic_cmpxchg");
    }
    std::string wide;
    for (const std::string type : {"long", "ulong", "double"}) {
        if (is_used(type)) wide += fmt::format(opencl_replace, type, "ulong", "atom_cmpxchg");
    }
    return wide.empty()
               ? text
               : text + "\n#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n" + wide;
}

std::string opencl_wide_types(const Contents& contents) {
    std::set<std::pair<std::string, int>> types;
    for (const ir::Type& type : contents.wide) {
        const ir::Type one = type.scalar == ir::Scalar::boolean ? ir::int_type : type.of_one_lane();
        types.emplace(type_text(one, dialect_of(Target::opencl)), type.lanes);
    }
    std::string wide;
    std::string narrow;
    for (const auto& [name, times] : types) {
        wide += fmt::format(opencl_wide_type, name, times);
        narrow += fmt::format(opencl_narrow_type, name, times);
    }
    return types.empty() ? "" : fmt::format(opencl_wide_lanes, wide, narrow);
}

std::string cuda_primitives(Target target,
                            const std::function<bool(const std::string&)>& is_wanted) {
    std::string text;
    if (is_wanted("load_items")) text += cuda_load_items;
    if (is_wanted("store_items")) text += cuda_store_items;
    for (const std::string way : {"up", "down"}) {
        if (!is_wanted("shuffle_" + way)) continue;
        text += fmt::format(
            cuda_shuffle, way == "up" ? "before this one, among" : "after this one, among", way,
            target == Target::hip ? "__shfl_" + way + "(word, distance, 32)"
                                  : "__shfl_" + way + "_sync(0xffffffff, word, distance)");
    }
    if (is_wanted("publish")) text += cuda_board;
    if (is_wanted("atomic_replace"))
        text += fmt::format(cuda_replace, "atomic_replace", "unsigned");
    if (is_wanted("atomic_replace_long"))
        text += fmt::format(cuda_replace, "atomic_replace_long", "unsigned long long");
    return text;
}

} // namespace

std::string all_primitives(Target target) {
    return cuda_primitives(target, [](const std::string& /*name*/) { return true; });
}

std::string primitives_for(const Contents& contents, Target target) {
    if (is_cuda_or_hip(target))
        return cuda_primitives(target,
                               [&](const std::string& name) { return calls(contents, name); });
    std::string text;
    const bool loads = calls(contents, "load_items");
    const bool stores = calls(contents, "store_items");
    if (loads || stores) text += opencl_items;
    if (loads) text += opencl_load_items;
    if (stores) text += opencl_store_items;
    if (contents.has_hints) text += opencl_loop_hints;
    text += opencl_wide_types(contents);
    if (calls(contents, "fetch_lanes")) text += opencl_fetch_lanes;
    if (calls(contents, "any_lane")) text += opencl_any_lane;
    if (calls(contents, "pack_words")) text += opencl_pack_words;
    if (calls(contents, "finish_stores")) text += opencl_lane_stores;
    for (const std::string type : {"uint", "ulong", "float", "double"}) {
        if (calls(contents, "prefix_sums_" + type)) text += fmt::format(opencl_prefix_sums, type);
    }
    for (const std::string type : {"int", "uint", "long", "ulong", "float", "double"}) {
        if (calls(contents, "load_first_" + type)) text += fmt::format(opencl_load_first, type);
    }
    return text + opencl_replacements(contents);
}

} // namespace freshet::emit
