// What users are told about their kernels.
#include "translate.h"

#include <random>
#include <sstream>

using namespace freshet::testing;

namespace {

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

/// Without its code. Kernels that are written to show one thing often leave their output alone.
std::string first_line(const std::string& program) {
    std::istringstream text(translate(program).diagnostics);
    for (std::string line; std::getline(text, line);) {
        if (!line.starts_with("t.br:") || line.ends_with("[unassigned-output]")) continue;
        return line.substr(0, line.rfind(" ["));
    }
    return "";
}

} // namespace

TEST_CASE("errors are located and plain") {
    for (const auto& [body, wanted] : Cases{
             {"o = a", "2:6: error: expected ';' after 'a'"},
             {"o = a + ;", "2:9: error: expected an expression before ';'"},
             {"real x = a;", "2:1: error: 'real' is not a type"},
             {"o = a @ 2;", "2:7: error: this character has no meaning in a kernel"},
             {"o = 1.2.3;", "2:5: error: '1.2.3' is not a valid number"},
             {"o = a % 2;", "2:7: error: '%' needs integers; use fmod for floats"},
             {"o = a.y;", "2:7: error: float has no component 'y'"},
             {"o.xx = 1;", "2:3: error: '.xx' would assign a component twice"},
             {"o = g[1][2][3];",
              "2:13: error: too many subscripts: this one would apply to a single float"},
             {"o = min(a);", "2:5: error: 'min' takes 2 arguments, not 1"},
             {"x = 1;", "2:1: error: 'x' is not declared"},
             {"enum { e }; e = 1;", "2:13: error: 'e' is a constant"},
             {"float t[n];", "2:9: error: this must be a constant integer"},
             {"switch (n) { case 1: case 1: ; }", "2:22: error: the switch already has this case"},
             {"for (int i = 0, i < n; ++i) ;", "2:22: error: ';' was not expected here"},
             {"struct s { float x; } t;",
              "2:1: error: a struct that kernels use must be defined by itself, at file scope"},
             {"float2 v = {1, float2(a)};", "2:16: error: float2 has no room for this value"},
             {"goto end;", "2:1: error: a kernel cannot use goto or labels"},
         }) {
        CHECK(first_line(kernel_with(body)) == "t.br:" + wanted);
    }
}

TEST_CASE("a fraction lost on the way to a float draws a warning") {
    for (const char* body : {"o = 1/2;", "o = a * (1/2);", "o = 4/3 * a;", "o = pow(a, 1/3);",
                             "o = -1/2 * 3;", "\n#define HALF (1/2)\no = HALF;"}) {
        CHECK_MESSAGE(has(first_line(kernel_with(body)), "warning: this divides integers"), body);
    }
    for (const char* body : {"o = 4/2;", "o = n/2;", "o = g[1/2][0];", "o = 1/2.0f;"}) {
        CHECK(first_line(kernel_with(body)) == "");
    }
}

TEST_CASE("a comma that only drops values draws a warning") {
    for (const char* body : {"o = g[1, 2];", "float2 v = (float2)(1, 2); o = v.x;"}) {
        CHECK_MESSAGE(has(first_line(kernel_with(body)), "warning: only the last"), body);
    }
    CHECK(first_line(kernel_with("o = (n++, n);")) == "");
}

TEST_CASE("a constant subscript out of range may be in code that never runs") {
    CHECK(first_line(kernel_with("float t[2] = {}; if (n > 2) o = t[2];")) ==
          "t.br:2:35: warning: 't' has no element 2, so the nearest is used");
}

TEST_CASE("a reduce function that is evidently not associative is refused") {
    const auto said_of = [](const std::string& body) {
        return first_line("reduce void f(float a<>, reduce float r<>) { " + body + " }");
    };
    for (const char* body : {"r -= a;", "r = (r + a) / 2;", "r = r * r + a;", "r = 2 * r + a;",
                             "r /= a;", "if (r < 100) r += a;"}) {
        CHECK_MESSAGE(has(said_of(body), "1:13: error: 'f' is not associative"), body);
    }
    for (const char* body : {"r += a;", "r = a;", "r = r * a / (r + a);", "r = a > r ? a : r;",
                             "r = max(r, a);", "r += a * a;", "r += 1;", ""}) {
        CHECK(said_of(body) == "");
    }
}

TEST_CASE("a program may keep a reduce function that is not associative, if nothing uses it") {
    const std::string spare = "reduce void f(float a<>, reduce float r<>) { r = a + 1; } ";
    CHECK(has(first_line(spare + "int main() {}"), "warning: 'f' is not associative"));
    CHECK(has(first_line(spare + "int main() { float s<4>, r; f(s, r); }"),
              "error: 'f' is not associative"));
}

TEST_CASE("nesting past the limits is refused") {
    constexpr int deep = 5000;
    for (const std::string& body :
         {"o = " + repeated("-~", deep) + "n;", repeated("if (a) ", deep) + ";",
          "o = a" + repeated(" + a", deep) + ";", "o = " + repeated("a ? a : ", deep) + "a;"}) {
        CHECK(has(first_line(kernel_with(body)), "nested"));
    }
}

TEST_CASE("a damaged kernel is translated, or refused with a location") {
    const std::vector<std::string> pieces{"float2 p", "=",   "indexof(o).xy",
                                          ";",        "for", "(",
                                          "int i",    "=",   "0",
                                          ";",        "i",   "<",
                                          "n",        ";",   "i",
                                          "++",       ")",   "p",
                                          "[i]",      "+=",  "g",
                                          "[p]",      ";",   "switch (n) { case 1:",
                                          "bool b",   "=",   "a",
                                          "?",        "o--", ":",
                                          "sizeof",   "p",   ";",
                                          "o",        "=",   "b",
                                          ".xx",      "; }"};
    std::mt19937 random(1);
    int translated = 0;
    for (int round = 0; round < 400; ++round) {
        std::vector<std::string> damaged = pieces;
        damaged[random() % pieces.size()] = round % 2 == 0 ? "" : pieces[random() % pieces.size()];
        std::string body;
        for (const std::string& piece : damaged) body += piece + " ";
        const freshet::Translation result = translate(kernel_with(body));
        translated += result.succeeded ? 1 : 0;
        CHECK_MESSAGE((result.succeeded || result.diagnostics.starts_with("t.br:")), body);
    }
    CHECK(translated > 0);
}

TEST_CASE("a constant that two namespaces define is refused") {
    const std::string one = "namespace m { const int size = 1; }\n";
    const std::string other = "namespace n { const int size = 2; }\n";
    CHECK(translate(one + kernel_with("o = size;")).succeeded);
    CHECK(has(translate(one + other + kernel_with("o = size;")).diagnostics, "several namespaces"));
}

TEST_CASE("the host cannot call a kernel with a stream of bool") {
    CHECK(has(
        translate("kernel void k(out bool o<>) { o = true; }\nvoid f(S s) { k(s); }").diagnostics,
        "streams of bool are not supported"));
}
