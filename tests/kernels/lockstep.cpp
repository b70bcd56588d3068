// Which kernels get a copy that runs on a block of elements at once.
#include "translate.h"

namespace {

/// The rows of that block, or 0 if there is no copy.
int rows_in_lockstep(const std::string& body) {
    freshet::Options options;
    options.dump_after = "schedule";
    const freshet::Translation result = freshet::translate_text(
        "t.br", "kernel void k(float a<>, float g[][], int n, out float o<>) { o = 0;" + body + "}",
        options);
    REQUIRE_MESSAGE(result.succeeded, result.diagnostics);
    if (result.dump.find("_in_lanes(") == std::string::npos) return 0;
    return result.dump.find("4 rows of") == std::string::npos ? 1 : 4;
}

} // namespace

TEST_CASE("a loop runs in lockstep unless it can be unrolled") {
    CHECK(rows_in_lockstep("for (int i = 0; i < n; i++) o += a * g[0][i];") == 1);
    CHECK(rows_in_lockstep("for (int i = 0; i < 100; i++) o += a * g[0][i];") == 1);
    CHECK(rows_in_lockstep("for (int i = 0; i < 5; i++) o += a * g[0][i];") == 0);
}

TEST_CASE("a divergent loop runs in lockstep only if its lanes can be side by side") {
    CHECK(rows_in_lockstep("while (o < a) o += exp(o);") == 1);
    CHECK(rows_in_lockstep("while (o < a) o += tan((double)o) + 1;") == 0);
    CHECK(rows_in_lockstep("int i = 0; while (g[0][i] < a && i < n) i++; o = i;") == 1);
    CHECK(rows_in_lockstep("while (o < a) o += g[0][o];") == 0);
}

TEST_CASE("rows go together only if they share loads") {
    const std::string loop = "float2 p = indexof(o).xy; for (int i = 0; i < n; i++) ";
    CHECK(rows_in_lockstep(loop + "o += g[p.y][i] * g[i][p.x];") == 4);
    CHECK(rows_in_lockstep(loop + "o += g[p.y][i] * a;") == 1);
    CHECK(rows_in_lockstep(loop + "o += g[i][p.x];") == 1);
}
