// explain counts what a kernel does to its data, however the kernel is spelled.
#include "explained.h"

namespace freshet::test {
namespace {

std::string said_of(const std::string& body, const std::string& before = "") {
    return explained("k(a, 2, o);",
                     before + "kernel void k(float g[][], int n, out float o<>) { " + body + " } ");
}

void counts(int operations, const std::string& body, const std::string& before = "") {
    INFO(body);
    expect(said_of(body, before), "computes: " + std::to_string(operations) + " operation");
}

TEST_CASE("a sum of nine has nine additions, in a loop or written out") {
    counts(9, "o = 0; for (int y = -1; y <= 1; y++) for (int x = -1; x <= 1; x++) "
              "o += g[indexof(o).xy + float2(x, y)];");
    counts(9, "int2 p = instance().xy; o = 0; for (int y = -1; y <= 1; y++) { int row = p.y + y; "
              "for (int x = -1; x <= 1; x++) o += g[row][p.x + x]; }");
    std::string written = "float2 p = indexof(o).xy; o = 0;";
    for (const char* y : {"-1", "0", "1"}) {
        for (const char* x : {"-1", "0", "1"})
            written += std::string(" o += g[p + float2(") + x + ", " + y + ")];";
    }
    counts(9, written);
}

TEST_CASE("a position counts only where it is data") {
    counts(1, "float2 p = indexof(o).xy * 0.5f + 1.0f; o = -g[p];");
    counts(2, "o = indexof(o).x * 0.5f + 1.0f;");
    counts(1, "o = twice(g, indexof(o).xy * 3.0f);",
           "kernel float twice(float g[][], float2 p) { return 2.0f * g[p + 1.0f]; } ");
}

TEST_CASE("a vector counts by its components, and a branch by its longer way") {
    counts(4, "float4 v = float4(g[0][0], g[0][1], g[0][2], g[0][3]); o = (v * v).x;");
    counts(3, "o = g[0][0]; if (o > 0) o = o * o + 1; else o = -o;");
}

TEST_CASE("a loop of unknown length counts once, and explain says so") {
    const std::string loop = "o = 0; for (int i = 0; i < n; i++) o += g[i][0] * g[0][i];";
    counts(2, loop);
    expect(said_of(loop), "if each loop of unknown length turns once");
    expect_no(said_of("o = 0; for (int i = 0; i < 4; i++) o += g[i][0];"), "unknown length");
}

TEST_CASE("a sweep counts each of its calls") {
    fuses("f(a, t); g(t, u); sum(u, x); host[0] = x;", "computes: 3 operations an element, 0.75");
}

} // namespace
} // namespace freshet::test
