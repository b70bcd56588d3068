// Namespaces, using statements, and the keys that tell their members apart.
#include "frontend/host/walker.h"

namespace freshet::host {

std::size_t Walker::name_space(std::size_t keyword, std::size_t open) {
    std::size_t opened = 0;
    for (std::size_t at = keyword + 1; at < open; at = tokens_.after(at)) {
        if (!tokens_[at].is_word() || tokens_[at].is("inline") || tokens_[at + 1].is("(")) continue;
        scopes_.open_namespace(tokens_[at].text, at + 1, tokens_.inside(open));
        ++opened;
    }
    anonymous_namespaces_ += opened == 0 ? 1 : 0;
    statements(tokens_.inside(open));
    anonymous_namespaces_ -= opened == 0 ? 1 : 0;
    for (; opened > 0; --opened) scopes_.close_namespace();
    return tokens_.after(open);
}

void Walker::using_statement(Span statement) {
    const std::size_t at = statement.first;
    const auto named_from = [&](std::size_t first) {
        return scopes_.find_qualified(tokens_.joined({first, statement.end}));
    };
    if (tokens_[at].is("namespace")) {
        if (const Symbol* space = named_from(at + 3)) scopes_.declare(tokens_[at + 1].text, *space);
    } else if (tokens_[at + 1].is("namespace")) {
        const Symbol* space = named_from(at + 2);
        if (space && space->kind == Symbol::Kind::space) scopes_.nominate(space->form.owner);
    } else if (tokens_[at + 2].is("=")) {
        declare(at + 1, alias_of(tokens_, {at + 3, statement.end}, scopes_));
    } else if (const Symbol* member = named_from(at + 1)) {
        scopes_.declare(tokens_[statement.end - 1].text, *member);
    } else if (const Symbol* hidden = scopes_.find(tokens_[statement.end - 1].text);
               hidden && hidden->form.kind != Form::Kind::unknown) {
        scopes_.declare(tokens_[statement.end - 1].text, {});
    }
}

std::string Walker::add_global(std::size_t name, const std::string& within) {
    const std::string& word = tokens_[name].text;
    const std::string qualified = scopes_.path() + within + word;
    const auto [first, is_new] = outline_.globals.try_emplace(word, Global{qualified, name});
    if (is_new || first->second.qualified == qualified) return word;
    outline_.shared_names.insert(word);
    const std::string key = qualified == word ? "::" + word : qualified;
    return outline_.globals.try_emplace(key, Global{qualified, name}).first->first;
}

Names Walker::names_in(Span span) const {
    Names names;
    for (std::size_t at = span.first; at < span.end; ++at) {
        const std::string& word = tokens_[at].text;
        if (!tokens_[at].is_word() || tokens_[at - 1].is(".")) continue;
        const Symbol* symbol =
            tokens_[at - 1].is("::") ? scopes_.member(0, word) : scopes_.find_visible(word);
        if (symbol && (!symbol->key.empty() || symbol->kind == Symbol::Kind::kernel))
            names.keys.try_emplace(word, symbol->key.empty() ? word : symbol->key);
    }
    return names;
}

} // namespace freshet::host
