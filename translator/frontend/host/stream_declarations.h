// Recognises `float a<10>` among C++ tokens. Two words and a `<` make no expression, so this
// needs no context, and works in branches that the preprocessor skipped.
#pragma once

#include "frontend/host/tokens.h"

#include <functional>

namespace freshet::host {

/// Gives the element type that some words name, if they name one.
using TypeLookup = std::function<std::optional<ir::Type>(const std::string&)>;

enum class Place : std::uint8_t { elsewhere, parameter };

/// Whether a type such as `unsigned int4`, which is Brook+'s other name for uint4, starts here.
bool is_unsigned_vector(const Tokens& tokens, std::size_t at);

/// The declaration that starts at `first`, if it declares a stream. Throws InputError.
std::optional<Declaration> stream_declaration(const Tokens& tokens, std::size_t first, Place place,
                                              const TypeLookup& lookup);

/// All that can be made out in a skipped branch.
std::vector<Declaration> stream_declarations_in(const Tokens& tokens, const Outline& outline);

} // namespace freshet::host
