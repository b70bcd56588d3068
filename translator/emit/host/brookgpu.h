// Kernels as BrookGPU's callers declare them: global functions on brook::stream.
#pragma once

#include "emit/host/rewrites.h"

namespace freshet::emit::brookgpu {

/// What stands in the kernel's place, after the structs that it uses. Constants go by reference.
std::string functions(const HostCode& code, const graph::Launcher& launcher);

/// Older callers declare constants by value. These come after the host code, whose calls they would
/// make ambiguous.
std::string by_value_functions(const HostCode& code);

} // namespace freshet::emit::brookgpu
