// A task reduces one part of one result's elements, in SIMD lanes and then pairwise.
#include "schedule/algorithms.h"
#include "schedule/lanes.h"
#include "schedule/streaming.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

// Four of the widest registers, which hides the latency of an addition.
constexpr int lanes = 64;
// A power of four, since each round of the ordered tree halves it twice.
constexpr int tile_size = 256;

/// How whole blocks of lanes are computed and stored. At most one of the two is there.
struct Blocks {
    Blocks(Entry& entry, const Value& length) {
        if (!entry.commutes() || entry.is_combiner() || entry.launch.collective) return;
        lockstep = Lockstep::of(entry, {lanes});
        if (!lockstep && !streaming.emplace(entry, length).is_possible()) streaming.reset();
    }

    std::optional<Lockstep> lockstep;
    std::optional<Streaming> streaming;
};

class RangeReducer {
public:
    RangeReducer(const Entry& entry, const Blocks& blocks, Places places, Value i, Value end)
        : entry_(&entry), blocks_(&blocks), places_(std::move(places)), i_(std::move(i)),
          end_(std::move(end)) {}

    /// Reduces the elements from i, which it advances, up to the end. There is at least one.
    Values reduce(Writer& out, const std::string& name) {
        const Values results = entry_->declare(out, name);
        const auto in_turn = [&](Writer& writer) {
            assign_each(writer, results, entry_->compute(writer, places_(i_)));
            writer.update(i_, Operator::add, 1);
            if (!entry_->commutes()) in_tiles(writer, results);
            writer.loop({}, less(i_, end_), i_, Operator::add, 1,
                        [&](Writer& body) { add(body, results, places_(i_)); });
        };
        if (entry_->commutes()) {
            out.when(
                at_most(i_ + lanes, end_), [&](Writer& then) { in_lanes(then, results); }, in_turn);
        } else {
            in_turn(out);
        }
        return results;
    }

private:
    void add(Writer& out, const Values& accumulators, const Entry::Place& place,
             const Entry::Diversions& diversions = {}) const {
        assign_each(out, accumulators,
                    combined(*entry_, accumulators, entry_->compute(out, place, diversions)));
    }

    /// The places of a block of lanes, of which those from i on are wanted.
    Places block_at(Writer& out, const Value& start) const {
        return blocks_->lockstep ? blocks_->lockstep->run(out, places_, start, i_) : places_;
    }

    void load(Writer& out, const Values& arrays, int count) const {
        const Places places = block_at(out, i_);
        out.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
            assign_each(body, subscripts(arrays, lane), entry_->compute(body, places(i_ + lane)));
        });
    }

    void add_next(Writer& out, const Values& sums, const Places& places, const Value& count) const {
        out.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
            add(body, subscripts(sums, lane), places(i_ + lane));
        });
    }

    void add_blocks(Writer& out, const Values& sums) const {
        const auto each_block = [&](const Writer::Body& work) {
            out.loop({}, at_most(i_ + lanes, end_), i_, Operator::add, lanes, work);
        };
        const auto& streaming = blocks_->streaming;
        if (!streaming)
            return each_block(
                [&](Writer& block) { add_next(block, sums, block_at(block, i_), lanes); });
        const Value streams = streaming->holds_at(out, places_(i_));
        out.when(streams, [&](Writer& then) {
            const Value head =
                then.let("head", minimum(streaming->lanes() - streaming->misalignment(places_(i_)),
                                         end_ - i_));
            add_next(then, sums, places_, head);
            then.update(i_, Operator::add, head);
        });
        each_block([&](Writer& block) {
            const int step = streaming->lanes();
            block.count(
                "part", 0, lanes / step, Kind::unrolled, [&](Writer& line, const Value& part) {
                    streaming->run(line, places_, i_ + part * step, step, streams,
                                   [&](Writer& body, const Entry::Place& place, const Value& lane,
                                       const Entry::Diversions& diversions) {
                                       add(body, subscripts(sums, part * step + lane), place,
                                           diversions);
                                   });
                });
        });
    }

    static void halve(Writer& out, int from, int divisor,
                      const std::function<void(Writer&, const Value&)>& round) {
        ir::Block start;
        const Value width = Writer(start).declare("width", from);
        ir::Block steps;
        Writer(steps).update(width, Operator::divide, divisor);
        ir::Block body;
        Writer inner(body);
        round(inner, width);
        out.add({ir::Loop{std::move(start), greater(width, 0), std::move(steps), std::move(body),
                          Kind::unrolled}});
    }

    void in_lanes(Writer& out, const Values& results) const {
        out.comment("The operands commute, so each lane takes every 64th element.");
        const Values sums = entry_->declare(out, "lanes", lanes);
        load(out, sums, lanes);
        out.update(i_, Operator::add, lanes);
        add_blocks(out, sums);
        const auto add_rest = [&](Writer& writer) {
            const Places places =
                blocks_->lockstep ? block_at(writer, writer.let("start", end_ - lanes)) : places_;
            add_next(writer, sums, places, writer.let("rest", end_ - i_));
        };
        blocks_->lockstep ? out.when(less(i_, end_), add_rest) : add_rest(out);
        if (entry_->is_general) out.assign(i_, end_);
        halve(out, lanes / 4, 4, [&](Writer& round, const Value& width) {
            round.count("lane", 0, width, Kind::simd, [&](Writer& body, const Value& lane) {
                const auto halves = [&](const Value& at) {
                    return combined(*entry_, subscripts(sums, at),
                                    subscripts(sums, at + 2 * width));
                };
                const auto named = [&](const char* name, Values values) {
                    for (Value& each : values) each = body.let(name, each);
                    return values;
                };
                const Values even = named("even", halves(lane));
                const Values odd = named("odd", halves(lane + width));
                assign_each(body, subscripts(sums, lane), combined(*entry_, even, odd));
            });
        });
        assign_each(out, results, subscripts(sums, 0));
    }

    void in_tiles(Writer& out, const Values& results) const {
        out.comment("Joining neighbours, again and again, keeps the operands in order.");
        out.loop(
            {}, at_most(i_ + tile_size, end_), i_, Operator::add, tile_size, [&](Writer& block) {
                const Values tile = entry_->declare(block, "tile", tile_size);
                const Values pairs = entry_->declare(block, "pairs", tile_size / 2);
                load(block, tile, tile_size);
                const auto join = [&](Writer& round, const Values& to, const Values& from,
                                      const Value& count) {
                    round.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
                        assign_each(body, subscripts(to, lane),
                                    combined(*entry_, subscripts(from, 2 * lane),
                                             subscripts(from, 2 * lane + 1)));
                    });
                };
                halve(block, tile_size / 2, 4, [&](Writer& round, const Value& width) {
                    join(round, pairs, tile, width);
                    join(round, tile, pairs, width / 2);
                });
                assign_each(block, results, combined(*entry_, results, subscripts(tile, 0)));
            });
    }

    const Entry* entry_;
    const Blocks* blocks_;
    Places places_;
    Value i_;
    Value end_;
};

Values reduce_rows(Entry& entry, const Blocks& blocks, const Value& segment, const Value& begin,
                   const Value& end) {
    const Values results = entry.declare(entry.out, "result");
    const Value is_first = entry.out.declare("is_first", ir::number(1, ir::bool_type));
    const auto add = [&](Writer& writer, const Values& piece) {
        assign_each(writer, results, continued(entry, writer, is_first, results, piece));
        writer.assign(is_first, ir::zero(ir::bool_type));
    };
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
    return results;
}

} // namespace

void reduce_on_cpu(Entry& entry) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value length = entry.add_index("length");
    const Value span = entry.add_index("span");
    const Value task = entry.task();
    const Value parts = out.let("parts", (length + span - 1) / span);
    const Value segment = out.let("segment", task / parts);
    const Value begin = out.let("begin", task % parts * span);
    const Blocks blocks(entry, length);
    Values results;
    if (entry.is_general) {
        const Value end = out.let("end", minimum(begin + span, length));
        reduce_rows_together(entry, {partials, task, parts, segment, begin, end});
        results = reduce_rows(entry, blocks, segment, begin, end);
    } else {
        const Value end = out.let("end", segment * length + minimum(begin + span, length));
        const Value i = out.declare("i", segment * length + begin);
        results = RangeReducer(entry, blocks, Entry::dense, i, end).reduce(out, "result");
    }
    if (blocks.streaming) blocks.streaming->finish();
    entry.deliver(out, results, partials, task, equal(parts, 1));
}

} // namespace freshet::schedule
