#include "support.h"

#include <random>

namespace freshet::test {
namespace {

constexpr int modulus = 32749;

/// Maps m * x + c. The modulus is prime and m is never 0, so each one affects the result.
Stream<int> random_maps(const Shape& shape) {
    std::minstd_rand random;
    Ints maps(static_cast<std::size_t>(shape.count()));
    for (int& map : maps) {
        map = static_cast<int>(1 + (random() % (modulus - 1))) * 65536;
        map += static_cast<int>(random() % modulus);
    }
    return holding(shape, maps);
}

int composed(const Stream<int>& maps) {
    int scale = 1;
    int offset = 0;
    for (const int map : values_of(maps)) {
        scale = scale * (map / 65536) % modulus;
        offset = ((offset * (map / 65536)) + (map % 65536)) % modulus;
    }
    return (scale * 65536) + offset;
}

Ints composed_blocks(const Stream<int>& maps, const Shape& target) {
    const Point& whole = maps.shape().extent();
    const Point& blocks = target.extent();
    Ints results;
    const auto corner = [&](Index x, Index y, Index z, Index w) {
        const auto narrow = [](Index value) { return static_cast<int>(value); };
        return int4(narrow(x * whole.x / blocks.x), narrow(y * whole.y / blocks.y),
                    narrow(z * whole.z / blocks.z), narrow(w * whole.w / blocks.w));
    };
    for (Index i = 0; i < target.count(); ++i) {
        const Index x = i % blocks.x;
        const Index y = i / blocks.x % blocks.y;
        const Index z = i / blocks.x / blocks.y % blocks.z;
        const Index w = i / blocks.x / blocks.y / blocks.z;
        results.push_back(
            composed(maps.domain(corner(x, y, z, w), corner(x + 1, y + 1, z + 1, w + 1))));
    }
    return results;
}

void run_fold(const Stream<int>& in, const Target<int>& target, const Kernel& kernel = fold) {
    const Stream<int> operand = holding({1, modulus}).domain(1, 2);
    launch_reduction(kernel, site, in.shape(), {Argument::input("in", in)}, {target},
                     {Argument::gather("modulus", operand)});
}

} // namespace

TEST_CASE("a reduction takes every element once and in order") {
    for (const int length : {1, 2, 16, 17, 64, 65, 4096, 4097, 16'385, 70'001}) {
        CAPTURE(length);
        const Stream<int> maps = random_maps(Shape(length));
        int result = -1;
        run_fold(maps, result);
        CHECK(result == composed(maps));
    }
}

TEST_CASE("a long reduction is one sweep of a few passes") {
    const Statistics before = statistics();
    int result = -1;
    run_fold(Stream<int>(70'001), result);
    CHECK(result == 0);
    CHECK(statistics().sweeps == before.sweeps + 1);
    CHECK(statistics().launches >= before.launches + 2);
    CHECK(statistics().launches <= before.launches + 3);
}

TEST_CASE("each element of a target stream reduces one block") {
    const Stream<int> small = random_maps(Shape(4, 2, 4, 6));
    for (const Shape& shape : {Shape(1), Shape(3), Shape(4, 1), Shape(2, 2), Shape(2, 1, 1),
                               Shape(2, 1, 1, 1), Shape(2, 2, 1, 1), Shape(4, 2, 2, 1),
                               Shape(4, 1, 4, 6), Shape(4, 2, 4, 3), small.shape()}) {
        for (const Kernel& kernel : {fold, dense_fold}) {
            const Stream<int> target(shape);
            run_fold(small, target, kernel);
            CHECK(values_of(target) == composed_blocks(small, shape));
        }
    }
    const Stream<int> wide = random_maps(Shape(3, 10'000));
    for (const Shape& shape : {Shape(3, 1), Shape(2)}) {
        const Stream<int> target(shape);
        run_fold(wide, target);
        CHECK(values_of(target) == composed_blocks(wide, shape));
    }
}

TEST_CASE("a reduction may read a domain and write another in the same stream") {
    const Stream<int> maps = random_maps(Shape(2, 4));
    const Stream<int> in = maps.domain(int2(1, 0), int2(4, 2));
    Ints expected = values_of(maps);
    const Ints rows = composed_blocks(in, Shape(2, 1));
    expected[2] = rows[0];
    expected[6] = rows[1];
    run_fold(in, maps.domain(int2(2, 0), int2(3, 2)));
    CHECK(values_of(maps) == expected);
}

TEST_CASE("an empty input leaves the target unchanged") {
    int variable = 5;
    run_fold(Stream<int>(0), variable);
    CHECK(variable == 5);
    const Stream<int> stream = holding(Shape(2, 1), {6, 7});
    run_fold(Stream<int>(2, 0), stream);
    CHECK(values_of(stream) == Ints{6, 7});
}

TEST_CASE("a target must divide the input") {
    const Stream<int> target = holding({1, 2, 3, 4});
    CHECK(error_of([&] { run_fold(Stream<int>(4, 6), target); }) ==
          "test.br:12: error: fold: cannot reduce <4, 6> into <4>: each extent of the target must "
          "divide the input's");
    CHECK(values_of(target) == Ints{1, 2, 3, 4});
    CHECK(error_of([] { run_fold(Stream<int>(4), Stream<int>(0)); }) ==
          Containing("cannot reduce <4> into <0>"));
    CHECK(error_of([] { run_fold(Stream<int>(4), Stream<int>()); }) ==
          "test.br:12: error: fold: the target was never given a shape");
}

TEST_CASE("a reduction says what it could not allocate") {
    const Stream<int> one(1);
    const Stream<int> target(petabyte_of_ints);
    const std::string text = error_of([&] {
        launch_reduction(fold, site, target.shape(), {Argument::input("in", one)},
                         {Target<int>(target)}, {Argument::gather("modulus", one)});
    });
    CHECK(text == Containing("test.br:12: error: fold: cannot allocate 1125899906842624 "
                             "bytes for scratch memory"));
}

} // namespace freshet::test
