#pragma once

#include "explain/describe.h"

namespace freshet::explain {

/// Runs the sweep's own drivers, on whole streams, to see how its reduction will be cut.
Reduction passes_of(const graph::Sweep& sweep, const Decisions& all);

} // namespace freshet::explain
