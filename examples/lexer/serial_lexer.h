// An ordinary lexer, which reads one token after another and keeps a stack of open brackets.
#pragma once

#include "tokens.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace serial {

struct Match {
    Kind kind;
    std::size_t length;
};

inline bool begins(std::string_view text, std::string_view with) {
    return text.substr(0, with.size()) == with;
}

inline bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_in_word(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 128;
}

/// The opening quote is at `first`.
inline Match quoted(std::string_view text, std::size_t first) {
    std::size_t at = first + 1;
    for (bool is_escaped = false; at < text.size() && text[at] != '\n'; ++at) {
        if (text[at] == text[first] && !is_escaped) {
            return {text[at] == '"' ? STRING : CHARACTER, at + 1};
        }
        is_escaped = !is_escaped && text[at] == '\\';
    }
    return {UNFINISHED, at};
}

inline Match number(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && (is_in_word(text[at]) || text[at] == '.' ||
                                (is_among(text[at], "+-") && is_among(text[at - 1], "eEpP")))) {
        ++at;
    }
    return {NUMBER, at};
}

inline Match word(std::string_view text) {
    std::size_t at = 1;
    while (at < text.size() && is_in_word(text[at])) ++at;
    for (const std::string_view prefix : {"L", "U", "u", "u8"}) {
        if (text.substr(0, at) == prefix && at < text.size() && is_among(text[at], "\"'")) {
            return quoted(text, at);
        }
    }
    return {WORD, at};
}

inline Match first_token(std::string_view text) {
    if (begins(text, "//")) return {COMMENT, std::min(text.find('\n'), text.size())};
    if (begins(text, "/*")) {
        const std::size_t close = text.find("*/", 2);
        if (close == std::string_view::npos) return {UNFINISHED, text.size()};
        return {COMMENT, close + 2};
    }
    if (is_among(text[0], "\"'")) return quoted(text, 0);
    if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
        return number(text);
    }
    if (is_in_word(text[0])) return word(text);
    if (is_among(text[0], "()[]{}")) return {BRACKET, 1};
    for (const std::string_view spelling :
         {"...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
          "&&",  "||",  "*=",  "/=", "%=", "+=", "-=", "&=", "^=", "|=", "##"}) {
        if (begins(text, spelling)) return {OPERATOR, spelling.size()};
    }
    if (begins(text, "..")) return {STRAY, 2};
    return {is_among(text[0], "+-*/%&|^~!=<>?:;,.#") ? OPERATOR : STRAY, 1};
}

inline void match_brackets(Lexed& lexed) {
    std::vector<int> open;
    for (int number = 0; number < static_cast<int>(lexed.tokens.size()); ++number) {
        Token& token = lexed.tokens[number];
        if (token.kind != BRACKET) continue;
        if (is_among(lexed.text[token.start], "([{")) {
            open.push_back(number);
        } else if (!open.empty()) {
            token.partner = open.back();
            lexed.tokens[open.back()].partner = number;
            open.pop_back();
        }
    }
}

inline Lexed lex(std::string_view source) {
    Lexed lexed;
    std::vector<int> lines;
    for (int line = 1; !source.empty();) {
        if (begins(source, "\\\n") || begins(source, "\\\r\n")) {
            source.remove_prefix(source.find('\n'));
        } else {
            lexed.text += source[0];
            lines.push_back(line);
        }
        if (source[0] == '\n') ++line;
        source.remove_prefix(1);
    }

    const std::string_view text = lexed.text;
    for (int at = 0; at < static_cast<int>(text.size());) {
        if (is_among(text[at], " \t\n\v\f\r")) {
            ++at;
            continue;
        }
        const Match match = first_token(text.substr(at));
        const int end = at + static_cast<int>(match.length);
        lexed.tokens.push_back({match.kind, lines[at], at, end, -1});
        at = end;
    }
    match_brackets(lexed);
    return lexed;
}

} // namespace serial
