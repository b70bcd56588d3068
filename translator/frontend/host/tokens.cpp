#include "frontend/host/tokens.h"

#include "support/limits.h"

#include <algorithm>
#include <numeric>

namespace freshet::host {
namespace {

constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

std::size_t bracket_number(const Token& token, std::string_view brackets) {
    const bool is_bracket = token.kind == Token::Kind::punctuation && token.text.size() == 1;
    return is_bracket ? brackets.find(token.text[0]) : std::string_view::npos;
}

[[noreturn]] void refuse_closer(const Token& closer, const Token* opener) {
    // Inside braces a stray ) or ] is the mistake. Otherwise it is the bracket left open.
    if (!opener || opener->is("{")) {
        fail(closer.location(), "unbalanced-bracket", "this '{}' has no '{}' before it",
             closer.text, openers[bracket_number(closer, closers)]);
    }
    fail(opener->location(), "unbalanced-bracket", "this '{}' is never closed", opener->text);
}

bool has_output(const Tokens& tokens, std::size_t open) {
    return std::ranges::any_of(tokens.split(tokens.inside(open)), [&](Span parameter) {
        return is_among(tokens[parameter.first].text, "out reduce") &&
               tokens[parameter.first + 1].is_word() && tokens[parameter.first + 2].is_word();
    });
}

} // namespace

bool is_among(std::string_view word, std::string_view words) {
    if (word.empty()) return false;
    for (std::size_t at = words.find(word); at != std::string_view::npos;
         at = words.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
            return true;
        }
    }
    return false;
}

Tokens::Tokens(const std::vector<Token>& tokens, bool must_balance)
    : tokens_(&tokens), partners_(tokens.size()) {
    if (!tokens.empty()) past_end_.range = tokens.back().range;
    std::iota(partners_.begin(), partners_.end(), 0);
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        has_operator_functions_ = has_operator_functions_ || tokens[at].is("operator");
        if (bracket_number(tokens[at], openers) != std::string_view::npos) open.push_back(at);
        if (must_balance && std::ssize(open) > limits::nesting) {
            fail(tokens[at].location(), "nesting-limit", "brackets are nested more than {} deep",
                 limits::nesting);
        }
        const std::size_t closer = bracket_number(tokens[at], closers);
        if (closer == std::string_view::npos) continue;
        if (!open.empty() && bracket_number(tokens[open.back()], openers) == closer) {
            partners_[at] = open.back();
            partners_[open.back()] = at;
            open.pop_back();
        } else if (must_balance) {
            refuse_closer(tokens[at], open.empty() ? nullptr : &tokens[open.back()]);
        }
    }
    if (must_balance && !open.empty()) {
        fail(tokens[open.back()].location(), "unbalanced-bracket", "this '{}' is never closed",
             tokens[open.back()].text);
    }
}

std::size_t Tokens::find(Span span, std::string_view words) const {
    std::size_t at = span.first;
    while (at < span.end && !is_among((*this)[at].text, words)) at = after(at);
    return std::min(at, span.end);
}

std::size_t Tokens::end_of_item(Span span, std::string_view ends) const {
    std::size_t at = span.first;
    for (; at < span.end && !is_among((*this)[at].text, ends); at = after(at)) {
        if (!(*this)[at].is("<") || !(*this)[at - 1].is_word()) continue;
        // `f<1, 2>(x)` and `a<2, 3>,` are not comparisons; `a < 1, b > 2` is two.
        const auto close = closing_angle(at);
        if (close && is_among((*this)[*close + 1].text, "( { :: , ) ;")) at = *close;
    }
    return std::min(at, span.end);
}

std::vector<Span> Tokens::split(Span span) const {
    std::vector<Span> parts;
    if (span.is_empty()) return parts;
    do {
        parts.push_back({span.first, end_of_item(span, ",")});
        span.first = parts.back().end + 1;
    } while (span.first <= span.end);
    return parts;
}

std::optional<std::size_t> Tokens::closing_angle(std::size_t open) const {
    constexpr int longest = 200;
    int depth = 0;
    std::size_t at = open;
    for (int seen = 0; seen < longest && at < size(); ++seen, at = after(at)) {
        const Token& token = (*this)[at];
        if (is_among(token.text, "; { } ) ]")) break;
        if (token.is("<")) ++depth;
        if (token.is(">")) --depth;
        if (token.is(">>") && depth > 1) depth -= 2;
        if (depth == 0) return at;
    }
    return {};
}

std::string Tokens::joined(Span span) const {
    std::string text;
    for (std::size_t at = span.first; at < span.end; ++at) {
        text += (text.empty() ? "" : " ") + (*this)[at].text;
    }
    return text;
}

std::optional<std::size_t> Tokens::kernel_name(std::size_t at) const {
    for (int words = 0; words < 3 && is_among((*this)[at].text, "static extern inline"); ++words)
        ++at;
    // As in C, the type may come first.
    if (is_among((*this)[at + 1].text, "kernel reduce") && (*this)[at + 2].is_word() &&
        (*this)[at + 3].is("(") && ir::type_named((*this)[at].text)) {
        return at + 2;
    }
    if (!is_among((*this)[at].text, "kernel reduce")) return {};
    // `kernel * f(x)` is a product, and `kernel const f()` returns a class named kernel.
    constexpr std::size_t most_words = 8;
    std::size_t name = at + 1;
    int words = 0;
    for (; name <= at + most_words; ++name) {
        const Token& token = (*this)[name];
        if (token.is("*") && words > 0) continue;
        if (!token.is_word() || is_among(token.text, "and or xor bitand bitor not_eq operator")) {
            break;
        }
        if (!is_among(token.text, "const volatile")) ++words;
    }
    if (!(*this)[name - 1].is_word() || !(*this)[name].is("(")) return {};
    // One that lacks its result type is told from C++ by its parameters.
    const bool is_kernel = words >= 2 || (name == at + 2 && has_output(*this, name));
    return is_kernel ? std::optional(name - 1) : std::nullopt;
}

bool looks_like_macro(const Token& token) {
    constexpr std::string_view small_letters = "abcdefghijklmnopqrstuvwxyz";
    return token.is_word() && token.text.size() > 1 &&
           (token.text[0] == '_' || token.text.find_first_of(small_letters) == std::string::npos);
}

std::vector<std::string_view> words_in(std::string_view text) {
    constexpr std::string_view letters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
    std::vector<std::string_view> words;
    for (std::size_t at = text.find_first_of(letters); at != std::string_view::npos;) {
        const std::size_t end = text.find_first_not_of(letters, at);
        words.push_back(text.substr(at, end - at));
        at = text.find_first_of(letters, end);
    }
    return words;
}

} // namespace freshet::host
