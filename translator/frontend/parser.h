// Runs ANTLR's parser over some of the preprocessor's tokens.
#pragma once

#include "frontend/host/outline.h"
#include "frontend/recovery.h"

namespace freshet {

class Parser {
public:
    enum class Rule : std::uint8_t { function, statement, declaration, expression };

    /// A token's start index is its position among all of `tokens`.
    Parser(const std::vector<Token>& tokens, host::Span span, const Names& names,
           const host::Outline& outline, const Sources& sources, Rule rule);

    struct Mistake {
        InputError error;
        host::Span skipped;
    };

    /// A statement that has one is in the tree with its `exception` set, or is left out.
    [[nodiscard]] const std::vector<Mistake>& mistakes() const { return mistakes_; }

    /// Null after a mistake outside any statement. Lives as long as the parser.
    template <typename Context>
    [[nodiscard]] Context* tree() const {
        return dynamic_cast<Context*>(tree_);
    }

private:
    Parser(const std::vector<Token>& tokens, const host::Outline& outline, const Sources& sources)
        : tokens_(&tokens), outline_(&outline), sources_(&sources) {}

    struct Terminal {
        std::size_t type;
        std::size_t position;
    };

    /// Gives each token the type that it has where it stands.
    [[nodiscard]] std::vector<Terminal> terminals_of(host::Span span, const Names& names,
                                                     Rule rule) const;
    std::vector<Fault> attempt(const std::vector<Terminal>& terminals, Rule rule);
    /// Throws the InputError that best explains why the terminal at `fault` does not fit.
    [[noreturn]] void explain(const std::vector<Terminal>& terminals, Rule rule,
                              std::size_t fault) const;

    const std::vector<Token>* tokens_;
    const host::Outline* outline_;
    const Sources* sources_;
    std::vector<Mistake> mistakes_;
    std::unique_ptr<antlr4::ListTokenSource> source_;
    std::unique_ptr<antlr4::CommonTokenStream> stream_;
    std::unique_ptr<Grammar> grammar_;
    antlr4::ParserRuleContext* tree_ = nullptr;
};

} // namespace freshet
