// A kernel runs no constructor: it gives a struct's fields the values of a list, in order, and
// zeros. Most constructors of plain structs do just that. This finds the others.
#pragma once

#include "frontend/host/tokens.h"

namespace freshet::host {

/// As in Struct. Each constructor starts at its name, and `members` declare the fields.
std::set<std::size_t> computing_constructors(const Tokens& tokens,
                                             const std::vector<Span>& constructors,
                                             const std::vector<Span>& members);

} // namespace freshet::host
