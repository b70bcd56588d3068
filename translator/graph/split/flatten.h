// Turns a kernel into a graph of values.
#pragma once

#include "graph/split/dataflow.h"

#include <set>

namespace freshet::graph::split {

/// Loops and switches stay whole, and so do branches and calls that are small against `budget`.
/// Other calls are inlined. Other branches, and what follows a `return`, are computed whatever the
/// test says and then chosen from, except that what is not harmless keeps its test. The outputs at
/// `closing_outputs` are stored together.
Dataflow flatten(const ir::Function& kernel, const ir::Module& module, Gauge& gauge,
                 const Counts& budget, const std::set<int>& closing_outputs);

} // namespace freshet::graph::split
