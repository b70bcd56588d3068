// What a kernel becomes in a CPU's SIMD lanes.
#include "translate.h"

#include <algorithm>

namespace {

constexpr std::string_view start =
    "kernel void k(float a<>, float g[][], int n, float f, out float o<>) {"
    "int x = instance().x, y = instance().y; o = 0;";

std::string scheduled(const std::string& program) {
    freshet::Options options;
    options.dump_after = "schedule";
    const freshet::Translation result = freshet::translate_text("t.br", program, options);
    REQUIRE_MESSAGE(result.succeeded, result.diagnostics);
    return result.dump;
}

bool has_word(const std::string& body, const std::string& word) {
    return scheduled(std::string(start) + body + "}").find(word) != std::string::npos;
}

bool writes(const std::string& program, const std::string& code) {
    const freshet::Translation result = freshet::testing::translate(program);
    REQUIRE_MESSAGE(result.succeeded, result.diagnostics);
    return std::ranges::any_of(
        result.files, [&](const auto& file) { return freshet::testing::has(file.text, code); });
}

bool is_in_lanes(const std::string& body) { return has_word(body, "lanes_for("); }

std::string explained(const std::string& body) {
    freshet::Options options;
    options.explanation = freshet::Explanation::text;
    return freshet::translate_text("t.br",
                                   std::string(start) + body +
                                       "} int main() { float a<99, 99>, g<99, 99>, o<99, 99>;"
                                       "k(a, g, rand(), rand(), o); streamWrite(o, (float*)0); }",
                                   options)
        .explanation;
}

} // namespace

TEST_CASE("each load takes the form that its subscripts allow") {
    CHECK_FALSE(has_word("o = g[y + 1][x - 1];", "load_run"));
    CHECK(has_word("o = g[y][x + n];", "load_run("));
    CHECK(has_word("o = g[y][n - x];", "load_run<-1>("));
    CHECK(has_word("o = g[y][2 * x];", "load<2>("));
    CHECK(has_word("o = g[y][(x + 1) % n];", "load_along("));
    CHECK(has_word("o = g[indexof(o).xy + float2(f, f)];", "load_along("));
    CHECK(has_word("o = g[y][x / 2];", "load_repeats("));
    CHECK(has_word("o = g[floor(indexof(o).xy * 0.5f)];", "load_repeats("));
    CHECK(has_word("o = g[y][x ^ n];", "load_near("));
    CHECK(has_word("o = g[x][y + n];", "load_column("));
    CHECK(has_word("o = g[y][a];", "gather_row("));
    CHECK(has_word("o = g[a][x];", "gather("));
    CHECK(has_word("o = a * g[y][n];", "g[clamped_2d("));
    CHECK_FALSE(has_word("o = a * g[y][n];", "gather"));
}

TEST_CASE("a subscript that is plain in the middle of a row is loaded there with no test") {
    const auto is_guessed = [](const std::string& body) {
        const std::string text = scheduled(
            "kernel float at(float g[][], float2 p) { return g[p]; }"
            "kernel int edge(int i, int n) { if (i >= n) return n - 1; return i < 0 ? 0 : i; }" +
            std::string(start) + body + "}");
        return text.find("load(g[") != std::string::npos;
    };
    for (const char* plain :
         {"o = g[y][x + n];", "o = at(g, indexof(o).xy - f);", "o = g[y][(x + n - 1) % n];",
          "o = g[y][(x + 1) & (n - 1)];", "o = g[y][x + 1 < n ? x + 1 : x];",
          "o = g[y][x == 0 ? n - 1 : x - 1];", "o = g[y][clamp(x - 2, 0, n - 1)];",
          "o = g[y][edge(x + 1, n)];", "x++; if (x >= n) x -= n; o = g[y][x];",
          "o = g[indexof(o).xy + float2(f, 1)];",
          "for (int i = -n; i <= n; i++) { int at = x + i; o += g[y][at]; }",
          "for (int i = -3; i <= 3; i++) o += g[y][x + i * n];"})
        CHECK_MESSAGE(is_guessed(plain), std::string(plain));
    for (const char* other :
         {"o = g[y][x + (int)a];", "o = g[y][x % 3];", "o = g[y][x & 0x55];",
          "o = g[y][a > 0 ? x + 1 : 0];", "o = g[indexof(o).xy + 0.25f];",
          "n += a; o = g[y][x + n];", "for (int i = 0; i < a; i++) o += g[y][x + i];"})
        CHECK_FALSE_MESSAGE(is_guessed(other), std::string(other));
}

TEST_CASE("a position that changes by the same in every lane stays a ramp") {
    CHECK(has_word("for (int i = 0; i < n; i++) { x += n; o += g[y][x]; }", "load_run("));
    CHECK_FALSE(
        has_word("for (int i = 0; i < n; i++) { if (a > i) x += n; o += g[y][x]; }", "load_run("));
}

TEST_CASE("a kernel with many loads has a loop of whole blocks") {
    const std::string taps = "for (int j = 0; j < 7; j++) for (int i = 0; i < 7; i++) o += f * ";
    CHECK(has_word(taps + "g[y + j][x + i];", "if (count < size"));
    CHECK_FALSE(has_word(taps + "o + a;", "if (count < size"));
}

TEST_CASE("only what differs between elements needs a mask") {
    CHECK(has_word("if (a > 0) o = 1;", "Mask<"));
    CHECK_FALSE(has_word("if (f > 0) o = a;", "Mask<"));
    CHECK(has_word("switch ((int)a) { case 1: o = 2; break; default: o = 3; }", "Mask<"));
    CHECK(has_word("switch (n) { case 1: o = 2; break; default: o = a; }", "switch"));
    CHECK(has_word("while (o < a) o += exp(o);", "any("));
    CHECK_FALSE(has_word("for (int i = 0; i < n; i++) o += a;", "any("));
}

TEST_CASE("a loop that does little but gather stays scalar if elements leave it apart") {
    const std::string sum = " o += g[0][j] * g[1][g[2][j]];";
    CHECK_FALSE(is_in_lanes("for (int j = g[3][x]; j < a; j++)" + sum));
    CHECK(is_in_lanes("for (int j = 0; j < n; j++) o += g[a][j];"));
    CHECK(is_in_lanes("int low = 0, high = n; while (low < high) { int middle = (low + high) / 2;"
                      "if (g[0][middle] < a) low = middle + 1; else high = middle; } o = low;"));
}

TEST_CASE("so does one that does little but scatter") {
    const auto is_wide = [](const std::string& index) {
        return scheduled("kernel void k(int n<>, out int d[]) { for (int j = 0; j < n; j++) d[" +
                         index + "] += 1; }")
                   .find("lanes_for(") != std::string::npos;
    };
    CHECK_FALSE(is_wide("j * n & 255"));
    CHECK(is_wide("99 * exp(sin(j * 0.1f * n))"));
}

TEST_CASE("a kernel runs in lanes before a reduction whose runs are too short for them") {
    const auto fills_tile = [](const std::string& value) {
        return writes("kernel void k(float a<>, out float2 o<>) { o = " + value +
                          "; } reduce void r(float2 x<>, reduce float2 s<>) { s += x; }"
                          "int main() { float a<999, 64>; float2 o<999, 64>, s<1, 2>;"
                          "k(a, o); r(o, s); streamPrint(s); }",
                      "filled = ");
    };
    CHECK(fills_tile("float2(exp(a), sin(a))"));
    CHECK_FALSE(fills_tile("float2(a, 1)"));
}

TEST_CASE("a running maximum is scanned in registers") {
    const auto scans_with = [](const std::string& joined, const std::string& call) {
        return writes("reduce void r(double x<>, reduce double s<>) { s = " + joined +
                          "; } int main() { double a<999>, o<999>; streamScan(o, a, r);"
                          "streamPrint(o); }",
                      call);
    };
    CHECK(scans_with("max(s, x)", "prefix_maxima("));
    CHECK(scans_with("min(x, s)", "prefix_minima("));
    CHECK_FALSE(scans_with("abs(x) > abs(s) ? x : s", "prefix_m"));
}

TEST_CASE("what an inner loop gathers again and again is kept") {
    const std::string loops = "for (int c = 0; c < n; c++) for (int i = 0; i < n; i++) ";
    CHECK(has_word(loops + "o += g[x][i] * c;", "g_kept["));
    CHECK_FALSE(has_word(loops + "o += g[x][i + c];", "g_kept["));
}

TEST_CASE("rows go together only if they share loads") {
    const std::string loop = "for (int i = 0; i < n; i++) ";
    CHECK(has_word(loop + "o += g[y][i] * g[i][x];", "4 rows at once"));
    CHECK(has_word("float2 p = float2(0, y), q = float2(x, 0);"
                   "while (p.x < f) { o += g[p] * g[q]; p.x += 1; q.y += 1; }",
                   "4 rows at once"));
    CHECK_FALSE(has_word(loop + "o += g[y][i] * a;", "4 rows at once"));
    CHECK_FALSE(
        has_word(loop + "if (o < a) o += g[y][i] * g[i][x]; else break;", "4 rows at once"));
}

TEST_CASE("a gather is turned into a tile only if all its reads are transposed and near") {
    const auto is_turned = [](const std::string& body) {
        return has_word(body, "turn_into_tile(");
    };
    CHECK(is_turned("o = g[x][y];"));
    CHECK(is_turned("o = g[indexof(o).yx];"));
    CHECK(is_turned("if (a > 0) o = g[x - 1][y] + g[x][y + 2];"));
    CHECK_FALSE(is_turned("o = g[y][x];"));
    CHECK_FALSE(is_turned("o = g[x][y] + g[y][x];"));
    CHECK_FALSE(is_turned("o = g[x][y + n];"));
    CHECK_FALSE(is_turned("o = g[2 * x][y];"));
    CHECK_FALSE(is_turned("o = g[x][y] + g[x][y + 1000];"));
    CHECK_FALSE(has_word("if (a > 0) o = g[x - 1][y];", "load_run"));
}

TEST_CASE("planes are transposed through tiles, and a resized transpose keeps its strips") {
    const std::string planes = "kernel void k(float g[][][], out float o<>) { int4 p = instance();";
    CHECK(writes(planes + "o = g[p.z][p.x][p.y]; }", "turn_into_tile("));
    CHECK_FALSE(writes(planes + "o = g[p.z + 1][p.x][p.y]; }", "turn_into_tile("));
    const std::string fused = "kernel void add(float a<>, float b<>, out float c<>) { c = a + b; }"
                              "void f(float a<>, float b<>, float c<>) { float t<>; "
                              "streamTranspose(t, a); add(t, b, c); }";
    CHECK(writes(fused, "turn_into_tile("));
    CHECK(writes(fused, "left += strip"));
    freshet::Options options;
    options.explanation = freshet::Explanation::text;
    const std::string told = freshet::translate_text("t.br", fused, options).explanation;
    CHECK(freshet::testing::has(told, "lanes on a CPU"));
    CHECK_FALSE(freshet::testing::has(told, "a lane at a time"));
}

TEST_CASE("narrow elements take more lanes") {
    const auto copy_of = [](const std::string& type) {
        return scheduled("kernel void k(" + type + " a<>, out " + type +
                         " o<>) { o = max(a, 9); }");
    };
    CHECK(copy_of("uchar").find("Lanes<uchar, 4>") != std::string::npos);
    CHECK(copy_of("int").find("Lanes<int, 2>") != std::string::npos);
}

TEST_CASE("arithmetic on bytes stays narrow unless it may need more bits") {
    const auto is_narrow = [](const std::string& body) {
        const freshet::Translation result = freshet::translate_text(
            "t.br", "kernel void k(uchar a<>, uchar b<>, int n, out uchar o<>) {" + body + "}", {});
        REQUIRE_MESSAGE(result.succeeded, result.diagnostics);
        return std::ranges::none_of(result.files, [](const auto& file) {
            return file.text.find("convert<int>") != std::string::npos;
        });
    };
    const std::string sum = "int sum = 0; for (int i = 0; i < ";
    for (const std::string& narrow : std::vector<std::string>{
             "o = (a + b + 1) >> 1;", "o = a * b / 255;", "o = a * n + b;", "o = a > b ? 255 : 0;",
             "int d = abs(a - b); o = min(3 * d, 255);", sum + "257; i++) sum += a; o = sum / 9;"})
        CHECK_MESSAGE(is_narrow(narrow), narrow);
    for (const std::string& wide : std::vector<std::string>{
             "o = a * b * 2 / 255;", "o = (a + n) >> 1;", "o = a > n ? 255 : 0;",
             sum + "258; i++) sum += a; o = sum / 9;", sum + "n; i++) sum += a; o = sum / 9;"})
        CHECK_FALSE_MESSAGE(is_narrow(wide), wide);
}

TEST_CASE("a loop that only computes finishes its turn before it asks whether lanes are left") {
    const auto asks_last = [](const std::string& turn) {
        const std::string text = scheduled(std::string(start) + "while (o < a) " + turn + "}");
        return text.find("break;") > text.find("+ 77", text.find("Mask<"));
    };
    CHECK(asks_last("o = o * o + 77;"));
    CHECK_FALSE(asks_last("o = exp(o) + sin(o) + 77;"));
    CHECK_FALSE(asks_last("o = g[0][o] + 77;"));
}

TEST_CASE("an integer that is known to be small becomes a real by way of an int") {
    const auto goes_by_int = [](const std::string& whole) {
        const std::string text =
            scheduled("kernel void k(uint u<>, long l<>, out float o<>) { o = " + whole + "; }");
        return text.find("(Lanes<int, 2>)") != std::string::npos;
    };
    for (const char* small : {"u >> 1", "u & 0x7fffffff", "u % 1000u", "(ulong)l >> 33", "l & 255"})
        CHECK_MESSAGE(goes_by_int(small), small);
    for (const char* large : {"u >> 0", "u >> 32", "u & 0x80000000u", "u % 0x80000001u",
                              "(ulong)l >> 32", "l >> 1", "l & -2"})
        CHECK_FALSE_MESSAGE(goes_by_int(large), large);
}

TEST_CASE("a kernel that only fills structs of mixed sizes stays scalar") {
    const auto fills_in_lanes = [](const std::string& last, const std::string& each) {
        const std::string text = scheduled("typedef struct { float x, y; " + last +
                                           " z; } S;"
                                           "kernel void k(float a<>, out S o<>) { o.x = " +
                                           each + "; o.y = a; o.z = -a; }");
        return text.find("lanes_for(") != std::string::npos;
    };
    CHECK_FALSE(fills_in_lanes("short", "a"));
    CHECK(fills_in_lanes("short", "exp(a)"));
    CHECK(fills_in_lanes("bool", "exp(a)"));
    CHECK(fills_in_lanes("int", "a"));
}

TEST_CASE("a struct moves whole if its numbers have one size") {
    const auto program = [](const std::string& fields) {
        return "typedef struct { " + fields +
               " } S;"
               "kernel void k(S s<>, S g[], out S o<>) { o = g[s.a]; o.b = exp((float)s.b); }";
    };
    for (const char* word : {"load_struct<", "pick_struct<", "store_struct("}) {
        CHECK_MESSAGE(writes(program("int a; float b; float3 c[2];"), word), word);
        CHECK_MESSAGE(writes(program("long a; double b;"), word), word);
        CHECK_FALSE_MESSAGE(writes(program("int a; double b;"), word), word);
        CHECK_FALSE_MESSAGE(writes(program("short a, b;"), word), word);
    }
}

TEST_CASE("a counter is as narrow as the tests that it counts") {
    const auto is_narrow = [](const std::string& test, const std::string& turns) {
        return writes(
            "kernel void k(uchar a<>, float f<>, out int o<>) { int n = 0; for (int i = 0; i < " +
                turns + "; i++) if (" + test + ") n++; o = n; }",
            "Lanes<unsigned char, 4> n ");
    };
    CHECK(is_narrow("a > (uchar)i", "255"));
    CHECK_FALSE(is_narrow("a > (uchar)i", "256"));
    CHECK_FALSE(is_narrow("f > i + a", "255"));
}

TEST_CASE("slow work that differs only between a counted loop's turns goes into a table") {
    const auto has_table = [](const std::string& loop) { return has_word(loop, "_table["); };
    CHECK(has_table("for (int i = 0; i < 9; i++) o += a * exp(f * i);"));
    CHECK(has_table("for (int i = 9; i > 0; i--) { float d = i * f; o += a * sin(d + y); }"));
    CHECK(has_table("for (int i = -1; i < 2; i++) o += g[(y + i + n) % n][x];"));
    CHECK_FALSE(has_table("for (int i = 0; i < 9; i++) o += exp(a * i);"));
    CHECK_FALSE(has_table("for (int i = 0; i < 9; i++) o += a * (f * i + 1);"));
    CHECK_FALSE(has_table("for (int i = 0; i < n; i++) o += a * exp(f * i);"));
    CHECK_FALSE(has_table("for (int i = 0; i < 600; i++) o += a * exp(f * i);"));
    CHECK_FALSE(
        has_table("float d = f; for (int i = 0; i < 9; i++) { o += a * exp(d * i); d++; }"));
}

TEST_CASE("a short table is looked up in registers") {
    const auto looks_up = [](const std::string& table) {
        return writes("const " + table +
                          " = {1, 2, 3}; kernel void k(int i<>, out float o<>) { o = t[i]; }",
                      "look_up(");
    };
    CHECK(looks_up("float t[32]"));
    CHECK_FALSE(looks_up("float t[33]"));
    CHECK_FALSE(looks_up("short t[8]"));
}

TEST_CASE("a filter runs once if it is costly") {
    const auto runs_once = [](const std::string& test) {
        return writes("kernel void k(float a<>, vout[1] float o<>) { if (" + test +
                          ") { o = a; push(o); } }",
                      "k_move_cpu");
    };
    CHECK(runs_once("sin(a) > pow(a, 0.3f)"));
    CHECK_FALSE(runs_once("a > 0"));
}

TEST_CASE("wide blocks are reduced down their columns first if the operator commutes") {
    const auto goes_down = [](const std::string& step, const std::string& results) {
        return writes("reduce void r(float x<>, reduce float s<>) { " + step +
                          " }"
                          "int main() { float a<512, 512>, b<" +
                          results + ">; r(a, b); }",
                      " columns[");
    };
    CHECK(goes_down("s += x;", "64, 64"));
    CHECK_FALSE(goes_down("s += x;", "256, 256"));
    CHECK_FALSE(goes_down("if (x > s) s = x;", "64, 64"));
}

TEST_CASE("vectors stay in the order of memory if their components are treated alike") {
    const auto is_flat = [](const std::string& body) {
        const std::string text = scheduled(

            "kernel void k(float3 a<>, uchar3 g[][], float3 v, float f, out float3 o<>) {"
            "int x = instance().x, y = instance().y;" +
            body + "}");
        return text.find("store_flat(") != std::string::npos;
    };
    for (const char* alike :
         {"o = a * f + 1;", "o = clamp(sqrt(a), float3(2, 2, 2), f);",
          "uchar3 p = g[y - 1][x + 1]; o = float3(p.x, p.y, p.z) - a;",
          "o.x = a.x > f ? 1 : a.x; o.y = a.y > f ? 1 : a.y; o.z = a.z > f ? 1 : a.z;",
          "o = a; for (int i = 0; i < f; i++) o *= a;"})
        CHECK_MESSAGE(is_flat(alike), std::string(alike));
    for (const char* unlike :
         {"o = a * v;", "o = a + float3(1, 2, 1);", "o = a.zyx;", "o = a * a.x;", "o = a + x;",
          "o = normalize(a);", "o = a; o.y = 0;", "o = a; if (a.x > 0) o = -a;",
          "o = float3(a.x + v.x, a.y + v.y, a.z + v.z);", "o = float3(a.x + x, a.y + x, a.z + x);",
          "o.x = a.x; o.y = o.x; o.z = o.x;", "uchar3 p = g[y][2 * x]; o = float3(p.x, p.y, p.z);"})
        CHECK_FALSE_MESSAGE(is_flat(unlike), std::string(unlike));
}

TEST_CASE("a reduction keeps each field of its structs in an array of its own") {
    const auto text_of = [](const std::string& body) {
        return scheduled("typedef struct { float low; int count; } S;"
                         "reduce void r(S a<>, reduce S s<>) {" +
                         body + "}");
    };
    const auto commutes = [&](const std::string& body) {
        return text_of(body).find("float lanes_low[64];") != std::string::npos;
    };
    CHECK(commutes("s.low = min(a.low, s.low); s.count += a.count;"));
    CHECK_FALSE(commutes("s.low = min(a.low, s.low);"));
    CHECK_FALSE(commutes("s.low = min(a.low, s.low); s.count = a.count;"));
    CHECK(text_of("if (a.low < s.low) s = a;").find("int tile_count[") != std::string::npos);
}

TEST_CASE("nested extremes of one kind become one call") {
    const auto has_call = [](const std::string& value, const std::string& call) {
        return writes(
            "kernel void k(float a<>, float b<>, float c<>, out float o<>) { o = " + value + "; }",
            call);
    };
    CHECK(has_call("max(a, max(b, c))", "simd_fmax(a, b, c)"));
    CHECK(has_call("max(a, min(b, c))", "simd_fmax(a, simd_fmin(b, c))"));
}

TEST_CASE("loads with a step share whole groups only if both ends of a group are always read") {
    const auto shares = [](const std::string& value) {
        return writes(std::string(start) + "o = " + value + "; }", "load_groups<");
    };
    CHECK(shares("g[y][2 * x + 1] - g[y][2 * x]"));
    CHECK(shares("g[y][3 * x] * g[y][3 * x + 2]"));
    CHECK_FALSE(shares("g[y][3 * x] * g[y][3 * x + 1]"));
    CHECK_FALSE(shares("g[y][2 * x] + g[y + 1][2 * x + 1]"));
    CHECK_FALSE(shares("g[y][2 * x] + (n > 0 ? g[y][2 * x + 1] : f)"));
}

TEST_CASE(
    "neighbouring statements share groups unless a subscript changes or a jump comes between") {
    const auto shares = [](const std::string& between) {
        return writes(std::string(start) + "float left = g[y][2 * x];" + between +
                          "o += left * g[y][2 * x + 1]; }",
                      "load_groups<");
    };
    CHECK(shares("o = a * left;"));
    CHECK_FALSE(shares("o = left; y += n;"));
    CHECK_FALSE(shares("o = left; if (n > 0) return;"));
}

TEST_CASE("a narrow test that joins a wide one is made wide") {
    const auto is_widened = [](const std::string& other) {
        return writes("kernel void k(uchar a<>, uchar b<>, float f<>, out int o<>) { o = " + other +
                          " && a > 9; }",
                      "convert<int>(a) > 9");
    };
    CHECK(is_widened("f > 0"));
    CHECK_FALSE(is_widened("b > 7"));
}

TEST_CASE("a position stays a ramp through a cast to int, and through a call") {
    const std::string text =
        scheduled("kernel float at(float g[][], int x, int y) { return g[y][x - 5]; }"
                  "kernel void k(float a<>, float g[][], vout[1] float o<>) {"
                  "o = at(g, (int)indexof(a).x, (int)indexof(a).y); if (o > a) push(o); }");
    CHECK(freshet::testing::has(text, "at_interior("));
    CHECK_FALSE(freshet::testing::has(text, "load_along("));
}

TEST_CASE("tasks keep tallies of their own if a kernel only updates its scatters in one way") {
    const auto has_tallies = [](const std::string& body) {
        return writes(
            "kernel void bump(int i, out int d[]) { d[i]++; }"
            "kernel void k(int i<>, float a<>, out int d[], out float2 e[], out int o<>) {"
            "o = 0;" +
                body + "}",
            "k_dense_tallies_cpu");
    };
    for (const char* body : {"d[i]++; e[0] += 1;", "d[i] -= 2; if (a > 0) e[i] += a;",
                             "for (int j = 0; j < i; j++) e[j].y += a; --d[0];"})
        CHECK_MESSAGE(has_tallies(body), body);
    for (const std::string body : {"d[i] = 1;", "o = d[i]++;", "d[i]++; o = d[0];", "d[i] ^= 1;",
                                   "d[i]++; e[i] = a;", "d[i] += a;", "d[i]++; bump(i, d);"})
        CHECK_FALSE_MESSAGE(has_tallies("e[0] += 1;" + body), body);
    CHECK_FALSE(has_tallies("d[i] |= 1;"));
}

TEST_CASE("tallies are given up if their arguments would not fit") {
    const auto has_tallies = [](int scatters) {
        std::string parameters;
        std::string body;
        for (int at = 0; at < scatters; ++at) {
            parameters += ", out int d" + std::to_string(at) + "[]";
            body += "d" + std::to_string(at) + "[i] |= 1;";
        }
        return writes("kernel void k(int i<>" + parameters + ") {" + body + "}", "_tallies_cpu");
    };
    CHECK(has_tallies(30));
    CHECK_FALSE(has_tallies(60));
}

TEST_CASE("a kernel that scatters runs in lanes if it has enough other work") {
    const auto lanes_of = [](const std::string& body, const std::string& code = "k_lanes(") {
        return writes("kernel float peek(float g[], int i) { return g[i]; }"
                      "kernel void k(float a<>, int i<>, int n, out float d[]) {" +
                          body + "}",
                      code);
    };
    CHECK(lanes_of("d[i] = exp(a);"));
    CHECK(lanes_of("if (a > 0) d[i] += log(a);"));
    CHECK(lanes_of("for (int j = 0; j < n; j++) a *= a; d[i] = a;"));
    CHECK(lanes_of("d[instance().x + n] = a;", "store(&d[d_first]"));
    CHECK(lanes_of("if (a > 0) d[i] -= log(a);", "select(takes, change, 0.0f)"));
    CHECK_FALSE(lanes_of("if (a > 0) d[i] = log(a);", "select(takes, "));
    CHECK_FALSE(lanes_of("d[2 * instance().x] = exp(a);", "store(&d["));
    CHECK_FALSE(lanes_of("d[instance().x] += exp(a);", "store(&d["));
    CHECK_FALSE(lanes_of("d[i] = a;"));
    CHECK_FALSE(lanes_of("a = exp(a); for (int j = 0; j < n; j++) d[i + j] = a;"));
    CHECK_FALSE(lanes_of("d[i] = d[i] + exp(a);"));
    CHECK_FALSE(lanes_of("d[i] = peek(d, i) + exp(a);"));
    CHECK_FALSE(lanes_of("float old = d[i]++; d[0] = exp(old);"));
}

TEST_CASE("costly work that is the same along a row is done once for the row") {
    const auto has_row_work = [](const std::string& body) {
        return writes(std::string(start) + body + "}", "computes alike along a row");
    };
    CHECK(has_row_work("o = g[(y + 1) % n][x];"));
    CHECK(has_row_work("float2 p = indexof(o).xy; o = a * sin(p.y * f) + p.x;"));
    CHECK_FALSE(has_row_work("o = g[y + 1][x] + y / 3;"));
    CHECK_FALSE(has_row_work("o = sin(y * a) + cos(f * (x + y));"));
    CHECK_FALSE(has_row_work("y += x; o = sin(f * y);"));
}

TEST_CASE("a loop's bounds are tested once if a subscript follows its counter") {
    const auto tests_once = [](const std::string& loop) {
        return writes(std::string(start) + loop + "}", "if (range_fits(");
    };
    CHECK(tests_once("for (int i = 0; i < n; i++) o += a * g[y][i];"));
    CHECK(tests_once("for (int i = -n; i <= n; i++) o += g[y - i][x];"));
    CHECK_FALSE(tests_once("for (int i = 0; i < n; i++) o += a * g[y][i * i];"));
    CHECK_FALSE(tests_once("for (int i = 0; i < n; i++) { o += a * g[y][i]; n--; }"));
    CHECK_FALSE(tests_once("for (int i = 0; i < n; i++) { i += y; o += a * g[y][i]; }"));
    // Bounds from memory, which all lanes share, or which keep the kernel scalar.
    CHECK(tests_once("for (int i = g[y][0]; i < (int)g[y][1]; i++) o += a * g[y][i];"));
    CHECK(tests_once("for (int i = g[0][x]; i < (int)g[1][x]; i++) o += g[y][i] * g[1][g[2][i]];"));
    CHECK_FALSE(
        tests_once("for (int i = g[0][x]; i < (int)g[1][i]; i++) o += g[y][i] * g[1][g[2][i]];"));
}

TEST_CASE("a reduction's tiles are read and written in whole blocks") {
    const std::string last = "reduce void r(float x<>, reduce float s<>) { if (x > s) s = x; }";
    CHECK(writes(last, "load_groups<2, 2>(&tile[earlier + 2 * lane]).x"));
    CHECK(writes(last, "if (box.size.x == 2)"));
}

TEST_CASE("a constant copy of a gather's vector is a reference") {
    const auto refers = [](const std::string& more) {
        return writes("kernel void k(float4 g[], int n, out float o<>) { float4 p = g[n];" + more +
                          "o = p.x * p.w + instance().x; }",
                      "const float4& p");
    };
    CHECK(refers(""));
    CHECK_FALSE(refers("if (n > 1) p.x = 2;"));
    CHECK_FALSE(writes("kernel void k(float4 g[], int n<>, out float4 s[]) { float4 p = g[n];"
                       "s[n] = float4(1); s[n + 1] = p; }",
                       "const float4& p"));
}

TEST_CASE("the rows of a reduction share lanes if those can be filled beforehand") {
    const auto has = [](const std::string& join, const std::string& code) {
        return writes("reduce void r(float x<>, reduce float s<>) { s = " + join + "; }", code);
    };
    for (const char* join : {"s + x", "max(s, x)"}) {
        CHECK(has(join, "store_over(&lanes[lane]"));
        CHECK_FALSE(has(join, "float of_row"));
    }
    CHECK_FALSE(has("s * x", "singles"));
    CHECK(has("s * x", "float of_row"));
}

TEST_CASE("a task reduces four rows only if they may share loads") {
    const auto takes_four = [](const std::string& more, const std::string& value) {
        return writes("reduce void sum(float x<>, reduce float s<>) { s += x; }"
                      "kernel void k(float a<>, " +
                          more + " out float o<>) { o = " + value +
                          "; }"
                          "void f(float a<>, float s<>) { float t<>; k(a, " +
                          (more.empty() ? "" : "s, ") + "t); sum(t, s); }",
                      "in_groups_of(");
    };
    CHECK(takes_four("float b<>,", "a * b"));
    CHECK_FALSE(takes_four("", "a * a"));
}

TEST_CASE("many outputs go past the cache only in whole lines") {
    const auto asks = [](const std::string& more, const std::string& work) {
        return scheduled("kernel void k(float a<>, out float b<>, out float c<>" + more +
                         ") { b = a; c = -a;" + work + "}")
                   .find("streaming && size") != std::string::npos;
    };
    CHECK_FALSE(asks("", ""));
    CHECK(asks(", out float d<>", "d = 1;"));
}

TEST_CASE("only a uint stays a ramp when its step is large") {
    CHECK(has_word("o = ((uint)x * 747796405u) >> 8;", "ramp<747796405>("));
    CHECK_FALSE(has_word("o = (x * 747796405) >> 8;", "ramp<747796405>("));
    CHECK_FALSE(has_word("o = g[y][(uint)x * 747796405u];", "load_run"));
}

TEST_CASE("explain says how a kernel uses lanes") {
    const auto says = [](const std::string& body, const std::string& words) {
        return explained(body).find(words) != std::string::npos;
    };
    CHECK(says("o = g[y][x + n];", "lanes on a CPU: 32 with AVX-512, 16 with AVX2"));
    CHECK_FALSE(says("o = g[y][x + n];", "a lane at a time"));
    CHECK(says("o = g[a][x];", "reads a lane at a time: g"));
    CHECK(says("float v[4000]; v[a] = 1; o = v[n];", "none, because it has large arrays"));
}

TEST_CASE("lanes share a loop's turns if they all take equally many") {
    const auto shares = [](const std::string& header) {
        return !has_word("int k; for (" + header + ") o += k;", "active");
    };
    CHECK(shares("int k = x - n; k <= x + n; k++"));
    CHECK(shares("k = x * n; k < (x + 1) * n; k++"));
    CHECK_FALSE(shares("int k = x; k < 2 * x; k++"));
    CHECK_FALSE(shares("int k = x; k < x + n; k += 2"));
    CHECK(has_word("int k; for (k = x; k < x + n; k++) o += k; o += k;", "active"));
}

TEST_CASE("lanes load their runs whole if those lie apart") {
    const auto loads_runs = [](const std::string& turn) {
        return has_word("for (int k = 0; k < n; k++) {" + turn + "}", "load_runs(");
    };
    CHECK(loads_runs("o += g[x + n][k];"));
    CHECK(loads_runs("int at = (int)a + k; o += g[y][at];"));
    CHECK_FALSE(loads_runs("o += g[y][x + k];"));
    CHECK_FALSE(loads_runs("o += g[x + k][k];"));
    CHECK_FALSE(loads_runs("o += g[x + n][2 * k];"));
    CHECK_FALSE(loads_runs("o += g[y][(int)g[0][0] + k];"));
    CHECK_FALSE(loads_runs("if (o > f) break; o += g[x + n][k];"));
}

TEST_CASE("rows go together only if they differ") {
    CHECK(has_word("for (int k = 0; k < n; k++) o += g[k][x] * g[y][k];", "rows at once"));
    CHECK_FALSE(has_word("for (int k = 0; k < n; k++) o += g[k][x] * g[0][k];", "rows at once"));
}
