// Rewrites that let each part of a value vary in its own way.
#pragma once

#include "ir/function.h"

namespace freshet::ir::lockstep {

/// Gives each component of a vector of coordinates a local of its own. With `splits_all`, every
/// vector's, and vectors remain only where they are loaded, stored or fields.
void split_vectors(Function& kernel, const Module& module, bool splits_all);

/// Puts cheap arithmetic on positions where it is used, so that compilers see that neighbouring
/// lanes read neighbouring elements, and converts each coordinate to a real only once.
void expose_positions(Function& kernel, const Module& module);

} // namespace freshet::ir::lockstep
