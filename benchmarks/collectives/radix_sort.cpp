// One pass through memory splits the keys by their top byte. Each part of well-spread keys then
// fits a cache, where three more passes sort it from the lowest byte up.
#include "radix_sort.h"

#include "../host_array.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace benchmark::collectives {
namespace {

constexpr std::size_t digits = 256;
constexpr unsigned top_byte = 3;
using Table = std::array<Word, digits>;

Word digit(Word key, unsigned byte) { return (key >> (8 * byte)) % digits; }

struct Items {
    Word* keys;
    Word* values;

    Items operator+(std::size_t offset) const { return {keys + offset, values + offset}; }
};

/// `places` says where each digit's items go.
template <bool has_values, unsigned byte>
void distribute(Items from, std::size_t count, Items to, Table places) {
    // Too many lines are being filled for the hardware's prefetcher to follow.
    constexpr std::size_t ahead = 32;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < count; ++at) {
        const Word key = from.keys[at];
        const std::size_t place = places[digit(key, byte)]++;
        to.keys[place] = key;
        if constexpr (has_values) to.values[place] = from.values[at];
        if constexpr (byte == top_byte) {
            __builtin_prefetch(to.keys + place + ahead, 1);
            if constexpr (has_values) __builtin_prefetch(to.values + place + ahead, 1);
        }
    }
}

/// Overwrites `from` on the way.
template <bool has_values>
void sort_by_low_bytes(Items from, std::size_t count, Items to) {
    std::array<Table, top_byte> places{};
    for (std::size_t at = 0; at < count; ++at) {
        const Word key = from.keys[at];
        for (unsigned byte = 0; byte < top_byte; ++byte) ++places[byte][digit(key, byte)];
        __builtin_prefetch(to.keys + at, 1, 2);
    }
    for (Table& table : places) std::exclusive_scan(table.begin(), table.end(), table.begin(), 0U);
    distribute<has_values, 0>(from, count, to, places[0]);
    distribute<has_values, 1>(to, count, from, places[1]);
    distribute<has_values, 2>(from, count, to, places[2]);
}

template <bool has_values>
void sort(Items items, Items scratch, std::size_t count) {
    constexpr std::size_t task = 4 * task_elements;
    std::vector<Table> places((count + task - 1) / task);
    const auto size_of = [=](std::size_t n) { return std::min(task, count - (n * task)); };
#pragma omp parallel for schedule(dynamic)
    for (std::size_t n = 0; n < places.size(); ++n) {
        const Word* const keys = items.keys + (n * task);
        Table counts{};
        std::for_each_n(keys, size_of(n), [&](Word key) { ++counts[digit(key, top_byte)]; });
        places[n] = counts;
    }

    std::array<Word, digits + 1> starts{};
    for (std::size_t part = 0; part < digits; ++part) {
        Word next = starts[part];
        for (Table& table : places) next += std::exchange(table[part], next);
        starts[part + 1] = next;
    }

#pragma omp parallel for schedule(dynamic)
    for (std::size_t n = 0; n < places.size(); ++n) {
        distribute<has_values, top_byte>(items + (n * task), size_of(n), scratch, places[n]);
    }
#pragma omp parallel for schedule(dynamic)
    for (std::size_t part = 0; part < digits; ++part) {
        const std::size_t start = starts[part];
        sort_by_low_bytes<has_values>(scratch + start, starts[part + 1] - start, items + start);
    }
}

} // namespace

void radix_sort(Word* keys, Word* scratch, std::size_t count) {
    sort<false>({keys, keys}, {scratch, scratch}, count);
}

void radix_sort_pairs(Word* keys_and_values, Word* scratch, std::size_t count) {
    sort<true>({keys_and_values, keys_and_values + count}, {scratch, scratch + count}, count);
}

} // namespace benchmark::collectives
