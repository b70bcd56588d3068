// The steps of scans and filters. It is built for each instruction set, as lanes_test.cpp is.
#include "freshet/cpu_support.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

using namespace freshet::cpu::freshet_plain;

TEST_CASE_TEMPLATE("prefix_sums continues from its carry", T, int, std::uint64_t, float, double) {
    std::array<T, 16> values{};
    std::iota(values.begin(), values.end(), T{1});
    for (const bool is_exclusive : {false, true}) {
        std::array<T, 16> expected{};
        is_exclusive ? std::exclusive_scan(values.begin(), values.end(), expected.begin(), T{100})
                     : std::inclusive_scan(values.begin(), values.end(), expected.begin(),
                                           std::plus<>(), T{100});
        std::array<T, 16> lanes = values;
        CHECK(prefix_sums(lanes.data(), T{100}, is_exclusive) == T{236});
        CHECK(lanes == expected);
    }
}

TEST_CASE("prefix_sums keeps the sign of zero") {
    std::array<float, 16> lanes{};
    lanes.fill(-0.0F);
    prefix_sums(lanes.data(), -0.0F, false);
    CHECK(std::all_of(lanes.begin(), lanes.end(), [](float x) { return std::signbit(x); }));
}

TEST_CASE("pack_words keeps the order of what is kept") {
    constexpr int count = 37;
    std::array<int, count> values{};
    std::array<int, count> keeps{};
    std::iota(values.begin(), values.end(), 0);
    for (int at = 0; at < count; at += 3) keeps.at(at) = 1;
    REQUIRE(pack_words(values.data(), keeps.data(), count) == 13);
    for (int at = 0; at < 13; ++at) CHECK(values.at(at) == 3 * at);
}
