// Which entry points are written, for the shapes that a file shows.
#include "translate.h"

#include <regex>

using namespace freshet::testing;

namespace {

/// The CPU's, in the order of their table and without their endings.
std::string entries_of(const std::string& host_code) {
    const std::string text =
        kernels_of("kernel void add(float a<>, float b<>, out float c<>) { c = a + b; }\n"
                   "reduce void sum(float a<>, reduce float r<>) { r += a; }\n" +
                   host_code);
    const std::regex entry(R"(FRESHET_CPU_ENTRY\((\w+)_cpu\))");
    std::string names;
    for (std::sregex_iterator each(text.begin(), text.end(), entry), end; each != end; ++each)
        names += (names.empty() ? "" : " ") + each->str(1);
    return names;
}

std::string in_main(const std::string& body) { return "int main() {" + body + "}"; }

} // namespace

TEST_CASE("a file without main has code for any shapes") {
    CHECK(entries_of("") ==
          "add_dense add_general sum_blocks sum_partials sum_dense sum_columns sum_general");
}

TEST_CASE("a program has code only for the kernels and the shapes that it uses") {
    CHECK(entries_of(in_main("")).empty());
    CHECK(entries_of(in_main("float a<8>, b<8>; add(a, a, b);")) == "add_dense");
    CHECK(entries_of(in_main("float a<1>, b<8>; add(a, b, b);")) == "add_general");
    CHECK(entries_of(in_main("float a<8>, b<8>; add(a.domain(0, 4), b, b);")) ==
          "add_dense add_general");
    CHECK(entries_of(in_main("float a<8, 9>, r<8, 1>; sum(a, r);")) == "sum_dense sum_partials");
    CHECK(entries_of(in_main("float a<8, 9>, r<2, 3>; sum(a, r);")) == "sum_general sum_partials");
    CHECK(entries_of(in_main("float a<8, 9>, r<1, 9>; sum(a, r);")) ==
          "sum_columns sum_partials sum_general");
}

TEST_CASE("small blocks have their own schedule, even after a kernel that needs its position") {
    const auto reduced_to = [](const std::string& shape) {
        return entries_of("kernel void f(out float o<>) { o = instance().x; }" +
                          in_main("float a<128, 128>, r<" + shape + ">; f(a); sum(a, r);"));
    };
    CHECK(reduced_to("64, 64") == "f_sum_blocks sum_partials f_sum_general");
    CHECK(reduced_to("2, 2") == "f_sum_general sum_partials");
}

TEST_CASE("short rows are small blocks, even after a kernel that needs its position") {
    const auto has_blocks = [](const std::string& width) {
        return entries_of("kernel void f(out float o<>) { o = instance().x; }" +
                          in_main("float a<999, " + width + ">, r<999, 1>; f(a); sum(a, r);"))
                   .find("f_sum_blocks") != std::string::npos;
    };
    CHECK(has_blocks("10"));
    CHECK(has_blocks("63"));
    CHECK_FALSE(has_blocks("64"));
}

TEST_CASE("long columns are not small blocks") {
    CHECK(entries_of(in_main("float a<301, 301>, r<1, 301>; sum(a, r);")) ==
          "sum_columns sum_partials sum_general");
}

TEST_CASE("a scan runs down the columns of what it transposes, if those are many") {
    const auto scans_columns = [](const std::string& streams, const std::string& view) {
        return entries_of(in_main(streams + view + "streamScan(s, t, sum); streamPrint(s);"))
                   .find("_columns") != std::string::npos;
    };
    CHECK(scans_columns("float a<9, 99>, t<>, s<99, 9>;", "streamTranspose(t, a);"));
    CHECK_FALSE(scans_columns("float a<99, 9>, t<>, s<9, 99>;", "streamTranspose(t, a);"));
    CHECK_FALSE(scans_columns("float a<9, 99>, t<>, s<99, 9>;", "streamReshape(t, a, 99, 9);"));
}

TEST_CASE("extents that are known only at run time can still be known to be equal") {
    CHECK(entries_of(in_main("int n = rand(); float a<n>, b<n>; add(a, a, b);")) == "add_dense");
    CHECK(entries_of(in_main("int n = rand(), m = rand(); float a<m>, b<n>; add(a, a, b);")) ==
          "add_dense add_general");
}

TEST_CASE("a host function's parameters are expected to be what its calls give them") {
    const std::string function = "void f(float x<>, float y<>) { puts(\"\"); add(x, x, y); }\n";
    CHECK(entries_of(function + in_main("float a<8>, b<8>; f(a, b); f(b, a);")) == "add_dense");
    for (const char* other : {"f(a.domain(0, 4), b);", "float c<4>; f(c, b);",
                              "auto g = f; g(a, b);", "a = b.domain(0, 4);"}) {
        CAPTURE(other);
        CHECK(entries_of(function + in_main(std::string("float a<8>, b<8>; f(a, b);") + other)) ==
              "add_dense add_general");
    }
}

TEST_CASE("a static kernel has an entry point only if a call needs one") {
    const std::string kernel = "static kernel void hidden(out float o<>) { o = 1; }\n";
    CHECK_FALSE(has(entries_of(kernel), "hidden"));
    CHECK(has(entries_of(kernel + "void f(float o<>) { hidden(o); }"),
              "hidden_dense hidden_general"));
}

TEST_CASE("stores bypass the cache only where the streams may be large") {
    const std::string kernel = "kernel void one(out float o<>) { o = 1; }\n";
    CHECK_FALSE(has(kernels_of(kernel + in_main("float a<1000>; one(a);")), "streaming"));
    CHECK(has(kernels_of(kernel + in_main("float a<10000000>; one(a);")), "streaming"));
    CHECK(has(kernels_of(kernel + in_main("int n = rand(); float a<n>; one(a);")), "streaming"));
}
