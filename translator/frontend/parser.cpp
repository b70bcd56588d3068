#include "frontend/parser.h"

#include "frontend/host/attributes.h"
#include "frontend/type_words.h"
#include "support/limits.h"
#include "support/suggestion.h"

#include <algorithm>
#include <array>
#include <utility>

namespace freshet {
namespace {

/// Keeps the parser's recursion within the stack.
class DepthLimit final : public antlr4::tree::ParseTreeListener {
public:
    explicit DepthLimit(const std::vector<Token>& tokens) : tokens_(&tokens) {}

    void enterEveryRule(antlr4::ParserRuleContext* rule) override {
        if (++depth_ <= limits::expression_depth + 4 * limits::nesting) return;
        fail((*tokens_)[rule->getStart()->getStartIndex()].location(), "nesting-limit",
             "this is nested too deeply; the limits are {} statements and {} operators",
             limits::nesting, limits::expression_depth);
    }
    void exitEveryRule(antlr4::ParserRuleContext* /*rule*/) override { --depth_; }
    void visitTerminal(antlr4::tree::TerminalNode* /*node*/) override {}
    void visitErrorNode(antlr4::tree::ErrorNode* /*node*/) override {}

private:
    const std::vector<Token>* tokens_;
    int depth_ = 0;
};

/// Decides which identifiers name types. C's grammar cannot be parsed without knowing.
class TypeNames {
public:
    TypeNames(const host::Outline& outline, const Names& names, bool has_parameters)
        : outline_(&outline), names_(&names), has_parameters_(has_parameters) {}

    [[nodiscard]] bool is_type(const Token& token) const {
        if (token.lexer_type != Grammar::IDENTIFIER) return token.lexer_type == Grammar::TYPE_WORD;
        const auto declared = meanings_.find(token.text);
        if (declared != meanings_.end() && !declared->second.empty()) {
            return declared->second.back();
        }
        return outline_->types.contains(names_->key_of(token.text)) || ir::type_named(token.text);
    }

    /// Takes the tokens in order. `previous` is the type that the last was given.
    std::size_t classify(const Token& token, std::size_t previous) {
        const bool follows_sign =
            std::exchange(is_sign_, token.is("unsigned") || token.is("signed"));
        follow_structure(token);
        if (token.lexer_type != Grammar::IDENTIFIER || previous == Grammar::DOT) {
            return token.lexer_type;
        }
        if (follows_sign && ir::type_named("unsigned " + token.text)) return Grammar::TYPE_WORD;
        const bool is_declared = previous == Grammar::TYPE_WORD || previous == Grammar::TYPE_NAME ||
                                 previous == Grammar::ENUM ||
                                 (previous == Grammar::COMMA && declaration_depth_ == depth_);
        if (!is_declared) return is_type(token) ? Grammar::TYPE_NAME : Grammar::IDENTIFIER;
        meanings_[token.text].push_back(is_in_typedef_ || previous == Grammar::ENUM);
        scopes_.back().push_back(token.text);
        if (!has_parameters_ || scopes_.size() > 1) declaration_depth_ = depth_;
        return Grammar::IDENTIFIER;
    }

private:
    void follow_structure(const Token& token) {
        if (host::is_among(token.text, "( [ {")) ++depth_;
        if (host::is_among(token.text, ") ] }")) --depth_;
        if (token.is("{")) scopes_.emplace_back();
        if (token.is("}") && scopes_.size() > 1) {
            for (const std::string& name : scopes_.back()) meanings_[name].pop_back();
            scopes_.pop_back();
        }
        if (token.is("typedef")) is_in_typedef_ = true;
        if (!token.is(";")) return;
        is_in_typedef_ = false;
        declaration_depth_.reset();
    }

    const host::Outline* outline_;
    const Names* names_;
    bool has_parameters_;
    std::map<std::string, std::vector<bool>> meanings_; ///< whether each is a type, innermost last
    std::vector<std::vector<std::string>> scopes_{1};
    int depth_ = 0;
    std::optional<int> declaration_depth_;
    bool is_in_typedef_ = false;
    bool is_sign_ = false;
};

/// Just past the bracket that closes the one at the span's start.
std::size_t after_brackets(const std::vector<Token>& tokens, host::Span span) {
    int depth = 0;
    do {
        if (host::is_among(tokens[span.first].text, "( [ {")) ++depth;
        if (host::is_among(tokens[span.first].text, ") ] }")) --depth;
    } while (++span.first < span.end && depth > 0);
    return span.first;
}

/// The positions of the tokens that the grammar sees. It sees no attributes, and of a type that
/// host code defines in passing only one word: its tag if it has one, which `definitions` gets.
std::vector<std::size_t> positions_in(const std::vector<Token>& tokens, host::Span span,
                                      bool is_host_code, std::set<std::size_t>& definitions) {
    std::vector<std::size_t> kept;
    const auto is_key = [&](std::size_t back) {
        return kept.size() >= back &&
               host::is_among(tokens[kept[kept.size() - back]].text, "struct class union enum");
    };
    for (std::size_t at = span.first; at < span.end;) {
        const Token& token = tokens[at];
        const Token& next = tokens[std::min(at + 1, span.end - 1)];
        // In a kernel, alignas is an ordinary name.
        if (host::opens_attribute(token, next) && (is_host_code || !token.is("alignas"))) {
            at = after_brackets(tokens, {token.is_word() ? at + 1 : at, span.end});
        } else if (is_host_code && token.is("{") && (is_key(1) || is_key(2))) {
            if (!is_key(1)) kept.erase(kept.end() - (tokens[kept.end()[-2]].is("enum") ? 1 : 2));
            definitions.insert(kept.back());
            at = after_brackets(tokens, {at, span.end});
        } else {
            kept.push_back(at++);
        }
    }
    return kept;
}

} // namespace

Parser::Parser(const std::vector<Token>& tokens, host::Span span, const Names& names,
               const host::Outline& outline, const Sources& sources, Rule rule)
    : Parser(tokens, outline, sources) {
    const std::vector<Terminal> terminals = terminals_of(span, names, rule);
    for (const Fault& fault : attempt(terminals, rule)) {
        // Only the statement is parsed again, so that the cost does not grow with the kernel.
        constexpr std::size_t lookahead = 4;
        const std::size_t first = fault.statement.value_or(0);
        const std::size_t end = std::min(fault.terminal + lookahead, terminals.size() - 1);
        std::vector<Terminal> part(terminals.begin() + static_cast<std::ptrdiff_t>(first),
                                   terminals.begin() + static_cast<std::ptrdiff_t>(end));
        part.push_back({antlr4::Token::EOF, terminals[end].position});
        try {
            explain(part, fault.statement ? Rule::statement : rule, fault.terminal - first);
        } catch (const InputError& error) {
            mistakes_.push_back(
                {error, {terminals[first].position, terminals[fault.resumed].position}});
        }
    }
}

std::vector<Parser::Terminal> Parser::terminals_of(host::Span span, const Names& names,
                                                   Rule rule) const {
    const std::vector<Token>& tokens = *tokens_;
    std::vector<Terminal> terminals;
    TypeNames type_names(*outline_, names, rule == Rule::function);
    const bool is_host_code = rule != Rule::function;
    std::set<std::size_t> definitions;
    const std::vector<std::size_t> positions =
        positions_in(tokens, span, is_host_code, definitions);
    const auto token_at = [&](std::size_t at) -> const Token& {
        return tokens[positions[std::min(at, positions.size() - 1)]];
    };
    bool is_in_head = !is_host_code;
    bool is_in_cast = false;
    std::size_t previous = 0;
    for (std::size_t at = 0; at < positions.size(); ++at) {
        const Token& token = token_at(at);
        const Token& next = token_at(at + 1);
        is_in_head = is_in_head && !type_names.is_type(token);
        if (is_in_head && host::is_among(token.text, "extern inline") && next.is_word()) {
            terminals.push_back({Grammar::STATIC, positions[at]});
            continue;
        }
        // These words are ordinary names, except before a type, where they change nothing.
        const bool opens_enumeration =
            token.is("enum") && (next.is("{") || token_at(at + 2).is("{"));
        if (host::is_among(token.text, "auto enum extern inline register volatile") &&
            !opens_enumeration &&
            (type_names.is_type(next) || host::is_among(next.text, "const constexpr static"))) {
            continue;
        }
        if (token.is("static") && previous == Grammar::CONST) continue;
        if (is_host_code && (token.is("::") || (token.is("std") && next.is("::")))) continue;

        // static_cast<T>(x) is read as (T)(x).
        if (token.is("static_cast") && next.is("<") && type_names.is_type(token_at(at + 2))) {
            is_in_cast = true;
            continue;
        }

        std::size_t type = type_names.classify(token, previous);
        if (is_in_cast && token.is("<")) type = Grammar::LPAREN;
        if (token.is(">") && std::exchange(is_in_cast, false)) type = Grammar::RPAREN;
        if (token.is("indexof") && !next.is("(") && !next.is_word()) type = Grammar::IDENTIFIER;
        if (definitions.contains(positions[at])) type = Grammar::TYPE_NAME;
        if (opens_enumeration) type = Grammar::ENUM;
        if (token.is("else") && next.is("if")) type = Grammar::CHAINED_ELSE;
        if (token.is("constexpr") && (is_host_code || type_names.is_type(next))) {
            type = Grammar::CONST;
        }
        terminals.push_back({type, positions[at]});
        previous = type;
    }
    terminals.push_back({antlr4::Token::EOF, span.end - 1});
    return terminals;
}

std::vector<Fault> Parser::attempt(const std::vector<Terminal>& terminals, Rule rule) {
    std::vector<std::unique_ptr<antlr4::Token>> list;
    for (const Terminal& terminal : terminals) {
        auto token = std::make_unique<antlr4::CommonToken>(terminal.type);
        token->setStartIndex(terminal.position);
        list.push_back(std::move(token));
    }
    source_ = std::make_unique<antlr4::ListTokenSource>(std::move(list));
    stream_ = std::make_unique<antlr4::CommonTokenStream>(source_.get());
    grammar_ = std::make_unique<Grammar>(stream_.get());
    grammar_->removeErrorListeners();
    const auto recovery = std::make_shared<Recovery>([&](std::size_t terminal) {
        const Location here = (*tokens_)[terminals[terminal].position].location();
        const Location before = (*tokens_)[terminals[terminal - 1].position].location();
        return here.file != before.file || sources_->line_of(here) != sources_->line_of(before);
    });
    grammar_->setErrorHandler(recovery);
    grammar_->getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
        antlr4::atn::PredictionMode::SLL);
    DepthLimit limit(*tokens_);
    grammar_->addParseListener(&limit);
    try {
        switch (rule) {
        case Rule::function: tree_ = grammar_->wholeFunction()->function(); break;
        case Rule::statement: tree_ = grammar_->wholeStatement(); break;
        case Rule::declaration: tree_ = grammar_->wholeDeclaration()->declaration(); break;
        case Rule::expression: tree_ = grammar_->wholeExpression()->expression(); break;
        }
    } catch (const Recovery::Abandoned&) {
        tree_ = nullptr;
    }
    return recovery->faults();
}

// Whatever single token would let the parser get further is what the user left out.
void Parser::explain(const std::vector<Terminal>& terminals, Rule rule, std::size_t fault) const {
    const Token& found = (*tokens_)[terminals[fault].position];
    const Token& before = (*tokens_)[terminals[fault > 0 ? fault - 1 : 0].position];
    const auto is_mended = [&](const std::vector<Terminal>& changed, std::size_t must_pass) {
        return std::ranges::none_of(
            Parser(*tokens_, *outline_, *sources_).attempt(changed, rule), [&](const Fault& left) {
                return left.terminal + 1 >= fault && left.terminal <= must_pass &&
                       changed[left.terminal].type != antlr4::Token::EOF;
            });
    };
    if (rule == Rule::function && host::is_among(before.text, "kernel reduce") && found.is_word() &&
        (*tokens_)[terminals[std::min(fault + 1, terminals.size() - 1)].position].is("(")) {
        fail(found.location(), "syntax", "'{1}' needs a result type, as in '{0} void {1}'",
             before.text, found.text);
    }
    for (std::size_t at = fault > 0 ? fault - 1 : 0; at <= fault; ++at) {
        if (terminals[at].type != Grammar::IDENTIFIER) continue;
        const Token& word = (*tokens_)[terminals[at].position];
        const Token& next = (*tokens_)[terminals[at + 1].position];
        std::vector<Terminal> changed = terminals;
        changed[at].type = Grammar::TYPE_NAME;
        if (next.is_word() && is_mended(changed, at + 2)) {
            fail(word.location(), "unknown-type", "'{}' is not a type{}", word.text,
                 did_you_mean(word.text, type_words(*outline_)));
        }
    }
    for (std::size_t at = fault - std::min<std::size_t>(fault, 2); at <= fault; ++at) {
        if (terminals[at].type != Grammar::STRUCT) continue;
        fail((*tokens_)[terminals[at].position].location(), "unusable-struct",
             "a struct that kernels use must be defined by itself, at file scope");
    }
    struct Guess {
        std::size_t type;
        std::string_view name;
    };
    constexpr std::array<Guess, 7> guesses{{{Grammar::SEMI, "';'"},
                                            {Grammar::NUMBER, "an expression"},
                                            {Grammar::IDENTIFIER, "a name"},
                                            {Grammar::COMMA, "','"},
                                            {Grammar::COLON, "':'"},
                                            {Grammar::TYPE_WORD, "a type"},
                                            {Grammar::LPAREN, "'('"}}};
    for (const Guess& guess : guesses) {
        if (fault == 0 && rule == Rule::statement) break;
        std::vector<Terminal> changed = terminals;
        changed.insert(changed.begin() + static_cast<std::ptrdiff_t>(fault),
                       {guess.type, terminals[fault].position});
        if (!is_mended(changed, fault + 1)) continue;
        if (guess.type == Grammar::SEMI) {
            fail({before.range.file, before.range.end, before.spelling}, "syntax",
                 "expected ';' after '{}'", before.text);
        }
        fail(found.location(), "syntax", "expected {} before '{}'", guess.name, found.text);
    }
    if (found.lexer_type == Grammar::OTHER) {
        fail(found.location(), "stray-character", "this character has no meaning in a kernel");
    }
    fail(found.location(), "syntax", "'{}' was not expected here", found.text);
}

} // namespace freshet
