// What each workload asks for, with its inputs and the answer of a serial program in doubles.
#pragma once

#include "../contest.h"

#include <array>

namespace benchmark::workloads {

/// Arrays have n elements, and matrices n by n.
enum class Workload : std::uint8_t {
    chain,          ///< (1.5 a + b) a + 2
    dot,            ///< of a and b
    matrix_vector,  ///< a times b
    column_sums,    ///< of a
    blur,           ///< the mean of three across, and then of three down, clamped at the edges
    jacobi,         ///< the mean of four neighbours, followed by the largest change
    black_scholes,  ///< calls, from spot prices, strikes and years
    mandelbrot,     ///< the turns before each point escapes
    n_body,         ///< the pull, x, y and z, on each body, which is x, y, z and mass
    matrix_product, ///< a times b
};

constexpr float third = 1.0F / 3;
constexpr float rate = 0.02F;
constexpr float volatility = 0.3F;
constexpr int most_turns = 256;
constexpr float softening = 0.01F;

struct Problem {
    Workload workload;
    int n;
    std::array<std::vector<float>, 3> inputs = {};
    std::vector<double> expected = {};
    double tolerance = 0;  ///< of a difference, relative to 1 plus the expected magnitude
    double may_differ = 0; ///< the share of results that need not keep to it

    [[nodiscard]] std::string fault_in(const Words& result) const;
};

Problem make_problem(Workload workload, int n);

/// What a contender's code works on, in its device's memory.
struct Arrays {
    const float* a;
    const float* b;
    const float* c;
    float* result;
    int n;
};

} // namespace benchmark::workloads
