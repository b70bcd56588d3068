// What the bodies of fused kernels look like once they are clean.
#include "translate.h"

#include <fmt/core.h>

using namespace freshet::testing;

namespace {

constexpr const char* stages = R"(
#define GAIN 2.5f
typedef struct {{ float near; float far; }} Range;
kernel void give(float a<>, int n, float k, float g[], out {0} t<>) {{
{1}
}}
kernel void take({0} t<>, float a<>, int m, float g[], out float o<>) {{
{2}
}}
void run(float a<>, int n, float k, float g<>, float o<>) {{
    {0} t<8>;
    give(a, n, k, g, t);
    take(t, a, n, g, o);
}}
)";

std::string program(const std::string& give, const std::string& take,
                    const std::string& type = "float") {
    return fmt::format(fmt::runtime(stages), type, give, take);
}

/// The body of a kernel after fusion, on one line.
std::string body_of(const std::string& kernel, const std::string& source) {
    freshet::Options options;
    options.dump_after = "fuse";
    const freshet::Translation result = freshet::translate_text("t.br", source, options);
    REQUIRE_MESSAGE(result.succeeded, result.diagnostics);
    const std::string& text = result.dump;
    const std::size_t head = text.find(" " + kernel + "(");
    REQUIRE_MESSAGE(head != std::string::npos, text);
    const std::size_t begin = text.find('{', head) + 1;
    std::string body;
    int depth = 1;
    for (const char c : text.substr(begin)) {
        depth += c == '{' ? 1 : c == '}' ? -1 : 0;
        if (depth == 0) break;
        if (c != ' ' && c != '\n') {
            body += c;
        } else if (!body.empty() && body.back() != ' ') {
            body += ' ';
        }
    }
    return body.substr(0, body.size() - 1);
}

std::string fused(const std::string& give, const std::string& take,
                  const std::string& type = "float") {
    return body_of("give_take", program(give, take, type));
}

int count(const std::string& text, const std::string& part) {
    int found = 0;
    for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
    return found;
}

} // namespace

TEST_CASE("constants and copies pass from stage to stage") {
    CHECK(fused("t = 2;", "o = a * (t + 1);") == "return a * 3.0f; // take");
    CHECK(fused("t = a;", "o = t * t;") == "return a * a; // take");
    CHECK(has(fused("t = a;", "t *= 2; o = t * t;"), " = a * 2.0f;"));
}

TEST_CASE("a constant keeps its name and its comment") {
    CHECK(fused("t = GAIN;", "o = a * (t + 1);") == "return a * (GAIN + 1.0f); // take");
    CHECK(has(fused("const float half = 0.5f; t = a * half;", "o = t;"), "a * half"));
    CHECK(has(fused("t = 9.8f; // gravity", "o = a * t;"), "t = 9.8f; // gravity"));
}

TEST_CASE("a copy stays if its original changes") {
    const std::string text = fused("float x = a * k; t = x; x += g[n]; t = t * x;", "o = t;");
    CHECK(has(text, "t = x; x += g[n];"));
}

TEST_CASE("float arithmetic is not simplified") {
    CHECK(has(fused("t = 0;", "o = a + t;"), "a + 0.0f"));
    CHECK(has(fused("t = 1;", "o = a * t;"), "a * 1.0f"));
    CHECK(has(fused("t = a + 1;", "o = t - 1;"), "t - 1.0f"));
    CHECK(count(fused("t = exp(a * 0.0f);", "o = t + exp(a * -0.0f);"), "exp(") == 2);
}

TEST_CASE("a constant decides a branch") {
    CHECK(fused("t = GAIN;", "if (t > 2) o = a + 1; else o = -a;") == "// take return a + 1.0f;");
    CHECK(fused("t = GAIN;", "o = t < 2 ? a : -a;") == "return -a; // take");
    CHECK(fused("t = 2;",
                "switch (t) { case 1: o = a; break; case 2: o = -a; break; default: o = 0; }",
                "int") == "// take return -a;");
    CHECK(
        has(fused("t = 2; if (n > 0) t = 3;", "if (t > 2) o = a; else o = -a;"), "if (t > 2.0f)"));
    CHECK(has(fused("t = 2;", "o = 0; switch (t) { case 2: if (a > 0) break; o = a; }", "int"),
              "switch (2)"));
}

TEST_CASE("a costly value is computed once, under the user's name") {
    CHECK(has(fused("float root = sqrt(a); t = root + 1;", "o = t * sqrt(a);"), "t * root"));
    CHECK(fused("t = sqrt(a) + 1;", "float root = sqrt(a); o = t * root;") ==
          "const float root = sqrt(a); const float t = root + 1.0f; // give // take return t * "
          "root;");
    CHECK(has(fused("t = exp(a) + 1;", "o = t * exp(a);"), "const float exp_a = exp(a);"));
    CHECK(count(fused("t = g[a] + 1;", "o = t * g[a];"), "g[a]") == 1);
    CHECK(count(fused("float d = a - 1; t = log(d);", "float e = a - 1; o = t * log(e);"),
                "log(") == 1);
    CHECK(count(fused("t = exp(a) + 1;", "o = t; if (m > 0) o = exp(a);"), "exp(") == 1);
}

TEST_CASE("a value is not shared if it is cheap, has changed, or was on another path") {
    CHECK(count(fused("t = g[a + 1];", "o = t * (a + 1);"), "a + 1.0f") == 2);
    CHECK(count(fused("float x = a * k; t = exp(x); x += 1; t += exp(x);", "o = t;"), "exp(") == 2);
    CHECK(count(fused("t = n > 0 ? exp(a) : 0;", "o = t * exp(a);"), "exp(") == 2);
    CHECK(count(fused("t = n > 0 && exp(a) > 2;", "o = t * exp(a);"), "exp(") == 2);
    CHECK(count(fused("t = 0; if (n > 0) t = exp(a);", "o = t * exp(a);"), "exp(") == 2);
    CHECK(count(fused("float x = a * k; t = exp(x); while (t < 9) { t += exp(x); x += 1; }",
                      "o = t;"),
                "exp(") == 2);
}

TEST_CASE("a dead stage goes, with its loop and its comments") {
    CHECK(fused("t = 0;\n// Sum.\nfor (int i = 0; i < n; ++i) t += g[i];", "o = a + 1;") ==
          "return a + 1.0f; // take");
    CHECK(has(fused("t = 0;\n// Sum.\nfor (int i = 0; i < n; ++i) t += g[i];", "o = t + 1;"),
              "// Sum. for ("));
}

TEST_CASE("a store goes if it is overwritten on every path") {
    CHECK_FALSE(has(fused("t = exp(a); t = a + k;", "o = t * t;"), "exp("));
    CHECK(has(fused("t = exp(a); if (n > 0) t = a + k;", "o = t * t;"), "exp("));
    CHECK(has(fused("t = 0; for (int i = 0; i < n; ++i) { t = g[i]; if (t > a) break; t = 1; }",
                    "o = t;"),
              "t = g[i];"));
}

TEST_CASE("parts that nothing reads are not computed") {
    CHECK_FALSE(has(fused("t.near = a + 1; t.far = exp(a);", "o = t.near;", "Range"), "exp("));
    CHECK_FALSE(has(fused("t = float2(exp(a), a + 1);", "o = t.y;", "float2"), "exp("));
    CHECK(has(fused("t = float2(exp(a), a + 1);", "o = dot(t, t);", "float2"), "exp("));
    const std::string fill = "float w[2]; w[0] = a + 1; w[1] = exp(a);";
    CHECK_FALSE(has(fused(fill + "t = w[0];", "o = t;"), "exp("));
    CHECK(has(fused(fill + "t = w[n];", "o = t;"), "exp("));
}

TEST_CASE("what every iteration computes alike is computed before the loop, if that runs") {
    CHECK(has(fused("t = 0; for (int i = 0; i < 4; ++i) t += g[i] * exp(a);", "o = t;"),
              "t = 0.0f; for (int i = 0; i < 4; ++i) t += g[i] * exp_a;"));
    CHECK(has(fused("t = 0; for (int i = 0; i < n; ++i) { float w = g[a]; t += w * i; }", "o = t;"),
              "if (0 < n) { const float w = g[a]; for ("));
    CHECK(has(fused("t = 0; while (t < sqrt(a)) t += k;", "o = t;"), "while (t < sqrt_a)"));
}

TEST_CASE("what varies, is cheap, or may be skipped stays in its loop") {
    const auto stays = [](const std::string& body) {
        return has(fused("t = 0; for (int i = 0; i < 4; ++i) {" + body + "}", "o = t;"),
                   "// give float t = 0.0f; for (");
    };
    CHECK(stays("t += exp(t);"));
    CHECK(stays("float w = a * k; t += w;"));
    CHECK(stays("if (g[i] > 0) t += exp(a);"));
    CHECK(stays("t += g[i] > 0 ? exp(a) : 0;"));
    CHECK(stays("if (g[i] > 0) continue; t += exp(a);"));
    CHECK_FALSE(stays("t += exp(a);"));
}

TEST_CASE("offsets of an index are gathered") {
    CHECK(has(fused("t = g[indexof(t).x + 1 - 1];", "o = t + a;"), "g[at.x]"));
    CHECK(has(fused("t = g[indexof(t).x + 1 + 2];", "o = t + a;"), "g[at.x + 3]"));
    const std::string next = "float next = indexof(t).x + 1;";
    CHECK(has(fused(next + "t = g[next] - g[next - 1];", "o = t + a;"), "g[next] - g[at.x]"));
    CHECK(has(fused(next + "t = g[next + 1];", "o = t + a;"), "g[next + 1]"));
    CHECK(count(fused(next + "t = g[next + 1];", "o = t + g[indexof(o).x + 2];"), "g[") == 1);
    CHECK(has(fused("t = g[a + 1 - 1];", "o = t + a;"), "g[a + 1.0f - 1.0f]"));
}

TEST_CASE("a declaration moves towards its use") {
    CHECK(has(fused("float sum = 0; float x = g[a]; for (int i = 0; i < n; ++i) sum += x; t = sum;",
                    "o = t;"),
              "x = g[a]; float sum = 0.0f; for ("));
    CHECK(has(fused("t = exp(a);", "if (m > 0) o = t; else o = 0;"),
              "if (m > 0) { const float t = exp(a); // give"));
    CHECK(fused("t = exp(a);", "if (m > 0) o = t; else o = -t;").starts_with("const float t"));
    CHECK(fused("t = exp(a);", "o = 0; while (o < m) o += t;").starts_with("const float t"));
}

TEST_CASE("a kernel that runs alone stays as it was written") {
    CHECK(count(body_of("give", program("t = exp(a) + exp(a);", "o = t;")), "exp(") == 2);
}

TEST_CASE("a CPU task computes once what depends only on constants") {
    const auto prologue = [](const std::string& give) {
        const std::string text = kernels_of(
            "kernel int halvings(int x) { int s = 0; for (; x != 1; x /= 2) ++s; return s; }\n" +
            program(give, "o = t + a;"));
        const std::size_t begin = text.find("give_take_prologue(");
        if (begin == std::string::npos) return std::string();
        CHECK(count(text, "give_take_prologue(") == 3); // it is defined, and both entries call it
        return text.substr(begin, text.find("give_take_body(") - begin);
    };
    CHECK(has(prologue("float decay = exp(-k * n); t = a * decay;"), "simd_exp("));
    CHECK(has(prologue("t = a > 0 ? a / sqrt(k) : a;"), "std::sqrt(k)"));
    CHECK(has(prologue("t = a * halvings(n);"), "halvings(n)"));
    CHECK(has(prologue("// Power.\nfloat p = 1; for (int i = 0; i < n; ++i) p *= k; t = a * p;"),
              "// Power.\n    float p = 1.0f;\n    for ("));

    CHECK(prologue("t = exp(k * a);").empty());
    CHECK(prologue("t = a * (k / n);").empty());
    CHECK(prologue("t = n > 0 ? a * halvings(n) : a;").empty());
    CHECK(prologue("float p = k; t = a * p; for (int i = 0; i < n; ++i) p *= k; t += p;").empty());
}
