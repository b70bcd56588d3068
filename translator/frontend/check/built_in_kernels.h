#pragma once

#include "frontend/check/file_scope.h"

namespace freshet::checking {

/// Adds the kernel that a call of a stream operator stands for. Throws InputError.
void add_kernel_for(const stream::Apply& call, FileScope& scope);

} // namespace freshet::checking
