// Nests, by their text form, and what their validator refuses.
#include "ir/build.h"
#include "nest/nest.h"
#include "support.h"

namespace freshet::test {
namespace {

std::string nests_of(const std::string& body, const std::string& before = "") {
    Options options = cpu_only();
    options.dump_after = "nest";
    return translated(kernels + before + "int main() { float a<8>, t<8>, u<8>, o<8>, one<1>, x; " +
                          body + " }",
                      options)
        .dump;
}

TEST_CASE("maps share one stage, and what passes between them is no binding") {
    CHECK(nests_of("f(a, t); scale(t, x, o); streamPrint(o);") == R"(nest f_scale
  input float a
  constant float k
  output float o
  for each element
    compute f_scale(a, k) -> o
)");
}

TEST_CASE("work on a reduction's results stands in the loop over them") {
    expect(nests_of("float r<1>; f(a, t); sum(t, r); g(r, one); streamPrint(one);"),
           R"(nest f_sum_g
  input float a
  value float t
  value float r_result
  output float one
  for each result
    for each element
      compute f_sum_g(a) -> t
      reduce sum(t) -> r_result
    compute f_sum_g_finish(r_result) -> one
)");
}

TEST_CASE("a scan has a stage on each side") {
    expect(nests_of("f(a, t); streamScan(u, t, sum); g(u, o); streamPrint(o);"),
           R"(  for each element
    compute f_scan_g_operand(a) -> operand
    scan sum(operand) -> scanned
    compute f_scan_g(scanned) -> o
)");
}

TEST_CASE("a filter that is only reduced stores nothing") {
    const std::string filter =
        "kernel void positive(float a<>, vout[1] float o<>) { if (a > 0) { o = a; push(o); } } ";
    expect(
        nests_of("float kept<>; positive(a, kept); sum(kept, one); streamPrint(one);", filter),
        "      keep if has_pushed\n      reduce sum(pushed)\n      reduce any_kept(has_pushed)\n");
    expect(nests_of("float kept<>; positive(a, kept); streamPrint(kept);", filter),
           "    filter(pushed, has_pushed) -> o\n");
}

TEST_CASE("the validator refuses a nest that no schedule could carry out") {
    using Use = nest::Binding::Use;
    ir::Module module;
    module.add({.name = "copy",
                .parameters = {{ir::variable("a", ir::float_type), ir::Role::input, 0},
                               {ir::variable("t", ir::float_type), ir::Role::output, 1}}});
    module.add({"sum"});
    const nest::Stage copy{nest::Compute{"copy"}};
    const nest::Stage sum{nest::Reduce{"sum", 1}};
    nest::Nest made{"n",
                    {},
                    {{"a", ir::float_type, Use::input}, {"t", ir::float_type, Use::value}},
                    nest::loops_around({copy, sum})};
    const auto check = [&] { validate(made, module, "a test"); };
    CHECK_NOTHROW(check());

    const char* fault = "";
    SUBCASE("a value that nothing gives") {
        made.root = nest::loops_around({sum});
        fault = "t is taken before it is given";
    }
    SUBCASE("a constant that is written") {
        made.bindings[1].use = Use::constant;
        fault = "t cannot be written";
    }
    SUBCASE("a gather that is taken as an input") {
        made.bindings[0].use = Use::gather;
        fault = "a is taken in another role";
    }
    SUBCASE("an element that is taken at a result") {
        made.root = nest::loops_around({copy, sum}, {copy});
        fault = "a belongs to another loop";
    }
    SUBCASE("a reduction with no results") {
        made.root = nest::Loop(made.element_loop());
        fault = "it reduces outside a loop over results";
    }
    CHECK_THROWS_WITH(check(), doctest::Contains(fault));
}

} // namespace
} // namespace freshet::test
