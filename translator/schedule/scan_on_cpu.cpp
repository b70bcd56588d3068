// A task scans one part of a long row, or several whole short ones. It fills a tile with operands,
// replaces them by their prefixes, and hands those to the consumer.
#include "schedule/algorithms.h"
#include "schedule/operators.h"
#include "schedule/streaming.h"
#include "schedule/sweeps.h"

#include <fmt/core.h>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int block = 16;
/// A block of anything larger would not stay in registers.
constexpr int most_bytes_in_blocks = 32;

class CpuScan {
public:
    explicit CpuScan(Entry& entry)
        : entry_(&entry), scan_(entry.launch.collective.value()),
          combine_(combiner(entry.module, scan_.op)),
          is_exclusive_(scan_.kind == ir::Collective::Kind::exclusive_scan) {}

    void run() {
        Writer& out = entry_->out;
        const Value totals = entry_->add_buffer("totals", scan_.element, true);
        const Value elements = entry_->add_index("elements");
        const Value length = entry_->add_index("length");
        const Value span = entry_->add_index("span");
        const Value task = entry_->task();
        const Value band = out.let("band", ir::intrinsic("max", {length, span}));
        const Value parts = out.let("parts", (band + span - 1) / span);
        const Value part = out.let("part", task % parts);
        const Value x = out.declare("x", part * span);
        const Value begin = out.let("begin", task / parts * band + x);
        const Value end = out.let("end", minimum(begin + minimum(span, band - x), elements));

        const Value carry = out.declare("carry", ir::zero(scan_.element));
        out.when(greater(part, 0),
                 [&](Writer& then) { then.assign(carry, after_first(totals[task - 1])); });
        const Progress row{carry, x, length};
        const Streaming outputs(*entry_, elements);
        const int bytes = scan_.element.bytes();
        const bool has_blocks = bytes <= most_bytes_in_blocks;
        const bool skips_tiles = has_blocks && !entry_->is_general;
        const int size = skips_tiles ? outputs.lanes() : tile_length(bytes);
        const auto blocks = [&](Writer& body, const Value& from) {
            if (skips_tiles) scan_blocks(body, row, {from, end}, outputs);
        };
        const auto tile = [&](Writer& body, const Range& range, const Value& filled) {
            const Value values = body.declare(ir::array("tile", scan_.element, size));
            sweep(*entry_, body, range, Kind::simd,
                  [&](Writer& each, const Entry::Place& place, const Value& i) {
                      each.assign(values[i - range.begin], operand(each, place));
                  });
            scan_tile(body, row, values, filled, has_blocks && !skips_tiles);
            sweep(*entry_, body, range, Kind::simd,
                  [&](Writer& each, const Entry::Place& place, const Value& i) {
                      entry_->consume(each, place, values[i - range.begin]);
                  });
        };
        each_tile(out, {begin, end}, size, tile, blocks);
        outputs.finish();
    }

private:
    struct Progress {
        Value carry;
        Value x;
        Value length;

        void advance(Writer& out, const Value& by) const {
            out.assign(x, choose(equal(x + by, length), 0, x + by));
        }
    };

    [[nodiscard]] Value first() const { return entry_->stream(entry_->launch.first); }
    [[nodiscard]] Value after_first(const Value& value) const {
        return is_exclusive_ ? combine_(first(), value) : value;
    }
    Value operand(Writer& out, const Entry::Place& place) const {
        return entry_->hand_over(out, place).at(ir::Handed::value);
    }

    /// Advances the range's beginning, which follows a tile.
    void scan_blocks(Writer& out, const Progress& row, const Range& range,
                     const Streaming& outputs) const {
        const int lanes = outputs.lanes();
        const Value& i = range.begin;
        const ir::Expr start =
            is_exclusive_ ? ir::Expr(first()) : identity_of(entry_->module[scan_.op]);
        Value fits = both(at_most(i + lanes, range.end), at_most(row.x + lanes, row.length));
        if (!start) fits = both(fits, greater(row.x, 0));
        out.comment("Blocks that lie within a row stay in registers.");
        out.loop({}, fits, i, Operator::add, lanes, [&](Writer& body) {
            if (start)
                body.when(equal(row.x, 0), [&](Writer& then) { then.assign(row.carry, start); });
            const Value values = body.declare(ir::array("block", scan_.element, lanes));
            body.count("lane", 0, lanes, Kind::simd, [&](Writer& each, const Value& lane) {
                each.assign(values[lane], operand(each, Entry::dense(i + lane)));
            });
            if (lanes == block) {
                scan_block(body, row.carry, values, 0);
            } else {
                body.count("part", 0, lanes / block, Kind::test_first,
                           [&](Writer& each, const Value& part) {
                               scan_block(each, row.carry, values, part * block);
                           });
            }
            outputs.run(body, Entry::dense, i, lanes, outputs.holds_at(body, Entry::dense(i)),
                        [&](Writer& each, const Entry::Place& place, const Value& lane,
                            const Entry::Diversions& diversions) {
                            entry_->consume(each, place, values[lane], diversions);
                        });
            row.advance(body, lanes);
        });
    }

    void scan_tile(Writer& out, const Progress& row, const Value& tile, const Value& filled,
                   bool has_blocks) const {
        ir::Block start;
        const Value at = Writer(start).declare("at", ir::zero(ir::index_type));
        ir::Block body;
        Writer piece(body);
        const Value run = piece.let("run", minimum(row.length - row.x, filled - at));
        const Value stop = piece.let("stop", at + run);
        piece.when(equal(row.x, 0), [&](Writer& then) {
            then.assign(row.carry, is_exclusive_ ? first() : tile[at]);
            if (!is_exclusive_) then.update(at, Operator::add, 1);
        });
        if (has_blocks) {
            piece.loop({}, at_most(at + block, stop), at, Operator::add, block,
                       [&](Writer& each) { scan_block(each, row.carry, tile, at); });
        }
        piece.loop({}, less(at, stop), at, Operator::add, 1, [&](Writer& each) {
            const Value own = is_exclusive_ ? each.let("operand", tile[at]) : tile[at];
            if (is_exclusive_) each.assign(tile[at], row.carry);
            each.assign(row.carry, combine_(row.carry, own));
            if (!is_exclusive_) each.assign(tile[at], row.carry);
        });
        row.advance(piece, run);
        out.add({ir::Loop{std::move(start), less(at, filled), {}, std::move(body)}});
    }

    /// Blocks do not wait for one another until the carry joins them, and sums lose less.
    void scan_block(Writer& out, const Value& carry, const Value& tile, const Value& at) const {
        const bool is_whole = at->as<ir::Literal>() != nullptr;
        if (plain_operation(entry_->module[scan_.op]) == "add") {
            return out.assign(carry,
                              ir::make(ir::Native{prefix_sums(is_whole ? "{0}" : "{0} + {1}")},
                                       carry->type, {tile, at, carry}));
        }
        const Value within = out.declare("within", tile[at]);
        out.assign(tile[at], is_exclusive_ ? carry : combine_(carry, within));
        out.count("lane", 1, block, Kind::test_first, [&](Writer& body, const Value& lane) {
            const Value own = tile[is_whole ? lane : at + lane];
            const Value before = is_exclusive_ ? body.let("before", within) : within;
            body.assign(within, combine_(within, own));
            body.assign(own, combine_(carry, before));
        });
        out.assign(carry, combine_(carry, within));
    }

    [[nodiscard]] std::string prefix_sums(const std::string& lanes) const {
        const ir::Type& type = scan_.element;
        std::string start = "freshet::cpu::prefix_sums(";
        if (entry_->machine != Machine::cpu_threads) {
            start = fmt::format(fmt::runtime(type.is_real() || type.is_unsigned()
                                                 ? "prefix_sums_{0}("
                                                 : "prefix_sums_u{0}((u{0}*)"),
                                name_of(type));
        }
        return fmt::format("{}{}, {{2}}, {})", start, lanes, is_exclusive_);
    }

    Entry* entry_;
    ir::Collective scan_;
    Combine combine_;
    bool is_exclusive_;
};

} // namespace

void scan_on_cpu(Entry& entry) { CpuScan(entry).run(); }

void carry_totals(Entry& entry, const ir::Collective& scan) {
    const Value totals = entry.add_buffer("totals", scan.element, false);
    const Value parts = entry.add_index("parts");
    const Task task(entry);
    const Combine combine = combiner(entry.module, scan.op);
    entry.out.count("i", task.range.begin, task.range.end, Kind::test_first,
                    [&](Writer& body, const Value& i) {
                        body.when(greater(i % parts, 0), [&](Writer& then) {
                            then.assign(totals[i], combine(totals[i - 1], totals[i]));
                        });
                    });
}

void offsets_on_cpu(Entry& entry) {
    const Value counts = entry.add_buffer("counts", ir::index_type, true);
    const Value offsets = entry.add_buffer("offsets", ir::index_type, false);
    const Value elements = entry.add_index("elements");
    const Value total = entry.out.declare("total", ir::zero(ir::index_type));
    entry.out.count("i", 0, elements, Kind::test_first, [&](Writer& body, const Value& i) {
        body.assign(offsets[i], total);
        body.update(total, Operator::add, counts[i]);
    });
}

} // namespace freshet::schedule
