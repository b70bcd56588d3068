#include "frontend/host/scopes.h"

#include "frontend/host/attributes.h"
#include "frontend/host/constants.h"

#include <ranges>

namespace freshet::host {
namespace {

using SymbolKind = Symbol::Kind;

constexpr std::string_view specifiers =
    "static const extern constexpr register volatile inline typedef thread_local mutable virtual "
    "explicit struct class union enum typename";
constexpr std::string_view not_types =
    "return case else do new delete throw goto using namespace sizeof co_return co_yield co_await "
    "friend operator not compl and or xor bitand bitor not_eq";

std::optional<std::size_t> end_of_type(const Tokens& tokens, std::size_t at, const Scopes& scopes) {
    if (is_among(tokens[at].text, type_words)) {
        while (is_among(tokens[at].text, type_words)) ++at;
        return at;
    }
    if (tokens[at].is("{")) return tokens.after(at);
    if (tokens[at].is("decltype")) return tokens.after(at + 1);
    if (tokens[at].is("::")) ++at;
    const Symbol* known = scopes.find(tokens[at].text);
    const bool is_type = !known || known->kind == SymbolKind::type || tokens[at + 1].is_word();
    if (!is_type && !tokens[at + 1].is("::")) return {};
    for (;; ++at) {
        if (!tokens[at].is_word() || is_among(tokens[at].text, not_types)) return {};
        if (tokens[++at].is("<")) at = tokens.closing_angle(at).value_or(at - 1) + 1;
        if (!tokens[at].is("::")) return tokens[at].is("{") ? tokens.after(at) : at;
    }
}

/// The name in `(*name)(int)` or `(&name)[3]`.
std::optional<std::size_t> name_in_parentheses(const Tokens& tokens, std::size_t open) {
    if (!tokens[open].is("(") || !is_among(tokens[open + 1].text, "* &") ||
        !is_among(tokens[tokens.after(open)].text, "( [")) {
        return {};
    }
    std::size_t at = open + 1;
    while (is_among(tokens[at].text, "* & const")) ++at;
    return tokens[at].is_word() && is_among(tokens[at + 1].text, ") [") ? std::optional(at)
                                                                        : std::nullopt;
}

/// The names in `auto [a, b]`.
void add_bindings(const Tokens& tokens, std::size_t open, PlainDeclaration& declaration) {
    if (!tokens[open].is("[")) return;
    for (const Span& name : tokens.split(tokens.inside(open)))
        declaration.names.push_back({name.first, {}});
}

bool may_open_parameters(const Tokens& tokens, std::size_t open) {
    return tokens[open].is("(") && tokens[open + 1].kind != Token::Kind::number &&
           !tokens[open + 1].is("-");
}

} // namespace

void Scopes::close() {
    for (const std::string& name : open_.back().names) meanings_[name].pop_back();
    while (!entered_.empty() && entered_.back().depth == open_.size()) entered_.pop_back();
    open_.pop_back();
}

void Scopes::close_class(const std::string& name, std::vector<std::string> bases) {
    Owner owner{{}, std::move(bases)};
    for (const std::string& member : open_.back().names) owner.members[member] = *find(member);
    close();
    owners_[name] = std::move(owner);
}

void Scopes::close_namespace(const std::string& name) {
    Owner& owner = owners_[name];
    for (const std::string& member : open_.back().names) {
        const Symbol symbol = *find(member);
        const bool is_new = owner.members.insert_or_assign(member, symbol).second;
        const auto [known, is_first] = in_namespaces_.try_emplace(member, symbol);
        if (is_new && !is_first) known->second = {};
    }
    close();
}

void Scopes::enter(const std::string& owner) {
    // Every lookup goes through these.
    constexpr std::size_t most_entered = 32;
    const auto found = owners_.find(owner);
    if (found == owners_.end()) return;
    std::vector<const Owner*> all{&found->second};
    for (std::size_t at = 0; at < all.size(); ++at) {
        for (const std::string& base : all[at]->bases) {
            if (all.size() == most_entered) break;
            all.push_back(&owners_[base]);
        }
    }
    for (const Owner* each : std::views::reverse(all)) {
        if (entered_.size() < most_entered) entered_.push_back({open_.size(), each});
    }
}

void Scopes::declare(const std::string& name, Symbol symbol) {
    meanings_[name].push_back({open_.size(), std::move(symbol)});
    open_.back().names.push_back(name);
}

const Symbol* Scopes::find(const std::string& name) const {
    const auto found = meanings_.find(name);
    const Meaning* own =
        found == meanings_.end() || found->second.empty() ? nullptr : &found->second.back();
    for (const auto& [depth, owner] : std::views::reverse(entered_)) {
        if (own && own->depth >= depth) break;
        const auto member = owner->members.find(name);
        if (member != owner->members.end()) return &member->second;
    }
    if (own) return &own->symbol;
    const auto elsewhere = in_namespaces_.find(name);
    return elsewhere == in_namespaces_.end() ? nullptr : &elsewhere->second;
}

bool Scopes::is(const std::string& name, SymbolKind kind) const {
    const Symbol* symbol = find(name);
    return symbol && symbol->kind == kind;
}

std::optional<ir::Type> Scopes::type_named(const std::string& words) const {
    const Symbol* symbol = find(words);
    return symbol ? symbol->type : ir::type_named(words);
}

PlainDeclaration plain_declaration(const Tokens& tokens, Span span, const Scopes& scopes,
                                   bool is_local, std::optional<ir::Type> record) {
    Span before{span.first, after_attributes(tokens, span.first)};
    while (is_among(tokens[before.end].text, specifiers))
        before.end = after_attributes(tokens, before.end + 1);
    const auto says = [&](std::string_view words) {
        return tokens.find(before, words) != before.end;
    };
    const auto type_end = end_of_type(tokens, before.end, scopes);
    if (!type_end || *type_end >= span.end) return {};
    std::optional<ir::Type> type;
    if (says("enum")) {
        type = ir::int_type;
    } else if (!says("struct class union")) {
        type = scopes.type_named(tokens.joined({before.end, *type_end}));
    }

    const Symbol* named = scopes.find(tokens[before.end].text);
    if (!record && named && *type_end == before.end + 1) record = named->record;
    PlainDeclaration result{{},
                            says("const constexpr") || tokens[*type_end].is("const"),
                            type.has_value(),
                            record.has_value()};
    for (const Span& part : tokens.split({*type_end, span.end})) {
        std::size_t at = after_attributes(tokens, part.first);
        bool is_indirect = false;
        for (; is_among(tokens[at].text, "* & && const volatile"); ++at) {
            is_indirect = is_indirect || tokens[at].is("*");
        }
        if (tokens[before.end].is("auto")) add_bindings(tokens, at, result);
        if (const auto name = name_in_parentheses(tokens, at)) {
            // `f(*s)(1)` is a call, unless f is a type.
            if (!scopes.is(tokens[*name].text, SymbolKind::stream))
                result.names.push_back({*name, {}});
            continue;
        }
        const std::size_t after_name = after_attributes(tokens, at + 1);
        const std::string& next = tokens[after_name].text;
        if (!tokens[at].is_word() || (after_name < part.end && !is_among(next, "= [ ( { :"))) break;
        Symbol symbol;
        if (type)
            symbol.kind = is_indirect || next == "[" ? SymbolKind::array : SymbolKind::variable;
        if (symbol.kind == SymbolKind::variable && !says("enum")) symbol.holds = type;
        symbol.is_reference = is_among(tokens[at - 1].text, "& &&");
        symbol.is_volatile = says("volatile") || tokens[*type_end].is("volatile");
        if (result.is_const && next == "=" && symbol.holds && symbol.holds->is_whole())
            symbol.value = constant_value(tokens, {at + 2, part.end}, scopes);
        if (may_open_parameters(tokens, after_name) && (!is_local || says("extern")))
            symbol.kind = SymbolKind::function;
        if (says("typedef")) {
            symbol = {SymbolKind::type, none,
                      symbol.kind == SymbolKind::variable ? type : std::nullopt,
                      is_indirect || next == "[" ? std::nullopt : record};
        }
        result.names.push_back({at, std::move(symbol)});
    }
    return result;
}

} // namespace freshet::host
