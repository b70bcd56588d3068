// How far a run reaches: across host statements, into host functions, and past a reduction.
#include "support.h"

#include <fmt/format.h>

namespace freshet::test {
namespace {

std::string program(const std::string& body, const std::string& before) {
    return kernels + before +
           "\nvoid run(int n, float* at) { float x = 1, y = 2, host[8]; "
           "float a<8>, t<8>, u<8>, o<8>; " +
           body + " streamWrite(o, host); printf(\"%g %g\", x, y); }";
}

/// The part about run().
std::string said_of_run(const std::string& body, const std::string& before = "") {
    const std::string text = translated(program(body, before)).explanation;
    return text.substr(std::min(text.find("run(): "), text.size()));
}

std::string written(const std::string& body, const std::string& before = "") {
    return host_file(program(body, before));
}

void keeps_run(const std::string& statement, bool is_kept = true, const std::string& before = "") {
    INFO(before, statement);
    expect(said_of_run("f(a, t); " + statement + " g(t, o);", before), "2 calls in 1 sweep",
           is_kept);
}

void ends_run(const std::string& statement, const std::string& before = "") {
    keeps_run(statement, false, before);
}

TEST_CASE("work on plain variables keeps a run") {
    keeps_run("x = 3; n++; y += sqrtf(x) * std::min(n, 2); host[n] = 1; *at = (float)n;");
    keeps_run("float4 v; v.x = 1; v = float4(x, y, v.x, 2);");
    ends_run("float4 v; v = v * v;"); // an operator of the user's
    ends_run("x = next();");
    ends_run("x = clock();");
    ends_run("unknown = 1;");
    ends_run("t = u;");
    ends_run("x = streamSize(t).x;");
    ends_run("thing = 1;", "Thing thing;");
    ends_run("x = sqrtf(x);", "float sqrtf(float);");
    ends_run("flag = 1;", "volatile int flag;");
    ends_run("v = -v;", "float4 v; float4 operator-(float4);");
    keeps_run("x = -x;", true, "float4 operator-(float4);");
}

TEST_CASE("so do branches and loops of it") {
    keeps_run("if (n > 1) x = 2; else if (n) { float z = x; y = z; } else x = 0;");
    keeps_run("for (int i = 0; i < 8; i++) host[i] = i; while (x < 4) x *= 2; { y = 0; }");
    ends_run("if (n) return;");
    ends_run("if (next()) x = 1;");
    ends_run("if (n) x = 1; else throw 1;");
    ends_run("for (int i = 0; i < 8; next()) x = 1;");
    ends_run("for (int i = next(); i < 8; i++) x = 1;");
    ends_run("for (float z : things) x = z;", "Things things;");
    ends_run("if (n) { streamRead(a, host); }");
    expect(said_of_run("for (;;) { f(a, t); if (n) break; g(t, o); }"), "2 calls in 2 sweeps");
    expect(said_of_run("f(a, t); if (n) f(a, u); g(t, o);"), "3 calls in 3 sweeps");
}

TEST_CASE("so does printing plain values") {
    keeps_run(R"(printf("%g", x + host[0]); puts("on"); std::fprintf(stderr, "%d", n);)");
    ends_run(R"(printf("%ld", clock());)");
    ends_run(R"(printf("%g", streamSize(t).x);)");
    ends_run(R"(puts("on");)", "int puts(const char*);");
}

TEST_CASE("what a statement assigns is captured where the call stood") {
    expect(written("scale(a, x, t); x = 3; scale(t, x, o);"), "k_argument = x;");
    expect(written("scale(a, x, t); if (n) *at = 3; g(t, o);"), "k_argument = x;");
    expect(written("f(a.domain(0, n), t); n--; g(t, o);"), "= a.domain(0, n);");
    expect_no(written("scale(a, x, t); y = 3; scale(t, y, o);"), "k_argument");
    expect_no(written(R"(scale(a, x, t); printf("%g", x); g(t, o);)"), "k_argument");
}

TEST_CASE("a reduction waits only past statements that leave its target alone") {
    const auto with = [](const std::string& statement) {
        return said_of_run("sum(a, x); " + statement + " sum(a, y);");
    };
    expect(with("n++;"), "2 calls in 1 sweep");
    for (const char* statement :
         {"n = x;", "x = 0;", "*at = 0;", "if (x > 0) n++;", "for (float z = x; z < 1; z++) n++;"})
        expect(with(statement), "may need the result of sum");
    expect(with(R"(printf("%g", x);)"), "waits for the result of sum");
}

TEST_CASE("shapes notice an assignment") {
    expect(said_of_run("float b<n>; f(a, b); n = 4; float c<n>; g(b, c);"),
           "b and c have one shape");
}

const std::string first = "void first(float a<>, float o<>) { f(a, o); } ";

void is_inlined(const std::string& before, const std::string& call, bool is_wanted = true) {
    INFO(before, call);
    expect(said_of_run(call + " g(t, o);", before), "takes in the calls of", is_wanted);
}

void stays_call(const std::string& before, const std::string& call = "first(a, t);") {
    is_inlined(before, call, false);
}

TEST_CASE("a host function's calls join its caller's") {
    const std::string both =
        "static " + first +
        "void second(float a<>, out float o<>) { float t<8>; g(a, t); first(t, o); }";
    const std::string text = said_of_run("first(a, t); second(t, o);", both);
    expect(text, "3 calls in 1 sweep\n  takes in the calls of first() (line 3)\n");
    expect(text, "never stores: t, second_t\n");
    expect(written("first(a, t); second(t, o);", both), "/* first() is inlined at every call. */");
    is_inlined("void first(float in<>, float to<>);" + first, "first(a, t);");
}

TEST_CASE("a pragma holds for the calls inside a host function") {
    const std::string two =
        "void two(float x<>, float o<>) { float r<1>, t<8>; sum(x, r); add(x, r, t); g(t, o); }\n";
    const auto with = [&](const std::string& pragma) {
        return errors(kernels + two + "void run(float a<>, float o<>) {\n" + pragma +
                      "\n{ two(a, o); } }");
    };
    expect(with("#pragma freshet fuse"), "this block needs 2 sweeps");
    CHECK(with("").empty());
}

TEST_CASE("a call that joins nothing stays a call") {
    expect(written("first(a, o);", first), " first(a, o);");
    expect(written("first(a, u); f(t, o);", first), " first(a, u);");
    expect(said_of_run("f(a, t); first(u, u); g(t, o);", first), "f (line 3) + g (line 3)");
}

TEST_CASE("a function with anything more stays a call") {
    for (const char* more : {"static float t<8>;", "next();", "if (next()) return;", "Timer timer;",
                             "first(a, o);", "o = a;", "\n#pragma freshet barrier\n"})
        stays_call("void first(float a<>, float o<>) { " + std::string(more) + " f(a, o); }");
    stays_call("template <typename T> void first(T a<>, T o<>) { f(a, o); }");
    stays_call("void first(float a<>, float o<>, float k = 1) { scale(a, k, o); }");
}

TEST_CASE("the call must surely be of that function") {
    stays_call(first + "void first(float a<>, int* o);");
    stays_call(first, "auto first = other; first(a, t);");
    stays_call("\n#if 1\n" + first + "\n#else\n" + first + "\n#endif\n");
    stays_call(first, "if (n) first(a, t);");
}

TEST_CASE("its words must mean the same where it is called") {
    const std::string scaled = "void first(float a<>, float o<>) { scale(a, gain, o); }";
    is_inlined("float gain;" + scaled, "first(a, t);");
    stays_call("float gain;" + scaled, "float gain = 2; first(a, t);");
    stays_call("float gain;" + scaled, "using other::gain; first(a, t);");
    stays_call("float gain;" + scaled + "\n#define gain 2\n");
    is_inlined("\n#define gain 2\n" + scaled, "first(a, t);");
    expect(written("first(a, t); g(t, o);", "\n#define gain 2\n" + scaled), "scale_g(a, gain, o, ");
    stays_call("\n#define gain 2\n" + scaled + "\n#undef gain\n#define gain 3\n");
    stays_call("\n#define G 2\n#define gain G\n" + scaled + "\n#undef G\n#define G 3\n");
}

TEST_CASE("arguments are evaluated once, with the parameter's type") {
    const std::string twice =
        "void first(float a<>, int k, float o<>) { scale(a, k, o); scale(o, k, o); }";
    expect(written("first(a, x++, t); g(t, o);", twice), "const int first_k = x++;");
    expect(written("int first_k = 0; first(a, x, t); g(t, o);", twice), "const int first_k_2 = x;");
    expect_no(written("first(a, n, t); g(t, o);", twice), "int first_k");
}

TEST_CASE("a macro among the arguments stays one") {
    const std::string scaled =
        "\n#define K (1 + 1)\nvoid first(float a<>, float k, float o<>) { scale(a, k, o); }";
    expect(written("first(a, K, t); g(t, o);", scaled), "const float first_k = K;");
    stays_call("void first(float a<>, float k, float o<>) { float& r = k; sum(a, r); f(a, o); }",
               "first(a, x, t);");
}

TEST_CASE("a function's own streams go when it would have returned") {
    const std::string text = written(
        "first(a, t); g(t, o);",
        "void first(float a<>, float o<>) { float b<8>, s; f(a, b); sum(b, s); scale(b, s, o); }");
    expect(text, "br_line::run_scale_g);\nfirst_b = {};");
}

TEST_CASE("nested functions cannot grow without bound") {
    std::string functions = "void step0(float o<>) { f(o, o); }";
    for (int depth = 1; depth <= 30; ++depth) {
        const std::string inner = "step" + std::to_string(depth - 1) + "(o);";
        functions += fmt::format("void step{0}(float o<>) {{{1}{1}}}", depth, inner);
    }
    is_inlined(functions, "step2(t);");
    stays_call(functions, "step30(t);");
}

TEST_CASE("a function may return a reduction's result") {
    const std::string total = "float total(float a<>) { float r; sum(a, r); return r; }";
    expect(said_of_run("f(a, t); x = total(t);", total), "2 calls in 1 sweep");
    expect(written("f(a, t); n = total(t);", total), "n = total_r;");
    expect(said_of_run("const float s = total(a); scale(a, s, o);", total),
           "keeps s on the device");
    expect_no(said_of_run("f(a, t); x = 1 + total(t);", total), "takes in");
}

TEST_CASE("a receiver stands for the result only where no exception could show that") {
    const std::string early = "float total(float a<>) { float r = 0; sum(a, r); return r; }";
    const std::string last = "float total(float a<>) { float r; sum(a, r); return r; }";
    const std::string call = "f(a, t); x = total(t);";
    expect_no(written(call, early), "x = total_r;");
    for (const std::string& watched :
         {"try { " + call + " } catch (...) {}", "Guard guard(x); " + call, "at = &x; " + call}) {
        expect(written(watched, early), "x = total_r;");
        expect_no(written(watched, last), "x = total_r;");
    }
}

void stays_on_device(const std::string& body, bool is_wanted = true) {
    INFO(body);
    expect(said_of_run(body), "keeps s on the device", is_wanted);
}

TEST_CASE("a result that only kernels read stays on the device") {
    const std::string calls = "sum(a, s); scale(a, s, o);";
    stays_on_device("float s;" + calls);
    stays_on_device("float r, s = x, b<8>; while (n--) {" + calls + "}");
    expect(written("float r, s = x;" + calls),
           "freshet::Stream<float> s = freshet::holding<float>(x);");
    for (const char* use :
         {"x = s;", "s = 0;", "at = &s;", "scale(a, s + 1, u);", "[&] { scale(a, s, u); }();",
          "\n#if 0\nx = s;\n#endif\n", "\n#pragma omp flush(s)\n"})
        stays_on_device("float s;" + calls + use, false);
    stays_on_device("static float s;" + calls, false);
    stays_on_device("float& s = x;" + calls, false);
    stays_on_device("goto on; float s; on: {" + calls + "}", false);
    stays_on_device("switch (n) { float s; case 1: " + calls + "}", false);
    stays_on_device("float s = 1; scale(a, s, o);", false);
}

} // namespace
} // namespace freshet::test
