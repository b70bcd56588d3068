#include "run.h"

#include <BrookLexer.h>

namespace freshet::test {

TEST_CASE("arguments keep their ranges, and a body's tokens get the outermost call's") {
    const Run run("#define N 4\n#define F(x, y) y*N + x##1\nq F(a,\n b N) N");
    CHECK(run.outcome() == "q b 4 * 4 + a1 4");
    const std::string call = "F(a,\n b N)";
    CHECK(run.written(run.result.tokens) == "q|b|" + repeated(call + "|", 5) + "N");

    REQUIRE(run.result.expansions.size() == 2);
    const Expansion& first = run.result.expansions[0];
    CHECK(first.name == "F");
    CHECK(first.has_arguments);
    CHECK(run.text(first.call) == call);
    CHECK(first.first == 1);
    CHECK(first.end == 7);
    CHECK_FALSE(run.result.expansions[1].has_arguments);
    CHECK(joined(run.result.tokens, " ", [](const Token& token) {
              return std::to_string(token.expansion);
          }) == "-1 0 0 0 0 0 0 1");
}

TEST_CASE("the commas between variadic arguments keep their ranges") {
    const Run run("#define V(...) __VA_ARGS__\nV(a, b, c)");
    CHECK(run.written(run.result.tokens) == "a|,|b|,|c");
}

TEST_CASE("calls that give nothing are listed") {
    const Run run("#define E\n#define F()\na E;F()F() _Pragma(\"omp for\") b");
    CHECK(run.outcome() == "a ; b");
    CHECK(joined(run.result.expansions, "|", [&](const Expansion& expansion) {
              return fmt::format("{} {} {}", run.text(expansion.call), expansion.first,
                                 expansion.end);
          }) == "E 1 1|F() 2 2|F() 2 2|_Pragma(\"omp for\") 2 2");
    CHECK(outcome("#define P(x) _Pragma(#x) y\nP(omp for)") == "y");
}

TEST_CASE("a macro may give the name of another, whose arguments follow") {
    const Run run("#define F(x) [x]\n#define G F\nG (a) G; F");
    CHECK(run.outcome() == "[ a ] F ; F");
    REQUIRE(run.result.expansions.size() == 2);
    CHECK(run.text(run.result.expansions[0].call) == "G (a)");
    CHECK(run.text(run.result.expansions[1].call) == "G");
    CHECK(run.result.tokens.back().expansion == -1);
}

TEST_CASE("a call may start in a body and end after it") {
    const Run run("#define F(x, y) y x\n#define OPEN (F(a,\nOPEN b))");
    CHECK(run.outcome() == "( b a )");
    REQUIRE(run.result.expansions.size() == 1);
    CHECK(run.text(run.result.expansions[0].call) == "OPEN b)");
}

TEST_CASE("a macro is not expanded inside itself") {
    CHECK(outcome("#define a b a\n#define b a\na") == "a a");
    CHECK(outcome("#define f(x) x f\nf(1)(2)") == "1 f ( 2 )");
    CHECK(outcome("#define I(x) x\n#define a I(a b\na)") == "a b");
    CHECK(outcome("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)") == "2 * 9 * g");
}

TEST_CASE("directives may stand between arguments") {
    const Run run("#define F(x, y) y x\nF(a,\n#if 0\nb\n#else\nc\n#endif\n)");
    CHECK(run.outcome() == "c a");
    CHECK(run.written(run.result.tokens) == "c|a");
}

TEST_CASE("a call keeps the definition that it started with") {
    CHECK(outcome("#define F(x) [x]\n#define OPEN F(a\nOPEN\n#undef F\n#undef OPEN\nb) F(c)") ==
          "[ a b ] F ( c )");
}

TEST_CASE("variadic macros") {
    CHECK(outcome("#define L(f, ...) p(f, ##__VA_ARGS__)\nL(a) L(a,) L(a, b, c)") ==
          "p ( a ) p ( a ) p ( a , b , c )");
    CHECK(outcome("#define L(f, rest...) p(f, ## rest)\nL(a) L(a, b)") == "p ( a ) p ( a , b )");
    CHECK(outcome("#define O(...) 0 __VA_OPT__ (+ __VA_ARGS__)\nO() O(1) O(,2)") ==
          "0 0 + 1 0 + , 2");
    CHECK(outcome("#define S(a, ...) #__VA_ARGS__\nS(1) S(1, b, c)") == "\"\" \"b, c\"");
}

TEST_CASE("GNU's comma looks at the argument as written, and __VA_OPT__ at its expansion") {
    const std::string macros = "#define E\n#define L(...) [0, ## __VA_ARGS__]\n"
                               "#define O(...) [0 __VA_OPT__(,) __VA_ARGS__]\n";
    CHECK(outcome(macros + "L(E) O(E)") == "[ 0 , ] [ 0 ]");
    CHECK(outcome(macros + "L(L()) O(O())") == "[ 0 , L ( ) ] [ 0 , [ 0 ] ]");
}

TEST_CASE("pasting") {
    const std::string paste = "#define P(a, b) a ## b\n";
    CHECK(outcome(paste + "P(,) P(x,) P(,y) P(1,LL) P(1.,f) P(<,<=) P(1,_km) P(Q,$) P(L,'a')") ==
          "x y 1LL 1.f <<= 1_km Q$ L'a'");
    CHECK(outcome(paste + "#define a_b 7\nP(a,_b) P(\xC3\xA9,x) P(an,d)") == "7 \xC3\xA9x and");
    const Run run(paste + "P(ker, nel)");
    REQUIRE(run.outcome() == "kernel");
    CHECK(run.result.tokens[0].lexer_type == freshet_grammar::BrookLexer::KERNEL);
    CHECK(outcome(paste + "P(->,*) P(a,+)") == "-> * a +");
    for (const char* call : {"P(/,*)", "P(/,/)", "P(R,\"(\")"})
        CHECK(outcome(paste + call) == "2: '##' does not give a valid token in this macro call");
}

TEST_CASE("stringizing") {
    CHECK(outcome("#define S(x) # x\n"
                  R"(S(a  +b) S() S("C:\\users?" '\n') S(1'0))") ==
          R"("a +b" "" "\"C:\\\\users?\" '\\n'" "10")");
}

TEST_CASE("an argument takes the spacing of its parameter, and an empty one leaves it behind") {
    const std::string macros = "#define S(x) #x\n#define X(x) S(x)\n#define E\n"
                               "#define F(a, b) (b)+ a-\n";
    CHECK(outcome(macros + "X(F(1, 2)) X(F(,2)) X(a E+E b)") == R"~("(2)+ 1-" "(2)+ -" "a + b")~");
}

TEST_CASE("C++'s keywords and alternative tokens are plain words") {
    CHECK(outcome("#define and &&\n#define F(class, or) class or\nF(new, not) and true") ==
          "new not && true");
}

TEST_CASE("a redefinition warns if it differs, and wins") {
    const Run run("#define N 1\nN\n#define N 2\nN\n#undef N\nN");
    CHECK(run.outcome() == "1 2 N");
    CHECK(run.warnings.starts_with("test.br:3:9: warning: macro 'N' is redefined"));
    CHECK(Run("#define N 1\n#define N  1 // same").warnings.empty());
}

TEST_CASE("push_macro and pop_macro") {
    CHECK(outcome("#define N 1\n#pragma push_macro(\"N\")\n#undef N\nN\n"
                  "#pragma pop_macro(\"N\")\nN") == "N 1");
}

TEST_CASE("only a few names are predefined") {
    CHECK(outcome("__FRESHET__ __cplusplus __FILE__\n__LINE__") == "1 201703L \"test.br\" 2");
    const std::string others = "__STDC__ __DATE__ __GNUC__ __INCLUDE_LEVEL__ __has_include";
    CHECK(outcome("#define I(x) x\nI(" + others + ")") == others);
    CHECK(outcome("#undef __cplusplus\n#define __STDC__ 2\n__STDC__ __cplusplus") ==
          "2 __cplusplus");
}

TEST_CASE("-D") {
    const auto with = [](const std::string& define) {
        Options options;
        options.defines = {define};
        return outcome("A(2)", options);
    };
    CHECK(with("A") == "1 ( 2 )");
    CHECK(with("A=") == "( 2 )");
    CHECK(with("A=(b==c)") == "( b == c ) ( 2 )");
    CHECK(with("A(x)=x+x") == "2 + 2");
    CHECK(with("") == "0: -D '': expected the name of a macro");
    CHECK(with("1A=2") == "0: -D '1A=2': '1A' cannot be the name of a macro");
    CHECK(with("A-B") == "0: -D 'A-B': write NAME or NAME=VALUE");
    CHECK(with("A=/*") == "0: -D 'A=/*': this comment has no closing */");
}

TEST_CASE("the words of every body are collected") {
    const Run run("#define F(x, ...) x + s __VA_ARGS__\n#if 0\n#define G (t) \"u\"\n#define\n"
                  "#define H(\n#endif");
    CHECK(joined(run.result.words_in_macro_bodies, " ", std::identity()) == "s t");
}

TEST_CASE("mistakes in calls") {
    const std::string f = "#define my_f(a, b) a\n#define G my_f(1)\n";
    CHECK(outcome(f + "my_f(1)") == "3: too few arguments for macro 'my_f'");
    CHECK(outcome(f + "\nG") == "4: too few arguments for macro 'my_f'");
    CHECK(outcome(f + "my_f(1,\n2, 3)") == "3: too many arguments for macro 'my_f'");
    CHECK(outcome(f + "my_f(1,\n(2)") == "3: this call of macro 'my_f' has no closing ')'");
    CHECK(outcome(f + "#define OPEN my_f(\nmy_f(OPEN, 2) 3, 4)") ==
          "4: a macro call inside this one has no closing ')'");
    CHECK(outcome("#define S(x) #x\nS(\\)") ==
          "2: '#' does not give a valid token in this macro call");
}

TEST_CASE("mistakes in definitions") {
    CHECK(outcome("#define") == "1: expected the name of a macro");
    CHECK(outcome("#define 3 x") == "1: '3' cannot be the name of a macro");
    CHECK(outcome("#undef") == "1: expected the name of a macro after #undef");
    CHECK(outcome("#define F(a") == "1: expected ',' or ')' in the parameters of macro 'F'");
    CHECK(outcome("#define F(a,)") == "1: expected a name in the parameters of macro 'F'");
    CHECK(outcome("#define F(a, a)") == "1: macro 'F' has two parameters named 'a'");
    CHECK(outcome("#define F(a) #b") == "1: '#' must be followed by a parameter of macro 'F'");
    CHECK(outcome("#define F a ##") == "1: '##' needs a token on each side");
    for (const std::string body : {"## a", "a ## ## b", "a __VA_OPT__(## b)", "__VA_OPT__(a ##) b"})
        CHECK(outcome("#define F(...) " + body) == "1: '##' needs a token on each side");
    for (const std::string rest : {"", " a", "(a", "(__VA_OPT__())"}) {
        CHECK(outcome("#define F(...) __VA_OPT__" + rest)
                  .starts_with("1: __VA_OPT__ needs parentheses"));
    }
}

} // namespace freshet::test
