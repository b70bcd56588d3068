// A task scans one part of a long row, or several whole short ones. It fills a tile with operands,
// replaces them by their prefixes, and hands those to the consumer.
#include "schedule/algorithms.h"
#include "schedule/operators.h"
#include "schedule/sweeps.h"

#include <fmt/core.h>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int block = 8;
/// A block of anything larger would not stay in registers.
constexpr int most_bytes_in_blocks = 32;

class CpuScan {
public:
    explicit CpuScan(Entry& entry)
        : entry_(&entry), scan_(entry.launch.collective.value()),
          combine_(combiner(entry.module, scan_.op)),
          shift_(scan_.kind == ir::Collective::Kind::exclusive_scan ? 1 : 0) {}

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
        out.when(greater(part, 0), [&](Writer& then) {
            then.assign(carry, after_first(totals[task - part]));
            then.count("earlier", task - part + 1, task, Kind::test_first,
                       [&](Writer& body, const Value& earlier) {
                           body.assign(carry, combine_(carry, totals[earlier]));
                       });
        });
        const OutputSweeps outputs(*entry_, elements);
        const int size = tile_length(scan_.element.bytes());
        each_tile(
            out, {begin, end}, size, [&](Writer& body, const Range& range, const Value& filled) {
                const Value tile = body.declare(ir::array("tile", scan_.element, size + shift_));
                sweep(*entry_, body, range, Kind::simd,
                      [&](Writer& each, const Entry::Place& place, const Value& i) {
                          const Value operand =
                              entry_->hand_over(each, place).at(ir::Handed::value);
                          each.assign(tile[shifted(i - range.begin)], operand);
                      });
                scan_tile(body, {tile, carry}, filled, x, length);
                outputs.run(body, range, false,
                            [&](Writer& each, const Entry::Place& place, const Value& i,
                                const Entry::Diversions& diversions) {
                                entry_->consume(each, place, tile[i - range.begin], diversions);
                            });
            });
        outputs.finish();
    }

private:
    struct Running {
        Value tile;
        Value carry;
    };

    [[nodiscard]] Value first() const { return entry_->stream(entry_->launch.first); }
    [[nodiscard]] Value after_first(const Value& value) const {
        return shift_ == 0 ? value : combine_(first(), value);
    }
    /// An exclusive scan is an inclusive one, read one place earlier.
    [[nodiscard]] Value shifted(const Value& at) const { return shift_ == 0 ? at : at + shift_; }

    void scan_tile(Writer& out, const Running& running, const Value& filled, const Value& x,
                   const Value& length) const {
        const Value& tile = running.tile;
        const Value& carry = running.carry;
        if (shift_ != 0) out.assign(tile[0], carry);
        ir::Block start;
        const Value at = Writer(start).declare("at", ir::zero(ir::index_type));
        ir::Block body;
        Writer row(body);
        const Value run = row.let("run", minimum(length - x, filled - at));
        const Value stop = row.let("stop", at + run);
        row.when(equal(x, 0), [&](Writer& then) {
            then.assign(carry, shift_ == 0 ? tile[at] : first());
            shift_ == 0 ? then.update(at, Operator::add, 1) : then.assign(tile[at], carry);
        });
        if (scan_.element.bytes() <= most_bytes_in_blocks) {
            row.loop({}, at_most(at + block, stop), at, Operator::add, block,
                     [&](Writer& each) { scan_block(each, running, shifted(at)); });
        }
        row.loop({}, less(at, stop), at, Operator::add, 1, [&](Writer& each) {
            each.assign(carry, combine_(carry, tile[shifted(at)]));
            each.assign(tile[shifted(at)], carry);
        });
        row.assign(x, choose(equal(x + run, length), 0, x + run));
        out.add({ir::Loop{std::move(start), less(at, filled), {}, std::move(body)}});
    }

    /// Blocks do not wait for one another until the carry joins them, and sums lose less.
    void scan_block(Writer& out, const Running& running, const Value& at) const {
        const Value& tile = running.tile;
        const Value& carry = running.carry;
        if (plain_operation(entry_->module[scan_.op]) == "add") {
            return out.assign(carry,
                              ir::make(ir::Native{prefix_sums()}, carry->type, {tile, at, carry}));
        }
        const Value within = out.declare("within", tile[at]);
        out.assign(tile[at], combine_(carry, within));
        out.count("lane", 1, block, Kind::test_first, [&](Writer& body, const Value& lane) {
            body.assign(within, combine_(within, tile[at + lane]));
            body.assign(tile[at + lane], combine_(carry, within));
        });
        out.assign(carry, tile[at + (block - 1)]);
    }

    [[nodiscard]] std::string prefix_sums() const {
        if (entry_->machine == Machine::cpu_threads)
            return "freshet::cpu::prefix_sums({0} + {1}, {2})";
        const ir::Type& type = scan_.element;
        if (type.is_real() || type.is_unsigned())
            return fmt::format("prefix_sums_{}({{0}} + {{1}}, {{2}})", name_of(type));
        return fmt::format("prefix_sums_u{0}((u{0}*){{0}} + {{1}}, {{2}})", name_of(type));
    }

    Entry* entry_;
    ir::Collective scan_;
    Combine combine_;
    int shift_;
};

} // namespace

void scan_on_cpu(Entry& entry) { CpuScan(entry).run(); }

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
