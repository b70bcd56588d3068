// Finds the variables that operations take, and whether they could be declared as streams.
#include "frontend/host/walker.h"

#include <algorithm>

namespace freshet::host {

void Walker::note_plain_locals(const PlainDeclaration& declared, Span span) {
    if (declared.names.empty() || !tokens_[span.end].is(";")) return;
    Declaration declaration{{span.first, span.first}, {span.first, declared.names[0].token}};
    const std::string words = tokens_.joined(declaration.type);
    const Symbol* named = scopes_.find(words.starts_with("struct ") ? words.substr(7) : words);
    // There is none if the words hold a specifier or a *.
    declaration.element = named && named->record ? named->record : scopes_.type_named(words);
    if (!declaration.element || template_parameters_.contains(words)) return;
    const std::vector<Span> parts = tokens_.split({declaration.type.end, span.end});
    if (parts.size() != declared.names.size()) return;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const std::size_t name = declared.names[at].token;
        declaration.declarators.push_back({parts[at].first, name, {}, parts[at].first == name});
    }
    declaration.end = span.end;
    const std::size_t before = outline_.locals.size();
    note_locals(declaration);
    if (outline_.locals.size() > before) outline_.plain_declarations.push_back(declaration);
}

void Walker::note_locals(const Declaration& declaration) {
    const Span scope = scopes_.innermost();
    // No jump may pass the declaration of a stream.
    const bool is_in_switch = tokens_[tokens_.partner(scope.first - 2) - 1].is("switch");
    const bool is_in_block =
        tokens_[scope.first - 1].is("{") && tokens_.partner(scope.first - 1) == scope.end;
    if (context_ != Context::function || has_labels_ || is_in_switch || !is_in_block) return;
    if (!declaration.element || !declaration.specifiers.is_empty() ||
        !declaration.iterator_word.is_empty() ||
        (declaration.element->is_vector() && declaration.type.end > declaration.type.first + 1))
        return;
    for (const Declaration::Declarator& each : declaration.declarators) {
        if (!each.is_plain || !is_among(tokens_[each.name + 1].text, "= , ; ( {")) continue;
        if (directive_in(declaration.type.first + 1, declaration.end)) continue;
        outline_.locals[each.name] = {*declaration.element, {each.name, scope.end}};
    }
}

int Walker::variable_for(const Symbol& symbol) {
    const auto [known, is_new] =
        variables_.try_emplace(symbol.token, static_cast<int>(program_.variables.size()));
    if (!is_new) return known->second;
    stream::Variable made{tokens_[symbol.token].text, symbol.holds.value_or(ir::Type{}), function_};
    made.has_initial_value = !is_among(tokens_[symbol.token + 1].text, ", ;");
    Span scope{symbol.token, function_span_.end};
    if (const auto local = outline_.locals.find(symbol.token); local != outline_.locals.end()) {
        local->second.variable = known->second;
        made.type = local->second.type;
        made.could_be_stream = true;
        scope = local->second.scope;
    }
    program_.variables.push_back(std::move(made));
    variable_scopes_.push_back(scope);
    return known->second;
}

int Walker::variable_at(std::size_t word) {
    const Symbol* symbol = tokens_[word].is_word() ? scopes_.find(tokens_[word].text) : nullptr;
    // What a lambda takes from the function around it counts as named elsewhere.
    if (!symbol || symbol->stream != none || !function_span_.holds(symbol->token) ||
        !tokens_[symbol->token].is(tokens_[word].text))
        return none;
    variable_uses_.insert(word);
    return variable_for(*symbol);
}

void Walker::settle_variables() {
    std::map<std::string_view, std::vector<std::size_t>> others;
    for (const Span& scope : variable_scopes_) others[tokens_[scope.first].text];
    for (std::size_t at = 1; at < tokens_.size() && !others.empty(); ++at) {
        const auto word = others.find(tokens_[at].text);
        if (word != others.end() && !tokens_[at - 1].is(".") && !variable_uses_.contains(at))
            word->second.push_back(at);
    }
    for (std::size_t number = 0; number < variable_scopes_.size(); ++number) {
        stream::Variable& variable = program_.variables[number];
        const Span scope = variable_scopes_[number];
        const std::vector<std::size_t>& places = others.at(variable.name);
        const auto next = std::ranges::upper_bound(places, scope.first);
        variable.is_named_elsewhere = (next != places.end() && *next < scope.end) ||
                                      input_->words_in_macro_bodies.contains(variable.name) ||
                                      hidden_.may_name(variable.name, scope) ||
                                      hidden_.is_in_code("goto", {0, scope.end});
    }
}

} // namespace freshet::host
