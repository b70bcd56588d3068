// Views, stencils and the cost model. Each case that must fuse has one beside it that must not.
#include "explained.h"

namespace freshet::test {
namespace {

const std::string stencils =
    "kernel void blur(float g[], out float o<>) { float x = indexof(o).x; o = g[x - 1] + g[x] + "
    "g[x + 1]; } "
    "kernel void wide(float g[], out float o<>) { o = 0; for (int i = -20; i <= 20; i++) o += "
    "g[indexof(o).x + i]; } "
    "kernel void pair(float w<>[2], out float o<>) { o = w[0] - w[1]; } "
    "kernel void twins(float a<>, out float w<>[2]) { w[0] = sin(a); w[1] = cos(a); } "
    "kernel void half(float a<>, out float w<>[2]) { w[0] = a; } "
    "kernel void slow(float a<>, out float o<>) { o = sin(a); } "
    "kernel void count(float a<>, out float o<>) { o = a; while (o > 9) o -= 1; } ";

const std::string window = "float w<>[2]; streamStencil(w, a, STREAM_BOUNDS_CLAMP, 0, 1); ";

std::string stencil_program(const std::string& body) {
    return kernels + stencils + "void run(float p<>, int n) { float a<8>, t<8>, o<8>;\n" + body +
           "\nstreamPrint(o); }";
}

TEST_CASE("a producer goes into a stencil if repeating it costs less than storing it") {
    fuses("blur(a, t); blur(t, o);", "moves: 8 bytes an element, and 16 unfused", stencils);
    fuses("f(a, t); g(t, u); blur(u, o);", "computes at each read: f (line 2), g (line 2)",
          stencils);
    fuses("blur(o, t); blur(t, o);", "never stores: t\n", stencils);
    splits("slow(a, t); blur(t, o);", 2,
           "blur gathers from t, which must be finished first: computing t", stencils);
    splits("blur(a, t); wide(t, o);", 2,
           "wide gathers from t, which must be finished first: computing t", stencils);
    // f is cheap, but it is better off with slow.
    expect(explained("slow(a, t); f(t, u); blur(u, o);", stencils),
           "fused: slow (line 2) + f (line 2)\n");
}

TEST_CASE("more is recomputed for a stream that is known to be too large for the cache") {
    const std::string four = stencils +
                             "kernel void four(float g[], out float o<>) { float x = indexof(o).x; "
                             "o = 0.25f * (g[x - 2] + g[x - 1] + g[x + 1] + g[x + 2]); } ";
    fuses("float b<9000000>; four(a, b); four(b, p);", "never stores: b", four);
    splits("float b<n>; four(a, b); four(b, p);", 2, "four gathers from b", four);
}

TEST_CASE("a long chain of stencils is stored every few stages") {
    std::string body;
    for (int pairs = 0; pairs < 5; ++pairs) body += "blur(o, t); blur(t, o);";
    splits(body, 5, "blur gathers from o, which must be finished first", stencils);
}

TEST_CASE("code for SIMD lanes is not dragged into a loop that cannot use them") {
    std::string heavy = "kernel void heavy(float a<>, out float o<>) { o = a;";
    for (int step = 0; step < 200; ++step) heavy += " o = o * a + 1;";
    heavy += " } ";
    fuses("f(a, t); count(t, o);", "fused: ", stencils);
    splits("heavy(a, t); count(t, o);", 2, "count is slow in SIMD lanes", stencils + heavy);
}

TEST_CASE("a view goes into each of its readers") {
    const std::string text = explained(window + "pair(w, a); pair(w, o);", stencils);
    expect(text, "fused: streamStencil (line 2) + pair (line 2)\n");
    expect_no(text, "alone");
    expect(host_file(stencil_program(window + "pair(w, a); pair(w, o);")),
           "freshet::preserved(a, {a})");
    expect_no(host_file(stencil_program(window + "pair(w, t); pair(w, o);")), "preserved");
}

TEST_CASE("a view is stored, with a warning, if a reader is outside its run") {
    expect(translated(stencil_program(window + "if (n) pair(w, o);")).diagnostics,
           "3:15: warning: this view takes 8 bytes an element, written and read again: w is stored "
           "because it may "
           "be read outside this run [view-stored]");
    expect_no(translated(stencil_program(window + "pair(w, o);")).diagnostics, "view-stored");
    expect_no(translated(stencil_program("streamReshape(o, a, 8);")).diagnostics, "view-stored");
}

TEST_CASE("a transpose is stored, with no warning, if its rows are read again and again") {
    const std::string product =
        "kernel void product(float l[][], float r[][], int n, out float o<>) { o = 0; for (int k = "
        "0; k < n; k++) o += l[instance().y][k] * r[k][instance().x]; } ";
    const std::string turn = "float m<99, 99>, c<99, 99>, v<>; streamTranspose(v, m); ";
    const std::string right = turn + "product(m, v, n, c); streamPrint(c);";
    splits(
        right, 2,
        "product gathers from v, which must be finished first: the rows of v are read many times",
        product);
    expect_no(translated(product + stencil_program(right)).diagnostics, "view-stored");
    fuses(turn + "product(v, m, n, c); streamPrint(c);", "never stores: v\n", product);
    fuses("\n#pragma freshet fuse\n{" + right + "}", "never stores: v\n", product);
}

TEST_CASE("blocks go straight to their places, unless some element may be old") {
    fuses("float b<4>, w<>[2]; twins(b, w); streamFlatten(o, w);", "never stores: w\n", stencils);
    expect(explained("float b<4>, w<4>[2]; while (n--) { twins(b, w); streamFlatten(o, w); }",
                     stencils),
           "never stores: w");
    expect(explained("float b<4>, w<4>[2]; while (n--) { half(b, w); streamFlatten(o, w); }",
                     stencils),
           "w is stored");
}

TEST_CASE("an iterator is computed unless something may have changed it") {
    const std::string steps = "iter float i<8> = iter(0, 1); ";
    expect(explained(steps + "f(i, o);"), "moves: 4 bytes");
    expect(explained(steps + "f(i, o); if (n) g(a, i);"), "f (line 2)\n    moves: 8 bytes");
    expect(explained(steps + "streamRead(i, host); f(i, o);"), "moves: 8 bytes");
}

TEST_CASE("#pragma freshet fuse overrides the cost model, but not what is needed") {
    const auto block = [](const std::string& body) {
        return "\n#pragma freshet fuse\n{ " + body + " }";
    };
    fuses(block("slow(a, t); blur(t, o);"), "computes at each read: slow", stencils);
    fuses(block("f(a, p); g(t, o);"), "throws unless: p and o have one shape");
    expect(host_file(stencil_program(block("f(a, p); g(p, o);"))),
           "freshet::refuse_to_unfuse(\"f + g\", sites[0]);");
    expect(errors(stencil_program(block("f(a, p); blur(p, o);"))),
           "4:1: error: this block needs 2 sweeps: f (line 5) and blur (line 5) stay apart because "
           "blur gathers from p");
    expect(errors(stencil_program(block("f(a, t); if (n) g(t, o);"))),
           "because the 'if' on line 5");
}

TEST_CASE("only the ends of a row are clamped along x") {
    const std::string text =
        translated(stencil_program("blur(a, t); blur(t, o);")).files.at(2).text;
    expect(text, "inner_begin = max_index(first.x, 2);");
    expect(text, "blur_blur_interior(");
    expect_no(translated(kernels).files.at(2).text, "interior");
}

TEST_CASE("the C++ compiler must give a window's constants the same values") {
    expect(host_file(stencil_program("const int r = 1; float w<>[2]; streamStencil(w, a, "
                                     "STREAM_BOUNDS_ZERO, -r, r - 1); pair(w, o);")),
           "static_assert(-r == -1 && r - 1 == 0);");
    expect_no(host_file(stencil_program(window + "pair(w, o);")), "static_assert");
}

TEST_CASE("a domain waits for the call that gives its stream a shape") {
    const std::string reason = "line 2 needs the shape of s";
    splits("float s<>; f(a, s); g(s.domain(0, 4), o);", 2, reason);
    splits("float s<>; f(a, s); add(a, (n ? s : t).domain(0, 4), o);", 2, reason);
    fuses("float s<>; f(a, s); add(s, t.domain(0, 4), o);");
}

TEST_CASE("views are checked") {
    expect(errors(stencil_program("float w<>[3]; streamStencil(w, a, STREAM_BOUNDS_CLAMP, 0, 1);")),
           "needs a stream of float[2], but 'w' holds float[3]");
    expect(errors(stencil_program("float w<>[2]; streamStencil(w, a, STREAM_BOUNDS_CLAMP, 0, n);")),
           "needs an integer constant here");
    expect(errors(stencil_program("float w<>[2]; streamStencil(w, a, STREAM_BOUNDS_CLAMP, 1, 0);")),
           "would hold nothing");
    expect(errors(stencil_program("float w<>[2]; streamGroup(w, a, 2);")),
           "expected streamGroup(w, s, BOUNDS, size");
    expect(errors(stencil_program("float w<>[2]; streamGroup(w, a, CLAMP, 2);")),
           "expected STREAM_BOUNDS_CLAMP");
    expect(errors(stencil_program("streamFlatten(o, a);")), "needs a stream of arrays");
    expect(errors(stencil_program("n ? streamTranspose(o, a) : (void)0;")),
           "must be a statement of its own");
    expect(errors(stencil_program("float w<>[n];")), "needs a constant size");
    expect(errors(stencil_program("float w<>[5000]; streamGroup(w, a, STREAM_BOUNDS_ZERO, 5000);")),
           "at most 16384 bytes");
}

TEST_CASE("the output grows linearly with a run") {
    const auto size = [](int pairs) {
        std::string body;
        for (int at = 0; at < pairs; ++at)
            body += at % 3 == 0 ? "blur(o, t); add(t, t, o);" : "add(o, o, t); blur(t, o);";
        std::size_t bytes = 0;
        for (const auto& file : translated(stencil_program(body)).files) bytes += file.text.size();
        return bytes;
    };
    CHECK(size(500) <= 10 * size(50));
}

} // namespace
} // namespace freshet::test
