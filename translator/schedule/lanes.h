// Runs a CPU entry's element function on whole blocks, if it has loops.
#pragma once

#include "ir/lockstep/lockstep.h"
#include "schedule/rows.h"

namespace freshet::schedule {

class Lockstep {
public:
    /// Nothing if the kernel would gain nothing from it.
    static std::optional<Lockstep> of(const Entry& entry, const ir::LaneBlock& block);

    [[nodiscard]] int lanes() const { return block_.lanes; }
    [[nodiscard]] int rows() const { return block_.rows; }

    /// Computes the block that starts at `start`. The lanes before `wanted` are there only to fill
    /// it. Gives the same places, with their results.
    Places run(ir::Writer& out, const Places& places, const Value& start,
               const Value& wanted) const;
    /// Computes and stores the elements from `x` up to `end`, where `x` ends.
    void map(ir::Writer& out, const Places& places, const Value& x, const Value& end) const;
    /// The same for `height` rows from `first`, which lie in the interior and are a block wide.
    void map_band(ir::Writer& out, const Value& first, const Value& stop,
                  const Value& height) const;

private:
    /// By parameter. Null for those that are not streams.
    using Arrays = std::vector<ir::Expr>;

    Lockstep(const Entry& entry, const ir::Function& function, const ir::LaneBlock& block)
        : entry_(&entry), function_(&function), block_(block) {}

    Arrays declare(ir::Writer& out) const;
    void load(ir::Writer& out, const Arrays& arrays, const Places& places, const Value& start,
              const Value& row) const;
    void call(ir::Writer& out, const Arrays& arrays, const Entry::Place& first,
              const Value& extra) const;
    [[nodiscard]] Places with_results(const Arrays& arrays, const Places& places,
                                      const Value& start, const Value& row) const;
    void store(ir::Writer& out, const Places& ready, const Value& x, const Value& start) const;
    [[nodiscard]] Value slot(const Value& row, const Value& lane) const;

    const Entry* entry_;
    const ir::Function* function_;
    ir::LaneBlock block_;
};

} // namespace freshet::schedule
