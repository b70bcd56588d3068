#include "run.h"

namespace freshet::test {
namespace {

std::string decide(const std::string& condition) {
    return outcome("#define N 4\n#define HAS_N defined(N)\n#if " + condition +
                   "\nyes\n#else\nno\n#endif");
}

} // namespace

TEST_CASE("conditions") {
    for (const std::string condition :
         {"N * 2 == 8", "defined N && defined(N) && !defined(M)", "HAS_N", "true", "-1 > 0u",
          "1LL << 40 > 1'000'000", "0xFFFFFFFFFFFFFFFFull > 0", "0b101u == 5", "'a' == 97",
          "u8'a' == 97", "N and not false", "1 || 1 / 0", "N ? 1 : 1 / 0", "defined(__LINE__)",
          "__cplusplus >= 201103L", "010 == 8", "(-9223372036854775807 - 1) / -1"}) {
        CAPTURE(condition);
        CHECK(decide(condition) == "yes");
        CHECK(decide(fmt::format("!({})", condition)) == "no");
    }
}

TEST_CASE("conditions calculate as C does") {
    for (const std::string condition : {
             "1 + 2 * 3 << 1 == 14 && 8 - 4 - 2 == 2 && (1 | 6 ^ 3 & 2) == 5",
             "-7 / 2 == -3 && -7 % 2 == -1 && -7 / 2u > 0 && -1 >= 1u && -1 <= 1",
             "(1 ? -1 : 0u) > 0 && (0u < 1) - 2 < 0 && !0u - 2 < 0 && ~0u > 0 && ~0 < 0",
             "-8 >> 1u == -4 && -1 >> 64 == -1 && 1 << 64 == 0 && 4 << -1 == 2",
             "0xFFFFFFFF > -1 && 0x8000000000000000 > 0 && 1lu + 1ULL == 2",
             "(-9223372036854775807 - 1) % -1 == 0",
             "!(0 && 1 / 0) && (0 ? 1 % 0 : 1) && (0, 1)",
             R"('\n' == 10 && '\101' == 65 && '\x41' == 65 && '\'' == 39 && 'ab' == 0x6162)",
             "u'\xC3\xA9' == 0xE9 && U'\\U0001F600' == 0x1F600 && u'a' - 98 > 0",
         }) {
        CAPTURE(condition);
        CHECK(decide(condition) == "yes");
        CHECK(decide(fmt::format("!({})", condition)) == "no");
    }
    CHECK(decide(R"('\xFF' < 0)") == (std::is_signed_v<char> ? "yes" : "no"));
}

TEST_CASE("what only the compiler or a system header knows counts as 0") {
    for (const std::string unknown : {"M", "int", "PREREQ(4, (2))", "__has_include(<sys/types.h>)",
                                      "__has_feature(x)", "__has_cpp_attribute(gnu::hot)"}) {
        CAPTURE(unknown);
        CHECK(decide(fmt::format("{} + 1 == 1", unknown)) == "yes");
    }
    const Run run("#if 64 / CHAR_BIT\na\n#endif\nb");
    CHECK(run.outcome() == "b");
    CHECK(run.warnings.find("'CHAR_BIT'") != std::string::npos);
}

TEST_CASE("skipped branches keep their text and their unexpanded tokens") {
    const Run run("#define N 1\na\n#if 0\nN\n#if x y\n#bogus z\n#else\ns\n#endif\n  #elif N\nb\n"
                  "#elif 1 +\n#else\nt\n#endif\nc");
    CHECK(run.outcome() == "a b c");
    CHECK(joined(run.result.directives, " ", &Directive::name) == "define if elif elif else endif");
    const std::vector<SkippedBranch>& skipped = run.result.skipped;
    REQUIRE(run.written(skipped) == "N\n#if x y\n#bogus z\n#else\ns\n#endif\n||t\n");
    CHECK(spelled(skipped[0].tokens) == "N s");
    CHECK(run.written(skipped[0].tokens) == "N|s");
    CHECK(skipped[0].next_token == 1);
    CHECK(skipped[2].next_token == 2);
}

TEST_CASE("#ifdef and its relatives") {
    CHECK(outcome("#define A\n#ifdef A\na\n#endif A\n#ifndef A\nb\n#elifdef B\nc\n#elifndef B\nd\n"
                  "#endif") == "a d");
}

TEST_CASE("mistakes in conditionals") {
    CHECK(outcome("\n#ifdef A\n#if 1\n#endif") == "2: this #ifdef has no #endif");
    CHECK(outcome("#if 1") == "1: this #if has no #endif");
    CHECK(outcome("\n#endif") == "2: this #endif has no #if");
    CHECK(outcome("#if 1\n#else\n#elif 1\n#endif") == "3: this #elif comes after the #else");
    CHECK(outcome("#ifdef\n#endif") == "1: expected the name of a macro after #ifdef");
    CHECK(decide("") == "3: expected a condition");
    CHECK(decide("1 / 0") == "3: this condition divides by zero");
    CHECK(decide("1 % 0") == "3: this condition divides by zero");
    CHECK(decide("F(1") == "3: 'F(' has no closing ')'");
    CHECK(decide("defined") == "3: 'defined' must be followed by the name of a macro");
    for (const std::string condition :
         {"1 +", "(1", "1 2", "1.5", "\"s\"", "N = 4", "'", "09", "0x", "1uu", "1lL",
          "18446744073709551616", "'\\q'", "1 ? 2", "1, 2", "and 1"}) {
        CAPTURE(condition);
        CHECK(decide(condition) == "3: this condition is not a valid integer expression");
    }
}

} // namespace freshet::test
