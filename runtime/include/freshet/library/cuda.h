// What generated kernels share.
// The translator prints this file from its schedules, and the test `library` fails if it is out of
// date. Change translator/schedule, and then copy what that test has written.
#pragma once

// clang-format off
// NOLINTBEGIN
#include <cuda_runtime.h>

namespace freshet::cuda::library {
namespace types {

using Index = long long;

struct Point { Index x, y, z, w; };
struct Layout { Point extent, stride; Index offset; };
struct Box { Point origin, size, extent; };
struct MapGrid { Index across, down, columns, group, groups; };
struct RowRun { Point first; Index stop; int step; };
struct ReductionCut { Index results, length, width, span, cuts, parts, team, group, groups; };
struct TeamShare { Index part, segment, begin, first; int count, each, team, member; };
struct ScanThread { int self, group, items, own, owned, column, reach, first_row, row_step; };

} // namespace types

using namespace types;

// A thread loads its items 128 bits at a time.
template <typename T, int N>
__device__ void load_items(T (&items)[N], const T* from) {
    uint4 words[sizeof items / 16];
    for (unsigned at = 0; at < sizeof items / 16; ++at) words[at] = ((const uint4*)from)[at];
    memcpy(items, words, sizeof items);
}

// A thread stores its items 128 bits at a time.
template <typename T, int N>
__device__ void store_items(T* to, const T (&items)[N]) {
    uint4 words[sizeof items / 16];
    memcpy(words, items, sizeof items);
    for (unsigned at = 0; at < sizeof items / 16; ++at) ((uint4*)to)[at] = words[at];
}

// Takes a value of any type from the lane that is `distance` before this one, among its own 32.
template <typename T>
__device__ T shuffle_up(T value, int distance) {
    unsigned words[(sizeof value + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (unsigned& word : words) word = __shfl_up_sync(0xffffffff, word, distance);
    memcpy(&value, words, sizeof value);
    return value;
}

// Takes a value of any type from the lane that is `distance` after this one, among its own 32.
template <typename T>
__device__ T shuffle_down(T value, int distance) {
    unsigned words[(sizeof value + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (unsigned& word : words) word = __shfl_down_sync(0xffffffff, word, distance);
    memcpy(&value, words, sizeof value);
    return value;
}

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

// Stores `wanted` if the place still has the bits of `seen`. Otherwise `seen` gets what it has.
template <typename T, typename Value>
__device__ bool atomic_replace(T* place, T* seen, Value value) {
    using Word = unsigned;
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
}

// Stores `wanted` if the place still has the bits of `seen`. Otherwise `seen` gets what it has.
template <typename T, typename Value>
__device__ bool atomic_replace_long(T* place, T* seen, Value value) {
    using Word = unsigned long long;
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
}

#include "freshet/library/gpu.h"

} // namespace freshet::cuda::library
// NOLINTEND
// clang-format on
