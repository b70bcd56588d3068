// Turns some of a kernel's nodes back into a function.
#pragma once

#include "graph/split/shelf.h"

namespace freshet::graph::split {

/// It has the kernel's parameters that it needs, under their own bindings; the old value of an
/// output is an input. Stream n of the shelf is the binding `first_saved + n`. It saves what the
/// shelf has room for, and loads what `nodes` read and do not compute.
ir::Function write_pass(const Dataflow& flow, std::span<const int> nodes, const Shelf& shelf,
                        int first_saved);

} // namespace freshet::graph::split
