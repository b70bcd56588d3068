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

    /// These tokens are copies of others. With their edits, they replace `call` after a `heading`.
    void transplant(host::Span span, Range call, std::string heading) {
        transplants_.push_back({span, call, std::move(heading)});
    }

    /// The tokens as the user wrote them, on one line and without comments.
    [[nodiscard]] std::string spelling(host::Span span) const;
    /// Where a token stands in the text: the whole call, if a macro gave it.
    [[nodiscard]] Range range(std::size_t token) const;

    void apply(SourceEdits& source) const;

private:
    enum class Place : std::uint8_t { before, over, after };

    struct Edit {
        host::Span span;
        std::string text;
        Place place;
    };

    struct Transplant {
        host::Span span;
        Range call;
        std::string heading;
    };
    /// What becomes of a token that is written out anew.
    struct Piece {
        std::string before;
        std::optional<std::string> over;
        std::string after;
    };

    [[nodiscard]] bool is_transplanted(std::size_t token) const;
    [[nodiscard]] std::string text_of(const Transplant& transplant, const std::set<int>& opened,
                                      std::map<std::size_t, Piece>& pieces) const;
    [[nodiscard]] std::set<int> opened_expansions() const;
    [[nodiscard]] std::string text_of(std::size_t token) const;
    [[nodiscard]] std::string space_before(std::size_t token) const;

    const Preprocessed* input_;
    const Sources* sources_;
    const HostMacros* macros_;
    std::vector<Edit> edits_;
    std::vector<Transplant> transplants_; ///< in order
};

} // namespace freshet::emit
