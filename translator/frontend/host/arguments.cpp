#include "frontend/host/arguments.h"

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

} // namespace

void Mentions::add(const Mentions& other) {
    variables.insert(other.variables.begin(), other.variables.end());
    printers.insert(other.printers.begin(), other.printers.end());
    may_be_any = may_be_any || other.may_be_any;
}

bool Mentions::may_meet(const Mentions& other) const {
    if (may_be_any) return other.may_be_any || !other.variables.empty();
    return std::ranges::any_of(variables, [&](const std::string& name) {
        return other.may_be_any || other.variables.contains(name);
    });
}

Argument classify(const Tokens& tokens, Span span, const Scopes& scopes) {
    while (tokens[span.first].is("(") && tokens.after(span.first) == span.end &&
           tokens.split(tokens.inside(span.first)).size() == 1) {
        span = tokens.inside(span.first);
    }
    Argument argument{span};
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
