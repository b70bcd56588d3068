// A CPU entry stores large outputs past the cache, in blocks of whole cache lines.
#pragma once

#include "schedule/rows.h"

namespace freshet::schedule {

class Streaming {
public:
    using Work = std::function<void(ir::Writer&, const Entry::Place&, const Value& lane,
                                    const Entry::Diversions&)>;

    /// `elements` is no more than the job has.
    Streaming(Entry& entry, const Value& elements);

    /// Whether the job has outputs that could gain from it.
    [[nodiscard]] bool is_possible() const { return !outputs_.empty(); }
    /// How many elements fill whole cache lines.
    [[nodiscard]] int lanes() const { return lanes_; }
    /// Whether blocks that start on a cache line do so in every output, and the sweep is large.
    Value holds_at(ir::Writer& out, const Entry::Place& place) const;
    /// How far the place lies past the start of such a block.
    [[nodiscard]] Value misalignment(const Entry::Place& place) const;

    /// For `count` elements from `x`. If `streams`, they must be whole blocks.
    void run(ir::Writer& out, const Places& places, const Value& x, int count, const Value& streams,
             const Work& work) const;
    void finish() const;

private:
    Entry* entry_;
    std::vector<int> outputs_;
    int lanes_ = 16;
    ir::Expr is_large_ = ir::zero(ir::bool_type);
};

} // namespace freshet::schedule
