// What can be told of a host expression from its tokens.
#pragma once

#include "frontend/host/plain_expressions.h"

namespace freshet::host {

struct Argument : stream::Argument {
    Span tokens;
    bool is_object = false; ///< of a class, which may have conversions
};

/// What an expression is, and what evaluating it may do.
Argument classify(const Tokens& tokens, Span span, const Scopes& scopes);

/// Adds what only an operation's argument needs: its text, its place and its value.
stream::Argument described(const Argument& argument, const Tokens& tokens, const Scopes& scopes);

} // namespace freshet::host
