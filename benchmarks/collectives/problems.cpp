#include "problems.h"

#include "../host_array.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

namespace benchmark::collectives {
namespace {

constexpr std::size_t moved_elements = elements / 2;

float as_float(Word word) { return std::bit_cast<float>(word); }
Word as_word(float value) { return std::bit_cast<Word>(value); }

template <typename Convert>
Words random_words(std::size_t count, unsigned seed, Convert convert) {
    std::mt19937 bits(seed);
    Words words(count);
    for (Word& word : words) word = convert(static_cast<Word>(bits()));
    return words;
}

Words random_keys() {
    return random_words(moved_elements, 1, [](Word bits) { return bits; });
}

Words fractions(std::size_t count, float scale) {
    return random_words(count, 2, [=](Word bits) {
        return as_word(static_cast<float>(bits >> 8U) * 0x1p-24F * scale);
    });
}

/// The odd numbers from -127 to 127. Their mean is zero, which keeps sums far below 2^24.
Words whole_numbers() {
    return random_words(elements, 3, [](Word bits) {
        return as_word(static_cast<float>((bits >> 24U) | 1U) - 128);
    });
}

Words in_order() {
    Words numbers(moved_elements);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

Words running_sums(const Words& values, std::size_t row) {
    Words sums(values.size());
    for (std::size_t start = 0; start < values.size(); start += row) {
        float total = 0;
        for (std::size_t at = start; at < start + row; ++at) {
            total += as_float(values[at]);
            sums[at] = as_word(total);
        }
    }
    return sums;
}

Words filtered(Words values) {
    std::erase_if(values, [](Word word) { return std::abs(as_float(word)) >= filter_limit; });
    return values;
}

std::size_t bin_of(Word fraction) { return static_cast<std::size_t>(as_float(fraction) * bins); }

Words bin_counts(const Words& values) {
    Words counts(bins);
    for (const Word word : values) ++counts[bin_of(word)];
    return counts;
}

Words bin_totals(const Words& values, const Words& weights) {
    Words totals(bins);
    for (std::size_t at = 0; at < values.size(); ++at) {
        Word& total = totals[bin_of(values[at])];
        total = as_word(as_float(total) + as_float(weights[at]));
    }
    return totals;
}

Words scattered(const Words& values, const Words& places) {
    Words moved(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) moved[places[at]] = values[at];
    return moved;
}

/// The values ascend, so ordering equal keys by value is what a stable sort does.
Words sorted_pairs(const Words& keys, const Words& values) {
    const std::size_t count = keys.size();
    std::vector<std::uint64_t> pairs(count);
    for (std::size_t at = 0; at < count; ++at) {
        pairs[at] = std::uint64_t{keys[at]} << 32U | values[at];
    }
    std::ranges::sort(pairs);
    Words both(2 * count);
    for (std::size_t at = 0; at < count; ++at) {
        both[at] = static_cast<Word>(pairs[at] >> 32U);
        both[count + at] = static_cast<Word>(pairs[at]);
    }
    return both;
}

} // namespace

Problem make_problem(Operation operation) {
    Words first;
    Words second;
    Words expected;
    switch (operation) {
    case Operation::scan:
    case Operation::scan_rows:
        first = whole_numbers();
        expected = running_sums(first, operation == Operation::scan ? first.size() : short_row);
        break;
    case Operation::compact:
        first = fractions(elements, 2 * filter_limit);
        expected = filtered(first);
        break;
    case Operation::filter_sum: {
        first = whole_numbers();
        const Words kept = filtered(first);
        expected = {running_sums(kept, kept.size()).back()};
        break;
    }
    case Operation::histogram:
        first = fractions(elements, 1);
        expected = bin_counts(first);
        break;
    case Operation::weighted_histogram:
        first = fractions(elements, 1);
        second = whole_numbers();
        expected = bin_totals(first, second);
        break;
    case Operation::scatter:
        first = fractions(moved_elements, 1);
        second = in_order();
        std::ranges::shuffle(second, std::mt19937(4));
        expected = scattered(first, second);
        break;
    case Operation::sort:
        first = random_keys();
        expected = first;
        std::ranges::sort(expected);
        break;
    case Operation::sort_pairs:
        first = random_keys();
        second = in_order();
        expected = sorted_pairs(first, second);
        break;
    }
    return {operation, std::move(first), std::move(second), std::move(expected)};
}

} // namespace benchmark::collectives
