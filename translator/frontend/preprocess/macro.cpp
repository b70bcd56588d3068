#include "frontend/preprocess/macro.h"

#include <algorithm>
#include <map>

namespace freshet::preprocessing {
namespace {

constexpr std::size_t most_parameters = 1024;

bool opens_parameters(TokenSpan definition) {
    return definition.size() > 1 && definition[1].is("(") && !definition[1].after_space;
}

bool is_variadic_word(const Token& token) {
    return token.is("__VA_ARGS__") || token.is("__VA_OPT__");
}

/// The lexer takes `##` for two tokens.
Tokens with_paste_operators(TokenSpan tokens) {
    Tokens joined;
    for (const Token& token : tokens) {
        if (token.is("#") && !token.after_space && !joined.empty() && joined.back().is("#")) {
            joined.back().text = "##";
        } else {
            joined.push_back(token);
        }
    }
    return joined;
}

class MacroParser {
public:
    MacroParser(TokenSpan definition, Location directive)
        : tokens_(with_paste_operators(definition)), directive_(directive) {}

    Macro run() && {
        macro_.name = tokens_.front().text;
        macro_.has_parameters = opens_parameters(tokens_);
        if (macro_.has_parameters) read_parameters();
        macro_.body = parts_of(TokenSpan(tokens_).subspan(at_));
        for (const Token& token : tokens_) macro_.text.append(token.text).append("\n");
        return std::move(macro_);
    }

private:
    bool accept(std::string_view spelling) {
        if (at_ == tokens_.size() || !tokens_[at_].is(spelling)) return false;
        ++at_;
        return true;
    }

    [[noreturn]] void expected(std::string_view what) const {
        fail(tokens_[std::min(at_, tokens_.size() - 1)].location(), "bad-macro-parameters",
             "expected {} in the parameters of macro '{}'", what, macro_.name);
    }

    void read_parameters() {
        accept("(");
        if (accept(")")) return;
        read_parameter();
        while (!macro_.is_variadic && accept(",")) read_parameter();
        if (!accept(")")) expected(macro_.is_variadic ? "')'" : "',' or ')'");
    }

    /// Reads `name`, `...` or GNU's `name...`.
    void read_parameter() {
        const std::size_t number = macro_.parameter_count++;
        if (at_ == tokens_.size() || !tokens_[at_].is("...")) read_parameter_name(number);
        macro_.is_variadic = accept("...");
        if (macro_.is_variadic) parameters_["__VA_ARGS__"] = number;
    }

    void read_parameter_name(std::size_t number) {
        if (at_ == tokens_.size() || !tokens_[at_].is_word()) expected("a name");
        const Token& name = tokens_[at_++];
        if (!parameters_.emplace(name.text, number).second) {
            fail(name.location(), "bad-macro-parameters",
                 "macro '{}' has two parameters named '{}'", macro_.name, name.text);
        }
        if (number == most_parameters) {
            fail(name.location(), "macro-limit",
                 "macro '{}' has more than the limit of {} parameters", macro_.name,
                 most_parameters);
        }
    }

    [[nodiscard]] BodyPart::Kind kind_of_part(const Token& token) const {
        if (macro_.is_variadic && token.is("__VA_OPT__")) return BodyPart::Kind::va_opt;
        return parameters_.contains(token.text) ? BodyPart::Kind::parameter : BodyPart::Kind::token;
    }

    [[nodiscard]] std::vector<BodyPart> parts_of(TokenSpan rest) const {
        std::vector<BodyPart> parts;
        while (!rest.empty()) {
            BodyPart part;
            part.is_pasted = rest[0].is("##");
            if (part.is_pasted) {
                if (parts.empty() || rest.size() == 1 || rest[1].is("##"))
                    fail(rest[0].location(), "bad-macro-body", "'##' needs a token on each side");
                rest = rest.subspan(1);
            }
            const bool after_space = rest[0].after_space && !parts.empty();
            part.is_stringized = macro_.has_parameters && rest[0].is("#");
            if (part.is_stringized) {
                if (rest.size() == 1 || kind_of_part(rest[1]) == BodyPart::Kind::token) {
                    fail(rest[0].location(), "bad-macro-body",
                         "'#' must be followed by a parameter of macro '{}'", macro_.name);
                }
                rest = rest.subspan(1);
            }
            part.kind = kind_of_part(rest[0]);
            part.token = rest[0];
            part.token.after_space = after_space;
            rest = rest.subspan(1);
            if (part.kind == BodyPart::Kind::parameter) {
                part.parameter = parameters_.at(part.token.text);
            } else if (part.kind == BodyPart::Kind::va_opt) {
                const TokenSpan contents = va_opt_contents(rest);
                part.contents = parts_of(contents);
                rest = rest.subspan(contents.size() + 2);
            }
            parts.push_back(std::move(part));
        }
        return parts;
    }

    [[nodiscard]] TokenSpan va_opt_contents(TokenSpan rest) const {
        const bool is_opened = !rest.empty() && rest[0].is("(");
        const std::size_t end = is_opened ? closing_parenthesis(rest, 0) : rest.size();
        const auto is_va_opt = [](const Token& token) { return token.is("__VA_OPT__"); };
        if (end == rest.size() || std::ranges::any_of(rest.first(end), is_va_opt)) {
            fail(directive_, "bad-macro-body",
                 "__VA_OPT__ needs parentheses after it, with no other __VA_OPT__ inside");
        }
        return rest.subspan(1, end - 1);
    }

    Tokens tokens_;
    Location directive_;
    std::size_t at_ = 1;
    std::map<std::string_view, std::size_t> parameters_;
    Macro macro_;
};

} // namespace

Macro parse_macro(TokenSpan definition, Location directive) {
    if (definition.empty()) fail(directive, "bad-macro-name", "expected the name of a macro");
    const Token& name = definition.front();
    if (!name.is_word() || name.is("defined")) {
        fail(name.location(), "bad-macro-name", "'{}' cannot be the name of a macro", name.text);
    }
    return MacroParser(definition, directive).run();
}

std::size_t closing_parenthesis(TokenSpan tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t at = open; at < tokens.size(); ++at) {
        if (tokens[at].is("(")) ++depth;
        if (tokens[at].is(")") && --depth == 0) return at;
    }
    return tokens.size();
}

std::vector<std::string> free_words(TokenSpan definition) {
    std::set<std::string_view> parameters;
    std::size_t at = 1;
    if (opens_parameters(definition)) {
        for (; at < definition.size() && !definition[at].is(")"); ++at) {
            parameters.insert(definition[at].text);
        }
    }
    std::vector<std::string> words;
    for (; at < definition.size(); ++at) {
        const Token& token = definition[at];
        if (token.is_word() && !is_variadic_word(token) && !parameters.contains(token.text)) {
            words.push_back(token.text);
        }
    }
    return words;
}

} // namespace freshet::preprocessing
