#include "frontend/host/plain_expressions.h"

#include "frontend/check/literals.h"
#include "frontend/host/constants.h"

namespace freshet::host {
namespace {

using FormKind = Form::Kind;

constexpr Form a_number{FormKind::number};
constexpr std::string_view built_in_operators =
    "+ - * / % << >> < > <= >= == != & | ^ ~ ! && || ? : , ++ -- = += -= *= /= %= &= |= ^= <<= >>=";

/// Its functions give an unknown form for whatever is not on the list.
class PlainReader {
public:
    PlainReader(const Tokens& tokens, const Scopes& scopes) : tokens_(&tokens), scopes_(&scopes) {}

    Form expression(Span span) {
        const Tokens& tokens = *tokens_;
        Form result = a_number;
        for (std::size_t at = span.first; at < span.end;) {
            if (tokens[at].kind == Token::Kind::punctuation &&
                is_among(tokens[at].text, built_in_operators)) {
                ++at;
                continue;
            }
            if (is_cast(at)) {
                at = tokens.after(at);
                continue;
            }
            Span own{at, at};
            Form form = primary(own.end);
            form = with_postfixes(form, own.end, span.end);
            if (own.first == span.first + 1 && tokens[span.first].is("*") && form.depth > 0) {
                --own.first;
                --form.depth;
            }
            if (!may_stand(form, own, span)) return {};
            if (!is_arithmetic(form) || (own.first == span.first && own.end == span.end))
                result = form;
            at = own.end;
        }
        return result;
    }

    Plain facts;

private:
    /// Whether only C's own operators apply to it. Those of pointers to numbers count.
    [[nodiscard]] bool is_arithmetic(const Form& form) const {
        if (form.is_contained && form.depth > 0) return false;
        return form.kind == FormKind::number ||
               (form.kind == FormKind::enumeration && !tokens_->has_operator_functions());
    }

    /// Whether the operators beside it do no more than choose or copy what is not a number.
    [[nodiscard]] bool may_stand(const Form& form, Span own, Span whole) const {
        if (form.kind == FormKind::unknown) return false;
        if (is_arithmetic(form)) return true;
        const auto has_beside = [&](std::string_view before, std::string_view after) {
            return (own.first == whole.first || is_among((*tokens_)[own.first - 1].text, before)) &&
                   (own.end == whole.end || is_among((*tokens_)[own.end].text, after));
        };
        if (form.is(FormKind::vector)) return has_beside("? : = ,", ": = ,");
        return form.is(FormKind::stream) ? has_beside("? :", ":") : has_beside("", "");
    }

    [[nodiscard]] std::optional<ir::Type> type_in(Span words) const {
        constexpr std::size_t most_words = 4;
        if (words.end - words.first > most_words) return {};
        if ((*tokens_)[words.first].is("const")) ++words.first;
        return scopes_->type_named(tokens_->joined(words));
    }

    [[nodiscard]] bool is_cast(std::size_t open) const {
        return (*tokens_)[open].is("(") && type_in(tokens_->inside(open));
    }

    /// Gives `result` if what the brackets at `at` hold is numbers or vectors. Passes them.
    Form with_operands(std::size_t& at, const Form& result, std::string_view opener = "(") {
        if (!is_among((*tokens_)[at].text, opener)) return {};
        const Form inside = expression(tokens_->inside(at));
        at = tokens_->after(at);
        return is_arithmetic(inside) || inside.is(FormKind::vector) ? result : Form{};
    }

    Form extents(std::size_t& at) {
        Form form = a_number;
        while ((*tokens_)[at].is("[") && form.kind != FormKind::unknown)
            form = with_operands(at, form, "[");
        return form;
    }

    Form primary(std::size_t& at) {
        const Tokens& tokens = *tokens_;
        const std::size_t first = at;
        const Token& token = tokens[first];
        // A declarator's extents are read as if they were an expression.
        if (token.is("[")) return extents(at);
        at = tokens.after(first);
        if (token.is("(")) return expression(tokens.inside(first));
        if (token.kind == Token::Kind::punctuation && !token.is("::")) return {};
        if (!token.is_word() && !token.is("::")) {
            const bool has_suffix = token.kind == Token::Kind::number
                                        ? token.text.find('_') != std::string::npos
                                        : tokens[at].is_word();
            return has_suffix ? Form{} : a_number;
        }
        if (token.is("this") && tokens[at].is("->")) {
            at += 2;
            return value_of(scopes_->own_member(tokens[at - 1].text));
        }
        if (token.is("sizeof") && tokens[at].is("(")) {
            at = tokens.after(at);
            return a_number;
        }
        if (token.is("static_cast")) {
            const auto close = tokens.closing_angle(at);
            const auto type = close ? type_in({at + 1, *close}) : std::nullopt;
            return type ? with_operands(at = *close + 1, form_of(*type)) : Form{};
        }
        at += token.is("::") ? 1 : 0;
        while (tokens[at].is("::") && tokens[at + 1].is_word()) at += 2;
        return named(tokens.joined({first, at}), at);
    }

    Form named(const std::string& words, std::size_t& at) {
        if (const auto type = scopes_->type_named(words))
            return with_operands(at, form_of(*type), "( {");
        const bool is_qualified = words.find("::") != std::string::npos;
        if (const Symbol* symbol = scopes_->find_qualified(words))
            return value_of(is_qualified ? symbol : scopes_->find_surely(words));
        if (is_math_function(words.starts_with("std :: ") ? words.substr(words.rfind(' ') + 1)
                                                          : words))
            return with_operands(at, a_number);
        if (is_among(words, "streamSize streamExtent")) return measure(words == "streamSize", at);
        const bool is_constant =
            checking::standard_constant(words, ir::Scalar::f32) ||
            is_among(words, "NULL nullptr RAND_MAX __LINE__ __FILE__ __func__");
        return is_constant ? a_number : Form{};
    }

    Form value_of(const Symbol* symbol) {
        using enum Symbol::Kind;
        if (!symbol || symbol->is_volatile || symbol->kind == type || symbol->kind == space)
            return {};
        facts.names_stream = facts.names_stream || symbol->form.kind == FormKind::stream;
        return symbol->form;
    }

    Form measure(bool is_size, std::size_t& at) {
        const Tokens& tokens = *tokens_;
        if (!tokens[at].is("(")) return {};
        const std::vector<Span> parts = tokens.split(tokens.inside(at));
        at = tokens.after(at);
        if (parts.size() != (is_size ? 1 : 2) || !expression(parts[0]).is(FormKind::stream) ||
            (!is_size && !is_arithmetic(expression(parts[1]))))
            return {};
        const auto dimension = is_size ? 0 : constant_value(tokens, parts[1], *scopes_);
        const bool is_known = dimension >= 0 && dimension < INT32_MAX &&
                              parts[0].end == parts[0].first + 1 &&
                              scopes_->is(tokens[parts[0].first].text, Symbol::Kind::stream);
        facts.rank_measured = std::max(facts.rank_measured, is_known ? *dimension + 1 : INT32_MAX);
        return {is_size ? FormKind::vector : FormKind::number};
    }

    Form with_postfixes(Form form, std::size_t& at, std::size_t end) {
        const Tokens& tokens = *tokens_;
        while (at < end && form.kind != FormKind::unknown &&
               is_among(tokens[at].text, "[ ( { . ->")) {
            const Token& token = tokens[at];
            if (token.is("(") || token.is("{")) return {};
            if (!token.is(".") && (form.depth-- == 0 || (token.is("->") && form.is_contained)))
                return {};
            if (token.is("[")) {
                form = with_operands(at, form, "[");
                continue;
            }
            const std::string& name = tokens[at + 1].text;
            at += 2;
            form = member_of(form, name, at);
        }
        if (form.depth == 0) form.is_contained = false;
        return form;
    }

    Form member_of(const Form& whole, const std::string& name, std::size_t& at) {
        if (whole.is(FormKind::vector)) return is_among(name, "x y z w") ? a_number : Form{};
        if (whole.is(FormKind::object) && whole.owner != 0)
            return value_of(scopes_->member(whole.owner, name));
        if (!whole.is(FormKind::stream) || name != "domain") return {};
        facts.takes_domain = true;
        return with_operands(at, whole);
    }

    const Tokens* tokens_;
    const Scopes* scopes_;
};

} // namespace

std::optional<Plain> read_plain(const Tokens& tokens, Span span, const Scopes& scopes) {
    PlainReader reader(tokens, scopes);
    reader.facts.form = reader.expression(span);
    return reader.facts.form.kind == FormKind::unknown ? std::nullopt : std::optional(reader.facts);
}

Form form_of(const ir::Type& type) {
    if (type.is_void()) return {};
    return {type.is_vector() || type.record ? FormKind::vector : FormKind::number};
}

bool is_math_function(std::string_view name) {
    constexpr std::string_view names =
        "abs acos asin atan atan2 cbrt ceil cos cosh exp exp2 fabs floor fma fmax fmin fmod hypot "
        "ldexp log log10 log2 max min pow round sin sinh sqrt tan tanh trunc isnan isinf isfinite";
    return is_among(name, names) ||
           (name.ends_with('f') && is_among(name.substr(0, name.size() - 1), names));
}

} // namespace freshet::host
