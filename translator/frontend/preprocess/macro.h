// Reads what follows a #define. Parameters and operators are resolved here, once, so that a call
// only has to walk a list.
#pragma once

#include "frontend/preprocess/scanner.h"

#include <span>

namespace freshet::preprocessing {

using TokenSpan = std::span<const Token>;

/// One operand of a macro's body, with the `##` and the `#` that stand before it.
struct BodyPart {
    enum class Kind : std::uint8_t { token, parameter, va_opt };

    Kind kind = Kind::token;
    bool is_pasted = false; ///< onto the part before
    bool is_stringized = false;
    Token token;
    std::size_t parameter = 0;
    std::vector<BodyPart> contents; ///< of a __VA_OPT__
};

struct Macro {
    std::string name;
    bool has_parameters = false;
    bool is_variadic = false;
    std::size_t parameter_count = 0; ///< the `...` counts as one
    std::vector<BodyPart> body;
    /// The tokens of the definition, with a line for each.
    std::string text;

    /// Whether the two differ in nothing but spacing.
    [[nodiscard]] bool is_like(const Macro& other) const {
        return has_parameters == other.has_parameters && text == other.text;
    }
};

/// Throws InputError, at `directive` if there is no token to blame.
Macro parse_macro(TokenSpan definition, Location directive);

/// The index of the parenthesis that closes the one at `open`, or else the size.
std::size_t closing_parenthesis(TokenSpan tokens, std::size_t open);

/// The words of the body that are not parameters. It refuses nothing, since a definition in a
/// skipped branch need not be well formed.
std::vector<std::string> free_words(TokenSpan definition);

} // namespace freshet::preprocessing
