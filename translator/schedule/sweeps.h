// The loops of a CPU task over a range of a launch's elements.
#pragma once

#include "schedule/entry.h"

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

using PlaceWork = std::function<void(ir::Writer&, const Entry::Place&, const Value& i)>;

void sweep(const Entry& entry, ir::Writer& out, const Range& range, ir::Loop::Kind kind,
           const PlaceWork& work);

/// How many elements of this size a task keeps in arrays at once: a power of two.
int tile_length(int bytes);
/// Cuts the range at multiples of `length`. The work is told how many elements its tile has.
void each_tile(ir::Writer& out, const Range& range, int length,
               const std::function<void(ir::Writer&, const Range&, const Value& filled)>& work);

/// Sweeps that store a launch's outputs, past the cache if that could pay.
class OutputSweeps {
public:
    using Work = std::function<void(ir::Writer&, const Entry::Place&, const Value& i,
                                    const Entry::Diversions&)>;

    OutputSweeps(Entry& entry, const Value& elements);

    /// `is_aligned` if the range is known to start on a cache line of every stream.
    void run(ir::Writer& out, const Range& range, bool is_aligned, const Work& work) const;
    void finish() const;

private:
    Entry* entry_;
    std::vector<int> outputs_;
    int lanes_ = 16;
    ir::Expr streaming_;
};

} // namespace freshet::schedule
