// The text of generated kernels.
#include "translate.h"

#include <fmt/core.h>

using namespace freshet::testing;

TEST_CASE("comments stay, and stay comments") {
    const std::string text = kernels_of(kernel_with("/* one \\*/\n"
                                                    "register float x = a; // two\n"
                                                    "/* three ?\?/\n"
                                                    "   four \xE2\x80\xAE*/\n"
                                                    "o = x * x;"));
    CHECK(has(text, "// one\n"));
    CHECK(has(text, "x = a; // two\n"));
    CHECK(has(text, "// three ?? /\n"));
    CHECK(has(text, "// four\n"));
}

TEST_CASE("a counter that cannot overflow or leave its array needs no guard") {
    const std::string text =
        kernels_of(kernel_with("float t[4] = {a}; o = 0; for (int i = 0; i < 4; i++) o += t[i];"));
    CHECK(has(text, "for (int i = 0; i < 4; ++i) o += t[i];"));
}

TEST_CASE("a range that a double rounds does not excuse a guard") {
    const std::string text = kernels_of(kernel_with(
        "float t[2] = {a, 1}; o = t[(n & 3) + 0x1000000000000000L - 0x1000000000000000L];"));
    CHECK(has(text, "t[clamp_long("));
}

TEST_CASE("a comparison is decided only if it has one outcome") {
    CHECK_FALSE(has(kernels_of(kernel_with("o = a; if (2 == (1 & 3)) o = 0;")), "1 & 3"));
    CHECK(has(kernels_of(kernel_with("o = (int)(1 / (a * 0.0f)) == (int)(1 / (a * -0.0f));")),
              "a * -0.0f"));
}

TEST_CASE("a literal that meets a kernel's double is a double") {
    const std::string text = kernels_of("kernel double third(double x) { return x / 3; }\n" +
                                        kernel_with("o = third(1) * 0.1;"));
    CHECK(has(text, "third(1.0) * 0.1)"));
}

TEST_CASE("variables and constants may be initialised as in C++") {
    const std::string text = kernels_of(
        "constexpr int size{static_cast<int>(2.5)};\n" +
        kernel_with("float2 v(a, size); float4 indexof = {v, 7}; o = dot(indexof, indexof);"));
    CHECK(has(text, "size = 2;"));
    CHECK(has(text, "indexof = Lanes<float4, 2>(v.x, v.y, 7.0f, 0.0f);"));
}

TEST_CASE("constants that double at each step do not double the output") {
    std::string program = "const double c0 = sqrt(4.0)";
    constexpr int steps = 100;
    for (int at = 1; at <= steps; ++at) program += fmt::format(", c{0} = c{1} + c{1}", at, at - 1);
    const std::string text = kernels_of(program + ";\n" + kernel_with("o = c100;"));
    CHECK(has(text, fmt::format("c100 = {};", 0x1p101)));
}

TEST_CASE("calls that double at each step are not all forced inline") {
    std::string program = "kernel float f0(float x) { return sin(x); }\n";
    for (int at = 1; at <= 40; ++at) {
        program +=
            fmt::format("kernel float f{0}(float x) {{ return f{1}(f{1}(x)); }}\n", at, at - 1);
    }
    const std::string text = kernels_of(program + kernel_with("o = f40(a);"));
    CHECK(has(text, "FRESHET_INLINE float f2("));
    CHECK(has(text, "\nfloat f20("));
}

TEST_CASE("gathers inside the indices of gathers are not repeated") {
    const auto size_at = [](int depth) {
        return kernels_of(kernel_with("float2 p = indexof(o).xy; o = " + repeated("g[p + ", depth) +
                                      "a" + repeated("]", depth) + ";"))
            .size();
    };
    CHECK(size_at(16) < 2 * size_at(8));
}

TEST_CASE("a position makes way for a local of the same name") {
    CHECK(has(kernels_of(kernel_with("float at = indexof(o).x; o = at * a;")),
              "> at = real_ramp<float, 2>(at_point.x);"));
}

TEST_CASE("entry points have ASCII names") {
    CHECK(has(kernels_of("kernel void l\xC3\xA4nge(out float o<>) { o = 1; }"),
              "void lxc3xa4nge_dense_cpu("));
}

TEST_CASE("a constant at file scope may be initialised in parentheses") {
    CHECK(
        has(kernels_of("const float2 c(-1.5f, 2);\n" + kernel_with("o = a * c.x;")), "a * -1.5f"));
}

TEST_CASE("a bound that is known needs one comparison") {
    CHECK(has(kernels_of(kernel_with("o = clamp(a, 0, 9);")),
              "at_most_lanes(at_least_lanes(a, 0.0f), 9.0f)"));
    CHECK(has(kernels_of(kernel_with("o = max(a, n);")), "simd_fmax(a, "));
    CHECK(has(kernels_of(kernel_with("o = min(a, 0);")), "simd_fmin(a, "));
}

TEST_CASE("a real whose range is known converts without saturating") {
    CHECK_FALSE(has(kernels_of(kernel_with("o = (int)(clamp(a, 0, 9) * 2 + 0.5f);")), "to_int"));
    CHECK(has(kernels_of(kernel_with("o = (int)(clamp(a, 0, 9) * 1e9f);")), "to_int"));
    CHECK(has(kernels_of(kernel_with("o = (int)min(a, 9);")), "to_int"));
}

TEST_CASE("the extremes of narrow integers stay narrow") {
    const auto of = [](const std::string& second) {
        return kernels_of("kernel void k(uchar a<>, " + second +
                          " b<>, out uchar o<>) { o = max(min(a, b), 3); }");
    };
    CHECK(has(of("uchar"), "return simd_max(simd_min(a, b), "));
    CHECK(has(of("char"), "simd_min(convert<short>(a), convert<short>(b))"));
}

TEST_CASE("a table that never changes stands before its kernel") {
    const auto stands_before = [](const std::string& body) {
        const std::string text = kernels_of(kernel_with(body + " o = table[n];"));
        REQUIRE(has(text, " table["));
        return text.find(" table[") < std::min(text.find(" k("), text.find(" k_lanes("));
    };
    CHECK(stands_before("float table[3] = {1, 2, 4};"));
    CHECK_FALSE(stands_before("float table[3] = {1, 2, a};"));
    CHECK_FALSE(stands_before("float table[3] = {1, 2, 4}; table[n / 2] = a;"));
    CHECK_FALSE(stands_before("float table[3] = {1, 2, INFINITY};"));
    CHECK_FALSE(stands_before("float table[20000] = {1, 2, 4};"));
}

TEST_CASE("a product is marked only where reals are stored side by side") {
    // A kernel that scatters stays scalar.
    const auto scalar = [](const std::string& type, const std::string& value) {
        return kernels_of("kernel void k(" + type + " a<>, int n, out " + type +
                          " o[]) { o[n] = " + value + "; }");
    };
    CHECK(has(scalar("float2", "float2(a.x * a.x - a.y, a.y + a.x * a.y * a.y)"),
              "(rounded(a.x * a.x) - a.y, a.y + rounded(a.x * a.y * a.y))"));
    CHECK_FALSE(has(kernels_of(kernel_with("o = g[0][instance().x + 1] * a - n;")), "rounded("));
}

TEST_CASE("functions of floats and of doubles have forms for lanes") {
    CHECK(has(kernels_of(kernel_with("o = tanh(a);")), "simd_tanh(a)"));
    CHECK(has(kernels_of(kernel_with("o = atan2((double)a, 2.0);")), "simd_atan2("));
    CHECK(has(kernels_of(kernel_with("o = sin((double)a);")), "simd_sin("));
}
