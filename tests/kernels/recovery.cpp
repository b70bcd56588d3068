// One run reports each independent mistake, and none of its consequences.
#include "translate.h"

#include <sstream>

using namespace freshet::testing;

namespace {

/// The line and the code of each error and warning, as in "2 syntax, 3 undeclared-name".
std::string reported(const std::string& program) {
    std::istringstream text(translate(program).diagnostics);
    std::string list;
    for (std::string line; std::getline(text, line);) {
        if (!line.starts_with("t.br:") || has(line, ": note: ")) continue;
        const std::size_t code = line.rfind('[') + 1;
        list += (list.empty() ? "" : ", ") + std::to_string(std::stoi(line.substr(5))) + " " +
                line.substr(code, line.size() - 1 - code);
    }
    return list;
}

std::string in_kernel(const std::string& body) { return reported(kernel_with(body)); }

std::string suggested(const std::string& program) {
    const std::string text = translate(program).diagnostics;
    const std::string opening = "did you mean '";
    if (!has(text, opening)) return "";
    const std::size_t first = text.find(opening) + opening.size();
    return text.substr(first, text.find('\'', first) - first);
}

const std::string copy = "kernel void copy(float a<>, out float b<>) { b = a; }\n";

} // namespace

TEST_CASE("each statement of a kernel may have its own error") {
    CHECK(in_kernel("o = x;\no = a.y;\no = a + ;\no = min(a);") ==
          "2 undeclared-name, 3 no-such-component, 4 syntax, 5 argument-count");
    CHECK(in_kernel("if (x)\no = y;\nelse\no = z;") ==
          "2 undeclared-name, 3 undeclared-name, 5 undeclared-name");
    CHECK(in_kernel("while (x)\n{ o = y; break; }\nbreak;") ==
          "2 undeclared-name, 3 undeclared-name, 4 misplaced-statement");
    CHECK(in_kernel("switch (a) {\ncase n:\no = x; }") ==
          "2 needs-integer, 3 not-constant, 4 undeclared-name");
    CHECK(in_kernel("float t = x;\no = t.y;") == "2 undeclared-name, 3 no-such-component");
    CHECK(in_kernel("o = a\nfloat t = 1\no = t") == "2 syntax, 3 syntax, 4 syntax");
}

TEST_CASE("a statement with a syntax error is skipped whole") {
    for (const char* statement :
         {"if (a +) { o = 1; } else if (a) o = 2; else { o = 3; }", "if (a) o = ; else o = 2;",
          "do { o = 1 2; } while (a);", "do o = 1; while (+);", "for (int i = 0, i < n; ++i) {}",
          "float t[2] = {1 2};", "else { o = 1; }", "enum { p q } ;"}) {
        CHECK_MESSAGE(in_kernel(std::string(statement) + "\no = x;") ==
                          "2 syntax, 3 undeclared-name",
                      statement);
    }
    CHECK(in_kernel("o = x;\nif (a)") == "2 undeclared-name, 4 syntax");
}

TEST_CASE("what failed to be declared causes no later error") {
    CHECK(in_kernel("real t = a;\no = t;") == "2 unknown-type");
    CHECK(in_kernel("float t = ;\no = t;") == "2 syntax");
    CHECK(in_kernel("@ float t;\no = t;") == "2 stray-character");
    CHECK(in_kernel("float t[n], u;\nt[0] = u;") == "2 not-constant");
    CHECK(in_kernel("const int c = x;\nfloat t[c]; o = t[0];") == "2 undeclared-name");
    CHECK(in_kernel("enum { p = n, q };\nfloat t[q];") == "2 not-constant");
    CHECK(in_kernel("typedef float T[2];\nT t; o = t[0];") == "2 not-supported");
    CHECK(in_kernel("float* p = &a;\no = *p;\no = p[0];") == "2 pointer-in-kernel");
    CHECK(in_kernel("goto end;\nend: ;") == "2 goto-in-kernel");
    CHECK(in_kernel("o = x;\no += x;") == "2 undeclared-name");
    CHECK(reported("kernel float f(float x) {\nreturn y; }") == "2 undeclared-name");
    CHECK(reported("const float c = rand();\n" + kernel_with("o = c;\no += c;")) ==
          "1 unknown-function");
}

TEST_CASE("a mistake in a macro's body is reported once") {
    CHECK(reported("#define HALF(v) (v % 2)\n" + kernel_with("o = HALF(a);\no = HALF(o);")) ==
          "3 needs-integer");
}

TEST_CASE("calls of a kernel are checked if its signature is sound") {
    const std::string calls = "kernel void g(float a<>, out float o<>) { f(a); }\n"
                              "void h(float s<>) { f(s); }";
    CHECK(reported("kernel void f(float a<>, out float o<>) { o = x; }\n" + calls) ==
          "1 undeclared-name, 2 argument-count, 3 argument-count");
    CHECK(reported("kernel void f(real a<>, out float o<>) { o = a; }\n" + calls) ==
          "1 unknown-type");
    CHECK(reported("kernel void f(float* a, out float o<>) { o = 1; }\n" + calls) ==
          "1 pointer-in-kernel");
}

TEST_CASE("each host statement, and each argument, may have its own error") {
    CHECK(reported(copy + "void h() { float s<4>;\nfloat t<1, 1, 1, 1, 1>;\ncopy(t, s);\n"
                          "for (;;) streamRead(s);\ncopy(1,\ns); copy(s,\n2); }") ==
          "3 too-many-dimensions, 5 argument-count, 6 argument-kind, 8 argument-kind");
}

TEST_CASE("each directive and macro call may have its own error") {
    CHECK(reported("#defien A\n#if +\n#bad\n#else\n#bad\n#endif\n#define F(a, b) a\nF(1)\n"
                   "F(1, 2, 3)\n#include \"absent.brh\"\n#ifdef\n#endif\n#endif") ==
          "1 unknown-directive, 2 bad-condition, 8 bad-macro-call, 9 bad-macro-call, "
          "10 include-not-found, 11 bad-macro-name, 13 unbalanced-conditional");
}

TEST_CASE("a run stops after twenty errors") {
    const std::string twenty = translate(kernel_with(repeated("o = a.y;\n", 20))).diagnostics;
    CHECK_FALSE(has(twenty, "stopped"));
    CHECK(translate(kernel_with(repeated("o = a.y;\n", 50))).diagnostics ==
          twenty + "freshet: note: stopped after 20 errors\n");
}

TEST_CASE("warnings as errors hide no other message") {
    freshet::Options options;
    options.warnings = freshet::Warnings::errors;
    const freshet::Translation result = freshet::translate_text(
        "t.br", "#define N 1\n#define N 2\n" + kernel_with("o = 1/2;"), options);
    CHECK_FALSE(result.succeeded);
    CHECK(result.files.empty());
    CHECK(has(result.diagnostics, "2:9: error: macro 'N' is redefined"));
    CHECK(has(result.diagnostics, "4:6: error: this divides integers"));
}

TEST_CASE("the nearest name is suggested, if one is near") {
    CHECK(suggested(kernel_with("float total, totals; o = totla;")) == "total");
    CHECK(suggested(kernel_with("o = A;")) == "a");
    CHECK(suggested("const int width = 4;\n" + kernel_with("o = widht;")) == "width");
    CHECK(suggested(copy + kernel_with("cpy(a, o);")) == "copy");
    CHECK(suggested(kernel_with("o = normalise(a);")) == "normalize");
    CHECK(suggested(kernel_with("o = flaot2(a, a).x;")) == "float2");
    CHECK(suggested("typedef float real;\n" + kernel_with("rael t;")) == "real");
    CHECK(suggested(kernel_with("o = x;")).empty());
    CHECK(suggested(kernel_with("{ float total; } o = totla;")).empty());
}

TEST_CASE("an output that may stay unassigned draws a warning") {
    for (const char* body : {"", "if (a) o = 1;", "if (a) return; o = 1;", "while (n--) o = 1;"}) {
        CHECK_MESSAGE(in_kernel(body) == "1 unassigned-output", body);
    }
    CHECK(reported("kernel void k(out float2 o<>) { o.x = 1; }") == "1 unassigned-output");
    for (const char* body : {"o += a;", "if (a) o += 1;", "if (a) o = 1; else o = 2;"}) {
        CHECK_MESSAGE(in_kernel(body).empty(), body);
    }
}

TEST_CASE("a loop that must be entered assigns what every way out of it does") {
    for (const char* body :
         {"while (true) { if (n-- < a) { o = 1; break; } }", "for (;;) { o = a; if (n--) return; }",
          "do { o = a; if (a) continue; } while (o < n);",
          "for (;;) { switch (n--) { case 1: continue; case 2: break; } o = 1; break; }"}) {
        CHECK_MESSAGE(in_kernel(body).empty(), body);
    }
    for (const char* body :
         {"while (true) { if (n-- < a) break; o = 1; }", "for (;;) { if (n--) return; o = a; }",
          "do { if (a) continue; o = a; } while (a < n);", "while (n--) { o = 1; break; }",
          "do { switch (n) { case 1: continue; } o = 1; } while (a < n);"}) {
        CHECK_MESSAGE(in_kernel(body) == "1 unassigned-output", body);
    }
}

TEST_CASE("a function need be associative only if it may reduce") {
    const std::string less = "reduce void less(float a<>, reduce float r<>) { r -= a; }\n";
    const std::string as_operator =
        "void f(float d<>, float i<>, float s<>) { streamGatherOp(d, i, s, less); }\n";
    const std::string reducing = "void g(float s<>) { float r; less(s, r); }\n";
    CHECK(reported(less) == "1 not-associative");
    CHECK(reported(less + as_operator).empty());
    CHECK(reported(less + as_operator + reducing) == "1 not-associative");
    CHECK(reported(less + kernel_with("o = 1; less(a, o);")).empty());
}
