// The stream IR and the plan, by their text forms.
#include "support.h"

namespace freshet::test {
namespace {

std::string after(const std::string& pass, const std::string& text) {
    Options options = cpu_only();
    options.dump_after = pass;
    const std::string all = translated(kernels + text, options).dump;
    return all.substr(std::min(all.find("run()"), all.find("sweep ")));
}

TEST_CASE("a function's operations stand in order, with symbolic shapes") {
    CHECK(after("keep", R"(
        void run(int n, float* host) {
            float a<n, 2 * (n + 1)>, b<>, c<next(), 2>;
            float x = 0;
            streamRead(a, host);
            while (n--) {
                f(a, b);
                x = n;
                sum(b.domain(0, 2), x);
                streamSwap(a, c);
            }
            streamScan(b, a, sum);
        })") == R"(run()
  host code, uses n
  declare float a<n, 2 * (n + 1)>, which escapes
  declare float b<>
  host code, uses anything
  declare float c<?, 2>, which escapes
  host code that ends the run
  transfer to a
  repeat
    host code that ends the run
    map f(a, b)
    host code, uses n x, assigns n x
    reduce sum(b.domain(0, 2), x)
    host code that ends the run
    swap a, c
  host code that ends the run
  scan streamScan(b, a)
)");
}

const std::string routines = R"(
    float total(float a<>, int n) { float t<n / 2>; float r; f(a, t); sum(t, r); return r; }
    void run(float o<>) { float a<8>; float s = total(a, 8); scale(a, s, o); })";

TEST_CASE("inlining copies operations, and then a result can stay on the device") {
    expect(after("stream", routines), "  call total(a, 8) into s\n  map scale(a, s, o)\n");
    expect(after("inline", routines), "  declare float total_t<4>\n"
                                      "  map f(a, total_t), from total()\n"
                                      "  reduce sum(total_t, s), from total()\n");
    expect_no(after("handles", routines), "escapes");
    expect(after("plan", routines), "  loads a\n  stores s\nsweep scale_in_run\n");
}

TEST_CASE("a routine that is called after all needs its streams stored") {
    const std::string text = host_file(kernels + "void fill(float a<>, float o<>) { f(a, o); } "
                                                 "void run(float a<>) { float t<8>; fill(a, t); }");
    expect(text, "freshet::Stream<float> t{8}; fill(a, t);");
}

TEST_CASE("both original interfaces inline, but Brook+'s errors keep results on the host") {
    for (const Api api : {Api::brookgpu, Api::brook_plus}) {
        Options options = cpu_only();
        options.api = api;
        const std::string text =
            translated(kernels + "void first(float a<>, float o<>) { f(a, o); } "
                                 "void run(float a<>, float o<>) { float t<8>, s; first(a, t); "
                                 "g(t, o); sum(a, s); scale(o, s, o); }",
                       options)
                .explanation;
        expect(text, "takes in the calls of first()");
        expect(text, "keeps s on the device", api == Api::brookgpu);
    }
}

} // namespace
} // namespace freshet::test
