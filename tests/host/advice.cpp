// Each kind of advice is given, followed, and seen to work. Where no edit would help, there is
// none.
#include "explained.h"

#include "explain/edits.h"

namespace freshet::test {
namespace {

using stream::Edit;

const std::string more =
    "kernel void blur(float g[], out float o<>) { float x = indexof(o).x; o = g[x - 1] + g[x + 1]; "
    "} "
    "kernel void same(float g[], out float o<>) { o = 2 * g[indexof(o).x]; } "
    "kernel void slow(float a<>, out float o<>) { o = sin(a); } "
    "kernel void odd(float a<>, vout[1] float o<>) { if (a > 0) { o = a; push(o); } } "
    "kernel void some(float a<>, out float o<>) { if (a > 0) o = a; } "
    "kernel void every(float a<>, out float o<>) { o = a > 0 ? a : 0; } "
    "kernel void large(float a<>, out float o<>) { float t[2000]; t[(int)a] = a; o = t[3]; } "
    "kernel void small(float a<>, out float o<>) { float t[20]; t[(int)a] = a; o = t[3]; } "
    "kernel void far(float a<>, out float o<>); "
    "void lax(float a<>, float o<>, float k = 2) { scale(a, k, o); } "
    "void strict(float a<>, float o<>, float k) { scale(a, k, o); } ";

struct Case {
    Edit edit;
    std::string before;
    std::string after;
    std::string fused = "f (line"; ///< what a fused sweep then starts with
};

std::string advice(Edit edit) { return std::string("edit: ") + explain::text_of(edit) + '\n'; }

std::string repeated(const std::string& text, int times) {
    std::string all;
    for (int time = 0; time < times; ++time) all += text;
    return all;
}

const std::string padding = repeated("slow(p, q);", 130);

const std::vector<Case> cases{
    {Edit::remove_barrier, "f(a, t);\n#pragma freshet barrier\ng(t, o);", "f(a, t); g(t, o);"},
    {Edit::move_directive, "f(a, t);\n#define K 2\nscale(t, K, o);",
     "\n#define K 2\nf(a, t); scale(t, K, o);"},
    {Edit::move_statement, "f(a, t); x = next(); scale(t, x, o);",
     "x = next(); f(a, t); scale(t, x, o);"},
    {Edit::make_inlinable, "f(a, t); lax(t, u, 2); g(u, o);", "f(a, t); strict(t, u, 2); g(u, o);"},
    {Edit::rename_variable, "f(a, t); float f = 2; scale(t, f, o);",
     "f(a, t); float k = 2; scale(t, k, o);"},
    {Edit::move_transfer_up, "f(a, t); streamRead(u, host); add(t, u, o);",
     "streamRead(u, host); f(a, t); add(t, u, o);"},
    {Edit::move_transfer_down, "f(a, t); streamWrite(t, host); g(t, o);",
     "f(a, t); g(t, o); streamWrite(t, host);"},
    {Edit::move_call_down, "f(a, t); slow(p, a); g(t, o);", "f(a, t); g(t, o); slow(p, a);"},
    {Edit::bring_closer, "f(a, t);" + padding + "g(t, o);", padding + "f(a, t); g(t, o);"},
    {Edit::share_block, "{ f(a, t); } g(t, o);", "{ f(a, t); g(t, o); }"},
    {Edit::hoist_argument, "f(a, t); scale(t, next(), o);", "x = next(); f(a, t); scale(t, x, o);"},
    {Edit::hoist_argument, "f(a, p); add(p, u.domain(0, n), q);",
     "float d<> = u.domain(0, n); f(a, p); add(p, d, q);"},
    {Edit::declare_extents, "float s<>; f(a, s); scale(s, streamSize(s).x, o);",
     "float s<8>; f(a, s); scale(s, streamSize(s).x, o);"},
    {Edit::use_result_later, R"(sum(a, x); printf("%g", x); f(a, o);)",
     R"(sum(a, x); f(a, o); printf("%g", x);)", "sum (line"},
    {Edit::use_one_name, "f(a, (n ? t : t)); g(t, o);", "f(a, t); g(t, o);"},
    {Edit::take_as_input, "f(a, t); same(t, o); streamPrint(t);",
     "f(a, t); g(t, o); streamPrint(t);"},
    {Edit::make_private, "f(a, p); blur(p, o);", "f(a, t); blur(t, o);"},
    {Edit::assign_always, "streamRead(t, host); some(a, t); blur(t, o);",
     "streamRead(t, host); every(a, t); blur(t, o);", "every (line"},
    {Edit::match_input, "f(p, t); pick(a, t, o);", "float s<>; f(p, s); pick(a, s, o);"},
    {Edit::write_elsewhere, "f(a, t); slow(p, a); blur(t, o);", "f(a, t); slow(p, u); blur(t, o);"},
    {Edit::push_to_one_row, "float k<2, 4>; odd(a, k); sum(k, x); host[0] = x;",
     "float k<8>; odd(a, k); sum(k, x); host[0] = x;", "odd (line"},
    {Edit::define_here, "far(a, t); g(t, o);", "f(a, t); g(t, o);"},
    {Edit::shrink_locals, "large(a, t); g(t, o);", "small(a, t); g(t, o);", "small (line"},
    {Edit::insist, "slow(a, t); blur(t, o);", "\n#pragma freshet fuse\n{ slow(a, t); blur(t, o); }",
     "slow (line"},
};

TEST_CASE("following the advice makes the calls fuse") {
    std::set<Edit> tried{Edit::nothing, Edit::allow_fusion};
    for (const Case& each : cases) {
        INFO(each.before.substr(0, 200));
        const std::string before = explained(each.before, more);
        expect(before, advice(each.edit));
        expect_no(before, "fused: " + each.fused);
        const std::string after = explained(each.after, more);
        expect(after, "fused: " + each.fused);
        expect_no(after, advice(each.edit));
        tried.insert(each.edit);
    }
    CHECK(tried.size() == static_cast<std::size_t>(Edit::insist) + 1);
}

TEST_CASE("--no-fuse is blamed only for calls that would fuse") {
    Options options = cpu_only();
    options.fuse = false;
    expect(explained("f(a, t); g(t, o);", "", options), advice(Edit::allow_fusion));
    fuses("f(a, t); g(t, o);");
    expect(explained("f(a, t); g(p, o);", "", options), advice(Edit::nothing));
}

TEST_CASE("where no edit would help, the advice is nothing") {
    for (const char* body : {
             "f(a, t); x = next(); g(p, o);",                       // they share no stream
             "f(a, t); for (int i = 0; i < n; i++) add(t, o, o);",  // one runs more often
             "f(a, t); if (n) g(t, o);",                            // or less often
             "f(a, t); streamRead(t, host); g(t, o);",              // it can move neither way
             "f(a, t); blur(t, o); streamPrint(t);",                // t is local already
             "sum(a, host[0]); streamRead(u, host); add(a, u, o);", // it reads the result
             "f(a, t); streamWrite(t, &x); scale(t, x, o);",        // the call needs what it wrote
             "f(a, t); scale(t, peek(t), o);", // the argument needs the first call
             "sum(a, x); scale(a, x + 1, o);", // the call itself needs x
             "float b<4>; f(a, b); x = next(); g(b, o); streamPrint(b);", // the shapes differ too
         }) {
        INFO(body);
        const std::string text = explained(body, more);
        const std::size_t last = text.rfind("edit: ");
        REQUIRE(last != std::string::npos);
        expect(text.substr(last), advice(Edit::nothing));
    }
}

TEST_CASE("calls whose shapes can never be equal are not reported as fused") {
    const auto with = [](const std::string& first, const std::string& second) {
        return "float b<" + first + ">, c<" + second +
               ">; slow(a, b); g(b, c); streamPrint(b); "
               "streamPrint(c);";
    };
    splits(with("n", "n + 1"), 2, "b and c differ in shape", more);
    splits(with("n / 2", "n"), 2, "b and c differ in shape", more);
    fuses(with("n + n", "2 * n"), "unless: b and c have one shape", more);
    fuses("int m = next();" + with("n, m", "m, n"), "unless: b and c have one shape", more);
    fuses("int m = next();" + with("n", "m + 1"), "unless: b and c have one shape", more);
    fuses("float b<n>; n--; float c<n + 1>;\n#pragma freshet fuse\n{ slow(a, b); g(b, c); } "
          "streamPrint(c);",
          "throws unless: b and c have one shape", more);
    splits("slow(a, t); g(t, o.domain(0, 4)); streamPrint(t);", 2, "t and o differ in shape", more);
    fuses("slow(a, t); g(t, o.domain(0, 8)); streamPrint(t);", "unless: t and o.domain", more);
}

} // namespace
} // namespace freshet::test
