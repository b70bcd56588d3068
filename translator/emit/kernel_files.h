// The text around the kernels in each target's file.
#pragma once

#include "emit/listing.h"
#include "emit/target.h"
#include "emit/unit.h"
#include "ir/function.h"

namespace freshet::emit {

/// `module` has been scheduled and legalized for the target.
Listing kernel_file(const ir::Module& module, Target target, const Unit& unit);

/// The CPU's kernels, to stand before the host code of a file that declares `outer_names` in its
/// own namespace. The host code's macros then cannot reach them, and they leave its macros alone.
std::string embedded_cpu_kernels(const ir::Module& module, const Unit& unit,
                                 const std::vector<std::string>& outer_names);

} // namespace freshet::emit
