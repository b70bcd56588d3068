// The examples of macro replacement in the C++20 standard, with the results that it gives.
#include "run.h"

namespace freshet::test {

TEST_CASE("the standard's example of rescanning") {
    const std::string macros = R"(
        #define x 2
        #define f(a) f(x * (a))
        #define g f
        #define z z[0]
        #define h g(~
        #define m(a) a(w)
        #define w 0,1
        #define t(a) a
        #define p() int
        #define q(x) x
        #define r(x,y) x ## y
        #define str(x) # x
    )";
    CHECK(outcome(macros + "f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);") ==
          outcome("f(2 * (y+1)) + f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1);"));
    CHECK(outcome(macros + "g(x+(3,4)-w) | h 5) & m\n(f)^m(m);") ==
          outcome("f(2 * (2+(3,4)-0,1)) | f(2 * (~ 5)) & f(2 * (0,1))^m(0,1);"));
    CHECK(outcome(macros + "p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) };") ==
          outcome("int i[] = { 1, 23, 4, 5, };"));
    CHECK(outcome(macros + "str(hello), str()") == R"("hello" , "")");
}

TEST_CASE("the standard's examples of # and ##") {
    const std::string macros = R"(
        #define str(s) # s
        #define xstr(s) str(s)
        #define INCFILE(n) vers ## n
        #define glue(a, b) a ## b
        #define xglue(a, b) glue(a, b)
        #define HIGHLOW "hello"
        #define LOW LOW ", world"
        #define hash_hash # ## #
        #define join(c, d) xstr(c hash_hash d)
        #define t(x,y,z) x ## y ## z
    )";
    CHECK(outcome(macros + R"(str(strncmp("abc\0d", "abc", '\4') // this goes away
                              == 0) str(: @\n))") ==
          R"("strncmp(\"abc\\0d\", \"abc\", '\\4') == 0" ": @\n")");
    CHECK(outcome(macros + "xstr(INCFILE(2).h)") == R"("vers2.h")");
    CHECK(outcome(macros + "glue(HIGH, LOW); xglue(HIGH, LOW)") ==
          R"("hello" ; "hello" ", world")");
    CHECK(outcome(macros + "join(x, y)") == R"("x ## y")");
    CHECK(outcome(macros + "t(1,2,3) t(,4,5) t(6,,7) t(8,9,) t(10,,) t(,11,) t(,,12) t(,,)") ==
          "123 45 67 89 10 11 12");
}

TEST_CASE("the standard's examples of __VA_OPT__") {
    const std::string macros = R"(
        #define F(...) f(0 __VA_OPT__(,) __VA_ARGS__)
        #define EMP
        #define H2(X, Y, ...) __VA_OPT__(X ## Y,) __VA_ARGS__
        #define H3(X, ...) #__VA_OPT__(X##X X##X)
        #define H4(X, ...) __VA_OPT__(a X ## X) ## b
        #define H5A(...) __VA_OPT__()/**/__VA_OPT__()
        #define H5B(X) a ## X ## b
        #define H5C(X) H5B(X)
    )";
    CHECK(outcome(macros + "F(a,b,c) F() F(EMP)") == outcome("f(0, a, b, c) f(0) f(0)"));
    CHECK(outcome(macros + "H2(a, b, c, d)") == "ab , c , d");
    CHECK(outcome(macros + "H3(, 0)") == R"("")");
    CHECK(outcome(macros + "H4(, 1)") == "a b");
    CHECK(outcome(macros + "H5C(H5A())") == "ab");
}

} // namespace freshet::test
