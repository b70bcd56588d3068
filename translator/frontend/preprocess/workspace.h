// Owns the tokens of one outermost macro call, and stops the call before it exhausts the memory or
// the user's patience. Nested calls copy their arguments many times, so they pass around Pieces,
// which only point at tokens.
#pragma once

#include "frontend/preprocess/macro_table.h"

namespace freshet::preprocessing {

/// One use of a token in an expansion.
struct Piece {
    /// Null in a placemarker, which stands for an empty operand while a body is substituted.
    const Token* token = nullptr;
    bool after_space = false;
    /// Whether it is a name that is never to be replaced.
    bool is_hidden = false;

    [[nodiscard]] bool is(std::string_view text) const { return token && token->is(text); }
};

using Pieces = std::vector<Piece>;

class Workspace {
public:
    Workspace(MacroTable& macros, Location at) : macros_(&macros), at_(at) {}

    /// Where the outermost call starts.
    [[nodiscard]] Location location() const { return at_; }
    [[nodiscard]] const SourceFile& file() const { return macros_->sources()[at_.file]; }
    /// Names the macro that passing the limit is blamed on.
    void blame(const Macro& outermost) { outermost_ = outermost.name; }

    Piece keep(Token token);
    /// The tokens of text that an operator made. There are none if it opens a comment.
    Pieces lex(std::string_view text);
    /// Counts the work of handling them once. Throws InputError past a limit, as lex() does.
    void spend_on(const Pieces& pieces);

private:
    void spend(std::size_t tokens);

    MacroTable* macros_;
    Location at_;
    std::string_view outermost_;
    std::deque<Token> tokens_;
    std::size_t spent_ = 0;
};

} // namespace freshet::preprocessing
