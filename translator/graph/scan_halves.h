// A scan is fused as one function with a hole: it hands over an operand, and takes back a result.
// The schedule runs between the two, so it needs a function for each.
#pragma once

#include "graph/plan.h"

namespace freshet::graph {

/// The first `statements`, with no output but the operand.
ir::Function operand_of(ir::Function whole, std::size_t statements);

/// All the work that the stored outputs need.
ir::Function consumer_of(const ir::Function& whole);

/// Drops the parameters that only the other half needs. For when both have been cleaned.
void trim_scan_halves(const Plan& plan, ir::Module& module);

} // namespace freshet::graph
