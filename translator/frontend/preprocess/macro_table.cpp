#include "frontend/preprocess/macro_table.h"

#include "support/limits.h"

namespace freshet::preprocessing {
namespace {

// A token is handled again by each call around it, so a file may spend more than it may keep.
constexpr std::size_t most_spent_on_all = 8 * limits::tokens;
// Every token of a body keeps a copy of the name, for the notes of messages.
constexpr std::size_t longest_name_in_note = 256;

} // namespace

bool is_built_in(std::string_view name) { return name == "__FILE__" || name == "__LINE__"; }

MacroTable::MacroTable(Sources& sources) : sources_(&sources) {
    for (const char* name : {"__FILE__", "__LINE__"})
        restore(definitions_.emplace_back(parse_macro(scan(name), {})));
}

void MacroTable::define(Macro macro) {
    if (is_built_in(macro.name)) return;
    add_spellings(macro.body, macro.name.substr(0, longest_name_in_note));
    restore(definitions_.emplace_back(std::move(macro)));
}

void MacroTable::undefine(std::string_view name) {
    if (!is_built_in(name)) by_name_.erase(name);
}

const Macro* MacroTable::find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
}

void MacroTable::spend(std::size_t tokens, Location at) {
    spent_ += tokens;
    if (spent_ <= most_spent_on_all) return;
    fail(at, "macro-limit", "the macros up to here take more than the limit of {} tokens to expand",
         most_spent_on_all);
}

void MacroTable::add_spellings(std::vector<BodyPart>& parts, const std::string& name) {
    for (BodyPart& part : parts) {
        part.token.spelling = sources_->add_spelling({name, part.token.location()});
        part.token.range = {};
        add_spellings(part.contents, name);
    }
}

} // namespace freshet::preprocessing
