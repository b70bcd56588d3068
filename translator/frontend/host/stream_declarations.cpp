#include "frontend/host/stream_declarations.h"

namespace freshet::host {
namespace {

constexpr std::string_view specifier_words =
    "static const extern typedef thread_local inline mutable";
constexpr std::string_view not_element_types =
    "return case else do new delete throw typename template class union enum friend using sizeof "
    "goto operator volatile virtual public private protected namespace and or not xor bitand bitor "
    "compl not_eq co_return co_yield co_await requires concept constexpr void auto";

std::optional<std::size_t> end_of_element_type(const Tokens& tokens, std::size_t at) {
    if (is_among(tokens[at].text, type_words)) {
        if (is_unsigned_vector(tokens, at)) return at + 2;
        while (is_among(tokens[at].text, type_words)) ++at;
        return at;
    }
    if (tokens[at].is("struct")) ++at;
    if (!tokens[at].is_word() || is_among(tokens[at].text, not_element_types)) return {};
    while (tokens[at + 1].is("::") && tokens[at + 2].is_word()) at += 2;
    return at + 1;
}

/// Reads `a<10>`, `(*p)<>` or, with no shape, `x`.
std::optional<Declaration::Declarator> declarator_at(const Tokens& tokens, std::size_t first) {
    std::size_t at = first + (tokens[first].is("(") ? 1 : 0);
    while (is_among(tokens[at].text, "* & const")) ++at;
    if (!tokens[at].is_word() || tokens[at].is("operator")) return {};
    Declaration::Declarator declarator{first, at};
    declarator.is_plain = at == first;
    const std::size_t open = tokens[first].is("(") ? tokens.after(first) : at + 1;
    if (!tokens[open].is("<")) return declarator;
    const auto close = tokens.closing_angle(open);
    if (close && is_among(tokens[*close + 1].text, "; , ) = [")) {
        declarator.shape = {open, *close + 1};
        declarator.sizes = {*close + 1, *close + 1};
        while (tokens[declarator.sizes.end].is("[")) {
            declarator.each_size.push_back(tokens.inside(declarator.sizes.end));
            declarator.sizes.end = tokens.after(declarator.sizes.end);
        }
    }
    return declarator;
}

/// `f(*p) < a > (b)` and `x * y < z >` are expressions if their first word is no type.
bool could_be_expression(const Declaration::Declarator& declarator) {
    return !declarator.is_plain && declarator.shape.end - declarator.shape.first > 2;
}

void check_shape(const Tokens& tokens, Declaration::Declarator& declarator, bool has_storage) {
    const Location at = tokens[declarator.name].location();
    const std::vector<Span> extents =
        tokens.split({declarator.shape.first + 1, declarator.shape.end - 1});
    const Token& next = tokens[declarator.sizes.end];
    declarator.creates = has_storage && declarator.is_plain && !next.is("=");
    const std::size_t value = declarator.sizes.end + 1;
    if (next.is("=") && tokens[value].is("iter") && tokens[value + 1].is("(")) {
        declarator.bounds = {value, tokens.after(value + 1)};
    }
    if (has_storage && next.is("=") && !extents.empty() && declarator.bounds.is_empty()) {
        fail(next.location(), "stream-initializer",
             "a stream cannot have both a shape and an initial value; fill it "
             "with streamRead or a kernel");
    }
    if (extents.size() > 4) fail(at, "too-many-dimensions", "a stream has at most 4 dimensions");
    for (const Span& extent : extents) {
        if (extent.is_empty())
            fail(tokens[extent.first].location(), "syntax", "expected an extent here");
    }
}

void check_iterator(const Tokens& tokens, const Declaration::Declarator& declarator,
                    const std::optional<ir::Type>& element) {
    const Location at = tokens[declarator.bounds.first].location();
    const auto extents = tokens.split({declarator.shape.first + 1, declarator.shape.end - 1});
    auto rank = std::ssize(extents);
    if (rank == 0 || tokens.split(tokens.inside(declarator.bounds.first + 1)).size() != 2) {
        fail(at, "bad-iterator",
             "an iterator has a shape and two bounds, as in 'iter float i<n> = iter(0, 1)'");
    }
    if (element && !element->is_real()) {
        fail(at, "bad-iterator", "an iterator holds floats, not {}", name_of(*element));
    }
    // <1, n> is <n>.
    for (auto extent = extents.begin(); rank > 1 && tokens.joined(*extent) == "1"; ++extent) --rank;
    if (element && element->width < rank) {
        fail(at, "bad-iterator",
             "an iterator of {} dimensions needs a component for each, so it cannot hold {}", rank,
             name_of(*element));
    }
}

} // namespace

bool is_unsigned_vector(const Tokens& tokens, std::size_t at) {
    if (!tokens[at].is("unsigned")) return false;
    const std::optional<ir::Type> type = ir::type_named("u" + tokens[at + 1].text);
    // In `unsigned int4 = 1`, int4 is a variable.
    return type && type->is_vector() &&
           (tokens[at + 2].is_word() || is_among(tokens[at + 2].text, "* & ( ) >"));
}

std::optional<Declaration> stream_declaration(const Tokens& tokens, std::size_t first, Place place,
                                              const TypeLookup& lookup) {
    const bool is_parameter = place == Place::parameter;
    std::size_t at = first;
    const bool is_out = is_parameter && tokens[at].is("out") && tokens[at + 2].is_word();
    if (is_out) ++at;
    while (is_among(tokens[at].text, specifier_words)) ++at;
    const bool is_iterator = tokens[at].is("iter") && tokens[at + 2].is_word();
    const Span specifiers{first, at};
    if (is_iterator) ++at;
    const auto type_end = end_of_element_type(tokens, at);
    if (!type_end) return {};

    Declaration declaration{specifiers, {at, *type_end}};
    declaration.iterator_word = {specifiers.end, at};
    if (is_out) declaration.direction = {first, first + 1};
    const bool has_storage =
        !is_parameter && tokens.find(declaration.specifiers, "extern typedef") == specifiers.end;
    const bool is_built_in = ir::type_named(tokens.joined(declaration.type)).has_value();
    bool has_stream = false;
    for (at = *type_end;; ++at) {
        const auto declarator = declarator_at(tokens, at);
        if (!declarator || (!is_built_in && could_be_expression(*declarator))) return {};
        declaration.declarators.push_back(*declarator);
        has_stream = has_stream || !declarator->shape.is_empty();
        // A function's body is no part of a declaration of streams.
        if (!has_stream && !is_among(tokens[declarator->name + 1].text, ", = [ {")) return {};
        at = tokens.end_of_item({std::max(at, declarator->shape.end), tokens.size()}, ", ; ) ] }");
        if (is_parameter || !tokens[at].is(",")) break;
    }
    if (!has_stream) return {};
    declaration.end = at;

    const Location type_at = tokens[declaration.type.first].location();
    if (!is_parameter && !tokens[at].is(";"))
        fail(tokens[at].location(), "syntax", "expected ';' here");
    declaration.element = lookup(tokens.joined(declaration.type));
    if (declaration.element == ir::bool_type) not_supported(type_at, "streams of bool");
    for (auto& declarator : declaration.declarators) {
        if (!declarator.shape.is_empty()) check_shape(tokens, declarator, has_storage);
        if (!declarator.bounds.is_empty()) check_iterator(tokens, declarator, declaration.element);
    }
    return declaration;
}

std::vector<Declaration> stream_declarations_in(const Tokens& tokens, const Outline& outline) {
    const auto lookup = [&](const std::string& name) {
        return outline.types.contains(name) ? outline.types.at(name) : ir::type_named(name);
    };
    std::vector<Declaration> found;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (at > 0 && !is_among(tokens[at - 1].text, "; { } ( , :")) continue;
        try {
            const bool is_parameter = is_among(tokens[at - 1].text, "( ,");
            auto declaration = stream_declaration(
                tokens, at, is_parameter ? Place::parameter : Place::elsewhere, lookup);
            if (!declaration) continue;
            at = declaration->end;
            found.push_back(std::move(*declaration));
        } catch (const InputError&) {
            continue; // If the C++ compiler takes this branch, it will object.
        }
    }
    return found;
}

} // namespace freshet::host
