// Questions about a list of tokens that need no grammar.
#pragma once

#include "frontend/host/outline.h"

namespace freshet::host {

/// The words that make up C's arithmetic types.
constexpr std::string_view type_words = "signed unsigned char short int long float double";

/// Whether `word` is one of the space-separated `words`.
bool is_among(std::string_view word, std::string_view words);

class Tokens {
public:
    /// Unless `must_balance`, a bracket with no partner is its own.
    Tokens(const std::vector<Token>& tokens, bool must_balance);

    /// Past either end there are empty tokens.
    const Token& operator[](std::size_t at) const {
        return at < size() ? (*tokens_)[at] : past_end_;
    }
    [[nodiscard]] std::size_t size() const { return tokens_->size(); }

    /// Whether the file overloads any operator.
    [[nodiscard]] bool has_operator_functions() const { return has_operator_functions_; }

    [[nodiscard]] std::size_t partner(std::size_t at) const {
        return at < size() ? partners_[at] : at;
    }
    /// The next token that is outside any bracket that `at` opens.
    [[nodiscard]] std::size_t after(std::size_t at) const { return std::max(at, partner(at)) + 1; }
    [[nodiscard]] Span inside(std::size_t open) const { return {open + 1, partner(open)}; }

    /// The first of `words` outside brackets, or the span's end.
    [[nodiscard]] std::size_t find(Span span, std::string_view words) const;
    /// The same, outside template arguments too.
    [[nodiscard]] std::size_t end_of_item(Span span, std::string_view ends) const;
    /// At the commas outside brackets and template arguments.
    [[nodiscard]] std::vector<Span> split(Span span) const;
    /// The `>` that may close the `<` at `open`.
    [[nodiscard]] std::optional<std::size_t> closing_angle(std::size_t open) const;
    [[nodiscard]] std::string joined(Span span) const;

    /// Whether `kernel float name(` or `reduce void name(` starts here. Gives the name's position.
    [[nodiscard]] std::optional<std::size_t> kernel_name(std::size_t at) const;

private:
    const std::vector<Token>* tokens_;
    std::vector<std::size_t> partners_;
    Token past_end_;
    bool has_operator_functions_ = false;
};

/// Whether a word that Freshet does not know is spelt as macros are.
bool looks_like_macro(const Token& token);

/// The words in source text that has not been through the lexer.
std::vector<std::string_view> words_in(std::string_view text);

} // namespace freshet::host
