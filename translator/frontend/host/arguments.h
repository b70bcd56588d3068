// What can be told of a host expression from its tokens.
#pragma once

#include "frontend/host/plain_expressions.h"

namespace freshet::host {

Argument classify(const Tokens& tokens, Span span, const Scopes& scopes);

} // namespace freshet::host
