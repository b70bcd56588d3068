// What each row asks for, with its inputs and the answer of a serial program.
#pragma once

#include "../contest.h"

namespace benchmark::collectives {

constexpr std::size_t bins = 256;
constexpr std::size_t short_row = 32;
/// A filter keeps the floats of smaller magnitude, which are half of them.
constexpr float filter_limit = 64;

enum class Operation : std::uint8_t {
    scan,               ///< running sums of floats
    compact,            ///< the floats that the filter keeps
    histogram,          ///< how many floats of [0, 1) fall in each bin
    sort,               ///< of unsigned keys
    scan_rows,          ///< running sums that restart at each short row
    weighted_histogram, ///< the sum of `second` in each bin
    scatter,            ///< `first` moved to the places in `second`
    sort_pairs,         ///< the sorted keys, followed by `second` in their order
    filter_sum,         ///< the sum of the floats that the filter keeps
};

/// Floats that get added are small whole numbers. Every grouping of their sum is exact, so a
/// result must equal `expected` in every bit.
struct Problem {
    Operation operation;
    Words first;
    Words second;
    Words expected;
};

Problem make_problem(Operation operation);

} // namespace benchmark::collectives
