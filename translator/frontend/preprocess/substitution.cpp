#include "frontend/preprocess/substitution.h"

#include <utility>

namespace freshet::preprocessing {
namespace {

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text) {
        if (c == '"' || c == '\\' || c == '\n') result += '\\';
        result += c == '\n' ? 'n' : c;
    }
    return result;
}

class Substitution {
public:
    Substitution(const Macro& macro, const std::vector<Pieces>& arguments,
                 const ExpandArgument& expand, Workspace& workspace)
        : macro_(&macro), arguments_(&arguments), expand_(&expand), workspace_(&workspace),
          expanded_(arguments.size()) {}

    Pieces replace(const std::vector<BodyPart>& parts) {
        Pieces result;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const BodyPart& part = parts[i];
            const bool is_before_paste = i + 1 < parts.size() && parts[i + 1].is_pasted;
            Pieces operand = value_of(part, part.is_pasted || is_before_paste);
            workspace_->spend_on(operand);
            if (part.is_stringized) operand = stringized(operand);
            if (operand.empty()) operand.emplace_back();

            if (!part.is_pasted) {
                operand.front().after_space = part.token.after_space;
            } else if (is_gnu_comma(result.back(), part)) {
                if (!operand.front().token) result.back() = {};
            } else {
                paste(result, operand.front());
                operand.erase(operand.begin());
            }
            result.insert(result.end(), operand.begin(), operand.end());
        }
        return result;
    }

private:
    Pieces value_of(const BodyPart& part, bool is_beside_paste) {
        if (part.kind == BodyPart::Kind::token) return {Piece{&part.token}};
        if (part.kind == BodyPart::Kind::va_opt)
            return expanded(arguments_->size() - 1).empty() ? Pieces() : replace(part.contents);
        const bool is_as_written = is_beside_paste || part.is_stringized;
        return is_as_written ? (*arguments_)[part.parameter] : expanded(part.parameter);
    }

    const Pieces& expanded(std::size_t parameter) {
        std::optional<Pieces>& known = expanded_[parameter];
        if (!known) known = (*expand_)((*arguments_)[parameter]);
        return *known;
    }

    /// `, ## __VA_ARGS__` pastes nothing, and drops the comma if the argument is empty.
    [[nodiscard]] bool is_gnu_comma(const Piece& left, const BodyPart& right) const {
        return left.is(",") && macro_->is_variadic && !right.is_stringized &&
               right.kind == BodyPart::Kind::parameter && right.parameter + 1 == arguments_->size();
    }

    Pieces stringized(const Pieces& operand) {
        std::string text;
        bool after_space = false;
        for (const Piece& piece : operand) {
            after_space = after_space || piece.after_space;
            if (!piece.token) continue;
            if (std::exchange(after_space, false) && !text.empty()) text += ' ';
            const Token& token = *piece.token;
            const bool is_quoted =
                token.kind == Token::Kind::string || token.kind == Token::Kind::character;
            text += is_quoted ? escaped(token.text) : token.text;
        }
        Pieces literal = workspace_->lex('"' + text + '"');
        if (literal.size() != 1 || literal[0].token->kind != Token::Kind::string) refuse("#");
        return literal;
    }

    /// Tokens that do not join stay apart, since the lexer splits some of C++'s, such as `->*`.
    void paste(Pieces& result, const Piece& right) {
        if (!right.token) return;
        const Piece left = result.back();
        Pieces joined =
            left.token ? workspace_->lex(left.token->text + right.token->text) : Pieces{right};
        if (joined.empty()) refuse("##");
        joined.front().after_space = left.after_space;
        result.pop_back();
        result.insert(result.end(), joined.begin(), joined.end());
    }

    [[noreturn]] void refuse(std::string_view operation) const {
        fail(workspace_->location(), "bad-macro-call",
             "'{}' does not give a valid token in this macro call", operation);
    }

    const Macro* macro_;
    const std::vector<Pieces>* arguments_;
    const ExpandArgument* expand_;
    Workspace* workspace_;
    std::vector<std::optional<Pieces>> expanded_;
};

} // namespace

Pieces substitute(const Macro& macro, const std::vector<Pieces>& arguments,
                  const ExpandArgument& expand, Workspace& workspace) {
    if (!is_built_in(macro.name))
        return Substitution(macro, arguments, expand, workspace).replace(macro.body);
    const Location at = workspace.location();
    const SourceFile& file = workspace.file();
    return workspace.lex(macro.name == "__LINE__" ? std::to_string(file.line_of(at.offset))
                                                  : '"' + escaped(file.path().string()) + '"');
}

} // namespace freshet::preprocessing
