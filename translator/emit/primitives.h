// What schedules call, and the kernel IR cannot express. The CPU's are in freshet/cpu_kernel.h.
#pragma once

#include "emit/names.h"
#include "emit/target.h"

namespace freshet::emit {

/// The definitions of those that the contents use.
std::string primitives_for(const Contents& contents, Target target);
/// For the library of CUDA or HIP.
std::string all_primitives(Target target);

} // namespace freshet::emit
