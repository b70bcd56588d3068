// Rewrites that leave only what one target's language has. Each has a file of its name.
#pragma once

#include "emit/target.h"
#include "ir/function.h"

namespace freshet::emit {

/// Gives the vectors in structs the host's layout, which OpenCL's and CUDA's own do not have.
void pack_fields(ir::Function& function, ir::Module& module, Target target);
void pack_constants(ir::Module& module, Target target);

/// Gives each atomic assignment the target's instruction, or a loop.
void lower_atomics(ir::Function& function, Target target);

/// Spells out Brook's rules where C leaves scalar arithmetic undefined, unless the operands' ranges
/// show that it cannot happen.
void define_integers(ir::Function& function, ir::Module& module);

/// Replaces each intrinsic with the target's own or with a helper. `has_lanes` if a CPU may run it.
void expand_intrinsics(ir::Function& function, ir::Module& module, Target target, bool has_lanes);

/// Replaces the vector operations that the target lacks with helpers.
void split_vectors(ir::Function& function, ir::Module& module, Target target);

/// Settles what remains: OpenCL's three-component loads, CUDA's products, unused parameters.
void adapt_to_target(ir::Function& function, Target target, bool fast_math);

/// Calls a helper that does what the vector expression `e` does, a component at a time.
ir::Expr by_components(ir::Module& module, const std::string& name,
                       const std::vector<std::string>& parameters, const ir::Expr& e);

/// `dot_float3`, but `lerp` for floats.
std::string with_type(std::string_view name, const ir::Type& type);

} // namespace freshet::emit
