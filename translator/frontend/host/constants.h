// The integers in host code that are known when translating.
#pragma once

#include "frontend/host/scopes.h"

namespace freshet::host {

/// Of an expression of literals, const integers and enumerators, if it fits an int.
std::optional<int> constant_value(const Tokens& tokens, Span span, const Scopes& scopes);
std::optional<std::int64_t> wide_constant_value(const Tokens& tokens, Span span,
                                                const Scopes& scopes);

/// The same with integer variables too, by their names. Null for any other expression.
ir::Expr symbolic_value(const Tokens& tokens, Span span, const Scopes& scopes);

} // namespace freshet::host
