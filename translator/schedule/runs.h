// How a CPU reduces a run of neighbouring elements. Operands that commute are spread over a fixed
// number of lanes, so the result does not depend on the width of a register. Any others are joined
// pairwise in tiles, which keeps their order.
#pragma once

#include "schedule/rows.h"
#include "schedule/streaming.h"

namespace freshet::schedule {

/// Which loops an entry point needs for the runs that it is expected to meet.
struct Runs {
    Runs(Entry& entry, const Value& length);

    Value width; ///< of a run, unless a part or a border cuts it short
    bool may_be_long;
    bool may_be_short;
    std::optional<Streaming> streaming;
};

/// For the elements from `i`, which it advances, up to `end`. There is at least one.
class RunReducer {
public:
    RunReducer(const Entry& entry, const Runs& runs, Places places, Value i, Value end)
        : entry_(&entry), runs_(&runs), places_(std::move(places)), i_(std::move(i)),
          end_(std::move(end)) {}

    Values reduce(ir::Writer& out, const std::string& name) const;
    /// Joins them to arrays that declare_lanes has given.
    void add_in_lanes(ir::Writer& out, const Values& sums) const;
    /// Joins them to variables.
    void add_in_turn(ir::Writer& out, const Values& results) const;

private:
    void add(ir::Writer& out, const Values& accumulators, const Entry::Place& place) const;
    void load(ir::Writer& out, const Values& arrays, const Value& count) const;
    /// Without identities, there must be an element for each lane.
    Values in_lanes(ir::Writer& out, const std::optional<Values>& identities) const;
    /// For a short run. The operands are worked out in lanes, and then joined in turn.
    Values through_tile(ir::Writer& out) const;
    /// Halves `left`.
    void join_pairs(ir::Writer& out, const Values& tile, const Value& to, const Value& left,
                    const std::function<Values(ir::Writer&, const Value&)>& operands) const;
    void in_tiles(ir::Writer& out, const Values& results) const;

    const Entry* entry_;
    const Runs* runs_;
    Places places_;
    Value i_;
    Value end_;
};

/// Four of the widest registers, which hides the latency of an addition.
constexpr int reduction_lanes = 64;

/// An array of that many for each reduction, filled with `first` if there are such.
Values declare_lanes(const Entry& entry, ir::Writer& out, const std::optional<Values>& first);
void fill_lanes(ir::Writer& out, const Values& arrays, const Values& values);
using LaneWork = std::function<void(ir::Writer&, const Value& lane)>;
/// Works on element `i + lane`, up to `end`. It leaves `i` at the start of the last, short block.
void deal_to_lanes(ir::Writer& out, const Value& i, const Value& end, const LaneWork& work);
Values joined_lanes(const Entry& entry, ir::Writer& out, const Values& arrays);

void list_runs(Library& library);

} // namespace freshet::schedule
