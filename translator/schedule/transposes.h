// A band of a map that transposes goes in strips, so as to use each cache line of its source whole.
// Where it can, it first turns those lines into a tile, which the kernel reads along its rows.
#pragma once

#include "schedule/entry.h"

namespace freshet::schedule {

/// For `height` rows, each from the x of `first` until x is `stop`. All must lie in the interior.
void map_transposed_band(const Entry& entry, ir::Writer& out, const Value& first, const Value& stop,
                         const Value& height);

} // namespace freshet::schedule
