// Edits in terms of tokens. A macro call stays as the user wrote it unless an edit reaches inside
// what it gave, and directives stay even if the tokens around them go.
#pragma once

#include "emit/host/host_macros.h"
#include "emit/host/source_edits.h"
#include "frontend/host/outline.h"

namespace freshet::emit {

class TokenEdits {
public:
    TokenEdits(const Preprocessed& input, const Sources& sources, const HostMacros& macros)
        : input_(&input), sources_(&sources), macros_(&macros) {}

    [[nodiscard]] const HostMacros& macros() const { return *macros_; }

    void replace(host::Span span, const std::string& text) {
        edits_.push_back({span, macros_->shield_qualified(text), Place::over});
    }
    void insert_before(std::size_t token, const std::string& text) {
        edits_.push_back({{token, token + 1}, macros_->shield_qualified(text), Place::before});
    }
    void insert_after(std::size_t token, const std::string& text) {
        edits_.push_back({{token, token + 1}, macros_->shield_qualified(text), Place::after});
    }

    /// The same, in place of all other edits of these tokens. The text is left as it is.
    void replace_whole(host::Span span, std::string text) {
        wholes_.emplace(span.first, Edit{span, std::move(text), Place::over});
    }

    /// For a copy of some of the tokens, in which words have new names. It has no edits yet.
    [[nodiscard]] TokenEdits for_copy(const stream::Renaming& names) const;
    /// The text of such a copy, with a line for each statement.
    [[nodiscard]] std::string edited(host::Span span) const;

    /// The tokens as the user wrote them, on one line and without comments.
    [[nodiscard]] std::string spelling(host::Span span) const;
    /// Where a token stands in the text: the whole call, if a macro gave it.
    [[nodiscard]] Range range(std::size_t token) const;

    /// The macro calls that are written out, because an edit reaches inside them.
    [[nodiscard]] std::set<int> opened_expansions() const;
    void apply(SourceEdits& source) const;

private:
    enum class Place : std::uint8_t { before, over, after };

    struct Edit {
        host::Span span;
        std::string text;
        Place place;
    };

    /// What becomes of a token that is written out anew.
    struct Piece {
        std::string before;
        std::optional<std::string> over;
        std::string after;
    };

    [[nodiscard]] std::vector<const Edit*> edits_in_force() const;
    [[nodiscard]] std::string text_of(std::size_t token) const;
    [[nodiscard]] std::string space_before(std::size_t token) const;

    const Preprocessed* input_;
    const Sources* sources_;
    const HostMacros* macros_;
    std::vector<Edit> edits_;
    std::map<std::size_t, Edit> wholes_; ///< by their first tokens
    const stream::Renaming* names_ = nullptr;
};

} // namespace freshet::emit
