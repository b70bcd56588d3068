#include "frontend/host/scopes.h"

#include <algorithm>
#include <ranges>

namespace freshet::host {
namespace {

// Every lookup goes through these.
constexpr std::size_t most_entered = 32;

} // namespace

void Scopes::close() {
    for (const std::string& name : open_.back().names) meanings_[name].pop_back();
    while (!entered_.empty() && entered_.back().depth == open_.size()) entered_.pop_back();
    if (!spaces_.empty() && spaces_.back().depth == open_.size()) spaces_.pop_back();
    open_.pop_back();
}

void Scopes::open_namespace(const std::string& name, std::size_t brace, Span inside) {
    const Symbol* earlier = find_own(name);
    if (earlier && earlier->kind == Symbol::Kind::space) {
        brace = earlier->form.owner;
    } else {
        declare(name, {.kind = Symbol::Kind::space, .form = {.owner = brace}});
    }
    open(inside);
    spaces_.push_back({name, brace, depth()});
    owners_.try_emplace(brace);
    enter(brace);
}

void Scopes::close_namespace() {
    Owner& owner = owners_[spaces_.back().brace];
    for (const std::string& member : open_.back().names) {
        const Symbol symbol = *find_own(member);
        const bool is_new = owner.members.insert_or_assign(member, symbol).second;
        const auto [known, is_first] = in_namespaces_.try_emplace(member, symbol);
        if (is_new && !is_first) known->second = {};
    }
    close();
}

std::string Scopes::path() const {
    std::string text;
    for (const Space& each : spaces_) text += each.name + "::";
    return text;
}

void Scopes::close_class(const std::string& name, std::size_t brace,
                         std::vector<std::size_t> bases) {
    Owner owner{{}, std::move(bases), true};
    for (const std::string& member : open_.back().names) owner.members[member] = *find_own(member);
    close();
    owners_[brace] = std::move(owner);
    classes_[name] = brace;
}

std::size_t Scopes::owner_named(const std::string& word) const {
    if (const Symbol* symbol = find(word); symbol && symbol->form.owner != 0)
        return symbol->form.owner;
    const auto found = classes_.find(word);
    return found == classes_.end() ? 0 : found->second;
}

std::vector<std::size_t> Scopes::with_bases(std::size_t owner) const {
    std::vector<std::size_t> all{owner};
    for (std::size_t at = 0; at < all.size(); ++at) {
        const auto found = owners_.find(all[at]);
        if (found == owners_.end()) continue;
        for (const std::size_t base : found->second.bases) {
            if (all.size() < most_entered && std::ranges::count(all, base) == 0)
                all.push_back(base);
        }
    }
    return all;
}

void Scopes::enter(std::size_t owner) {
    const std::vector<std::size_t> all = with_bases(owner);
    for (const std::size_t each : std::views::reverse(all)) {
        if (entered_.size() < most_entered) entered_.push_back({open_.size(), each});
    }
}

void Scopes::nominate(std::size_t space) {
    const auto is_here = [&](const Entry& each) { return each.owner == space; };
    if (!spaces_.empty() && spaces_.back().depth == depth())
        owners_[spaces_.back().brace].bases.push_back(space);
    if (std::ranges::none_of(entered_, is_here)) enter(space);
}

void Scopes::declare(const std::string& name, Symbol symbol) {
    meanings_[name].push_back({open_.size(), std::move(symbol)});
    open_.back().names.push_back(name);
}

std::pair<const Symbol*, std::size_t> Scopes::look_up(const std::string& name) const {
    const auto found = meanings_.find(name);
    const Meaning* own =
        found == meanings_.end() || found->second.empty() ? nullptr : &found->second.back();
    for (const auto& [depth, brace] : std::views::reverse(entered_)) {
        if (own && own->depth >= depth) break;
        const auto owner = owners_.find(brace);
        if (owner == owners_.end()) continue;
        const auto member = owner->second.members.find(name);
        if (member != owner->second.members.end()) return {&member->second, depth};
    }
    return {own ? &own->symbol : nullptr, own ? own->depth : 0};
}

const Symbol* Scopes::find_visible(const std::string& name) const { return look_up(name).first; }

const Symbol* Scopes::find(const std::string& name) const {
    if (const Symbol* visible = find_visible(name)) return visible;
    const auto elsewhere = in_namespaces_.find(name);
    return elsewhere == in_namespaces_.end() ? nullptr : &elsewhere->second;
}

const Symbol* Scopes::find_surely(const std::string& name) const {
    const auto [symbol, found_at] = look_up(name);
    for (const Entry& each : entered_) {
        if (each.owner == 0 && each.depth > found_at) return nullptr;
    }
    return symbol;
}

const Symbol* Scopes::find_own(const std::string& name) const {
    const auto found = meanings_.find(name);
    if (found != meanings_.end() && !found->second.empty() && found->second.back().depth == depth())
        return &found->second.back().symbol;
    if (spaces_.empty() || spaces_.back().depth != depth()) return nullptr;
    const auto& members = owners_.at(spaces_.back().brace).members;
    return members.contains(name) ? &members.at(name) : nullptr;
}

const Symbol* Scopes::member(std::size_t owner, const std::string& name) const {
    // A namespace that is open has not handed its latest members over yet.
    const auto open = std::ranges::find(spaces_, owner, &Space::brace);
    const auto meanings = meanings_.find(name);
    if ((owner == 0 || open != spaces_.end()) && meanings != meanings_.end()) {
        for (const Meaning& each : std::views::reverse(meanings->second)) {
            if (each.depth == (owner == 0 ? 1 : open->depth)) return &each.symbol;
        }
    }
    for (const std::size_t each : with_bases(owner)) {
        const auto found = owners_.find(each);
        if (found != owners_.end() && found->second.members.contains(name))
            return &found->second.members.at(name);
    }
    return nullptr;
}

const Symbol* Scopes::own_member(const std::string& name) const {
    if (const auto meanings = meanings_.find(name); meanings != meanings_.end()) {
        for (const Meaning& each : std::views::reverse(meanings->second)) {
            if (open_[each.depth - 1].is_class) return &each.symbol;
        }
    }
    for (const Entry& each : std::views::reverse(entered_)) {
        const auto owner = owners_.find(each.owner);
        if (owner != owners_.end() && owner->second.is_class &&
            owner->second.members.contains(name))
            return &owner->second.members.at(name);
    }
    return nullptr;
}

const Symbol* Scopes::find_qualified(const std::string& words) const {
    if (words.find("::") == std::string::npos) return find(words);
    if (words.find_first_of("<(*&") != std::string::npos) return nullptr;
    const Symbol* symbol = nullptr;
    for (const std::string_view word : words_in(words)) {
        const std::string name(word);
        if (symbol) {
            symbol = symbol->form.owner == 0 ? nullptr : member(symbol->form.owner, name);
        } else {
            symbol = words.starts_with("::") ? member(0, name) : find_visible(name);
        }
        if (!symbol) break;
    }
    return symbol;
}

bool Scopes::is(const std::string& name, Symbol::Kind kind) const {
    const Symbol* symbol = find(name);
    return symbol && symbol->kind == kind;
}

std::optional<ir::Type> Scopes::type_named(const std::string& words) const {
    constexpr std::string_view standard = "std :: ";
    if (words.starts_with(standard) && words.ends_with("_t"))
        return ir::type_named(words.substr(standard.size()));
    const Symbol* symbol = find_qualified(words);
    return symbol ? symbol->type : ir::type_named(words);
}

} // namespace freshet::host
