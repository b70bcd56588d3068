// The macros of one translation. A definition outlives its #undef, so that a call that is still
// open, and #pragma push_macro, can simply point at it.
#pragma once

#include "frontend/preprocess/macro.h"

#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace freshet::preprocessing {

/// Whether it is __FILE__ or __LINE__, which have no body and cannot be changed.
bool is_built_in(std::string_view name);

class MacroTable {
public:
    explicit MacroTable(Sources& sources);

    /// Replaces any macro of that name. The tokens of its body lose their range and get a spelling.
    void define(Macro macro);
    /// `macro` came from find().
    void restore(const Macro& macro) { by_name_[macro.name] = &macro; }
    void undefine(std::string_view name);
    /// Null if there is none.
    [[nodiscard]] const Macro* find(std::string_view name) const;
    [[nodiscard]] bool is_defined(std::string_view name) const {
        return name == "__has_include" || find(name) != nullptr;
    }

    /// Notes that a skipped branch defines it.
    void doubt(const std::string& name) { doubtful_.insert(name); }
    [[nodiscard]] bool is_doubtful(const std::string& name) const {
        return doubtful_.contains(name);
    }

    /// Counts tokens that an expansion handled. Throws InputError once all together are too many.
    void spend(std::size_t tokens, Location at);
    [[nodiscard]] const Sources& sources() const { return *sources_; }

private:
    void add_spellings(std::vector<BodyPart>& parts, const std::string& name);

    Sources* sources_;
    std::deque<Macro> definitions_;
    std::unordered_map<std::string_view, const Macro*> by_name_;
    std::unordered_set<std::string> doubtful_;
    std::size_t spent_ = 0;
};

} // namespace freshet::preprocessing
