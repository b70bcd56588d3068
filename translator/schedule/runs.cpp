#include "schedule/runs.h"

#include "schedule/facts.h"
#include "schedule/reduction.h"
#include "schedule/sizes.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int lanes = reduction_lanes;
// Fewer operands that must stay in order are taken in turn.
constexpr int fewest_in_tile = 32;
constexpr int tile_bytes = 8192;
// A lighter kernel takes no longer than it does to join its results in turn.
constexpr int least_work_for_tile = 10;

void halve(Writer& out, int from, const std::function<void(Writer&, const Value&)>& round) {
    ir::Block start;
    const Value width = Writer(start).declare("width", from);
    ir::Block steps;
    Writer(steps).update(width, Operator::divide, 4);
    ir::Block body;
    Writer inner(body);
    round(inner, width);
    out.add({ir::Loop{std::move(start), greater(width, 0), std::move(steps), std::move(body),
                      Kind::unrolled}});
}

/// Leaves the result in the first lane.
void join_lanes(Writer& out, const Values& sums, const Join& join) {
    halve(out, lanes / 4, [&](Writer& round, const Value& width) {
        round.count("lane", 0, width, Kind::simd, [&](Writer& body, const Value& lane) {
            const auto halves = [&](const char* name, const Value& at) {
                Values joined = join(subscripts(sums, at), subscripts(sums, at + 2 * width));
                for (Value& each : joined) each = body.let(name, each);
                return joined;
            };
            const Values even = halves("even", lane);
            const Values odd = halves("odd", lane + width);
            assign_each(body, subscripts(sums, lane), join(even, odd));
        });
    });
}

Value join_lanes_by(ir::Module& module, const std::string& op, const Value& array) {
    const auto body = [&](Writer& out, const Values& p) {
        join_lanes(out, p, join_of(module, op));
        out.give(p[0][0]);
    };
    return call_generic(module, "join_lanes", op, {"values"}, {array}, body,
                        "Joins values that commute.");
}

Values named(Writer& out, const std::string& name, Values values) {
    for (Value& each : values) each = out.let(name, each);
    return values;
}

} // namespace

Runs::Runs(Entry& entry, const Value& length)
    : width(entry.is_general ? entry.box().field("size").axis(0) : length) {
    const Value expected = entry.is_general ? fact("box").field("size").axis(0) : fact("length");
    // A scan reduces only the parts of long rows.
    const bool is_scan = entry.reductions[0].is_for_scan;
    may_be_long =
        is_scan || entry.expects(at_least(expected, entry.commutes() ? lanes : fewest_in_tile));
    may_be_short = !is_scan && entry.expects(less(expected, lanes));
    if (!entry.commutes() || is_scan || !may_be_long) return;
    if (!streaming.emplace(entry, length).is_possible()) streaming.reset();
}

Values RunReducer::reduce(Writer& out, const std::string& name) const {
    const auto identities = identities_of(*entry_);
    if (identities && runs_->may_be_long && !runs_->may_be_short)
        return named(out, name, in_lanes(out, identities));

    const Values results = entry_->declare_results(out, name, identities);
    const bool joins_neighbours = !entry_->commutes() && runs_->may_be_long;
    const auto in_turn = [&](Writer& writer) {
        if (!joins_neighbours && runs_->may_be_short && !entry_->nest.element().empty() &&
            entry_->job.weight.work >= least_work_for_tile)
            return assign_each(writer, results, through_tile(writer));
        if (!identities) {
            assign_each(writer, results, entry_->compute(writer, places_(i_)));
            writer.update(i_, Operator::add, 1);
        }
        if (joins_neighbours) return in_tiles(writer, results);
        add_in_turn(writer, results);
    };
    if (!entry_->commutes() || !runs_->may_be_long) {
        in_turn(out);
        return results;
    }
    out.when(
        identities ? at_least(runs_->width, lanes) : at_most(i_ + lanes, end_),
        [&](Writer& then) { assign_each(then, results, in_lanes(then, identities)); }, in_turn);
    return results;
}

void RunReducer::add_in_turn(Writer& out, const Values& results) const {
    out.loop({}, less(i_, end_), i_, Operator::add, 1,
             [&](Writer& body) { add(body, results, places_(i_)); });
}

void RunReducer::add(Writer& out, const Values& accumulators, const Entry::Place& place) const {
    fetch_ahead(*entry_, out, place);
    assign_each(out, accumulators, combined(*entry_, accumulators, entry_->compute(out, place)));
}

void RunReducer::load(Writer& out, const Values& arrays, const Value& count) const {
    out.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
        assign_each(body, subscripts(arrays, lane), entry_->compute(body, places_(i_ + lane)));
    });
}

void RunReducer::add_in_lanes(Writer& out, const Values& sums) const {
    const auto add_next = [&](Writer& body, const Value& lane) {
        add(body, subscripts(sums, lane), places_(i_ + lane));
    };
    if (const auto& streaming = runs_->streaming) {
        out.when(entry_->is_streaming, [&](Writer& then) {
            const Value head =
                then.let("head", minimum(streaming->lanes() - streaming->misalignment(places_(i_)),
                                         end_ - i_));
            then.count("lane", 0, head, Kind::simd, add_next);
            then.update(i_, Operator::add, head);
        });
    }
    deal_to_lanes(out, i_, end_, add_next);
    if (entry_->is_general) out.assign(i_, end_);
}

Values RunReducer::in_lanes(Writer& out, const std::optional<Values>& identities) const {
    const Values sums = declare_lanes(*entry_, out, identities);
    if (!identities) {
        load(out, sums, lanes);
        out.update(i_, Operator::add, lanes);
    }
    add_in_lanes(out, sums);
    return joined_lanes(*entry_, out, sums);
}

Values RunReducer::through_tile(Writer& out) const {
    const Accumulator total(*entry_, out);
    ir::Block each_tile;
    Writer block(each_tile);
    const Values tile = declare_with_slack(*entry_, block, "tile", lanes);
    const Value filled = block.let("filled", minimum(end_ - i_, lanes));
    load(block, tile, filled);
    block.count("at", 0, filled, Kind::test_first,
                [&](Writer& body, const Value& at) { total.add(body, subscripts(tile, at)); });
    block.update(i_, Operator::add, filled);
    out.add({ir::Loop{{}, less(i_, end_), {}, std::move(each_tile)}});
    return total.results();
}

void RunReducer::join_pairs(Writer& out, const Values& tile, const Value& to, const Value& left,
                            const std::function<Values(Writer&, const Value&)>& operands) const {
    out.count("lane", 0, left / 2, Kind::simd, [&](Writer& body, const Value& lane) {
        const Values earlier = operands(body, 2 * lane);
        assign_each(body, subscripts(tile, to + lane),
                    combined(*entry_, earlier, operands(body, 2 * lane + 1)));
    });
    out.when(equal(left % 2, 1), [&](Writer& odd) {
        assign_each(odd, subscripts(tile, to + left / 2), operands(odd, left - 1));
    });
    out.assign(left, (left + 1) / 2);
}

/// Each round's results follow its operands in the tile.
void RunReducer::in_tiles(Writer& out, const Values& results) const {
    const int size =
        std::max(tile_bytes / result_bytes(entry_->nest, entry_->module), fewest_in_tile);
    ir::Block each_tile;
    Writer block(each_tile);
    const Values tile = declare_with_slack(*entry_, block, "tile", (2 * size) + fewest_in_tile);
    const Value left = block.declare("left", minimum(end_ - i_, size));
    // What no kernel computes can be joined as it is loaded.
    const bool is_loaded = entry_->nest.element().empty();
    const Value first = is_loaded ? block.let("first", i_) : i_;
    if (!is_loaded) load(block, tile, left);
    block.update(i_, Operator::add, left);
    block.comment("Joining neighbours, again and again, keeps the operands in order.");
    const Value from = block.declare("from", index(0));
    if (is_loaded) {
        join_pairs(block, tile, from, left, [&](Writer& body, const Value& at) {
            return entry_->compute(body, places_(first + at));
        });
    }
    ir::Block each_round;
    Writer round(each_round);
    const Value earlier = round.let("earlier", from);
    round.update(from, Operator::add, left);
    join_pairs(round, tile, from, left,
               [&](Writer& /*body*/, const Value& at) { return subscripts(tile, earlier + at); });
    block.add({ir::Loop{{}, greater(left, fewest_in_tile / 2), {}, std::move(each_round)}});
    block.count("at", from, from + left, Kind::test_first, [&](Writer& body, const Value& at) {
        assign_each(body, results, combined(*entry_, results, subscripts(tile, at)));
    });
    out.add({ir::Loop{{}, less(i_, end_), {}, std::move(each_tile)}});
}

Values declare_lanes(const Entry& entry, Writer& out, const std::optional<Values>& first) {
    out.comment("The operands commute, so each lane takes every 64th element.");
    const Values sums = entry.declare(out, "lanes", lanes);
    if (first) fill_lanes(out, sums, *first);
    return sums;
}

void fill_lanes(Writer& out, const Values& arrays, const Values& values) {
    out.count("lane", 0, lanes, Kind::simd, [&](Writer& body, const Value& lane) {
        assign_each(body, subscripts(arrays, lane), values);
    });
}

void deal_to_lanes(Writer& out, const Value& i, const Value& end, const LaneWork& work) {
    out.loop({}, at_most(i + lanes, end), i, Operator::add, lanes,
             [&](Writer& block) { block.count("lane", 0, lanes, Kind::simd, work); });
    out.count("lane", 0, end - i, Kind::simd, work);
}

Values joined_lanes(const Entry& entry, Writer& out, const Values& arrays) {
    // An array of structs that is handed on could not be split into one for each field.
    if (!has_plain_combiners(entry) || std::ranges::any_of(arrays, [](const Value& each) {
            return each->type.record != nullptr;
        })) {
        join_lanes(out, arrays, join_of(entry));
        return subscripts(arrays, 0);
    }
    Values results;
    for (const auto& each : entry.reductions)
        results.push_back(join_lanes_by(entry.module, each.combiner, arrays[results.size()]));
    return results;
}

void list_runs(Library& library) {
    join_lanes_by(library.module, library.op, ir::array("any", library.element, lanes));
}

} // namespace freshet::schedule
