#include "support.h"

#include "freshet/brook.h"

#include <unistd.h>

namespace freshet::test {
namespace {

template <typename T>
std::string printed(const Stream<T>& stream) {
    FILE* const file = tmpfile();
    REQUIRE(file);
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    streamPrint(stream);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);

    std::string text;
    REQUIRE(fseek(file, 0, SEEK_SET) == 0);
    for (int next = fgetc(file); next != EOF; next = fgetc(file)) text += static_cast<char>(next);
    fclose(file);
    return text;
}

} // namespace

TEST_CASE("shapes align at the last dimension") {
    CHECK(Shape(5) == Shape(1, 1, 5));
    CHECK(Shape(5) != Shape(5, 1));
    CHECK(Shape(2, 3, 4, 5).extent().x == 5);
    CHECK(Shape(1 << 20, 1 << 20).count() == Index{1} << 40U);
}

TEST_CASE("a new stream reads as zeros, even in memory that was used before") {
    for (const std::size_t length : {1, 16, 17, 1001}) {
        soil_pool(Shape(length));
        CHECK(values_of(Stream<int>(length)) == Ints(length));
    }
}

TEST_CASE("a stream takes memory only from its first use to its end") {
    const std::size_t before = statistics().peak_bytes;
    const Stream<int> unused(petabyte_of_ints);
    CHECK(unused.domain(5, 9).shape() == Shape(4));
    CHECK(statistics().peak_bytes == before);

    const std::size_t length = (before / sizeof(int)) + 1000;
    values_of(Stream<int>(length));
    const std::size_t peak = statistics().peak_bytes;
    CHECK(peak >= length * sizeof(int));
    values_of(Stream<int>(length));
    CHECK(statistics().peak_bytes == peak);
}

TEST_CASE("elements of odd sizes are stored without padding") {
    const std::array<uchar3, 3> in{uchar3(1, 2, 3), uchar3(4, 5, 6), uchar3(7, 8, 9)};
    const Stream<uchar3> stream(3);
    streamRead(stream, in.data());
    std::array<int8_t, 7> out{};
    streamWrite(stream.domain(1, 3), out.data());
    CHECK(out == std::array<int8_t, 7>{4, 5, 6, 7, 8, 9, 0});
}

TEST_CASE("an empty stream copies nothing") {
    for (const Stream<int>& empty :
         {Stream<int>(0), Stream<int>(3, 0), holding({1}).domain(1, 1)}) {
        CHECK_NOTHROW(streamRead(empty, nullptr));
        CHECK_NOTHROW(streamWrite(empty, nullptr));
    }
}

TEST_CASE("a domain is a box of its stream, given x first") {
    const Stream<int> grid = counting(Shape(3, 4));
    CHECK(values_of(grid.domain(int2(1, 1), int2(3, 3))) == Ints{5, 6, 9, 10});
    CHECK(values_of(grid.domain(int2(0, 1), int2(4, 2))) == Ints{4, 5, 6, 7});
    CHECK(values_of(grid.domain({1, 1}, int2(4, 3)).domain({2, 0}, int2(3, 2))) == Ints{7, 11});

    const Stream<int> cube = counting(Shape(2, 2, 2, 2));
    CHECK(values_of(cube.domain({1, 0, 1, 0}, int4(2, 2, 2, 2))) == Ints{5, 7, 13, 15});
    CHECK(values_of(cube.domain({0, 1, 0, 1}, int4(2, 2, 2, 2))) == Ints{10, 11, 14, 15});
    CHECK(values_of(cube.domain({0, 0, 1, 0}, int4(2, 2, 2, 2))) ==
          Ints{4, 5, 6, 7, 12, 13, 14, 15});
}

TEST_CASE("reading into a domain leaves the rest of the stream") {
    soil_pool(Shape(2, 3));
    const Stream<int> grid(2, 3);
    streamRead(grid.domain(int2(1, 0), int2(2, 2)), Ints{8, 9}.data());
    CHECK(values_of(grid) == Ints{0, 8, 0, 0, 9, 0});
    streamRead(grid.domain(int2(2, 1), int2(3, 2)), Ints{5}.data());
    CHECK(values_of(grid) == Ints{0, 8, 0, 0, 9, 5});
}

TEST_CASE("streams overlap only where they share an element") {
    const Stream<int> grid(4, 4);
    const Stream<int> left = grid.domain(int2(0, 0), int2(2, 4));
    CHECK(left.overlaps(grid));
    CHECK(left.overlaps(grid.domain(int2(1, 3), int2(4, 4))));
    CHECK_FALSE(left.overlaps(grid.domain(int2(2, 0), int2(4, 4))));
    CHECK_FALSE(left.overlaps(grid.domain(int2(1, 1), int2(1, 3))));
    CHECK_FALSE(grid.overlaps(Stream<int>(4, 4)));
}

TEST_CASE("streamSwap exchanges elements and shapes") {
    Stream<int> a = holding({1, 2});
    Stream<int> b = holding({3, 4, 5});
    streamSwap(a, b);
    CHECK(values_of(a) == Ints{3, 4, 5});
    CHECK(values_of(b) == Ints{1, 2});
}

TEST_CASE("streamSize gives a domain's own extents, x first") {
    const float4 size = streamSize(Stream<int>(2, 3).domain(int2(0, 0), int2(2, 1)));
    CHECK(std::vector{size.x, size.y, size.z, size.w} == std::vector<float>{2, 1, 0, 0});
}

TEST_CASE("streamPrint has BrookGPU's format") {
    const Stream<float> scalars(2, 3);
    streamRead(scalars, std::vector<float>{1.5F, -1e-7F, -0.001F, -INFINITY, NAN, 100}.data());
    CHECK(printed(scalars) == "1.50 0.00 -0.00 \n-inf NaN 100.00 \n");

    const Stream<float2> vectors(2);
    streamRead(vectors, std::vector<float>{1, 2, 3, 4}.data());
    CHECK(printed(vectors) == "{1.00, 2.00}{3.00, 4.00}\n");

    CHECK(printed(holding({-3, 4}).domain(0, 1)) == "-3.00 \n");
    CHECK(printed(Stream<float>(0)).empty());
}

} // namespace freshet::test
