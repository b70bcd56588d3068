#pragma once

#include "explain/report.h"
#include "ir/function.h"

namespace freshet::explain {

/// Where neighbouring elements take different paths or read far apart. Needs the user's own
/// kernels, with gathers not yet lowered.
std::vector<Remark> find_remarks(const ir::Module& module);

} // namespace freshet::explain
