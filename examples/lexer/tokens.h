// What a lexer makes of a C file.
#pragma once

#include <string>
#include <vector>

/// A string, character or comment that does not close is UNFINISHED, and a byte that begins no
/// token is STRAY.
// NOLINTNEXTLINE(readability-identifier-naming,performance-enum-size): the kernels use it too
enum Kind { WORD, NUMBER, STRING, CHARACTER, COMMENT, OPERATOR, BRACKET, UNFINISHED, STRAY };

struct Token {
    int kind;
    int line;
    int start;   ///< in the joined text
    int end;     ///< one past its last byte
    int partner; ///< the number of the token that opens or closes this bracket, or else -1
};

struct Lexed {
    std::string text; ///< with each line that ends in a backslash joined to the next
    std::vector<Token> tokens;
};

inline bool operator==(const Token& a, const Token& b) {
    return a.kind == b.kind && a.line == b.line && a.start == b.start && a.end == b.end &&
           a.partner == b.partner;
}
