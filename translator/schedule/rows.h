// A CPU task walks a general entry's positions row by row, and each row in pieces: its interior,
// which SIMD lanes can take, and single elements at its ends.
#pragma once

#include "schedule/entry.h"

namespace freshet::schedule {

using Places = std::function<Entry::Place(const Value& x)>;

struct RowWork {
    /// For the elements from `x` up to `end`. There is at least one, and `x` must end as `end`.
    std::function<void(ir::Writer&, const Places&, const Value& x, const Value& end)> interior;
    std::function<void(ir::Writer&, const Entry::Place&, const Value& x)> element;
};

/// For the positions of one row from `first` until x is `stop`.
void walk_row(const Entry& entry, ir::Writer& out, const Value& first, const Value& stop,
              const RowWork& work);

} // namespace freshet::schedule
