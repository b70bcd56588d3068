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
using TileWork = std::function<void(ir::Writer&, const Range&, const Value& filled)>;
/// Cuts the range at multiples of `length`. After each tile, `skip` may move on by whole tiles.
void each_tile(ir::Writer& out, const Range& range, int length, const TileWork& work,
               const std::function<void(ir::Writer&, const Value& from)>& skip = {});

/// Sweeps that store a launch's outputs, past the cache if that could pay.
class OutputSweeps {
public:
    using Work = std::function<void(ir::Writer&, const Entry::Place&, const Value& i,
                                    const Entry::Diversions&)>;

    OutputSweeps(Entry& entry, const Value& elements);

    /// The range starts on a cache line of every stream.
    void run(ir::Writer& out, const Range& range, const Work& work) const;
    /// How many elements fill whole cache lines.
    [[nodiscard]] int lanes() const { return lanes_; }
    /// That many of a dense entry's, from a multiple of it. The work is given the lane.
    void run_block(ir::Writer& out, const Value& i, const Work& work) const;
    void finish() const;

private:
    Entry* entry_;
    std::vector<int> outputs_;
    int lanes_ = 16;
    ir::Expr streaming_;
};

} // namespace freshet::schedule
