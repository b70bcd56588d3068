// Follows streams through what the walk over host code cannot see in one pass.
#pragma once

#include "frontend/host/outline.h"

namespace freshet::host {

/// Where the C++ compiler might see words that are not among the tokens. A span's end counts.
class HiddenWords {
public:
    HiddenWords(const Preprocessed& input, const Sources& sources);

    /// In a skipped branch, or an argument that a macro drops.
    [[nodiscard]] bool is_in_code(const std::string& word, Span span) const;
    /// In a #pragma, or as the name of a #define or #undef.
    [[nodiscard]] bool is_in_directive(const std::string& word, Span span) const;
    [[nodiscard]] bool may_name(const std::string& word, Span span) const {
        return is_in_code(word, span) || is_in_directive(word, span);
    }
    /// Whether a word that some macro uses may be defined here.
    [[nodiscard]] bool may_change_macros(Span span) const;

private:
    /// For each word, the tokens that it stands before.
    using Places = std::map<std::string, std::set<std::size_t>, std::less<>>;

    Places in_code_;
    Places in_directives_;
    std::set<std::size_t> macro_changes_;
};

/// Marks the streams and kernels that skipped branches and macros name.
void note_hidden_mentions(Outline& outline, const Preprocessed& input, const HiddenWords& hidden);

} // namespace freshet::host
