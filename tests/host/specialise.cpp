// Literals that say where a kernel gathers are put into it before it is analysed.
#include "explained.h"

namespace freshet::test {
namespace {

const std::string steered =
    "kernel void blur(float g[], int r, float k, out float o<>) { o = 0; "
    "for (int i = -r; i <= r; i++) o += k * g[instance().x + i]; } "
    "kernel void along(float g[][], float2 step, out float o<>) { o = g[indexof(o).xy - step]; } "
    "kernel void fetch(float i<>, float g[], int first, out float o<>) { o = g[i + first]; } ";

std::string accesses_after(const std::string& calls, const std::string& before = "") {
    Options options = cpu_only();
    options.dump_after = "accesses";
    return translated(before + steered + "void run(float a<>, float o<>, int n) { " + calls + " }",
                      options)
        .dump;
}

TEST_CASE("a literal radius or step makes a stencil") {
    expect(accesses_after("blur(a, 2, 0.5f, o);"), "blur r=2: g(x + -2..2), 5 in all\n");
    expect(accesses_after("along(a, float2(1, -1), o);"),
           "along step=1,-1: g(x + -1, y + 1), 1 in all\n");
    fuses("add(a, u, t); blur(t, 1, 0.5f, o);", "specialised for: r = 1 in blur\n", steered);
    fuses("add(a, u, t); blur(t, 1, 0.5f, o);", "computes at each read: add", steered);
    splits("add(a, u, t); blur(t, n, 0.5f, o);", 2, "blur gathers from t", steered);
}

TEST_CASE("a copy is named after its numbers") {
    expect(host_file(steered + "void run(float a<>, float o<>) { along(a, float2(1.0f, -1), o); }"),
           "along_step_1_minus_1(");
}

TEST_CASE("no copy is made for a value that may change, or that tells nothing") {
    expect_no(accesses_after("blur(a, n, 0.5f, o); along(a, float2(n, 0), o);"), "=");
    expect_no(accesses_after("fetch(a, a, 3, o);"), "=");
    // The C++ compiler may give a macro another value.
    expect_no(accesses_after("blur(a, R, 0.5f, o);", "#define R 2\n"), "=");
}

TEST_CASE("a checked build keeps what it has to report") {
    Options options = cpu_only();
    options.checked = true;
    const std::string text =
        "kernel void k(float g[], int r, out float o<>) { o = g[instance().x + r] + 100 / r; } "
        "int main() { float g<1>, o<1>; k(g, 0, o); streamPrint(o); }";
    expect(host_file(text, options), "division");
}

TEST_CASE("a kernel gets only so many copies") {
    std::string calls;
    for (int radius = 1; radius <= 9; ++radius)
        calls += "blur(a, " + std::to_string(radius) + ", 1, o);";
    const std::string text = accesses_after(calls);
    expect(text, "blur r=8:");
    expect_no(text, "blur r=9:");
}

TEST_CASE("a kernel's tuning serves its copies") {
    const std::string text =
        steered + "int main() { float a<64>, o<64>; blur(a, 2, 0.5f, o); streamPrint(o); }";
    Options options = cpu_only();
    const std::string copy = translated(text, options).tunables.begin()->first;
    REQUIRE(copy.ends_with("::blur_r_2"));
    expect_no(host_file(text, options), "4928");
    options.tuning[copy.substr(0, copy.rfind("_r_2"))] = {{Knob::span, 4928}};
    expect(host_file(text, options), "4928");
}

} // namespace
} // namespace freshet::test
