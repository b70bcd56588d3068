// A task reduces one part of one result's elements, in SIMD lanes and then pairwise.
#include "schedule/algorithms.h"
#include "schedule/reduction.h"
#include "schedule/rows.h"
#include "schedule/sizes.h"
#include "schedule/streaming.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

// Four of the widest registers, which hides the latency of an addition.
constexpr int lanes = 64;
// Fewer operands that must stay in order are taken in turn.
constexpr int fewest_in_tile = 32;
constexpr int tile_bytes = 8192;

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

/// Which loops an entry point needs for the runs of elements that it is expected to meet.
struct Blocks {
    /// `width` is that of a run, unless a part or a border cuts it short.
    Blocks(Entry& entry, const Value& length, Value width) : width(std::move(width)) {
        const Value expected =
            entry.is_general ? fact("box").field("size").axis(0) : fact("length");
        // A scan reduces only the parts of long rows.
        const bool is_scan = entry.reductions[0].is_for_scan;
        may_be_long =
            is_scan || entry.expects(at_least(expected, entry.commutes() ? lanes : fewest_in_tile));
        may_be_short = !is_scan && entry.expects(less(expected, lanes));
        if (!entry.commutes() || is_scan || !may_be_long) return;
        if (!streaming.emplace(entry, length).is_possible()) streaming.reset();
    }

    Value width;
    bool may_be_long;
    bool may_be_short;
    std::optional<Streaming> streaming;
};

class RangeReducer {
public:
    RangeReducer(const Entry& entry, const Blocks& blocks, Places places, Value i, Value end)
        : entry_(&entry), blocks_(&blocks), places_(std::move(places)), i_(std::move(i)),
          end_(std::move(end)) {}

    /// Reduces the elements from i, which it advances, up to the end. There is at least one.
    Values reduce(Writer& out, const std::string& name) {
        const auto identities = identities_of(*entry_);
        if (identities && blocks_->may_be_long && !blocks_->may_be_short)
            return named(out, name, in_lanes(out, identities));

        const Values results = entry_->declare_results(out, name, identities);
        const auto in_turn = [&](Writer& writer) {
            if (!identities) {
                assign_each(writer, results, entry_->compute(writer, places_(i_)));
                writer.update(i_, Operator::add, 1);
            }
            if (!entry_->commutes() && blocks_->may_be_long) return in_tiles(writer, results);
            writer.loop({}, less(i_, end_), i_, Operator::add, 1,
                        [&](Writer& body) { add(body, results, places_(i_)); });
        };
        if (!entry_->commutes() || !blocks_->may_be_long) {
            in_turn(out);
            return results;
        }
        out.when(
            identities ? at_least(blocks_->width, lanes) : at_most(i_ + lanes, end_),
            [&](Writer& then) { assign_each(then, results, in_lanes(then, identities)); }, in_turn);
        return results;
    }

private:
    static Values named(Writer& out, const std::string& name, Values values) {
        for (Value& each : values) each = out.let(name, each);
        return values;
    }

    void add(Writer& out, const Values& accumulators, const Entry::Place& place) const {
        fetch_ahead(*entry_, out, place);
        assign_each(out, accumulators,
                    combined(*entry_, accumulators, entry_->compute(out, place)));
    }

    void load(Writer& out, const Values& arrays, const Value& count) const {
        out.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
            assign_each(body, subscripts(arrays, lane), entry_->compute(body, places_(i_ + lane)));
        });
    }

    void add_next(Writer& out, const Values& sums, const Value& count) const {
        out.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
            add(body, subscripts(sums, lane), places_(i_ + lane));
        });
    }

    void add_blocks(Writer& out, const Values& sums) const {
        if (const auto& streaming = blocks_->streaming) {
            out.when(entry_->is_streaming, [&](Writer& then) {
                const Value head = then.let(
                    "head",
                    minimum(streaming->lanes() - streaming->misalignment(places_(i_)), end_ - i_));
                add_next(then, sums, head);
                then.update(i_, Operator::add, head);
            });
        }
        out.loop({}, at_most(i_ + lanes, end_), i_, Operator::add, lanes,
                 [&](Writer& block) { add_next(block, sums, lanes); });
    }

    /// Without identities, there must be an element for each lane.
    Values in_lanes(Writer& out, const std::optional<Values>& identities) const {
        out.comment("The operands commute, so each lane takes every 64th element.");
        const Values sums = entry_->declare(out, "lanes", lanes);
        if (identities) {
            out.count("lane", 0, lanes, Kind::simd, [&](Writer& body, const Value& lane) {
                assign_each(body, subscripts(sums, lane), *identities);
            });
        } else {
            load(out, sums, lanes);
            out.update(i_, Operator::add, lanes);
        }
        add_blocks(out, sums);
        add_next(out, sums, end_ - i_);
        if (entry_->is_general) out.assign(i_, end_);
        return joined_lanes(*entry_, out, sums);
    }

    /// Halves `left`.
    void join_pairs(Writer& out, const Values& tile, const Value& to, const Value& left,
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
    void in_tiles(Writer& out, const Values& results) const {
        const int size =
            std::max(tile_bytes / result_bytes(entry_->nest, entry_->module), fewest_in_tile);
        ir::Block each_tile;
        Writer block(each_tile);
        const Values tile = entry_->declare(block, "tile", (2 * size) + fewest_in_tile);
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
        join_pairs(round, tile, from, left, [&](Writer& /*body*/, const Value& at) {
            return subscripts(tile, earlier + at);
        });
        block.add({ir::Loop{{}, greater(left, fewest_in_tile / 2), {}, std::move(each_round)}});
        block.count("at", from, from + left, Kind::test_first, [&](Writer& body, const Value& at) {
            assign_each(body, results, combined(*entry_, results, subscripts(tile, at)));
        });
        out.add({ir::Loop{{}, less(i_, end_), {}, std::move(each_tile)}});
    }

    const Entry* entry_;
    const Blocks* blocks_;
    Places places_;
    Value i_;
    Value end_;
};

Values reduce_rows(Entry& entry, const Blocks& blocks, const Value& segment, const Value& begin,
                   const Value& end) {
    const Accumulator total(entry, entry.out);
    const auto add = std::bind_front(&Accumulator::add, total);
    ir::Block start;
    const Value i = Writer(start).declare("i", begin);
    ir::Block body;
    Writer out(body);
    const Value width = entry.box().field("size").axis(0);
    const Value first = out.let("first", position_in_block(entry.module, segment, i, entry.box()));
    const Value stop = out.let("stop", first.axis(0) + minimum(width - i % width, end - i));
    const auto interior = [&](Writer& writer, const Places& places, const Value& x,
                              const Value& to) {
        add(writer, RangeReducer(entry, blocks, places, x, to).reduce(writer, "of_row"));
    };
    const auto element = [&](Writer& writer, const Entry::Place& place, const Value& /*x*/) {
        add(writer, entry.compute(writer, place));
    };
    walk_row(entry, out, first, stop, {interior, element});
    out.update(i, Operator::add, stop - first.axis(0));
    entry.out.add({ir::Loop{std::move(start), less(i, end), {}, std::move(body)}});
    return total.results();
}

/// Of a task's part, among all the elements of a dense sweep.
Value part_begin(ir::Module& module, const Value& task, const Value& cut) {
    const auto body = [](Writer& out, const Values& p) {
        const Value cuts = p[1].field("cuts");
        out.when(equal(cuts, 1), [&](Writer& whole) { whole.give(p[0] * p[1].field("length")); });
        out.give(p[0] / cuts * p[1].field("length") + p[0] % cuts * p[1].field("span"));
    };
    return call_library(module, "part_begin", {"task", "cut"}, {task, cut}, body);
}

Value part_end(ir::Module& module, const Value& task, const Value& cut) {
    const auto body = [&](Writer& out, const Values& p) {
        out.when(equal(p[1].field("cuts"), 1),
                 [&](Writer& whole) { whole.give((p[0] + 1) * p[1].field("length")); });
        out.give(minimum(part_begin(module, p[0], p[1]) + p[1].field("span"),
                         (p[0] / p[1].field("cuts") + 1) * p[1].field("length")));
    };
    return call_library(module, "part_end", {"task", "cut"}, {task, cut}, body);
}

Values join_in_place(ir::Module& module, Writer& out, const Values& values, const Value& task,
                     const Value& cut, const Join& join) {
    const Value begin = out.let("begin", part_begin(module, task, cut));
    const Value end = out.let("end", part_end(module, task, cut));
    // The last few are joined in turn, which stores nothing.
    constexpr int few = 16;
    const Value gap = out.declare("gap", index(1));
    out.loop({}, less(begin + few * gap, end), gap, Operator::multiply, 2, [&](Writer& level) {
        ir::Block from_begin;
        const Value i = Writer(from_begin).declare("i", begin);
        level.loop(std::move(from_begin), less(i + gap, end), i, Operator::add, 2 * gap,
                   [&](Writer& body) {
                       const Values own = subscripts(values, i);
                       assign_each(body, own, join(own, subscripts(values, i + gap)));
                   });
    });
    Values joined;
    for (const Value& each : values) joined.push_back(out.declare("joined", each[begin]));
    ir::Block from_second;
    const Value i = Writer(from_second).declare("i", begin + gap);
    out.loop(std::move(from_second), less(i, end), i, Operator::add, gap,
             [&](Writer& body) { assign_each(body, joined, join(joined, subscripts(values, i))); });
    return joined;
}

void each_part(Writer& out, const Value& task, const Value& cut,
               const std::function<void(Writer&, const Value&)>& work) {
    const Value first = out.let("first", task * cut.field("group"));
    const Value last = out.let("last", minimum(first + cut.field("group"), cut.field("parts")));
    out.count("part", first, last, Kind::test_first, work);
}

Value join_parts(ir::Module& module, const std::string& op, const Value& values,
                 const Value& partials, const Value& task, const Value& cut) {
    const auto body = [&](Writer& out, const Values& p) {
        each_part(out, p[2], p[3], [&](Writer& each, const Value& part) {
            const Values joined =
                join_in_place(module, each, {p[0]}, part, p[3], join_of(module, op));
            each.assign(p[1][part], joined[0]);
        });
    };
    return call_generic(
        module, "join_parts", op, {"values", "partials", "task", "cut"},
        {values, partials, task, cut}, body,
        "Joins each part's values pairwise where they lie, and the last few in turn.");
}

} // namespace

void reduce_part(Entry& entry) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value cuts = cut.field("cuts");
    const Value length = cut.field("length");
    const Value task = entry.task();
    const Blocks blocks(entry, length,
                        entry.is_general ? entry.box().field("size").axis(0) : length);
    Values results;
    if (entry.is_general) {
        const Value segment = out.let("segment", task / cuts);
        const Value begin = out.let("begin", task % cuts * cut.field("span"));
        const Value end = out.let("end", minimum(begin + cut.field("span"), length));
        reduce_rows_together(entry, {partials, task, cuts, segment, begin, end});
        results = reduce_rows(entry, blocks, segment, begin, end);
    } else {
        const Value i = out.declare("i", part_begin(entry.module, task, cut));
        const Value end = out.let("end", part_end(entry.module, task, cut));
        results = RangeReducer(entry, blocks, Entry::dense, i, end).reduce(out, "result");
    }
    if (blocks.streaming) blocks.streaming->finish();
    entry.deliver(out, results, partials, task, equal(cuts, 1));
}

void join_partials_on_cpu(Entry& entry) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value task = entry.task();
    const Values& values = entry.earlier_partials();
    if (has_plain_combiners(entry) && entry.nest.epilogue().empty()) {
        for (std::size_t at = 0; at < values.size(); ++at) {
            out.evaluate(join_parts(entry.module, entry.reductions[at].combiner, values[at],
                                    partials[at], task, cut));
        }
        return;
    }
    each_part(out, task, cut, [&](Writer& body, const Value& part) {
        const Values results = join_in_place(entry.module, body, values, part, cut, join_of(entry));
        entry.deliver(body, results, partials, part, equal(cut.field("cuts"), 1));
    });
}

void reduce_on_cpu(Driver& driver) {
    const auto launch = [&](Writer& out, const EntryPoint& entry_point) {
        reduce_by(driver, out, entry_point, cut_for_cpu(driver.module, driver.job, fact("length")));
    };
    std::vector<Variant> variants = driver.forms("", {"", reduce_part}, launch);
    variants.insert(variants.end() - 1, reduce_columns(driver));
    if (auto blocks = reduce_small_blocks(driver))
        variants.insert(variants.begin(), *std::move(blocks));
    driver.choose(driver.out, variants);
}

void list_reduce_on_cpu(Library& library) {
    const ir::Var any = ir::buffer("any", library.element, false);
    join_parts(library.module, library.op, any, any, Library::any(), Library::any(cut_type()));
    join_lanes_by(library.module, library.op, ir::array("any", library.element, lanes));
}

} // namespace freshet::schedule
