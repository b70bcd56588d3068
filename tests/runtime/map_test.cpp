#include "support.h"

namespace freshet::test {
namespace {

void run_add_reversed(const Stream<int>& table, const Stream<int>& out) {
    launch_map(add_reversed, site,
               {Argument::gather("table", table), Argument::update("out", out)});
}

/// Element i is step * i + start.
Ints progression(int length, int start, int step) {
    Ints values;
    for (int i = 0; i < length; ++i) values.push_back((step * i) + start);
    return values;
}

} // namespace

TEST_CASE("a map visits every element once") {
    for (const int length : {1, 63, 64, 65, 256, 257, 40'001}) {
        CAPTURE(length);
        const Stream<int> values = counting(Shape(length));
        run_weigh(values, values, values);
        CHECK(values_of(values) == progression(length, 1000, 11));
    }
}

TEST_CASE("a map counts as one sweep and one launch, and an empty one launches nothing") {
    const Statistics before = statistics();
    run_weigh(Stream<int>(9), Stream<int>(9), Stream<int>(9));
    CHECK(statistics().sweeps == before.sweeps + 1);
    run_weigh(Stream<int>(0), Stream<int>(9), Stream<int>(2, 0));
    CHECK(statistics().launches == before.launches + 1);
}

// The last two are given copies.
constexpr std::array weighers{weigh, aligned_weigh, dense_weigh};

TEST_CASE("inputs are resized to the output, whatever the kernel takes") {
    for (const Kernel& kernel : weighers) {
        const Stream<int> out(2, 3);
        run_weigh(holding(Shape(2, 1), {1, 2}), holding({3, 4, 5}), out, kernel);
        CHECK(values_of(out) == Ints{1013, 1014, 1015, 1023, 1024, 1025});
    }
}

TEST_CASE("a map reads and writes domains, whatever the kernel takes") {
    for (const Kernel& kernel : weighers) {
        const Stream<int> in = counting(Shape(3, 3)).domain(int2(1, 1), int2(3, 2));
        soil_pool(Shape(2, 3));
        const Stream<int> out(2, 3);
        run_weigh(in, holding({0}), out.domain(int2(1, 1), int2(3, 2)), kernel);
        CHECK(values_of(out) == Ints{0, 0, 0, 0, 1040, 1050});
    }
}

TEST_CASE("an execution domain leaves the other elements alone, whatever the kernel takes") {
    for (const Kernel& kernel : weighers) {
        const Stream<int> out = counting(Shape(2, 3));
        const DomainScope scope({{1, 1, 0, 0}, {2, 1, 1, 1}});
        run_weigh(out, holding({7}), out, kernel);
        CHECK(values_of(out) == Ints{0, 1, 2, 3, 1047, 1057});
    }
}

TEST_CASE("an updated stream starts as zeros, and a gather may be a domain") {
    const Stream<int> table = counting(Shape(9));
    soil_pool(Shape(3));
    const Stream<int> out(3);
    run_add_reversed(table.domain(2, 6), out);
    run_add_reversed(table, out);
    CHECK(values_of(out) == Ints{13, 11, 9});
}

TEST_CASE("a map reads everything before it writes anything") {
    constexpr int length = 1000;
    const Stream<int> values = counting(Shape(length));
    const Stream<int> zero(1);
    Ints expected;
    SUBCASE("a gather from the output") {
        run_add_reversed(values, values);
        expected.assign(length, length - 1);
    }
    SUBCASE("an input that lags the output") {
        run_weigh(zero, values.domain(0, length - 1), values.domain(1, length));
        expected = progression(length, 999, 1);
        expected.front() = 0;
    }
    SUBCASE("one element of the output, repeated") {
        run_weigh(values.domain(1, 2), values, values);
        expected = progression(length, 1010, 1);
    }
    CHECK(values_of(values) == expected);
}

TEST_CASE("only a harmful overlap costs a second buffer") {
    const auto length = static_cast<Index>(statistics().peak_bytes / sizeof(int) / 2) + 10'000;
    const Stream<int> values(2 * length);
    const Stream<int> low = values.domain(0, length);
    const std::size_t two_buffers = sizeof(int) * 4 * length;
    run_weigh(values, values, values);
    run_weigh(low, low, values.domain(length, 2 * length));
    CHECK(statistics().peak_bytes < two_buffers);
    run_weigh(low, low, values);
    CHECK(statistics().peak_bytes >= two_buffers);
}

TEST_CASE("queued launches keep the shapes that they were given") {
    // More than the runtime keeps tables for.
    constexpr int length = 1100;
    const Stream<int> in = counting(Shape(length));
    const Stream<int> out(length);
    for (int i = 0; i < length; ++i) run_weigh(in.domain(i, i + 1), in, out.domain(i, i + 1));
    CHECK(values_of(out) == progression(length, 1000, 10));
}

} // namespace freshet::test
