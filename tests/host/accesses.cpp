// The access summary, by its text form, and what the cost model makes of it.
#include "explained.h"

namespace freshet::test {
namespace {

std::string accesses_of(const std::string& body, const std::string& before = "") {
    Options options = cpu_only();
    options.dump_after = "accesses";
    return translated(before + "kernel void k(int n, float a<>, float g[][], out float o<>) { " +
                          body + " }",
                      options)
        .dump;
}

TEST_CASE("each dimension of a gather has its own reach") {
    CHECK(accesses_of("o = g[indexof(o).xy];") == "k: g(x, y), 1 in all\n");
    CHECK(accesses_of("o = g[indexof(o).yx];") == "k: g(y, x), 1 in all\n");
    CHECK(accesses_of("int2 p = instance().xy; o = g[3][2 * p.x + 1];") ==
          "k: g(2x + 1, 3), 1 in all\n");
    CHECK(accesses_of("o = g[instance().y][(int)a];") == "k: g(any, y), 1 in all\n");
    CHECK(
        accesses_of("o = 0; for (int i = -2; i <= 2; i++) o += g[indexof(o).xy + float2(i, 1)];") ==
        "k: g(x + -2..2, y + 1), 5 in all\n");
}

TEST_CASE("a subscript that has no bounds may still follow the position") {
    const auto along_x = [](const std::string& x) {
        return accesses_of("int2 p = instance().xy; o = g[p.y][" + x + "];");
    };
    CHECK(along_x("n") == "k: g(k, y), 1 in all\n");
    CHECK(along_x("p.x + n") == "k: g(x + k, y), 1 in all\n");
    CHECK(along_x("3 * p.x - n") == "k: g(3x + k, y), 1 in all\n");
    CHECK(along_x("p.x / 2") == "k: g(x/2 + k, y), 1 in all\n");
    CHECK(along_x("p.x >> 2") == "k: g(x/4 + k, y), 1 in all\n");
    CHECK(along_x("(p.x + 1) % n") == "k: g(wrapped x + k, y), 1 in all\n");
    CHECK(along_x("p.x == 0 ? n - 1 : p.x - 1") == "k: g(wrapped x + k, y), 1 in all\n");
    CHECK(accesses_of("o = g[floor(indexof(o).xy * 0.5f)];") ==
          "k: g(x/2 + k, y/2 + k), 1 in all\n");

    CHECK(along_x("p.x * n") == "k: g(any, y), 1 in all\n");
    CHECK(along_x("p.x + p.y") == "k: g(any, y), 1 in all\n");
    CHECK(along_x("a > 0 ? 0 : p.x") == "k: g(any, y), 1 in all\n");
    CHECK(along_x("p.x / 2 + p.x % 2") == "k: g(any, y), 1 in all\n");
}

const std::string helper = "kernel float at(float g[][], int x, int y) { return g[y][x]; } ";

TEST_CASE("it sees through calls") {
    CHECK(accesses_of("int2 p = instance().xy; o = at(g, p.x - 1, p.y) + at(g, p.x + 1, p.y);",
                      helper) == "k: g(x + -1..1, y), 2 in all\n");
    CHECK(accesses_of("int2 p = instance().xy; o = at(g, p.x + n, n);", helper) ==
          "k: g(x + k, k), 1 in all\n");
}

TEST_CASE("so a stencil that a helper reads is recomputed as any other") {
    const auto reader = [](const std::string& x) {
        return helper +
               "kernel void k(float g[][], out float o<>) { int2 p = instance().xy; o = at(g, " +
               x + ", p.y) + at(g, p.x, p.y); } ";
    };
    fuses("add(a, u, t); k(t, o);", "computes at each read: add", reader("p.x + 1"));
    splits("add(a, u, t); k(t, o);", 2, "k gathers from t", reader("p.x * p.x"));
}

TEST_CASE("an intrinsic that runs in SIMD lanes keeps no other stage out of them") {
    std::string heavy = "kernel void heavy(float a<>, out float o<>) { o = a;";
    for (int step = 0; step < 200; ++step) heavy += " o = o * a + 1;";
    const auto with = [&](const std::string& call) {
        return heavy + " } kernel void k(float a<>, out float o<>) { o = " + call + "; } ";
    };
    fuses("heavy(a, t); k(t, o);", "fused: ", with("tanh(a)"));
    fuses("heavy(a, t); k(t, o);", "fused: ", with("tan((double)a)"));
    fuses("heavy(a, t); k(t, o);", "fused: ", with("pow((double)a, 1.3)"));
    splits("heavy(a, t); k(t, o);", 2, "k is slow in SIMD lanes",
           with("0; while (o < a) o += exp(o)"));
}

} // namespace
} // namespace freshet::test
