// Each case pairs calls that must fuse with nearly the same calls that must not.
#include "explained.h"

namespace freshet::test {
namespace {

TEST_CASE("chains, diamonds and siblings fuse") {
    fuses("f(a, t); g(t, o);", "never stores: t\n");
    fuses("f(a, t); g(t, u); add(t, u, o);", "never stores: t, u\n");
    fuses("f(a, t); g(a, u); add(t, u, o);");
    fuses("f(a, o); g(o, o); f(o, o);");
    fuses("f(a, p); g(a, o);", "moves: 12 bytes an element, and 16 unfused");
    splits("f(a, t); g(p, o);", 2, "the second takes no input from the first");
    splits("float b<n>, c<n + 1, 2>; f(a, b); g(a, c);", 2,
           "they read one stream, but are declared");
}

TEST_CASE("a gather needs all of its stream, or a cheap way to compute it") {
    fuses("f(a, t); pick(t, a, o);");
    fuses("pick(a, o, t); f(t, o);");
    fuses("f(a, t); pick(a, t, o);", "computes at each read: f (line 2)");
    splits("f(p, t); pick(a, t, o);", 2,
           "pick gathers from t, which must be finished first: t is read anywhere, and may not");
    splits("f(a, p); pick(a, p, o);", 2,
           "pick gathers from p, which must be finished first: p is stored");
    splits("add(a, p, t); pick(a, t, o);", 2,
           "pick gathers from t, which must be finished first: t is read anywhere");
}

TEST_CASE("reductions share a sweep unless one needs another's result") {
    fuses("f(a, t); sum(t, x);", "never stores: t\n");
    fuses("f(a, t); sum(t, x); g(t, o);");
    fuses("sum(a, x); float y; f(a, t); sum(t, y); host[0] = x + y;");
    fuses("sum(a, host[0]); sum(a, host[1]);");
    splits("sum(a, x); scale(a, x, o); host[0] = x;", 2,
           "the host code up to line 2 may need the result of sum");
    splits("sum(a, x); float y = x; sum(a, y); host[0] = y;", 2,
           "the host code up to line 2 may need");
    splits("float& y = x; sum(a, x); scale(a, y, o);", 2, "the host code up to line 2 may need");
    splits("sum(a, x); printf(\"%g\", x); f(a, o);", 2,
           "the printf on line 2 waits for the result of sum");
    fuses("printf(\"%g\", x); sum(a, x); f(a, o);");
    splits("float r<2>; sum(a, x); sum(a, r);", 2, "a variable and r differ in shape");
}

TEST_CASE("a map joins a reduction only at the positions of its results") {
    fuses("float m<8, 8>, r<8, 1>, s<8, 1>; sum(m, r); f(r, s);", "never stores: r\n");
    fuses("sum(p, t); sum(p, u); add(t, u, o);", "never stores: t, u\n");
    splits("float m<n, n>, r<n, 1>, s<n, n>; sum(m, r); f(r, s);", 2, "r and s differ in shape");
    splits("sum(p, t); add(p, t, q);", 2, "add may spread t over a larger stream");
    splits("sum(p, t); pick(a, t, o);", 2, "pick on line 2 needs t at another stage");
    splits("sum(p, t); sum(t, x);", 2, "sum on line 2 comes after a reduction's result is used");
}

TEST_CASE("shapes are proved, tested at run time, or known to differ") {
    expect_no(explained("float b<n>, c<n>; f(a, b); g(b, c);"), "unless");
    fuses("float b<n>; n++; float c<n>; f(a, b); g(b, c);", "unless: b and c have one shape");
    fuses("float b<\n#ifndef WIDE\n8\n#else\n9\n#endif\n>; f(a, b); g(b, o);", "have one shape");
    fuses("float b<4>; f(b, t); g(t, o);");
    fuses("float b<4>; f(a, b); g(b, o);", "computes at each read: f");
    splits("float b<4>; f(a, b); g(b, o); streamPrint(b);", 2, "b and o differ in shape");
}

TEST_CASE("parameters may overlap, and locals cannot") {
    fuses("f(a, p); add(p, q, o);", "p and q do not overlap");
    expect_no(explained("f(a, t); add(t, q, o);"), "overlap");
}

TEST_CASE("a domain may be read, but links nothing") {
    fuses("f(a.domain(0, 4), t); g(t, o);");
    splits("f(a, t); g(t.domain(1, 5), o);", 2, "t and t.domain(1, 5) may hold the same elements");
    splits("f(a, (n ? t : u)); g(t, o);", 2, "n ? t : u and t may be one stream");
}

TEST_CASE("a call waits for its consumer only past calls that leave it alone") {
    splits("f(a, t); g(p, u); g(t, o);", 2, "the second takes no input from the first");
    splits("f(a, t); g(p, a); g(t, o);", 3, "g on line 2 comes between them and writes a");
    splits("f(p, t); g(a, q); g(t, o);", 3, "g on line 2 comes between them and possibly writes p");
}

TEST_CASE("declarations keep a run, and other host code ends it") {
    fuses("f(a, t); float k = x * 2, b<8>; scale(t, k, o);");
    splits("f(a, t); float k = next<1, 2>(); g(t, o);", 2, "the host statement on line 2");
    splits("f(a, t); float k[next()]; g(t, o);", 2, "the host statement on line 2");
    splits("f(a, t);\nx = next();\ng(t, o);", 2, "the host statement on line 3 comes between them");
    splits("f(a, t); if (n) g(t, o);", 2, "the 'if' on line 2");
    splits("while (n--) f(a, t); g(t, o);", 2, "the end of the 'while' on line 2");
    splits("f(a, t); streamRead(a, host); g(t, o);", 2, "streamRead on line 2");
    splits("f(a, t);\n#pragma freshet barrier\ng(t, o);", 2, "the #pragma on line 3");
    splits("\n#pragma omp critical\nf(a, t); g(t, o);", 2, "the directive before line 4 may apply");
}

TEST_CASE("arguments may change variables, but not streams") {
    fuses("scale(a, x++, t); scale(t, sqrtf(x++), o);");
    fuses("f(a, t); scale(t, streamSize(t).x, o);", "never stores: t\n");
    splits("f(a, t); scale(t, next(), o);", 2, "an argument on line 2 may run host code");
    splits("f(a, t); scale(t, (a = u, 1), o);", 2, "an argument on line 2 may run host code");
}

TEST_CASE("an intermediate is stored only if something may see it") {
    const std::string chain = "f(a, t); g(t, o);";
    fuses("streamPrint(t);" + chain, "never stores: t\n");
    fuses(chain + "streamPrint(t);", "t is stored because it may be read after this sweep");
    fuses("for (;;) { streamPrint(t);" + chain + "}", "t is stored because it may be read");
    fuses("back: streamPrint(t);" + chain + "if (n) goto back;", "t is stored because it may be");
    fuses(chain + "\nkeep(&t);", "t is stored because line 3 uses it in a way");
    fuses(chain + "streamSwap(t, u);", "t is stored because streamSwap");
    fuses(chain + "\n#if 0\nstreamPrint(t);\n#endif\n", "t is stored because a skipped branch");
    fuses("f(a, p); g(p, o);", "p is stored because the caller can see it");
}

TEST_CASE("host names hide kernels only where C++ says so") {
    const std::string chain = "f(a, t); g(t, o);";
    for (const char* before :
         {"namespace n { int f; }", "struct S { int f; void g(float a<>, float b<>); };",
          "enum class E { f, g };", "float f(float, float);"}) {
        INFO(before);
        expect(explained(chain, before), "2 calls in 1 sweep");
    }
    expect(explained(chain, "void f(float a<>, int* b);"), "1 call in 1 sweep");
}

TEST_CASE("a fused kernel holds the numbers that its calls spell out, but not macros") {
    const auto kernel_file = [](const std::string& argument) {
        return translated(kernels +
                          "\n#define TWO 2\nvoid run(float a<>, float o<>) { float t<>; scale(a, " +
                          argument + ", t); f(t, o); }")
            .files.at(2)
            .text;
    };
    expect(kernel_file("-0.1"), "t = a * -0.1f;");
    expect(kernel_file("TWO"), "t = a * k;");
}

TEST_CASE("a long chain is cut") {
    std::string body;
    for (int call = 0; call < 100; ++call) body += "f(o, o);";
    splits(body, 2, "the fused kernel would have more than 64 parts");
}

TEST_CASE("--no-fuse is a reason") {
    Options options = cpu_only();
    options.fuse = false;
    const std::string text = explained("f(a, t); g(t, o);", "", options);
    expect(text, "2 calls in 2 sweeps");
    expect(text, "because --no-fuse was given");
}

TEST_CASE("calls that are not statements are explained too") {
    expect(explained("n ? f(a, o) : (void)0;"), "f (line 2) runs alone");
}

} // namespace
} // namespace freshet::test
