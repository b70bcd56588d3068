#pragma once

#include "frontend/host/outline.h"
#include "frontend/syntax.h"
#include "ir/function.h"

namespace freshet {

/// Types the kernels and turns them into kernel IR, callees first. Reports an error for each
/// kernel that has one.
ir::Module check(const syntax::Unit& unit, const host::Outline& outline, Diagnostics& diagnostics,
                 bool is_checked);

} // namespace freshet
