// The text around the kernels in each target's file.
#pragma once

#include "emit/listing.h"
#include "emit/target.h"
#include "emit/unit.h"
#include "ir/function.h"

namespace freshet::emit {

/// `module` has been scheduled and legalized for the target.
Listing kernel_file(const ir::Module& module, Target target, const Unit& unit);

/// The CPU's kernels, to stand first in a file whose wider copies leave out all the rest.
std::string embedded_cpu_kernels(const ir::Module& module, const Unit& unit);

} // namespace freshet::emit
