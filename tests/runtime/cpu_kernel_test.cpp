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

TEST_CASE_TEMPLATE("prefix_maxima and prefix_minima continue from their carry", T, int, unsigned,
                   std::int64_t, float, double) {
    std::array<T, 16> values{};
    for (std::int64_t at = 0; at < 16; ++at) values[at] = static_cast<T>((at * 7 % 5 - 2) * at);
    const auto check = [&](auto scan, auto better) {
        for (const bool is_exclusive : {false, true}) {
            std::array<T, 16> expected{};
            is_exclusive
                ? std::exclusive_scan(values.begin(), values.end(), expected.begin(), T{3}, better)
                : std::inclusive_scan(values.begin(), values.end(), expected.begin(), better, T{3});
            std::array<T, 16> lanes = values;
            CHECK(scan(lanes.data(), T{3}, is_exclusive) == better(expected[15], values[15]));
            CHECK(lanes == expected);
        }
    };
    check(prefix_maxima<T>, [](T a, T b) { return std::max(a, b); });
    check(prefix_minima<T>, [](T a, T b) { return std::min(a, b); });
}

TEST_CASE("prefix_maxima passes over NaN, and puts -0 below +0") {
    std::array<float, 16> lanes{};
    lanes.fill(NAN);
    lanes[2] = lanes[13] = -0.0F;
    lanes[9] = 0.0F;
    prefix_maxima(lanes.data(), NAN, false);
    for (int at = 0; at < 16; ++at) {
        CHECK(std::isnan(lanes[at]) == (at < 2));
        if (at >= 2) CHECK(std::signbit(lanes[at]) == (at < 9));
    }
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
