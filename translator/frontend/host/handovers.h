// Finds which streams the calls of a host function give to its parameters.
#pragma once

#include "frontend/host/tokens.h"

namespace freshet::host {

/// By the token that names the function: the stream that each argument is, or none. A prototype has
/// no arguments.
using FunctionCalls = std::map<std::size_t, std::vector<int>>;

std::vector<stream::Handover> find_handovers(const Outline& outline, const Tokens& tokens,
                                             const FunctionCalls& calls);

} // namespace freshet::host
