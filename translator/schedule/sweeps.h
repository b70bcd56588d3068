// The loops of a CPU task over a range of a job's elements.
#pragma once

#include "schedule/rows.h"

namespace freshet::schedule {

struct Range {
    Value begin;
    Value end;
};

/// Adds the parameters `elements` and `span`.
struct Task {
    explicit Task(Entry& entry);

    Value elements;
    Value span;
    Value number;
    Range range;
};

/// Cuts a general entry's range into rows. The work must advance `i` past what it does.
using RowsWork =
    std::function<void(ir::Writer&, const Value& i, const Value& first, const Value& stop)>;
void each_row(const Entry& entry, ir::Writer& out, const Range& range, const RowsWork& work);

using PlaceWork = std::function<void(ir::Writer&, const Entry::Place&, const Value& i)>;

void sweep(const Entry& entry, ir::Writer& out, const Range& range, ir::Loop::Kind kind,
           const PlaceWork& work);

/// The same for one row, past which it advances `i`.
void sweep_row(const Entry& entry, ir::Writer& out, const Value& i, const Value& first,
               const Value& stop, ir::Loop::Kind kind, const PlaceWork& work);

/// How many elements of this size a task keeps in arrays at once: a power of two.
int tile_length(int bytes);
using TileWork = std::function<void(ir::Writer&, const Range&, const Value& filled)>;
/// Cuts the range at multiples of `length`. After each tile, `skip` may move on by whole tiles.
void each_tile(ir::Writer& out, const Range& range, int length, const TileWork& work,
               const std::function<void(ir::Writer&, const Value& from)>& skip = {});

} // namespace freshet::schedule
