// The vocabulary for lanes, against plain C++. It is built for each instruction set that this
// processor has, and with FRESHET_PORTABLE.
#include "freshet/cpu_support.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <vector>

namespace {

using namespace freshet::cpu::freshet_plain;
using freshet::Index;

/// Exactly as long as it has to be, so that a sanitizer sees any access past its end.
template <typename T>
std::vector<T> numbered(int count) {
    std::vector<T> values(count);
    for (int at = 0; at < count; ++at) values[at] = static_cast<T>((at % 100) + 1);
    return values;
}

template <typename T, int N, typename Wanted>
bool holds(const Simd<T, N>& lanes, const Wanted& wanted) {
    for (int lane = 0; lane < N; ++lane) {
        if (lanes[lane] != static_cast<T>(wanted(lane))) return false;
    }
    return true;
}

constexpr int count = lane_count<4>();

} // namespace

#define NUMBERS unsigned char, short, float, double

TEST_CASE_TEMPLATE("a block of any length is loaded and stored, and nothing beside it", T,
                   NUMBERS) {
    for (int filled = 1; filled <= count; ++filled) {
        const std::vector<T> from = numbered<T>(filled);
        const Lanes<T, 4> lanes = load<4>(from.data(), filled);
        REQUIRE(holds(lanes, [&](int lane) { return lane < filled ? from[lane] : T{}; }));
        for (const bool is_streaming : {false, true}) {
            alignas(64) T to[3 * 64]{};
            store(&to[64], lanes, filled, is_streaming);
            finish_stores();
            REQUIRE(std::equal(from.begin(), from.end(), &to[64]));
            REQUIRE(std::count(std::begin(to), std::end(to), T{}) == (3 * 64) - filled);
        }
    }
}

TEST_CASE_TEMPLATE("vectors of three are taken apart and put together", T, NUMBERS) {
    using Triple = freshet::Vector<T, 3>;
    for (const int filled : {1, count - 1, count}) {
        const std::vector<T> from = numbered<T>(3 * filled);
        const Lanes<Triple, 4> lanes =
            load<4>(reinterpret_cast<const Triple*>(from.data()), filled);
        CHECK(holds(lanes.y, [&](int lane) { return lane < filled ? from[(3 * lane) + 1] : T{}; }));
        std::vector<T> to(from.size());
        store(reinterpret_cast<Triple*>(to.data()), lanes, filled);
        CHECK(to == from);
    }
}

TEST_CASE_TEMPLATE("pairs are taken apart", T, NUMBERS) {
    const std::vector<T> from = numbered<T>(2 * count);
    const auto lanes = load<4>(reinterpret_cast<const freshet::Vector<T, 2>*>(from.data()));
    CHECK(holds(lanes.x, [&](int lane) { return from[2 * lane]; }));
    CHECK(holds(lanes.y, [&](int lane) { return from[(2 * lane) + 1]; }));
}

TEST_CASE_TEMPLATE("elements are loaded a step apart", T, NUMBERS) {
    for (const int step : {1, 2, 3, 4, 5}) {
        for (const int filled : {1, count - 1, count}) {
            const std::vector<T> from = numbered<T>(((filled - 1) * step) + 1);
            const auto wanted = [&](int lane) { return lane < filled ? from[lane * step] : T{}; };
            CHECK(holds(load_apart<4>(from.data(), step, filled), wanted));
            if (step == 3) CHECK(holds(load_every<3, 4>(from.data(), filled), wanted));
        }
    }
}

TEST_CASE_TEMPLATE("every form of a gather clamps", T, NUMBERS) {
    for (const int width : {1, 7, count, (3 * count) + 1}) {
        const std::vector<T> row = numbered<T>(width);
        const auto at = [&](Index x) { return row[std::clamp<Index>(x, 0, width - 1)]; };
        for (int first = -count - 1; first <= width + count; ++first) {
            const Lanes<int, 4> x = ramp<int, 4>(first);
            const auto along = [&](int lane) { return at(first + lane); };
            REQUIRE(holds(load_run<4>(row.data(), width, first), along));
            REQUIRE(holds(load_run<4, -1>(row.data(), width, first),
                          [&](int lane) { return at(first - lane); }));
            REQUIRE(holds(load_along(row.data(), width, x), along));
            REQUIRE(holds(load_along(row.data(), width, convert<float>(x) - 0.5F), along));
            REQUIRE(holds(load_near(row.data(), width, x ^ 5),
                          [&](int lane) { return at((first + lane) ^ 5); }));
            REQUIRE(holds(load_near(row.data(), width, x * 9),
                          [&](int lane) { return at(Index{first + lane} * 9); }));
            REQUIRE(holds(load_repeats(row.data(), width, x / 3),
                          [&](int lane) { return at((first + lane) / 3); }));
            REQUIRE(holds(load_repeats(row.data(), width, convert<float>(x >> 1) - 0.5F),
                          [&](int lane) { return at((first + lane) >> 1); }));
            const Lanes<float, 4> some_far = select(x % 5 == 3, convert<float>(x) * 1e30F, 0.0F);
            REQUIRE(holds(load_repeats(row.data(), width, some_far),
                          [&](int lane) { return at((first + lane) % 5 == 3 ? width : 0); }));
            REQUIRE(holds(load_repeats(row.data(), width, x ^ 5),
                          [&](int lane) { return at((first + lane) ^ 5); }));
            REQUIRE(
                holds(load_column<4>(row.data(), freshet::Layout{{1, width, 1, 1}, {1, 1, 0, 0}, 0},
                                     3, first),
                      along));
        }
    }
}

TEST_CASE_TEMPLATE("a rectangle is turned into a tile, and clamped where it overhangs", T,
                   NUMBERS) {
    constexpr Index width = 37;
    constexpr Index height = 70;
    constexpr Index pitch = 80;
    const std::vector<T> planes = numbered<T>(2 * height * width);
    const freshet::Layout layout{{width, height, 2, 1}, {1, width, height * width, 0}, 0};
    for (const Index left : {-1, 0, 3}) {
        for (const Index top : {-2, 0, 5}) {
            for (const auto& [columns, rows] :
                 {std::pair<Index, Index>{1, 70}, {16, 3}, {16, 64}, {34, 65}, {37, 70}}) {
                std::vector<T> tile(columns * pitch);
                turn_into_tile(tile.data(), pitch, planes.data(), layout, {left, top, 1, 0},
                               columns, rows);
                std::vector<T> wanted(tile.size());
                for (Index at = 0; at < columns * rows; ++at) {
                    const Index x = std::clamp<Index>(left + (at / rows), 0, width - 1);
                    const Index y = std::clamp<Index>(top + (at % rows), 0, height - 1);
                    wanted[(at / rows * pitch) + (at % rows)] = planes[((height + y) * width) + x];
                }
                REQUIRE(tile == wanted);
            }
        }
    }
}

TEST_CASE("a row is resized as whole numbers would do it") {
    for (const int own : {1, 2, 37, 50, 100, 200, 1001}) {
        const std::vector<int> row = numbered<int>(own);
        constexpr int swept = 200;
        for (int x = 0; x + count <= swept; ++x) {
            REQUIRE(holds(load_resized<4>(row.data(), x, own, swept),
                          [&](int lane) { return row[(x + lane) * own / swept]; }));
        }
    }
}

TEST_CASE_TEMPLATE("vectors are gathered whole, up to the last", T, NUMBERS) {
    const auto check = [](auto vector) {
        using Vector = decltype(vector);
        constexpr int width = freshet::width_of<Vector>;
        const std::vector<T> from = numbered<T>(7 * width);
        const auto lanes =
            pick(reinterpret_cast<const Vector*>(from.data()), 6 - (ramp<int, 4>(0) % 7));
        const auto part = [&](int which) {
            return [&, which](int lane) { return from[((6 - (lane % 7)) * width) + which]; };
        };
        CHECK(holds(lanes.x, part(0)));
        CHECK(holds(lanes.y, part(1)));
        CHECK(holds(component<width - 1>(lanes), part(width - 1)));
    };
    check(freshet::Vector<T, 2>());
    check(freshet::Vector<T, 3>());
    check(freshet::Vector<T, 4>());
}

TEST_CASE_TEMPLATE("structs are loaded, gathered and stored whole, and nothing beside them", Struct,
                   std::array<float, 2>, std::array<float, 3>, std::array<int, 7>,
                   std::array<double, 2>, std::array<double, 5>) {
    using T = typename Struct::value_type;
    constexpr int fields = std::tuple_size_v<Struct>;
    using Wide = std::array<Lanes<T, 4>, fields>;
    for (const int filled : {1, count - 1, count}) {
        const std::vector<T> from = numbered<T>(fields * filled);
        const auto* const structs = reinterpret_cast<const Struct*>(from.data());
        const auto loaded = load_struct<Wide>(structs, filled);
        const auto picked = pick_struct<Wide>(structs, (ramp<int, 4>(0) * 3) % filled);
        for (int field = 0; field < fields; ++field) {
            const auto of = [&](int at) { return from[(at * fields) + field]; };
            CHECK(holds(loaded[field], [&](int lane) { return lane < filled ? of(lane) : T{}; }));
            CHECK(holds(picked[field], [&](int lane) { return of(lane * 3 % filled); }));
        }
        std::vector<T> to(from.size() + 1);
        store_struct(reinterpret_cast<Struct*>(to.data()), loaded, filled);
        CHECK(std::equal(from.begin(), from.end(), to.begin()));
        CHECK(to.back() == 0);
    }
}

TEST_CASE_TEMPLATE("integers of 64 bits divide as C's do", T, std::int64_t, std::uint64_t) {
    for (const int bits : {20, 51, 52, 53, 62}) {
        for (const T divisor :
             {T{3}, T{10000}, (T{1} << 52) - 1, (T{1} << 60) + 1, static_cast<T>(-7)}) {
            for (const T first : {(T{1} << bits) - count, T{1} << bits, T{0} - (T{1} << bits)}) {
                const Lanes<T, 4> a = ramp<T, 4>(first);
                REQUIRE(holds(a / divisor, [&](int lane) { return a[lane] / divisor; }));
                REQUIRE(holds(a % divisor, [&](int lane) { return a[lane] % divisor; }));
            }
        }
    }
}

TEST_CASE_TEMPLATE("integers convert as C's do", T, signed char, unsigned char, short,
                   unsigned short, unsigned, Index) {
    const Lanes<int, 4> x = ramp<int, 4>(-70000, 2345);
    const Lanes<T, 4> own = convert<T>(x);
    CHECK(holds(own, [&](int lane) { return x[lane]; }));
    CHECK(holds(convert<Index>(own), [&](int lane) { return own[lane]; }));
    CHECK(holds(convert<float>(own), [&](int lane) { return own[lane]; }));
}

TEST_CASE("powers of doubles are close over the whole range, and exact where they can be") {
    for (int at = 1; at <= 2000; ++at) {
        const double x = at % 2 == 0 ? 1 + std::ldexp(std::sin(at), -(at % 50)) : at * 0.37;
        const double y = (at - 1000.3) / std::log2(x);
        const double wanted = std::pow(x, y);
        REQUIRE(std::abs(simd_pow(Lanes<double>(x), Lanes<double>(y))[0] - wanted) <=
                wanted * 0x1p-51);
        REQUIRE(simd_pow(x, 1.0) == x);
        REQUIRE(simd_pow(-1.0 * at, 3.0) == -1.0 * at * at * at);
        REQUIRE(simd_pow(1.0 * at * at, 0.5) == at);
    }
}

TEST_CASE("remainders of doubles are exact, however large the quotient") {
    for (const double y : {0.1, -3.0, 0x1.fffffffffffffp0, 0x3p-1074, 1e300}) {
        for (const double times : {0.0, 1.0, 7.0, -0x1p26 + 1, 0x1p26, 12345.678, 1e8}) {
            for (const double x : {y * times, std::nextafter(y * times, 0)})
                REQUIRE(simd_fmod(Lanes<double>(x), Lanes<double>(y))[0] == std::fmod(x, y));
        }
    }
}

TEST_CASE("the larger of two reals passes over any NaN, and puts -0 below +0") {
    const auto larger = [](float a, float b) {
        return simd_fmax(Lanes<float>(a), Lanes<float>(b))[0];
    };
    const auto signalling = freshet::cpu::bits_of<float>(0x7fa00000U);
    for (const float nan : {NAN, signalling}) {
        CHECK(larger(nan, -1) == -1);
        CHECK(larger(-1, nan) == -1);
    }
    CHECK_FALSE(std::signbit(larger(-0.0F, 0.0F)));
    CHECK_FALSE(std::signbit(larger(0.0F, -0.0F)));
    CHECK(std::signbit(simd_fmin(Lanes<float>(0.0F), Lanes<float>(-0.0F))[0]));
}

TEST_CASE("the extreme of many reals has the bits of one taken a pair at a time") {
    const std::vector<float> values{NAN, -NAN, -INFINITY, -1, -0.0F, 0.0F, 1};
    const std::size_t n = values.size();
    const auto agree = [](const Lanes<float>& a, const Lanes<float>& b) {
        return a[0] == b[0] ? std::signbit(a[0]) == std::signbit(b[0])
                            : std::isnan(a[0]) && std::isnan(b[0]);
    };
    for (std::size_t at = 0; at < n * n * n * n; ++at) {
        const Lanes<float> a = values[at % n];
        const Lanes<float> b = values[at / n % n];
        const Lanes<float> c = values[at / n / n % n];
        const Lanes<float> d = values[at / n / n / n];
        REQUIRE(agree(simd_fmax(a, b, c, d), simd_fmax(simd_fmax(a, b), simd_fmax(c, d))));
        REQUIRE(agree(simd_fmin(a, b, c, d), simd_fmin(simd_fmin(a, b), simd_fmin(c, d))));
    }
}
