// C's preprocessor, keeping track of where everything came from, because host code is later
// copied from the original text and not from the tokens.
#pragma once

#include "support/diagnostics.h"
#include "support/options.h"

#include <cstdint>
#include <set>

namespace freshet {

struct Token {
    enum class Kind : std::uint8_t { word, number, character, string, punctuation };

    Kind kind = Kind::punctuation;
    std::size_t lexer_type = 0; ///< of grammar/BrookLexer.g4
    /// Digit separators are gone, and a raw string is respelt.
    std::string text;
    /// Where the user wrote it. For a token out of a macro's body, the whole outermost call.
    Range range;
    /// The outermost macro call that gave it, or -1. A macro's arguments count as given by it.
    int expansion = -1;
    /// Whether space or a comment came before it, which decides what `#` and #define make of it.
    bool after_space = false;
    int spelling = -1; ///< as in Location

    [[nodiscard]] bool is(std::string_view spelling) const { return text == spelling; }
    [[nodiscard]] bool is_word() const { return kind == Kind::word; }
    [[nodiscard]] Location location() const { return {range.file, range.begin, spelling}; }
};

/// A macro call that no other encloses, and the tokens from `first` up to `end` that it gave.
struct Expansion {
    std::string name;
    bool has_arguments = false;
    Range call;
    std::size_t first = 0;
    std::size_t end = 0;
    bool has_pragma = false; ///< a _Pragma, which gave no tokens
    /// The macros that it used and that a skipped branch defines too.
    std::set<std::string> doubtful = {};

    /// Whether the C++ compiler may make something else of the call than its tokens.
    [[nodiscard]] bool may_differ() const { return has_pragma || !doubtful.empty(); }
};

/// A directive that was obeyed. The #if, #elif, #else and #endif around a skipped branch count.
struct Directive {
    std::string name; ///< "define", "if", "include", "pragma", ...
    Range range;      ///< from the # to the end of the last line, without the newline
    std::size_t next_token = 0;
    /// If it is an #include that was read. A file that #pragma once or its include guard keeps
    /// from being read again is added as an empty one.
    int included_file = -1;
};

/// The lines of a branch that was not taken, between two obeyed directives.
struct SkippedBranch {
    Range range;
    std::size_t next_token = 0;
    std::vector<Token> tokens;          ///< unexpanded, and without those of any directives inside
    std::set<std::string> defined = {}; ///< the macros that those define
};

/// Every list is in the order that the text was read.
struct Preprocessed {
    std::vector<Token> tokens;
    std::vector<Expansion> expansions; ///< those that gave no tokens too
    std::vector<Directive> directives;
    std::vector<SkippedBranch> skipped;
    std::vector<Range> comments; ///< outside directives and skipped branches
    /// The words in every #define body, skipped ones too, other than the macro's parameters.
    std::set<std::string, std::less<>> words_in_macro_bodies;
};

/// Preprocesses file 0 of `sources`, adding the files that it includes. Throws InputError for a
/// mistake that it cannot read past, and reports any other.
///
/// Only __FRESHET__, __cplusplus, __FILE__, __LINE__, _Pragma and the -D options are predefined.
/// System headers are never opened. A quoted include that is not found is left to the C++ compiler,
/// unless it is a .br, .bri, .brh or .brhi file. #error is left to the C++ compiler too, which may
/// take another branch.
Preprocessed preprocess(Sources& sources, const Options& options, Diagnostics& diagnostics);

/// The tokens, with a line for each statement.
std::string to_text(const Preprocessed& input);

} // namespace freshet
