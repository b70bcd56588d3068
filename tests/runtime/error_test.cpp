#include "support.h"

namespace freshet::test {
namespace {

std::string weigh_error(const Stream<int>& in, const Stream<int>& out,
                        const Kernel& kernel = weigh) {
    return error_of([&] { run_weigh(in, in, out, kernel); });
}

/// The launch must fail before it reaches the entry point, which has other parameters.
std::string error_with_outputs(const Stream<int>& in, const Stream<int>& first,
                               const Stream<int>& second) {
    return error_of([&] {
        launch_map(weigh, site,
                   {Argument::gather("in", in), Argument::output("first", first),
                    Argument::constant(0), Argument::output("second", second)});
    });
}

} // namespace

TEST_CASE("shape errors name the line, the operation, the arguments and their shapes") {
    const Stream<int> four(4);
    CHECK(error_with_outputs(four, Stream<int>(2, 3), Stream<int>(3, 2)) ==
          "test.br:12: error: weigh: its outputs differ in shape: first is <2, 3> and second is "
          "<3, 2>");
    CHECK(weigh_error(Stream<int>(2, 0), four) ==
          "test.br:12: error: weigh: a is empty, <2, 0>, and cannot supply elements for <4>");
    CHECK(weigh_error(four, Stream<int>(2, -3)) ==
          "test.br:12: error: weigh: out has a negative extent: <2, -3>");
    CHECK(weigh_error(Stream<int>(), four) ==
          "test.br:12: error: weigh: a was never given a shape");
    CHECK(error_with_outputs(four, four, Stream<int>()) ==
          "test.br:12: error: weigh: second was never given a shape");
}

TEST_CASE("a domain must lie in its stream") {
    const Stream<int> grid(2, 3);
    const auto error = [&](int2 low, int2 high) {
        return error_of([&] { return grid.domain(low, high); });
    };
    CHECK(error({0, 0}, {2, 3}) == "freshet: error: domain: the range from <0, 0> to <3, 2> does "
                                   "not lie in the stream <2, 3>");
    CHECK(error({-1, 0}, {1, 1}) == Containing("does not lie in"));
    CHECK(error({2, 0}, {1, 1}) == Containing("does not lie in"));
}

TEST_CASE("transfers refuse a null pointer") {
    CHECK(error_of([] { Stream<int>(1).read(nullptr, site); }) ==
          "test.br:12: error: streamRead: the host pointer is null");
    CHECK(error_of([] { Stream<int>(1).write(nullptr, site); }) ==
          "test.br:12: error: streamWrite: the host pointer is null");
}

TEST_CASE("a failed allocation names the size, the device and the cause") {
    const std::string backend = backend_under_test();
    const std::string cause =
        backend == "cpu"    ? "out of memory"
        : backend == "cuda" ? "cudaMalloc failed: out of memory"
                            : "clCreateBuffer failed: that is more than the device allows in one "
                              "buffer";
    CHECK(weigh_error(Stream<int>(1), Stream<int>(1 << 24, 1 << 24)) ==
          "test.br:12: error: weigh: cannot allocate 1125899906842624 bytes for a stream "
          "<16777216, 16777216> on " +
              backend + ": " + cause);
}

TEST_CASE("a size that overflows is refused") {
    const Index large = Index{1} << 32U;
    CHECK(weigh_error(Stream<int>(1), Stream<int>(large, large)) ==
          Containing("cannot allocate out: <4294967296, 4294967296>"));

    using Kibibyte = std::array<char, 1024>;
    Kibibyte element{};
    const Stream<Kibibyte> stream((Index{1} << 54U) + 1);
    CHECK(error_of([&] { stream.domain(0, 1).read(&element, site); }) ==
          Containing("cannot allocate the stream"));
}

TEST_CASE("a failed launch leaves its outputs as they were") {
    const Stream<int> too_large = Stream<int>(petabyte_of_ints).domain(0, 3);
    const Stream<int> written = holding({1, 2, 3});
    soil_pool(Shape(3));
    CHECK(error_with_outputs(written, written, too_large) == Containing("cannot allocate"));
    CHECK(values_of(written) == Ints{1, 2, 3});

    const Stream<int> unwritten(3);
    soil_pool(Shape(3));
    CHECK(error_with_outputs(written, unwritten, too_large) == Containing("cannot allocate"));
    CHECK(values_of(unwritten) == Ints{0, 0, 0});
}

TEST_CASE("missing code is named") {
    const Stream<int> stream(4);
    constexpr drivers::Driver absent = [](drivers::Sweep& sweep, Operand* /*operands*/) {
        sweep.group_size("absent", 1);
    };
    const std::string text = weigh_error(stream, stream, {program, "weigh", {absent, absent}});
    CHECK(text == Containing("test.br:12: error: weigh: the kernel file has no entry point "
                             "absent"));

    const auto without_code = []() -> const Program& {
        static const Program instance("other.br", {});
        return instance;
    };
    CHECK(weigh_error(stream, stream, {without_code, "weigh", weigh.drivers}) ==
          "test.br:12: error: weigh: other.br was translated without -t " + backend_under_test());
}

} // namespace freshet::test
