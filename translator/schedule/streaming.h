// A CPU entry stores large outputs past the cache, wherever a block of lanes fills whole registers.
#pragma once

#include "schedule/entry.h"

namespace freshet::schedule {

/// Until it finishes, what the entry stores in its simd loops may go past the cache.
class Streaming {
public:
    /// `elements` is no more than the job has.
    Streaming(Entry& entry, const Value& elements);

    /// Whether the job has outputs that could gain from it.
    [[nodiscard]] bool is_possible() const { return !outputs_.empty(); }
    /// How many elements fill whole cache lines.
    [[nodiscard]] int lanes() const { return lanes_; }
    /// How far the place lies past the start of such a block.
    [[nodiscard]] Value misalignment(const Entry::Place& place) const;

    void finish() const;

private:
    Entry* entry_;
    std::vector<int> outputs_;
    int lanes_ = 16;
};

/// A stencil reads one new row among several old ones, which a CPU is slow to notice.
void fetch_ahead(const Entry& entry, ir::Writer& out, const Entry::Place& place);

} // namespace freshet::schedule
