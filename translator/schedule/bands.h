// Some maps go down a band of rows before they go on along it. The rows of a matrix product then
// share their loads, and a transpose uses each cache line that it reads for several rows.
#pragma once

#include "schedule/sweeps.h"

namespace freshet::schedule {

/// How many rows a task should have for that, or 0 if the job has no use for it.
int rows_for_bands(const Job& job, const ir::Module& module);

/// False if it has written nothing, since the kernel would not gain.
bool map_in_bands(Entry& entry, const Range& range);

} // namespace freshet::schedule
