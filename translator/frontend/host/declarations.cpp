#include "frontend/host/arguments.h"
#include "frontend/host/attributes.h"
#include "frontend/host/constants.h"
#include "frontend/host/stream_declarations.h"
#include "frontend/host/walker.h"

#include <algorithm>

namespace freshet::host {
namespace {

/// The `b` of `a = b`, `a(b)`, `a{b}` or `a = (b)`.
std::optional<std::size_t> only_word_given(const Tokens& tokens, std::size_t name) {
    Span value{name + (tokens[name + 1].is("=") ? 2 : 1), 0};
    value.end = tokens.after(value.first);
    if (!is_among(tokens[value.end].text, ", ; ]")) return {};
    while (is_among(tokens[value.first].text, "( {") && tokens.after(value.first) == value.end)
        value = tokens.inside(value.first);
    return value.end == value.first + 1 ? std::optional(value.first) : std::nullopt;
}

} // namespace

std::size_t Walker::kernel(std::size_t first, std::size_t name) {
    if (context_ != Context::file) {
        fail(tokens_[first].location(), "nested-kernel",
             "a kernel must stand outside any function or class");
    }
    const std::size_t body = tokens_.after(name + 1);
    if (!is_among(tokens_[body].text, "{ ;")) {
        fail(tokens_[body].location(), "syntax", "expected '{{' to open the body of '{}'",
             tokens_[name].text);
    }
    const std::string& text = tokens_[name].text;
    const Span whole{first, tokens_.after(body)};
    outline_.kernels.push_back({text, whole, names_in(whole), scopes_.path()});
    const std::vector<Span> parameters = tokens_.split(tokens_.inside(name + 1));
    kernels_[text] = {parameters.size(), tokens_.find({first, name}, "reduce") != name};
    for (std::size_t which = 0; which < parameters.size(); ++which) {
        const std::size_t word = parameters[which].first;
        if (tokens_[word].is("reduce")) kernels_[text].is_reduction = true;
        if (tokens_[word].is("vout") && tokens_[word + 1].is("["))
            kernels_[text].pushed.insert(which);
        for (std::size_t at = word; at < parameters[which].end; ++at) {
            const Symbol* type = scopes_.find(tokens_[at].text);
            if (type && type->record) kernels_[text].structs.insert(which);
        }
    }
    Symbol symbol{Symbol::Kind::kernel};
    if (const Symbol* earlier = scopes_.find(text)) symbol.rivals = earlier->rivals;
    scopes_.declare(text, symbol);
    return tokens_.after(body);
}

Symbol Walker::symbol_beside_streams(const Declaration& declaration,
                                     const Declaration::Declarator& declarator,
                                     bool is_typedef) const {
    const std::size_t after = declarator.name + 1;
    const bool is_variable =
        declarator.shape.is_empty() && declarator.is_plain && !tokens_[after].is("[");
    Symbol symbol{is_variable ? Symbol::Kind::variable : Symbol::Kind::other};
    if (is_variable) symbol.holds = declaration.element;
    symbol.form = declarator.shape.is_empty() ? alias_of(tokens_, declaration.type, scopes_).form
                                              : Form{Form::Kind::stream};
    for (std::size_t each = declarator.first; each < declarator.name; ++each) {
        symbol.form.depth += tokens_[each].is("*") ? 1 : 0;
        symbol.is_reference = symbol.is_reference || tokens_[each].is("&");
    }
    for (std::size_t open = after; tokens_[open].is("["); open = tokens_.after(open))
        ++symbol.form.depth;
    if (!is_typedef) return symbol;
    return {.kind = Symbol::Kind::type, .form = symbol.form, .is_reference = symbol.is_reference};
}

std::optional<std::size_t> Walker::declare_streams(std::size_t first, bool is_parameter,
                                                   bool binds) {
    const auto lookup = [&](const std::string& words) -> std::optional<ir::Type> {
        if (template_parameters_.contains(words)) return {};
        const Symbol* symbol =
            scopes_.find_qualified(words.starts_with("struct ") ? words.substr(7) : words);
        return symbol && symbol->record ? symbol->record : scopes_.type_named(words);
    };
    auto declaration = stream_declaration(
        tokens_, first, is_parameter ? Place::parameter : Place::elsewhere, lookup);
    if (!declaration) return {};

    const bool is_typedef =
        tokens_.find(declaration->specifiers, "typedef") != declaration->specifiers.end;
    bool is_harmless = !has_labels_;
    for (std::size_t at = 0; at < declaration->declarators.size(); ++at) {
        Declaration::Declarator& declarator = declaration->declarators[at];
        const bool is_last = at + 1 == declaration->declarators.size();
        const Span rest{declarator.name + 1,
                        is_last ? declaration->end : declaration->declarators[at + 1].first - 1};
        if (!is_inert({rest.first + (tokens_[rest.first].is("=") ? 1 : 0), rest.end})) {
            is_harmless = false;
            ++epoch_;
        }
        scan(rest);
        recorder_.pending.uses.add(classify(tokens_, rest, scopes_).mentions);
        if (!binds) continue;
        recorder_.pending.declares[tokens_[declarator.name].text] = line_of(first);
        if (declarator.shape.is_empty() || !declarator.is_plain || is_typedef) {
            declare(declarator.name, symbol_beside_streams(*declaration, declarator, is_typedef));
            ++epoch_;
            continue;
        }
        declarator.stream = add_stream(*declaration, declarator, is_parameter);
        if (!is_inert(rest)) ++epoch_;
    }
    if (!is_harmless) end_run("the declaration", first);
    if (is_harmless) inert_declarations_.insert(first);
    if (!is_parameter) note_locals(*declaration);
    outline_.declarations.push_back(std::move(*declaration));
    return outline_.declarations.back().end;
}

int Walker::add_stream(const Declaration& declaration, const Declaration::Declarator& declarator,
                       bool is_parameter) {
    Stream stream{tokens_[declarator.name].text, element_of(declaration, declarator),
                  Stream::Home::elsewhere, function_};
    outline_.stream_scopes.push_back(
        {{declarator.name, scopes_.innermost().end}, scopes_.innermost().first});
    const bool is_automatic =
        context_ == Context::function && !tokens_[declaration.specifiers.first - 1].is("(") &&
        tokens_.find(declaration.specifiers, "static thread_local") == declaration.specifiers.end;
    if (is_parameter) stream.home = Stream::Home::parameter;
    stream.is_const =
        tokens_.find({declaration.specifiers.first, declarator.name}, "const") != declarator.name;
    stream.is_filled_by_host = !declarator.bounds.is_empty();
    stream.is_iterator = stream.is_filled_by_host && declaration.element;
    if ((declarator.creates || stream.is_filled_by_host) && is_automatic) {
        stream.home = Stream::Home::local;
        const Span extents{declarator.shape.first + 1, declarator.shape.end - 1};
        stream.shaping = extents.is_empty() ? Stream::Shaping::shapeless : Stream::Shaping::fixed;
        stream.shape = shape_of(extents);
    }
    if (stream.home != Stream::Home::local) {
        stream.escape(is_parameter ? "the caller can see it"
                                   : "its storage does not belong to this call of the function");
    }
    stream.may_be_rebound = stream.home == Stream::Home::elsewhere;
    const int number = static_cast<int>(program_.streams.size());
    program_.streams.push_back(std::move(stream));
    if (context_ == Context::function && !is_parameter) recorder_.add({stream::Declare{number}});
    declare(declarator.name, {.kind = Symbol::Kind::stream,
                              .stream = number,
                              .form = {Form::Kind::stream},
                              .is_parameter = is_parameter});
    return number;
}

int Walker::region_at(std::size_t token) const {
    const auto next = directives_.upper_bound(token);
    return static_cast<int>(next == directives_.end() ? tokens_.size() : next->first);
}

// Macros count by name too, because the C++ compiler may give them other values.
stream::Shape Walker::shape_of(Span extents) const {
    stream::Shape shape;
    for (const Span& extent : tokens_.split(extents))
        shape.extents.push_back(symbolic_value(tokens_, extent, scopes_));
    if (directive_in(extents.first, extents.end)) return shape;
    for (std::size_t at = extents.first; at < extents.end; ++at) {
        const Token& token = tokens_[at];
        shape.words.push_back(token.text);
        if (token.is_word()) shape.epoch = epoch_;
        const Expansion* macro =
            token.expansion < 0 ? nullptr : &input_->expansions[token.expansion];
        const bool starts_macro = macro && macro->first == at && macro->end <= extents.end;
        if (starts_macro) shape.words.emplace_back(sources_->text(macro->call));
        if (starts_macro || token.is_word()) shape.region = region_at(extents.first);
    }
    return shape;
}

PlainDeclaration Walker::declare_plain(Span span) {
    const std::optional<ir::Type> record = note_struct(span);
    PlainDeclaration declared =
        plain_declaration(tokens_, span, scopes_, context_ == Context::function, record);
    std::vector<std::size_t> constants;
    for (const auto& [token, symbol] : declared.names) {
        declare(token, symbol);
        if (context_ != Context::file || symbol.kind == Symbol::Kind::type) continue;
        if (declared.is_const && (declared.has_brook_type || declared.has_record) &&
            tokens_[span.end].is(";") && symbol.kind != Symbol::Kind::function &&
            (!tokens_[span.first].is("extern") || tokens_.find(span, "=") != span.end))
            constants.push_back(token);
    }
    for (const std::size_t token : constants) {
        Constant& constant = outline_.constants[add_global(token)] = {{span.first, span.end + 1}};
        constant.type_tokens = {span.first, declared.names[0].token};
        constant.own_tokens = {token, tokens_.end_of_item({token, span.end}, ",")};
        constant.names = names_in(constant.type_tokens);
        constant.names.keys.merge(names_in(constant.own_tokens).keys);
    }
    return declared;
}

void Walker::declare(std::size_t name, Symbol symbol) {
    const std::string& text = tokens_[name].text;
    if (symbol.kind == Symbol::Kind::function) return declare_function(name);
    // Old programs define uint and the like for themselves.
    if (symbol.kind == Symbol::Kind::type && !symbol.type && ir::type_named(text)) return;
    if (declared_otherwise_.contains(text) && symbol.form.kind == Form::Kind::number) {
        symbol.form = {};
        symbol.is_reference = symbol.kind != Symbol::Kind::type || !symbol.type;
    }
    if (symbol.is_reference) {
        const std::optional<std::size_t> word = only_word_given(tokens_, name);
        symbol.refers_to_parameter = word && names_parameter(*word);
    }
    symbol.token = name;
    symbol.key = context_ == Context::file ? add_global(name) : "";
    scopes_.declare(text, declared_.emplace_back(name, symbol).second);
    if (context_ != Context::file) return;
    if (symbol.kind == Symbol::Kind::type) {
        outline_.types[symbol.key] = symbol.record ? symbol.record : symbol.type;
    } else {
        outline_.variables.insert(text);
    }
}

void Walker::declare_function(std::size_t name) {
    const std::string& text = tokens_[name].text;
    outline_.function_names.insert(text);
    Symbol symbol{Symbol::Kind::function};
    if (const Symbol* earlier = scopes_.find(text)) {
        // A host function of a kernel's name overloads it.
        if (earlier->kind == Symbol::Kind::kernel) symbol.kind = earlier->kind;
        symbol.rivals = earlier->rivals;
    }
    const Span parameters = tokens_.inside(name + 1);
    const std::size_t count = tokens_.split(parameters).size();
    if (count < symbol.rivals.size() && tokens_.find(parameters, "<") != parameters.end) {
        symbol.rivals.set(count);
    }
    std::string signature;
    for (std::size_t at = parameters.first; at < parameters.end; ++at) {
        const bool is_name = tokens_[at].is_word() && tokens_[at - 1].is_word() &&
                             !scopes_.type_named(tokens_[at].text) &&
                             is_among(tokens_[at + 1].text, "< , )");
        if (!is_name) signature += tokens_[at].text + " ";
    }
    signatures_[text].insert(signature);
    symbol.token = name;
    scopes_.declare(text, symbol);
}

void Walker::enumeration(std::size_t key, std::size_t open) {
    const bool is_scoped = is_among(tokens_[key + 1].text, "class struct");
    const std::size_t name = after_attributes(tokens_, key + (is_scoped ? 2 : 1));
    const std::optional<ir::Type> type = enumeration_type(tokens_, key, scopes_);
    const Form form{Form::Kind::enumeration, 0, false, open};
    if (tokens_[name].is_word())
        declare(name, {.kind = Symbol::Kind::type, .type = type, .form = form});

    if (is_scoped) scopes_.open(tokens_.inside(open));
    Constant constant{{}, 0, type};
    std::vector<std::pair<std::string, Symbol>> members;
    for (const Span& part : tokens_.split(tokens_.inside(open))) {
        if (part.is_empty()) continue;
        if (tokens_[part.first + 1].is("=")) {
            const Span value{part.first + 2, part.end};
            constant = {value, 0, type, names_in(value), value};
        }
        Symbol symbol{.kind = Symbol::Kind::variable, .form = {Form::Kind::enumeration}};
        symbol.value =
            constant.tokens.is_empty() ? 0 : constant_value(tokens_, constant.tokens, scopes_);
        if (symbol.value > INT32_MAX - *constant.enumerator_steps) symbol.value.reset();
        if (symbol.value) *symbol.value += *constant.enumerator_steps;
        if (context_ == Context::file) {
            symbol.key = add_global(part.first, is_scoped ? tokens_[name].text + "::" : "");
            outline_.constants[symbol.key] = constant;
        }
        ++*constant.enumerator_steps;
        members.emplace_back(tokens_[part.first].text, symbol);
        is_scoped ? scopes_.declare(members.back().first, symbol) : declare(part.first, symbol);
    }
    if (!is_scoped) scopes_.open(tokens_.inside(open));
    for (const auto& [word, symbol] : members) scopes_.declare(word, symbol);
    scopes_.close_class({}, open, {});
}

} // namespace freshet::host
