// A generated header cannot include the user's definition of a struct, so it has a copy. The C++
// compiler compares the two, field by field.
#pragma once

#include "frontend/check/check.h"
#include "graph/plan.h"

namespace freshet::emit {

/// The definitions of those that kernels take, or use.
std::string struct_twins(const graph::Plan& plan, std::span<const Assumption> assumptions,
                         const host::Outline& outline);

} // namespace freshet::emit
