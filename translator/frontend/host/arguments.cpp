#include "frontend/host/arguments.h"

#include "frontend/check/literals.h"
#include "frontend/host/constants.h"
#include "ir/build.h"

#include <algorithm>

namespace freshet::host {
namespace {

using ArgumentKind = Argument::Kind;

/// A word that is neither a variable nor a function of the user's.
bool is_inert(const std::string& word, const Scopes& scopes) {
    if (scopes.type_named(word)) return true;
    return !scopes.find(word) &&
           (is_math_function(word) ||
            is_among(word, "sizeof static_cast std true false streamSize streamExtent"));
}

bool assigns(const Token& token) {
    return is_among(token.text, "++ -- = += -= *= /= %= &= |= ^= <<= >>=");
}

bool is_chain_of_domains(const Tokens& tokens, Span rest) {
    while (tokens[rest.first].is(".") && tokens[rest.first + 1].is("domain")) {
        rest.first = tokens.after(rest.first + 2);
    }
    return rest.is_empty();
}

ArgumentKind kind_of_value(const Tokens& tokens, Span span, const Scopes& scopes) {
    ArgumentKind kind = ArgumentKind::literal;
    for (std::size_t at = span.first; at < span.end; ++at) {
        const std::string& word = tokens[at].text;
        if (!tokens[at].is_word() || tokens[at - 1].is(".") || is_inert(word, scopes)) continue;
        if (scopes.is(word, Symbol::Kind::array) && span.end == span.first + 1)
            return ArgumentKind::array;
        if (!scopes.is(word, Symbol::Kind::variable) && !scopes.is(word, Symbol::Kind::array)) {
            return ArgumentKind::unknown;
        }
        kind = ArgumentKind::variable;
    }
    return kind;
}

Mentions mentions_in(const Tokens& tokens, Span span, const Scopes& scopes) {
    Mentions mentions;
    for (std::size_t at = span.first; at < span.end; ++at) {
        const std::string& word = tokens[at].text;
        if (!tokens[at].is_word() || tokens[at - 1].is(".") || is_inert(word, scopes)) continue;
        const Symbol* symbol = scopes.find(word);
        if (symbol && (symbol->kind == Symbol::Kind::stream || symbol->value)) continue;
        if (symbol && symbol->kind == Symbol::Kind::variable && !symbol->is_reference) {
            mentions.variables.insert(word);
        } else if (!is_among(word, "const constexpr iter")) {
            mentions.may_be_any = true;
        }
    }
    return mentions;
}

std::string text_of(const Tokens& tokens, Span span) {
    constexpr std::size_t longest = 60;
    std::string text;
    for (std::size_t at = span.first; at < span.end; ++at) {
        if (text.size() > longest) return text + "...";
        if (!text.empty() && tokens[at].after_space) text += ' ';
        text += tokens[at].text;
    }
    return text;
}

/// A macro is left to the C++ compiler, which may give it another value.
std::optional<stream::Number> number_in(const Tokens& tokens, Span span) {
    const auto [first, end] = span;
    const bool is_negative = end == first + 2 && tokens[first].is("-");
    if (end != first + 1 && !is_negative) return {};
    const Token& token = tokens[end - 1];
    if (token.expansion >= 0 || tokens[first].expansion >= 0) return {};
    ir::Expr value;
    if (token.is("true") || token.is("false"))
        value = ir::number(token.is("true") ? 1 : 0, ir::int_type);
    try {
        if (token.kind == Token::Kind::number && !token.text.ends_with('L') &&
            !token.text.ends_with('l'))
            value = checking::number_literal(token.text, ir::Scalar::f64, token.location());
    } catch (const InputError&) {
        return {}; // The C++ compiler judges host code's literals.
    }
    if (!value) return {};
    return stream::Number{is_negative ? ir::unary(ir::Operator::negate, value) : value,
                          (is_negative ? "-" : "") + token.text};
}

/// Such as `float2(1, -1)`.
std::optional<stream::Number> vector_in(const Tokens& tokens, Span span, const Scopes& scopes) {
    const Token& name = tokens[span.first];
    if (span.end < span.first + 3 || name.expansion >= 0 || !tokens[span.first + 1].is("(") ||
        tokens.after(span.first + 1) != span.end || scopes.find(name.text))
        return {};
    const std::optional<ir::Type> type = ir::type_named(name.text);
    const std::vector<Span> parts = tokens.split(tokens.inside(span.first + 1));
    if (!type || !type->is_vector() || std::ssize(parts) != type->width) return {};
    std::vector<ir::Expr> components;
    std::string text;
    for (const Span& part : parts) {
        const std::optional<stream::Number> number = number_in(tokens, part);
        const ir::Expr value = number ? number->as(type->component()) : nullptr;
        if (!number || !value) return {};
        components.push_back(value);
        text += (text.empty() ? "" : ",") + number->text;
    }
    return stream::Number{ir::construct(*type, std::move(components)), text};
}

/// Of `s.domain(first, end)`, if those are integers.
ir::Expr length_of_domain(const Tokens& tokens, Span span, const Scopes& scopes) {
    const std::vector<Span> bounds = tokens.split(tokens.inside(tokens.partner(span.end - 1)));
    if (bounds.size() != 2) return nullptr;
    const ir::Expr first = symbolic_value(tokens, bounds[0], scopes);
    const ir::Expr end = symbolic_value(tokens, bounds[1], scopes);
    if (!first || !end) return nullptr;
    return ir::arithmetic(ir::Operator::subtract, end, first);
}

} // namespace

stream::Argument described(const Argument& argument, const Tokens& tokens, const Scopes& scopes) {
    const Span span = argument.tokens;
    stream::Argument made = argument; // NOLINT(cppcoreguidelines-slicing): the IR has no tokens
    made.text = text_of(tokens, span);
    made.at = tokens[span.first].location();
    made.is_one_word = span.end == span.first + 1;
    made.number = number_in(tokens, span);
    if (!made.number) made.number = vector_in(tokens, span, scopes);
    if (made.kind == ArgumentKind::domain) made.length = length_of_domain(tokens, span, scopes);
    for (std::size_t at = span.first; made.kind == ArgumentKind::unknown && at < span.end; ++at)
        made.asks_unknown_stream |= is_among(tokens[at].text, "domain streamSize streamExtent");
    return made;
}

Argument classify(const Tokens& tokens, Span span, const Scopes& scopes) {
    while (tokens[span.first].is("(") && tokens.after(span.first) == span.end &&
           tokens.split(tokens.inside(span.first)).size() == 1) {
        span = tokens.inside(span.first);
    }
    Argument argument{{}, span};
    argument.mentions = mentions_in(tokens, span, scopes);
    const std::size_t subscripts = tokens.find(span, "[ (");
    argument.in_subscripts = mentions_in(tokens, {subscripts, span.end}, scopes);
    const std::optional<Plain> plain = read_plain(tokens, span, scopes);
    argument.calls_function = argument.has_effects = !plain;
    argument.mentions.may_be_any = argument.mentions.may_be_any || !plain;
    if (plain) {
        argument.is_object = plain->form.is(Form::Kind::object);
        argument.is_sure_stream = plain->form.is(Form::Kind::stream);
        argument.takes_domain = plain->takes_domain;
        argument.rank_measured = plain->rank_measured;
    }
    for (std::size_t at = span.first; at < span.end; ++at) {
        argument.has_effects = argument.has_effects || assigns(tokens[at]);
        if (is_among(tokens[at].text, "streamSize streamExtent")) {
            const Symbol* measured = scopes.find(tokens[at + 2].text);
            if (measured && measured->stream != none) argument.measured.push_back(measured->stream);
        }
    }
    const Symbol* first = scopes.find(tokens[span.first].text);
    if (first && first->kind == Symbol::Kind::stream &&
        is_chain_of_domains(tokens, {span.first + 1, span.end})) {
        argument.kind = span.end == span.first + 1 ? ArgumentKind::stream : ArgumentKind::domain;
        argument.stream = first->stream;
        argument.is_sure_stream = true;
    } else {
        argument.kind = kind_of_value(tokens, span, scopes);
        if (first && span.end == span.first + 1) argument.type = first->holds;
    }
    return argument;
}

} // namespace freshet::host
