// C++ must pass through, Brook must be found in it, and nothing may crash or hang the search.
#include "support.h"

#include <random>

namespace freshet::test {
namespace {

TEST_CASE("C++ that looks like Brook is copied as it is") {
    for (const char* code : {
             "float h(float kernel) { return kernel * sin(1); }",
             "float h(float kernel, float reduce) { return 1 + reduce * kernel * h(1, 2); }",
             "bool h(bool kernel) { return kernel and h(false); }",
             "struct kernel {}; kernel* make(); kernel const copy(); kernel operator+(kernel);",
             "void h(void (*scale)(int)) { scale(1); }",
             "void h() { void (*add)(int) = 0; add(1); }",
             "struct S { void h() { scale(1); } std::function<void(int)> scale; };",
             "struct S { void (*sum)(); void h(); }; void S::h() { sum(); }",
             "struct B { Fn sum; }; struct D : public B { void h() { sum(); } };",
             "namespace n { Fn f; } namespace n { void h() { f(); } } void n::k() { f(); }",
             "void streamRead(Reader&); void h(Reader& r) { streamRead(r); }",
             "int n = Table<int, List<int>, 3>::size, m = 2;",
             "struct S { S& operator=(S) { return *this; } Pair<A, List<B>, C> h(); };",
             "template <> constexpr float gain<3> = 7; template float gain<4>;",
             "template <> template <> const float A<int>::gain<3> = 7;",
             "bool h(int a, int b) { return both(a<b, b>a) || a * b<a>(b); }",
             "struct S { unsigned : 3, x : 2; S() : x{1} {} enum : int { one }; };",
             "int h() { return std::streamSort(1) + o.f(2) + p->g; }",
         }) {
        expect(host_file(kernels + code), code);
    }
}

TEST_CASE("streams are found wherever C++ allows a variable") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"void h() { [[maybe_unused]] float a<4>; }", "freshet::Stream<float> a{4};"},
        {"void h() { START(1) float a<4>; }", "START(1) freshet::Stream<float> a{4};"},
        {"void h() NOEXCEPT { g(); } float a<4>;", "freshet::Stream<float> a{4};"},
        {"void h(float a<>, out float b<>);", "/* out */ freshet::Stream<float> b)"},
        {"struct S { float a<>, b<2, 3>; };",
         "freshet::Stream<float> a{freshet::shapeless}, b{2, 3};"},
        {"typedef uint32_t word; word a<4>;", "freshet::Stream<word> a{4};"},
        {"struct T {}; template <class T> void h(T a<>) {}", "freshet::Stream<T> a)"},
        {"#if 0\nfloat a<4>;\n#endif\n", "freshet::Stream<float> a{4};"},
    };
    for (const auto& [code, wanted] : cases) expect(host_file(code), wanted);
}

TEST_CASE("a stream hides others only in its own namespace") {
    CHECK(errors(kernels + "float s<4>; namespace n { int s<4>; } void h() { f(s, s); }").empty());
    expect(errors(kernels + "float s<4>; namespace n { int s<4>; void h() { f(s, s); } }"),
           "'s' holds int");
}

TEST_CASE("a user's overload of a stream operation gets no extra argument") {
    expect(host_file("void streamRead(float s<>, List&); void h(float s<>) { streamRead(s, l); }"),
           "streamRead(s, l);");
}

TEST_CASE("mistakes in host code are located") {
    expect(errors(kernels + "void h() { float a<4>; f(a); }"),
           "2:24: error: 'f' takes 2 arguments");
    expect(errors(kernels + "void h() { float a<4>; double d; sum(a, d); }"),
           "2:41: error: 'r' of 'sum' has type float, but this variable has type double");
    expect(errors(kernels + "void h(float a<>, float4 k) { scale(a, k, a); }"), "has type float4");
    CHECK(errors(kernels + "void h(float a<>, double k) { scale(a, k, a); }").empty());
    expect(
        errors(kernels + "typedef struct { float x; } P; using Q = P; void h(Q a<>) { f(a, a); }"),
        "needs a stream of float, but 'a' holds P");
    expect(errors("void h() { iter int i<4> = iter(0, 4); }"), "an iterator holds floats, not int");
    expect(errors("void h() { iter float i<4, 4> = iter(0, 4); }"), "needs a component for each");
    expect(errors("void h() { iter float i<4> = iter(4); }"), "a shape and two bounds");
    expect(errors("kernel void k(float a<>, vout[] float e<>) { push(e); }\n"
                  "void h(float a<>) { k(a, a.domain(0, 1)); }"),
           "2:26: error: 'e' of 'k' is given new storage");
    expect(errors("int x = 1\n" + kernels), "2:1: error: expected ';' before this kernel");
    expect(errors("#pragma freshet fuse\n"), "1:1: error: #pragma freshet fuse must stand before");
    expect(errors("#pragma freshet barier\n"), "expected 'fuse' or 'barrier'");
}

TEST_CASE("a label with no colon ends") {
    CHECK(errors("void h() { { case 1 } case 2: ; }").empty());
}

TEST_CASE("deep nesting is refused") {
    std::string loops;
    for (int depth = 0; depth < 10000; ++depth) loops += "for (;;) [[likely]] ";
    expect(errors("void h() { " + loops + "; }"), "statements are nested more than");
    expect(errors(std::string(10000, '{') + std::string(10000, '}')), "brackets are nested");
}

TEST_CASE("shuffled host code gives a translation or an error") {
    const std::vector<std::string> pieces{"f(a, t);",
                                          "g(t, a);",
                                          "sum(t, x);",
                                          "float t<4>;",
                                          "float a<n>, x;",
                                          "streamSwap(a, t);",
                                          "scale(a, x++, t);",
                                          "streamRead(t, p);",
                                          "if (x)",
                                          "else",
                                          "for (;;)",
                                          "do",
                                          "try",
                                          "catch (...)",
                                          "case",
                                          "again:",
                                          "goto again;",
                                          "struct S",
                                          "namespace n",
                                          "template <",
                                          "enum",
                                          "typedef",
                                          "using",
                                          "static",
                                          "MACRO",
                                          "[&]",
                                          "operator",
                                          "kernel",
                                          "float",
                                          "t",
                                          "f",
                                          "<",
                                          ">",
                                          ",",
                                          ";",
                                          ":",
                                          "::",
                                          "=",
                                          "->",
                                          "\n#if 0\nt\n#endif\n"};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the cases must repeat
    for (int round = 0; round < 300; ++round) {
        std::string text = "void h(float a<>) { float t<4>, x; ";
        std::string closers = "}";
        for (int count = 0; count < 30; ++count) {
            const std::size_t choice = random() % (pieces.size() + 8);
            if (choice < pieces.size()) {
                text += pieces[choice] + " ";
            } else if (choice % 2 == 0) {
                text += choice % 8 == 0 ? '(' : '{';
                closers += choice % 8 == 0 ? ')' : '}';
            } else if (!closers.empty()) {
                text += closers.back();
                closers.pop_back();
            }
        }
        text.append(closers.rbegin(), closers.rend());
        INFO(text);
        const Translation result = translate_text("test.br", kernels + text, cpu_only());
        CHECK(result.succeeded != (result.diagnostics.find(": error: ") != std::string::npos));
    }
}

TEST_CASE("C++ that only looks like something else") {
    const std::string turn = " int main() { T a<2, 3>, t<>; streamTranspose(t, a); }";
    CHECK(errors("template <typename T> T same(T x) { return x; } typedef float T;" + turn) == "");
    CHECK(errors("struct T final { float x; };" + turn) == "");
    CHECK(errors("struct T { float x; }; int main() { struct T one{1};" + turn.substr(13)) == "");
    CHECK(errors("kernel void k(iter float i<>, float iterations, out float o<>) "
                 "{ o = i >= iterations ? 1 : 0; }") == "");
    CHECK(errors("int main() { constexpr int r{1}; float a<8>, w<8>[3]; "
                 "streamStencil(w, a, STREAM_BOUNDS_CLAMP, -r, r); }") == "");
    expect(host_file("struct S { mutable float cache<4>; };"), "mutable freshet::Stream<float>");
    expect(host_file("enum Mode { SLOW, FAST }; enum Mode mode{FAST}; "
                     "kernel void k(out float o<>) { o = FAST; }"),
           "(FAST, 1)");
}

TEST_CASE("a constructor computes unless it only copies its arguments and zeros") {
    const auto refuses = [](const std::string& members) {
        return !errors("struct V { " + members +
                       " }; kernel void k(out float o<>) { V v = {3.0f}; o = v.y; }")
                    .empty();
    };
    CHECK(refuses("float x, y; V(float f) : x(f), y(f) {}"));
    CHECK(refuses("float x, y = 1; V(float a, float b = 0) : x(a), y(b) {}"));
    CHECK_FALSE(refuses("float x, y; V(float f) : x(f), y(0.0f) {}"));
}

TEST_CASE("a _Pragma may govern just the next call") {
    const std::string start = kernels + "void run(float a<>, float o<>) { float t<8>; ";
    expect(host_file(start + "f(a, t); g(t, o); }"), "f_g(");
    expect_no(host_file(start + "_Pragma(\"omp master\") f(a, t); g(t, o); }"), "f_g(");
}

} // namespace
} // namespace freshet::test
