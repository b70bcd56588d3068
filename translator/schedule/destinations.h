// How entry points reach the streams that collectives write. An element's bin is its offset there.
#pragma once

#include "schedule/entry.h"

namespace freshet::schedule {

/// The binding of one of the job's destinations.
int destination_of(const nest::Nest& nest, int which = 0);

/// -1 if a scatter's index is out of range. That of streamGatherOp is clamped.
Value bin_of(const Entry& entry, const Value& layout, const Value& index);

/// The offset of the element numbered `i` in row-major order.
Value nth_offset(ir::Module& module, const Value& layout, const Value& i);

} // namespace freshet::schedule
