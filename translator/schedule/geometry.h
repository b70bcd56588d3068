// Helpers that find elements in streams of any shape and stride.
#pragma once

#include "ir/geometry.h"
#include "schedule/library.h"

namespace freshet::schedule {

using ir::point;
using ir::Value;

/// Of the element numbered `i` in row-major order.
Value position(ir::Module& module, const Value& i, const Value& size);
/// The same, among the positions that a map's box visits.
Value position_in_box(ir::Module& module, const Value& i, const Value& box);
/// The same, within the block that a reduction's result number `segment` covers.
Value position_in_block(ir::Module& module, const Value& segment, const Value& i, const Value& box);

/// The offset in a stream's buffer of the start of the row that `at` reads or writes.
Value row_start(ir::Module& module, const Value& layout, const Value& at, const Value& swept);
/// The same in a whole stream of this extent.
Value row_offset(ir::Module& module, const Value& at, const Value& extent);
Value offset_of(ir::Module& module, const Value& layout, const Value& at, const Value& swept);

void list_geometry(Library& library);

} // namespace freshet::schedule
