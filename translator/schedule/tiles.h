// What the maps share that read their gathers from tiles.
#pragma once

#include "schedule/entry.h"

namespace freshet::schedule {

/// Written without a zero, and without a negative number.
Value moved_by(const Value& value, std::int64_t amount);
Value flat_point(const Value& x, const Value& y);

/// The layout of a tile whose first element stands for the one at `x` and `y` in a flat gather.
Value tile_layout(const Value& extent, int pitch, const Value& x, const Value& y);

/// Makes the place call `function`, with these in place of its gathers and their layouts. They come
/// by binding, and must outlive the place.
void read_tiles(Entry::Place& place, const std::string& function, const std::map<int, Value>& tiles,
                const std::map<int, Value>& layouts);

} // namespace freshet::schedule
