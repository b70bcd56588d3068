#pragma once

#include "ir/function.h"

namespace freshet::ir {

/// Moves the costly work of `element` that depends only on its constants into a prologue, which
/// `entry` then calls once, before its loops. C++ and OpenCL compilers do that only for some
/// library functions, and never for a loop. Adds the two halves to the module and leaves `element`
/// alone.
void hoist_uniforms(Function& entry, const std::string& element, Module& module);

/// The same, but only if some of that work differs between the turns of a loop.
void hoist_into_tables(Function& entry, const std::string& element, Module& module);

/// The same for what depends on the row too, before each of its loops along a row.
void hoist_row_work(Function& entry, Module& module);

} // namespace freshet::ir
