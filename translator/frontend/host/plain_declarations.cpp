#include "frontend/host/plain_declarations.h"

#include "frontend/host/attributes.h"
#include "frontend/host/constants.h"
#include "frontend/host/plain_expressions.h"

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

/// The name in `(*name)(int)` or `(&name)[3]`, or after a sure type in `(&name) = x` too.
std::optional<std::size_t> name_in_parentheses(const Tokens& tokens, std::size_t open,
                                               bool is_sure_type) {
    if (!tokens[open].is("(")) return {};
    const std::string& next = tokens[tokens.after(open)].text;
    const bool is_indirect = is_among(tokens[open + 1].text, "* & &&");
    if (!(is_indirect && is_among(next, "( [")) && !(is_sure_type && next == "=")) return {};
    std::size_t at = open + 1;
    while (is_among(tokens[at].text, "* & && const")) ++at;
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

Symbol symbol_of(const std::optional<ir::Type>& type) {
    Symbol symbol{SymbolKind::type, none, type};
    if (type) symbol.form = form_of(*type);
    return symbol;
}

/// The standard and Brook classes whose operators are known.
Form library_form(const Tokens& tokens, Span type, const Scopes& scopes) {
    const std::size_t open = tokens.find(type, "<");
    const std::string name = tokens.joined({type.first, open});
    if (scopes.find_qualified(name)) return {};
    if (name == "freshet :: Stream" || name == "brook :: Stream" || name == "brook :: stream" ||
        name == "brook :: iter")
        return {Form::Kind::stream};
    const std::string word = name.starts_with("std :: ") ? name.substr(name.rfind(' ') + 1) : name;
    if (is_among(word, "ptrdiff_t ssize_t intptr_t uintptr_t time_t clock_t") ||
        name == "freshet :: Index" || name == "long double")
        return {Form::Kind::number};
    if (open == type.end || !is_among(word, "vector array")) return {};
    const Span element{open + 1, tokens.end_of_item({open + 1, type.end - 1}, ",")};
    Form form = alias_of(tokens, element, scopes).form;
    ++form.depth;
    form.is_contained = true;
    return form;
}

/// What the specifiers and the type that follows them say.
Symbol specified_type(const Tokens& tokens, Span before, Span type, const Scopes& scopes) {
    const std::size_t key = tokens.find(before, "enum struct class union");
    const bool has_key = key != before.end;
    const bool defines = tokens[type.end - 1].is("}");
    if (has_key && tokens[key].is("enum") && defines) {
        Symbol symbol{SymbolKind::type, none, enumeration_type(tokens, key, scopes)};
        symbol.form = {Form::Kind::enumeration};
        return symbol;
    }
    const std::string words = tokens.joined(defines ? Span{} : type);
    const Symbol* named = scopes.find_qualified(words);
    Symbol symbol = named && named->kind == SymbolKind::type
                        ? *named
                        : symbol_of(named ? std::nullopt : scopes.type_named(words));
    if (defines) symbol.form = {Form::Kind::object, 0, false, tokens.partner(type.end - 1)};
    if (!named && !symbol.type && !defines) symbol.form = library_form(tokens, type, scopes);
    symbol.is_volatile = symbol.is_volatile || tokens.find(before, "volatile") != before.end;
    return symbol;
}

/// Applies the *, & and qualifiers from `at` on, and gives the token after them.
std::size_t add_indirections(const Tokens& tokens, std::size_t at, Symbol& symbol) {
    for (; is_among(tokens[at].text, "* & && const volatile ... __restrict __restrict__"); ++at) {
        if (tokens[at].is("*")) ++symbol.form.depth;
        if (tokens[at].is("...")) symbol.form = {};
        symbol.is_reference = symbol.is_reference || is_among(tokens[at].text, "& &&");
        symbol.is_volatile = symbol.is_volatile || tokens[at].is("volatile");
    }
    return at;
}

/// A kernel has no use for a type that is more than a value.
Symbol as_typedef(Symbol symbol) {
    symbol.kind = SymbolKind::type;
    if (symbol.is_reference || symbol.form.depth > 0) symbol.type = symbol.record = std::nullopt;
    return symbol;
}

Symbol as_variable(const Symbol& type) {
    Symbol symbol;
    if (type.type) symbol.kind = type.form.depth > 0 ? SymbolKind::array : SymbolKind::variable;
    if (symbol.kind == SymbolKind::variable) symbol.holds = type.type;
    symbol.form = type.form;
    symbol.is_reference = type.is_reference;
    symbol.is_volatile = type.is_volatile;
    return symbol;
}

/// `enum E : T {` has a type of its own before the brace.
std::optional<std::size_t> end_of_specified(const Tokens& tokens, Span before, Span span,
                                            const Scopes& scopes) {
    const std::size_t brace = tokens.find({before.end, span.end}, "{ =");
    const bool is_enumeration = tokens.find(before, "enum") != before.end && brace < span.end;
    if (is_enumeration && tokens[brace].is("{")) return tokens.after(brace);
    return end_of_type(tokens, before.end, scopes);
}

Span specifiers_of(const Tokens& tokens, std::size_t first) {
    Span before{first, after_attributes(tokens, first)};
    while (is_among(tokens[before.end].text, specifiers))
        before.end = after_attributes(tokens, before.end + 1);
    return before;
}

} // namespace

Symbol alias_of(const Tokens& tokens, Span type, const Scopes& scopes) {
    const Span before = specifiers_of(tokens, type.first);
    const auto end = end_of_specified(tokens, before, type, scopes);
    if (!end || *end > type.end) return {SymbolKind::type};
    Symbol symbol = specified_type(tokens, before, {before.end, *end}, scopes);
    std::size_t at = add_indirections(tokens, *end, symbol);
    for (; at < type.end && tokens[at].is("["); at = tokens.after(at)) ++symbol.form.depth;
    return at == type.end ? as_typedef(std::move(symbol)) : Symbol{SymbolKind::type};
}

std::optional<ir::Type> enumeration_type(const Tokens& tokens, std::size_t key,
                                         const Scopes& scopes) {
    const std::size_t open = tokens.find({key, tokens.size()}, "{ ;");
    const std::size_t colon = tokens.find({key, open}, ":");
    if (colon < open) return scopes.type_named(tokens.joined({colon + 1, open}));
    std::int64_t low = 0;
    std::int64_t high = 0;
    std::int64_t value = -1;
    for (const Span& part : tokens.split(tokens.inside(open))) {
        if (part.is_empty()) continue;
        value = tokens[part.first + 1].is("=")
                    ? wide_constant_value(tokens, {part.first + 2, part.end}, scopes).value_or(0)
                    : std::min(value, INT64_MAX - 1) + 1;
        low = std::min(low, value);
        high = std::max(high, value);
    }
    if (low >= INT32_MIN && high <= INT32_MAX) return ir::int_type;
    return ir::Type{low == 0 && high <= UINT32_MAX ? ir::Scalar::u32 : ir::Scalar::i64};
}

PlainDeclaration plain_declaration(const Tokens& tokens, Span span, const Scopes& scopes,
                                   bool is_local, std::optional<ir::Type> record) {
    const Span before = specifiers_of(tokens, span.first);
    const auto says = [&](std::string_view words) {
        return tokens.find(before, words) != before.end;
    };
    const auto type_end = end_of_specified(tokens, before, span, scopes);
    if (!type_end || *type_end >= span.end) return {};
    Symbol specified = specified_type(tokens, before, {before.end, *type_end}, scopes);
    if (record) specified.record = std::move(record);
    const bool is_auto = tokens[before.end].is("auto");
    const bool is_sure_type = is_auto || specified.form.kind != Form::Kind::unknown;

    PlainDeclaration result{{},
                            says("const constexpr") || tokens[*type_end].is("const"),
                            specified.type.has_value(),
                            specified.record.has_value()};
    for (const Span& part : tokens.split({*type_end, span.end})) {
        Symbol type = specified;
        const std::size_t at = add_indirections(tokens, after_attributes(tokens, part.first), type);
        if (is_auto) add_bindings(tokens, at, result);
        if (const auto name = name_in_parentheses(tokens, at, is_sure_type)) {
            // `f(*s)(1)` is a call, unless f is a type.
            if (is_sure_type || !scopes.is(tokens[*name].text, SymbolKind::stream))
                result.names.push_back({*name, {}});
            continue;
        }
        const std::size_t after_name = after_attributes(tokens, at + 1);
        const std::string& next = tokens[after_name].text;
        if (!tokens[at].is_word() || (after_name < part.end && !is_among(next, "= [ ( { :"))) break;
        for (std::size_t open = after_name; open < part.end && tokens[open].is("[");
             open = tokens.after(open))
            ++type.form.depth;
        if (is_auto && next == "=") {
            const auto value = read_plain(tokens, {after_name + 1, part.end}, scopes);
            type.form = value && type.form.depth == 0 ? value->form : Form{};
        }
        Symbol symbol = says("typedef") ? as_typedef(type) : as_variable(type);
        if (says("enum")) symbol.holds.reset();
        if (result.is_const && next == "=" && symbol.holds && symbol.holds->is_whole())
            symbol.value = constant_value(tokens, {at + 2, part.end}, scopes);
        if (result.is_const && next == "{" && symbol.holds && symbol.holds->is_whole() &&
            !tokens.inside(after_name).is_empty())
            symbol.value = constant_value(tokens, tokens.inside(after_name), scopes);
        if (may_open_parameters(tokens, after_name) && (!is_local || says("extern typedef")))
            symbol = {says("typedef") ? SymbolKind::type : SymbolKind::function};
        result.names.push_back({at, std::move(symbol)});
    }
    return result;
}

std::set<std::string> declared_otherwise(const Preprocessed& input) {
    std::set<std::string> names;
    Scopes nothing;
    nothing.open({});
    for (const SkippedBranch& branch : input.skipped) {
        const Tokens tokens(branch.tokens, false);
        const auto note = [&](std::size_t name, const Symbol& symbol) {
            if (symbol.is_reference || symbol.form.kind != Form::Kind::number)
                names.insert(tokens[name].text);
        };
        for (std::size_t at = 0, end = 0; at < tokens.size(); at = end + 1) {
            end = tokens.find({at, tokens.size()}, ";");
            if (tokens[at].is("using") && tokens[at + 2].is("="))
                note(at + 1, alias_of(tokens, {at + 3, end}, nothing));
            for (const auto& each : plain_declaration(tokens, {at, end}, nothing, true, {}).names)
                note(each.token, each.symbol);
        }
    }
    return names;
}

} // namespace freshet::host
