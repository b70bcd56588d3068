// The host statements that a run may hold: they work on plain variables, or print them, and
// always go on to the next statement.
#include "frontend/host/arguments.h"
#include "frontend/host/walker.h"

#include <utility>

#include <fmt/core.h>

namespace freshet::host {

std::size_t Walker::keeping_run(const std::function<std::size_t()>& read) {
    const int effects = effects_;
    std::string separator = separator_;
    std::set<std::string> words = std::exchange(words_in_run_, {});
    const std::size_t end = read();
    if (effects_ == effects && context_ == Context::function) {
        separator_ = std::move(separator);
        words_in_run_ = std::move(words);
    }
    return end;
}

bool Walker::note_initializers(const PlainDeclaration& declared, Span span) {
    if (!declared.has_brook_type) return false;
    for (const auto& name : declared.names) {
        if (words_in_run_.contains(tokens_[name.token].text) ||
            is_among(tokens_[name.token + 1].text, "( {"))
            return false;
    }
    for (std::size_t piece = span.first; piece < span.end;) {
        // Each declarator's first `=` assigns nothing that exists already.
        const std::size_t end = tokens_.find({piece, span.end}, ",");
        const std::size_t equals = tokens_.find({piece, end}, "=");
        if (!is_inert({piece, equals}) || !is_inert({std::min(equals + 1, end), end})) return false;
        mentions_.add(
            classify(tokens_, {tokens_.find({piece, end}, "[ = :"), end}, scopes_).mentions);
        piece = end + 1;
    }
    return true;
}

/// Whether it has only numbers, their variables and arrays, and C's operations on them.
bool Walker::is_plain(Span expression) const {
    for (std::size_t at = expression.first; at < expression.end; ++at) {
        const Token& token = tokens_[at];
        if (token.is("->") || (token.is("::") && !tokens_[at - 1].is("std"))) return false;
        if (!token.is_word() || tokens_[at - 1].is(".")) continue;
        const Symbol* symbol = scopes_.find(token.text);
        std::optional<ir::Type> type = scopes_.type_named(token.text);
        if (!symbol && !type) {
            if (is_math_function(token.text) ||
                is_among(token.text, "const std sizeof static_cast true false"))
                continue;
            return false;
        }
        if (!type) {
            const bool holds_numbers =
                symbol->kind == Symbol::Kind::variable || symbol->kind == Symbol::Kind::array;
            if (!holds_numbers || symbol->is_volatile || tokens_[at - 1].is("::")) return false;
            type = symbol->holds;
        }
        if (has_operators_ && (!type || type->is_vector() || type->record)) return false;
    }
    return !classify(tokens_, expression, scopes_).calls_function;
}

bool Walker::note_expression(Span span) {
    if (!is_plain(span)) return false;
    const Argument value = classify(tokens_, span, scopes_);
    mentions_.add(value.mentions);
    if (value.has_effects) assigned_.add(value.mentions);
    return true;
}

bool Walker::note_output(Span span) {
    const bool is_qualified = tokens_[span.first].is("std") && tokens_[span.first + 1].is("::");
    const std::size_t name = span.first + (is_qualified ? 2 : 0);
    const std::string& word = tokens_[name].text;
    if (!is_among(word, "printf fprintf puts putchar") || scopes_.find(word) ||
        !tokens_[name + 1].is("(") || tokens_.after(name + 1) != span.end)
        return false;
    Span values = tokens_.inside(name + 1);
    if (word == "fprintf") {
        if (scopes_.is(tokens_[values.first].text, Symbol::Kind::stream) ||
            !tokens_[values.first + 1].is(","))
            return false;
        values.first += 2;
    }
    // %n assigns through a pointer.
    const Mentions mentions = classify(tokens_, values, scopes_).mentions;
    if (mentions.may_be_any || tokens_.joined(values).find('&') != std::string::npos)
        assigned_.add(mentions);
    for (const std::string& variable : mentions.variables)
        mentions_.printers.try_emplace(variable,
                                       fmt::format("the {} on line {}", word, line_of(name)));
    return note_expression(values);
}

bool Walker::note_header(const PlainDeclaration& declared, Span inside) {
    for (bool is_first = true; inside.first < inside.end; is_first = false) {
        const Span part{inside.first, tokens_.find(inside, ";")};
        const bool declares = is_first && !declared.names.empty();
        if (declares ? !is_plain(part) || !note_initializers(declared, part)
                     : !note_expression(part))
            return false;
        inside.first = part.end + 1;
    }
    return true;
}

} // namespace freshet::host
