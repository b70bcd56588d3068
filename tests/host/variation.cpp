// What varies between elements, by its text form.
#include "support.h"

namespace freshet::test {
namespace {

/// What is said of the local `v`.
std::string of_v(const std::string& body) {
    Options options = cpu_only();
    options.dump_after = "variation";
    const std::string text =
        translated("kernel void k(int n, float a<>, float g[], out float o<>) { o = 0; "
                   "int2 p = instance().xy; " +
                       body + " }",
                   options)
            .dump;
    const std::size_t start = text.find("k: v ") + 5;
    return text.substr(start, text.find('\n', start) - start);
}

const std::string everywhere = "varies along xyzw";

TEST_CASE("a value varies with what it is made of") {
    CHECK(of_v("float v = g[n] * 2; o = v;") == "is shared");
    CHECK(of_v("float v = g[p.y]; o = v;") == "varies along y");
    CHECK(of_v("int2 q = int2(p.y, n); int v = q.y; o = v;") == "is shared");
    CHECK(of_v("float v = a; o = v;") == everywhere);
}

TEST_CASE("and with the tests that decide whether it is assigned") {
    CHECK(of_v("int v = 0; if (n > 0) v = 1; o = v;") == "is shared");
    CHECK(of_v("int v = 0; if (p.x > 0) v = 1; o = v;") == "varies along x");
    CHECK(of_v("if (a > 0) { int v = n; v += 1; o = v; }") == "is shared");
    CHECK(of_v("int v = 0; switch (n) { case 0: v = 1; default: o = v; }") == "is shared");
    CHECK(of_v("int v = 0; switch (p.x) { case 0: v = 1; default: o = v; }") == "varies along x");
}

TEST_CASE("the elements that are still in a loop share its counter") {
    CHECK(of_v("for (int v = 0; v < a; v++) o += v;") == "is shared");
    CHECK(of_v("int v = 0; for (; v < a; v++) o += 1; o += v;") == everywhere);
    CHECK(of_v("int v = 0; for (; v < n; v++) { if (a > v) break; } o = v;") == everywhere);
    CHECK(of_v("int v = 0; for (int i = 0; i < n; i++) { if (n == 2) continue; o += ++v; }") ==
          "is shared");
    CHECK(of_v("int v = 0; for (int i = 0; i < n; i++) { if (a > i) continue; o += ++v; }") ==
          everywhere);
}

TEST_CASE("a GPU's threads share a loop only if they all count the same turns") {
    const auto shares = [](const std::string& test) {
        Options options = cpu_only();
        options.cuda = true;
        options.dump_after = "schedule";
        const std::string text =
            "kernel void k(int n, float a<>, float g[], out float o<>) { int end = n; if (" + test +
            ") end = 2 * n; o = 0; for (int i = 0; i < end; i++) o += a * g[i]; }";
        return translated(text, options).dump.find("g_tile") != std::string::npos;
    };
    CHECK(shares("n > 4"));
    CHECK_FALSE(shares("a > 4"));
}

TEST_CASE("a value that takes many turns to arrive still counts") {
    std::string declarations = "float v = 0, w0 = 0";
    std::string turn = "v = w0;";
    for (int at = 1; at <= 40; ++at) {
        declarations += ", w" + std::to_string(at) + " = 0";
        turn += " w" + std::to_string(at - 1) + " = w" + std::to_string(at) + ";";
    }
    CHECK(of_v(declarations + "; for (int i = 0; i < n; i++) { " + turn + " w40 = a; } o = v;") ==
          everywhere);
}

} // namespace
} // namespace freshet::test
