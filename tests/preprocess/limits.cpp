#include "run.h"

#include "support/limits.h"

namespace freshet::test {
namespace {

constexpr std::size_t very_many = 100'000;
constexpr auto deepest = static_cast<std::size_t>(limits::nesting);

std::string nested(std::string_view open, std::size_t depth, std::string_view close = ")") {
    return repeated(open, depth) + "1" + repeated(close, depth);
}

/// Defines M0 as `first`, and each macro up to M`last` as `copies` of the one before.
std::string ladder(std::string_view first, std::size_t last, std::size_t copies) {
    std::string text = fmt::format("#define M0 {}\n", first);
    for (std::size_t i = 1; i <= last; ++i) {
        text += fmt::format("#define M{}{}\n", i, repeated(fmt::format(" M{}", i - 1), copies));
    }
    return text;
}

std::string decision(const std::string& condition) {
    return outcome("#if " + condition + "\nyes\n#endif");
}

bool is_too_large(const std::string& text) {
    return outcome(text).ends_with("takes more than the limit of 2000000 tokens to expand");
}

} // namespace

TEST_CASE("macros that grow exponentially are refused") {
    CHECK(outcome(ladder("x", 60, 2) + "M60") ==
          "62: macro 'M60' takes more than the limit of 2000000 tokens to expand");
    CHECK(is_too_large(ladder("", 60, 2) + "#if M60\n#endif"));
    CHECK(is_too_large("#define D(x) x x\n" + nested("D(", 60)));
    CHECK(is_too_large("#define D(x)" + repeated(" x", 50'000) + "\nD(D(1))"));
    CHECK(is_too_large("#define E\n#define W a" + repeated(" E", 5000) + " b\n#define D(x) x x\n" +
                       repeated("D(", 60) + "W" + repeated(")", 60)));
    CHECK(is_too_large("#define S(x) #x\n#define D(x) S(x x)\n" + nested("D(", 60)));
}

TEST_CASE("a token that doubles in length by pasting is refused") {
    CHECK(is_too_large("#define P(x) x##x\n#define D(x) P(x)\n" + nested("D(", 60)));
}

TEST_CASE("parameters that give nothing still count toward the limit") {
    CHECK(is_too_large("#define F(x)" + repeated(" x", 50'000) + "\n#define G" +
                       repeated(" F()", 50'000) + "\nG"));
}

TEST_CASE("macro calls nest up to the limit") {
    CHECK(outcome("#define F(x) x\n" + nested("F(", deepest)) == "1");
    CHECK(outcome(ladder("x", deepest - 1, 1) + "M255") == "x");
    CHECK(outcome(ladder("x", deepest, 1) + "M256") ==
          "258: macro calls are nested deeper than the limit of 256");
    for (const char* open : {"(", "F("}) {
        CHECK(outcome("#define F(x) x\nF(" + nested(open, very_many) + ")") ==
              "2: parentheses are nested deeper than the limit of 256");
    }
}

TEST_CASE("a long chain of calls does not exhaust the stack") {
    const std::string macros = "#define A() B\n#define B() A\n#define E()\n#define I(x) x\n";
    CHECK(outcome(macros + "A" + repeated("()", very_many)) == "A");
    CHECK(outcome(macros + repeated("E()", very_many)).empty());
    CHECK(outcome(macros + "I(A" + repeated("()", very_many) + ")") == "A");
}

TEST_CASE("conditions nest up to the limit, and may be long") {
    CHECK(decision(nested("(", deepest)) == "yes");
    CHECK(decision(repeated("-1 + (1) + ", 5000) + "1") == "yes");
    CHECK(decision(nested("(", deepest, "")) ==
          "1: this condition is not a valid integer expression");
    for (const std::string& condition :
         {nested("(", very_many), nested("!", very_many, ""), nested("1 ? 1 : ", very_many, "")}) {
        CHECK(decision(condition) == "1: this condition is nested deeper than the limit of 256");
    }
}

TEST_CASE("a program may have up to the limit of tokens") {
    const std::string full =
        "#define K" + repeated(";", 1000) + "\n" + repeated("K ", limits::tokens / 1000) + "\n";
    CHECK(outcome(full + "x") == "3: the program has more than the limit of 2000000 tokens");
}

} // namespace freshet::test
