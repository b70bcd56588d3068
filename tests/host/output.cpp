// The text of the host file.
#include "support.h"

#include <sstream>

namespace freshet::test {
namespace {

const std::string sample = kernels + R"(#define BOTH(a, t, o) f(a, t); \
    g(t, o)
kernel void long_one(float a<>,
                     out float o<>) {
    o = a;
#ifndef SHORT
    o += 1.0f;
#endif
} // line 10
void run(float x) {
    float a<8>,
          t<8>, u<8>, o<8>; // line 13
    scale(a,
          x++,
          t); // line 16
    BOTH(t,
         u, o); // line 18
#pragma freshet barrier
    streamPrint(o); // line 20
}
)";

TEST_CASE("with line directives, every line keeps its number") {
    Options options = cpu_only();
    options.line_directives = true;
    std::istringstream lines(host_file(sample, options));
    int number = 0;
    int marks = 0;
    for (std::string line; std::getline(lines, line); ++number) {
        if (line.starts_with("#line ")) number = std::stoi(line.substr(6)) - 1;
        const std::size_t mark = line.find("// line ");
        if (mark == std::string::npos) continue;
        CHECK(std::stoi(line.substr(mark + 8)) == number);
        ++marks;
    }
    CHECK(marks == 5);
}

TEST_CASE("an added line changes only itself and the table of line numbers") {
    const auto without_table = [](const std::string& text) {
        return text.substr(0, text.find("namespace br_line {")) +
               text.substr(text.find("} // namespace br_line"));
    };
    const std::string before = host_file(sample);
    std::string after = host_file("int added;\n" + sample);
    after.erase(after.find("int added;\n"), 11);
    CHECK(before != after);
    CHECK(without_table(before) == without_table(after));
}

TEST_CASE("the directory, a byte order mark and CRLF change nothing") {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : sample) saved += c == '\n' ? std::string("\r\n") : std::string(1, c);
    const Translation plain = translated(sample, {});
    const Translation other = translate_text("/some where/else/test.br", saved, {});
    REQUIRE(plain.files.size() == other.files.size());
    for (std::size_t at = 0; at < plain.files.size(); ++at) {
        CHECK(plain.files[at].text == other.files[at].text);
    }
}

TEST_CASE("a stream that is never stored is only a shape") {
    const std::string text = host_file(sample);
    expect(text, "freshet::Shape t{8}, u{8};");
    expect(text, "const float k_argument = x++;");
    expect_no(text, "#pragma freshet");
}

TEST_CASE("a macro that holds a call keeps the rest of its text") {
    const std::string rest = R"(log(__FILE__, "x"s, p->*m, o.*m, - -1);)";
    expect(host_file(kernels + "#define RUN f(a, a); " + rest + "\nvoid h(float a<>) { RUN }"),
           "br_line::h_f); " + rest);
}

TEST_CASE("a string of several lines among the arguments keeps them") {
    Options options = cpu_only();
    options.line_directives = true;
    const std::string call = "scale(a, value_of(R\"(1\n2)\"), a);";
    expect(host_file(kernels + "void h(float a<>) { " + call + " }", options), call);
}

std::string guarded(const std::string& before, const std::string& value) {
    return host_file(before + "\nkernel void k(out float o<>) { o = " + value + "; }");
}

TEST_CASE("macros that shaped a kernel are guarded") {
    const std::string guard = "FRESHET_GUARD_MACRO(\"2\", N);";
    expect(guarded("#define N 2", "N"), guard);
    expect(guarded("#define N 2\n#ifndef M_PI\n#define M_PI 3\n#endif", "N * M_PI"), guard);
    expect(guarded("#define N 2\nconst int n = N; const float m = n;", "m"), guard);
    expect(guarded("#define N 2\nenum { n = N };", "n"), guard);
    expect(guarded("#define EXTRA", "1 EXTRA + 1"), "FRESHET_GUARD_MACRO(\"\", EXTRA);");
    expect(guarded("", "1\n#ifndef SLOW\n+ 1\n#endif\n"), "#else\n#error");
    expect(guarded("", "1\n#ifdef FAST\n+ 1\n#endif\n"), "#ifdef FAST\n#error");
    expect(guarded("", "1\n#ifdef FAST\n#if FAST > 1\n+ 1\n#endif\n#endif\n"),
           "compiler\"\n#if FAST > 1");
    const std::string choice = "#ifdef BIG\nconst int n = 8;\n#else\nconst int n = 2;\n#endif";
    expect(guarded(choice, "n"), "#ifdef BIG\n#error");
    expect_no(guarded(choice, "1"), "#error");
}

TEST_CASE("no guard is written that would fire falsely") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"#ifndef M_PI\n#define M_PI 3\n#endif\n#define TURN (2 * M_PI)", "TURN"},
        {"#define HERE __LINE__", "HERE"},
        {"#define OPEN (", "OPEN 1)"},
        {"#define N 2\nconst int n = N;\n#undef N", "n"},
        {"", "\n#define N 2\nN"},
    };
    for (const auto& [before, value] : cases) expect_no(guarded(before, value), "GUARD_MACRO");
}

TEST_CASE("file names and definitions stay text") {
    Options options = cpu_only();
    options.defines = {"TEXT=\"*/ \\\\\""};
    options.defines.insert(options.defines.end(), {"TAB=\"a\tb\"", "LAST=1 // \\"});
    const Translation result = translate_text("1 %s{}.br", kernels, options);
    REQUIRE(result.succeeded);
    expect(result.files[1].text, "namespace brook_1_s_br {");
    expect(result.files[1].text, "#define TEXT \"*/ \\\\\"\n");
    expect(result.files[1].text, "#define TAB \"a\tb\"\n");
    expect_no(result.files[1].text, "\\\n");
    expect(translate_text("a\"b.br", kernels, options).diagnostics, "has a quote");
}

TEST_CASE("the header declares a host function with the types of its definition") {
    const auto header = [](const std::string& text) { return translated(text).files.at(0).text; };
    expect(header("void bytes(char s<>) {}"), "void bytes(freshet::Stream<signed char> s);");
    expect(header("void wide(long long s<>) {}"), "void wide(freshet::Stream<std::int64_t> s);");
    expect(header("void some(std::array<float4, 3> v) {}"), "std::array<freshet::float4, 3> v");
    expect_no(header("struct Own { int a; }; void some(std::array<Own, 3> v) {}"), "Own");
}

TEST_CASE("a static function that is inlined at every call goes, with its own kernels") {
    const std::string body = " void both(float a<>, float o<>) { float t<8>; f(a, t); g(t, o); }\n";
    const auto has_own_kernel = [&](const std::string& head, const std::string& more) {
        const std::string text = host_file(
            kernels + head + body +
            "int main() { float a<8>, b<8>, c<8>; g(a, b); both(b, c); streamPrint(c); }\n" + more);
        expect(text, "g_f_g(");
        const bool is_defined = text.find("void both(") != std::string::npos;
        expect(text, "void f_g(", is_defined);
        return is_defined;
    };
    CHECK_FALSE(has_own_kernel("static", ""));
    CHECK(has_own_kernel("", ""));
    CHECK(has_own_kernel("static", "auto* pointer = both;"));
    CHECK(has_own_kernel("static", "void other(float a<>, float o<>) { both(a, o); }"));
    CHECK(has_own_kernel("static", "#if 0\nauto* pointer = both;\n#endif"));
    CHECK(has_own_kernel("static", "#include <might_call_it.h>"));
    CHECK(has_own_kernel("static", "#ifdef MORE\n#include <might_call_it.h>\n#endif"));
    CHECK(has_own_kernel("static", "#define AGAIN(a, o) both(a, o)"));
    CHECK(has_own_kernel("#define INLINE\nINLINE static", ""));
    CHECK(has_own_kernel("#ifdef MORE\ninline\n#endif\nstatic", ""));
}

} // namespace
} // namespace freshet::test
