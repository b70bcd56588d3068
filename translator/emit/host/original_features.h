// What the original compilers offered, and a program may not or should not use here.
#pragma once

#include "frontend/host/outline.h"

namespace freshet::emit {

/// Reports host code that uses BrookGPU's write masks, write queries or graphics interop.
void refuse_graphics(const Preprocessed& input, const host::Outline& outline,
                     Diagnostics& diagnostics);

/// streamScatterOp gathers, which only a program for an original interface can mean.
void report_scatter_ops(const host::Outline& outline, Api api, Diagnostics& diagnostics);

} // namespace freshet::emit
