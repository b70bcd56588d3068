// Finds the structs that kernels might use. They are parsed only if one does.
#include "frontend/host/attributes.h"
#include "frontend/host/constructors.h"
#include "frontend/host/walker.h"

namespace freshet::host {
namespace {

std::size_t end_of_function(const Tokens& tokens, Span rest) {
    // A constructor's initialisers may have braces of their own.
    do {
        const std::size_t last = tokens.find(rest, "; {");
        rest.first = tokens.after(last);
        if (tokens[last].is(";")) break;
    } while (rest.first < rest.end && is_among(tokens[rest.first].text, ", {"));
    return rest.first;
}

/// The parts of `struct Tag {...} first`. Attributes may stand between them.
struct Head {
    Head(const Tokens& tokens, std::size_t first) : key(first) {
        while (is_among(tokens[key].text, "typedef static const")) ++key;
        key = after_attributes(tokens, key);
        is_record = is_among(tokens[key].text, "struct class union");
        open = after_attributes(tokens, key + 1);
        if (tokens[open].is_word()) tag = open++;
        if (tokens[open].is("final") && is_among(tokens[open + 1].text, "{ :")) ++open;
        defines = is_among(tokens[open].text, "{ :");
        declarator = after_attributes(tokens, tokens.after(open));
    }

    std::size_t key;
    std::optional<std::size_t> tag;
    std::size_t open = 0;
    std::size_t declarator = 0;
    bool is_record = false;
    bool defines = false;
};

/// Whether an attribute in the declaration may move what it declares.
bool sets_layout(const Tokens& tokens, std::size_t first) {
    for (std::size_t at = first; at < tokens.size() && !tokens[at].is(";"); at = tokens.after(at)) {
        for (const std::size_t end = after_attributes(tokens, at); at < end; ++at) {
            if (is_among(tokens[at].text,
                         "align aligned __aligned__ alignas _Alignas packed __packed__"))
                return true;
        }
        if (tokens[at].is(";")) break;
    }
    return false;
}

class Definitions {
public:
    Definitions(const Tokens& tokens, Outline& outline, const Names& names)
        : tokens_(&tokens), outline_(&outline), names_(&names) {}

    void add(const std::string& name, const Head& head) {
        const Tokens& tokens = *tokens_;
        Struct& found = outline_->structs[name];
        const bool is_second = !found.tokens.is_empty();
        found = {{head.key, tokens.after(head.open)}, {}, {}, *names_};
        if (tokens[head.open].is("{")) find_members(name, head, found);
        if (tokens[head.open].is(":")) found.obstacle = "it has a base class";
        if (tokens[head.key].is("union")) found.obstacle = "it is a union";
        if (is_second) found.obstacle = "it is defined twice";
    }

private:
    void find_members(const std::string& owner, const Head& head, Struct& found) {
        const Tokens& tokens = *tokens_;
        Span body = tokens.inside(head.open);
        bool is_public = !tokens[head.key].is("class");
        std::vector<Span> constructors;
        while (body.first < body.end) {
            const std::size_t at = body.first;
            const std::size_t mark = first_mark(body);
            if (tokens[mark].is("virtual")) found.obstacle = "it has virtual functions";
            if (tokens[at + 1].is(":") && is_among(tokens[at].text, "public private protected")) {
                is_public = tokens[at].is("public");
                body.first += 2;
            } else if (is_among(tokens[mark].text, "( operator virtual") ||
                       tokens[at].is("template")) {
                body.first = end_of_function(tokens, body);
                if (head.tag && tokens[mark - 1].is(tokens[*head.tag].text) &&
                    !tokens[mark - 2].is("~"))
                    constructors.push_back({mark - 1, body.first});
            } else {
                body.first = tokens.find(body, ";") + 1;
                const std::size_t members = found.members.size();
                add_member(owner, {at, body.first}, found);
                found.has_private_data |= !is_public && found.members.size() > members;
            }
        }
        found.computing_constructors = computing_constructors(tokens, constructors, found.members);
    }

    /// The first token that tells data from a function.
    [[nodiscard]] std::size_t first_mark(Span rest) const {
        for (;;) {
            const std::size_t mark = tokens_->find(rest, "( = ; { operator virtual");
            if (mark == rest.end || !opens_attribute((*tokens_)[mark - 1], (*tokens_)[mark]))
                return mark;
            rest.first = tokens_->after(mark);
        }
    }

    void add_member(const std::string& owner, Span member, Struct& found) {
        const Tokens& tokens = *tokens_;
        if (is_among(tokens[member.first].text, "; static constexpr inline using typedef friend"))
            return hide_names(owner, member, found);
        const Head head(tokens, member.first);
        if (tokens[head.key].is("enum")) hide_names(owner, member, found);
        const bool has_declarator = tokens[head.declarator].is_word();
        if (head.is_record && head.defines && (head.tag || has_declarator)) add_inner(owner, head);
        if (tokens[head.open].is("{") && tokens[head.declarator].is(";")) {
            if (head.is_record && !head.tag) found.obstacle = "it has a member with no name";
            if (head.is_record || tokens[head.key].is("enum")) return;
        }
        // The check of a struct's size would not notice every field that moves.
        const auto* type = outline_->struct_named(
            names_->key_of(tokens[head.tag && head.is_record ? *head.tag : head.key].text));
        if (sets_layout(tokens, member.first) || (type && !type->second.tokens.is_empty() &&
                                                  sets_layout(tokens, type->second.tokens.first))) {
            found.obstacle = "an attribute aligns or packs one of its fields";
        }
        found.members.push_back(member);
        // In a default value, a field hides a constant of its name.
        for (std::size_t at = member.first; at < member.end; at = tokens.after(at)) {
            const std::string& word = tokens[at].text;
            const bool is_field = is_among(tokens[at + 1].text, "= ; , [ {") &&
                                  tokens[at - 1].kind != Token::Kind::punctuation;
            if ((is_field || tokens[at - 1].is(",")) &&
                outline_->constants.contains(found.names.key_of(word)))
                found.names.keys[word] = fmt::format("{}::{}", owner, word);
        }
    }

    /// Kernels do not know a struct's own constants and types, and must not take others for them.
    void hide_names(const std::string& owner, Span member, Struct& found) const {
        const Tokens& tokens = *tokens_;
        const bool is_enumeration = tokens[member.first].is("enum");
        for (std::size_t at = member.first; at < member.end; ++at) {
            const std::string& before = tokens[at - 1].text;
            const bool is_declared = is_enumeration
                                         ? is_among(before, "enum class { ,")
                                         : is_among(tokens[at + 1].text, "= ; [ {") &&
                                               tokens.find({member.first, at}, "=") == at;
            if (is_declared && found.names.sees(tokens[at].text))
                found.names.keys[tokens[at].text] = owner + "::" + tokens[at].text;
        }
    }

    /// Kernels know it by its tag alone, as C does, unless that has another meaning.
    void add_inner(const std::string& owner, const Head& head) {
        const std::string& own = (*tokens_)[head.tag.value_or(head.declarator)].text;
        const std::string name = owner + "::" + own;
        const ir::Type type = ir::record_type({name, {}, ir::Record::Kind::users});
        outline_->types[name] = type;
        if (head.tag && !ir::type_named(own) && !outline_->variables.contains(own)) {
            const auto [known, is_new] = outline_->types.try_emplace(own, type);
            if (!is_new && known->second && name_of(*known->second).ends_with("::" + own))
                known->second.reset();
        }
        add(name, head);
    }

    const Tokens* tokens_;
    Outline* outline_;
    const Names* names_;
};

} // namespace

const std::pair<const std::string, Struct>* Outline::struct_named(const std::string& word) const {
    const auto type = types.find(word);
    if (type == types.end() || !type->second) return nullptr;
    const auto found = structs.find(name_of(*type->second));
    return found == structs.end() || !type->second->record ? nullptr : &*found;
}

std::optional<ir::Type> Walker::note_struct(Span declaration) {
    const Head head(tokens_, declaration.first);
    if (context_ != Context::file || !head.is_record) return {};
    const bool has_alias =
        tokens_[declaration.first].is("typedef") && tokens_[head.open].is("{") &&
        tokens_[head.declarator].is_word() &&
        is_among(tokens_[after_attributes(tokens_, head.declarator + 1)].text, ", ;");
    if (!head.tag && !has_alias) return {};
    // Old programs define float2 and the like for themselves.
    const std::size_t name = has_alias ? head.declarator : *head.tag;
    if (ir::type_named(tokens_[name].text)) return {};

    // A definition, or `struct Tag;`, makes a new type in its own namespace.
    const bool is_own = head.defines || tokens_[head.open].is(";");
    const std::string& tag = tokens_[head.tag.value_or(name)].text;
    const Symbol* known = !head.tag ? nullptr : is_own ? scopes_.find_own(tag) : scopes_.find(tag);
    if (known && known->record && !head.defines) return known->record;
    std::optional<ir::Type> type = known ? known->record : std::nullopt;
    if (!type) type = ir::record_type({add_global(name), {}, ir::Record::Kind::users});
    if (head.tag) declare(*head.tag, {Symbol::Kind::type, none, {}, type});

    outline_.structs.try_emplace(name_of(*type));
    if (head.defines) {
        const Names names = names_in({head.key, tokens_.after(head.open)});
        Definitions(tokens_, outline_, names).add(name_of(*type), head);
    }
    return type;
}

} // namespace freshet::host
