#include "frontend/preprocess/workspace.h"

#include "support/limits.h"

#include <algorithm>

namespace freshet::preprocessing {
namespace {

// Work is counted in tokens. A long token counts as several, and so does a run of the lexer.
constexpr std::size_t bytes_per_copied_token = 16;
constexpr std::size_t bytes_per_lexed_token = 4;
constexpr std::size_t tokens_to_start_lexer = 8;

} // namespace

Piece Workspace::keep(Token token) {
    const Token& kept = tokens_.emplace_back(std::move(token));
    return {&kept, kept.after_space};
}

Pieces Workspace::lex(std::string_view text) {
    spend(tokens_to_start_lexer + (text.size() / bytes_per_lexed_token));
    Pieces pieces;
    try {
        for (Token& token : scan(text)) pieces.push_back(keep(std::move(token)));
    } catch (const InputError&) {
        return {};
    }
    return pieces;
}

void Workspace::spend_on(const Pieces& pieces) {
    std::size_t tokens = std::max<std::size_t>(pieces.size(), 1);
    for (const Piece& piece : pieces) {
        if (piece.token) tokens += piece.token->text.size() / bytes_per_copied_token;
    }
    spend(tokens);
}

void Workspace::spend(std::size_t tokens) {
    spent_ += tokens;
    if (spent_ > limits::tokens) {
        fail(at_, "macro-limit", "macro '{}' takes more than the limit of {} tokens to expand",
             outermost_, limits::tokens);
    }
    macros_->spend(tokens, at_);
}

} // namespace freshet::preprocessing
