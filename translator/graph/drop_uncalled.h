#pragma once

#include "graph/plan.h"

namespace freshet::graph {

/// Drops the launches that no file can call. Other files can call none, unless `offers_kernels`.
void drop_uncalled(Plan& plan, bool offers_kernels);

} // namespace freshet::graph
