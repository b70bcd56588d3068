// These run on every device.
#include "kernels.br.h"

#include <doctest/doctest.h>
#include <freshet/interop.h>

#include <algorithm>

using freshet::Shape;
using freshet::wrap_host;
using Floats = std::vector<float>;
using Stream = freshet::Stream<float>;

void count_into(Stream bins, Stream places, Stream weights);
void sort(Stream keys);
void shift_and_double(Stream x, Stream shifted, Stream doubled);

namespace {
Stream wrapped(Floats& values) { return wrap_host(values.data(), Shape(values.size())); }
} // namespace

TEST_CASE("a wrapped array has each result, and each change of the caller's is seen") {
    Floats x{1, 2, 3};
    const Stream stream = wrapped(x);
    kernels_br::twice(stream, stream);
    CHECK(x == Floats{2, 4, 6});
    x[0] = 5;
    kernels_br::previous(stream, stream);
    CHECK(x == Floats{5, 5, 4});
    kernels_br::twice(stream.domain(2, 3), stream.domain(1, 2));
    CHECK(x == Floats{5, 8, 4});
    sort(stream.domain(1, 3));
    CHECK(x == Floats{5, 4, 8});
    sort(stream);
    CHECK(x == Floats{4, 5, 8});
    Floats total{0};
    kernels_br::sum(stream, wrapped(total));
    CHECK(total[0] == 17);
    Floats places{2, 0, 2};
    count_into(stream, wrapped(places), wrapped(places));
    CHECK(x == Floats{4, 5, 12});
}

TEST_CASE("two streams over one array overlap") {
    Floats x{1, 2, 3, 4};
    kernels_br::previous(wrapped(x), wrapped(x));
    CHECK(x == Floats{1, 1, 2, 3});
    kernels_br::twice(wrap_host(x.data(), Shape(3)), wrap_host(&x[1], Shape(3)));
    CHECK(x == Floats{1, 2, 2, 4});
    Floats shifted(4);
    shift_and_double(wrapped(x), wrapped(shifted), wrapped(x));
    CHECK(shifted == Floats{2, 2, 4, 4});
}

TEST_CASE("const memory is read and never written") {
    const Floats x{2, 1};
    const Stream stream = wrap_host(x.data(), Shape(2));
    float total = 0;
    kernels_br::sum(stream, total);
    CHECK(total == 3);
    CHECK_THROWS_WITH(kernels_br::twice(stream, stream), doctest::Contains("wraps const memory"));
    CHECK_THROWS_AS(sort(stream), freshet::Error);
    CHECK_THROWS_AS(stream.read(x.data()), freshet::Error);
    CHECK(x == Floats{2, 1});
    CHECK_THROWS_WITH(wrap_host(static_cast<float*>(nullptr), Shape(2)), doctest::Contains("null"));
}

TEST_SUITE("cpu") {
    TEST_CASE("the CPU copies nothing, however a large array is aligned") {
        constexpr int count = 5'000'000;
        Floats x(count + 1, 1);
        const Stream stream = wrap_host(&x[1], Shape(count));
        kernels_br::twice(stream, stream);
        CHECK(std::count(x.begin(), x.end(), 2.0F) == count);
        CHECK(freshet::statistics().peak_bytes < count);
        CHECK(freshet::native_handle(stream) == &x[1]);
    }

    TEST_CASE("a handle stays good through an operation that takes a new buffer") {
        const Stream stream(2);
        auto* elements = static_cast<float*>(freshet::native_handle(stream));
        elements[0] = 7;
        kernels_br::previous(stream, stream);
        CHECK(elements[1] == 7);
        CHECK_THROWS_AS(freshet::native_handle(stream.domain(0, 1)), freshet::Error);
    }
}
