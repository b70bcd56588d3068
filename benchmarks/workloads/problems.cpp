#include "problems.h"

#include "loops.h"

#include <bit>
#include <random>
#include <sstream>

namespace benchmark::workloads {
namespace {

std::vector<float> between(float low, float high, std::size_t count, unsigned seed) {
    std::mt19937 bits(seed);
    std::vector<float> values(count);
    for (float& value : values)
        value = low + static_cast<float>(bits() >> 8U) * 0x1p-24F * (high - low);
    return values;
}

/// Small, and with a mean of zero, so that a sum is exact however it is grouped.
std::vector<float> whole_numbers(std::size_t count, unsigned seed) {
    std::vector<float> values = between(-3.5F, 3.5F, count, seed);
    for (float& value : values) value = std::rint(value);
    return values;
}

} // namespace

std::string Problem::fault_in(const Words& result) const {
    if (result.size() != expected.size())
        return "it has " + std::to_string(result.size()) + " results";
    auto allowed = static_cast<std::size_t>(may_differ * static_cast<double>(result.size()));
    for (std::size_t at = 0; at < result.size(); ++at) {
        const auto value = std::bit_cast<float>(result[at]);
        if (std::abs(value - expected[at]) <= tolerance * (1 + std::abs(expected[at])) ||
            allowed-- > 0)
            continue;
        std::ostringstream text;
        text.precision(9);
        text << "result " << at << " is " << value << " in place of " << expected[at];
        return text.str();
    }
    return {};
}

Problem make_problem(Workload workload, int n) {
    const auto line = static_cast<std::size_t>(n);
    const std::size_t square = line * line;
    Problem problem{workload, n};
    const auto set = [&](decltype(Problem::inputs) inputs, std::size_t results, double tolerance) {
        problem.inputs = std::move(inputs);
        problem.expected.resize(results);
        problem.tolerance = tolerance;
    };
    switch (workload) {
    case Workload::chain: set({between(0, 1, line, 1), between(0, 1, line, 2)}, line, 1e-6); break;
    case Workload::dot: set({whole_numbers(line, 1), whole_numbers(line, 2)}, 1, 0); break;
    case Workload::matrix_vector:
        set({whole_numbers(square, 1), whole_numbers(line, 2)}, line, 0);
        break;
    case Workload::column_sums: set({whole_numbers(square, 1)}, line, 0); break;
    case Workload::blur: set({between(0, 1, square, 1)}, square, 1e-6); break;
    case Workload::jacobi: set({between(0, 1, square, 1)}, square + 1, 1e-6); break;
    case Workload::black_scholes:
        set({between(5, 30, line, 1), between(1, 100, line, 2), between(0.25F, 10, line, 3)}, line,
            5e-5);
        break;
    case Workload::mandelbrot:
        set({}, square, 0);
        problem.may_differ = 0.005; // near the edge of the set, rounding decides
        break;
    case Workload::n_body: {
        std::vector<float> bodies = between(0, 1, 4 * line, 1);
        for (std::size_t mass = 3; mass < bodies.size(); mass += 4)
            bodies[mass] /= static_cast<float>(n);
        set({bodies}, 3 * line, 1e-4);
        break;
    }
    case Workload::matrix_product:
        set({whole_numbers(square, 1), whole_numbers(square, 2)}, square, 0);
        break;
    }
    const auto& [a, b, c] = problem.inputs;
    run_loops(workload, {a.data(), b.data(), c.data(), nullptr, n}, problem.expected.data());
    return problem;
}

} // namespace benchmark::workloads
