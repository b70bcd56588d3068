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

// This many keep any CPU busy without being cut.
constexpr int plenty_of_rows = 64;
constexpr int block = 16;
/// A block of anything larger would not stay in registers.
constexpr int most_bytes_in_blocks = 32;

class CpuScan {
public:
    explicit CpuScan(Entry& entry)
        : entry_(&entry), scan_(entry.nest.collective()),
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

    [[nodiscard]] Value first() const {
        return entry_->stream(entry_->nest.collect()->first.value());
    }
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
            body.count("lane", 0, lanes, Kind::simd, [&](Writer& each, const Value& lane) {
                entry_->consume(each, Entry::dense(i + lane), values[lane]);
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
        if (const std::string start = call_in_registers(); !start.empty()) {
            const std::string call = fmt::format("{}{}, {{2}}, {})", start,
                                                 is_whole ? "{0}" : "{0} + {1}", is_exclusive_);
            return out.assign(carry, ir::make(ir::Native{call}, carry->type, {tile, at, carry}));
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

    /// How the call starts that scans a block in registers. Empty if there is none.
    [[nodiscard]] std::string call_in_registers() const {
        const std::string_view operation = plain_operation(entry_->module[scan_.op]);
        if (entry_->machine == Machine::cpu_threads) {
            if (operation == "max") return "prefix_maxima(";
            if (operation == "min") return "prefix_minima(";
            return operation == "add" ? "prefix_sums(" : "";
        }
        if (operation != "add") return "";
        const ir::Type& type = scan_.element;
        return fmt::format(fmt::runtime(type.is_real() || type.is_unsigned()
                                            ? "prefix_sums_{0}("
                                            : "prefix_sums_u{0}((u{0}*)"),
                           name_of(type));
    }

    Entry* entry_;
    ir::Collective scan_;
    Combine combine_;
    bool is_exclusive_;
};

} // namespace

void scan_on_cpu(Driver& driver) {
    const nest::Nest& nest = driver.nest;
    const ir::Collective& scan = nest.collective();
    const Value length = fact("length");
    const Value least = index(smallest_task(driver.job));
    const auto prefixes = [&](Writer& out, const Value& tasks, const Value& totals,
                              const Value& span) {
        driver.in_each_form(out, "_prefixes", {"", [](Entry& entry) { CpuScan(entry).run(); }},
                            [&](Writer& to, const EntryPoint& entry_point) {
                                driver.launch(to, entry_point, tasks, flag(true),
                                              {{"totals", totals}, {"span", span}});
                            });
    };
    const auto in_parts = [&](Writer& out) {
        const nest::Nest reduced = nest::totals_of(nest);
        const Value cut = out.let("cut", cut_into(driver.module, fact("results"), length,
                                                  relay_span(driver.module, driver.job, length)));
        const Value tasks = cut.field("parts");
        const Value totals = allocate(out, "totals", scan.element, tasks);
        const Value box = fact("box");
        const Value rows = ir::construct(ir::box_type(), {box.field("origin"), point([&](int axis) {
                                                              return axis == 0 ? length : Value(1);
                                                          }),
                                                          box.field("extent")});
        const Value relays = out.let("relays", request("relay_if", ir::bool_type, {flag(true)}));
        driver.in_each_form(out, "_totals", {"", reduce_part, {}, true, &reduced},
                            [&](Writer& to, const EntryPoint& entry_point) {
                                driver.launch(to, entry_point, tasks, flag(true),
                                              {{"partials", totals}, {"cut", cut}, {"box", rows}});
                            });
        carry_totals(driver, out, driver.job.name + "_carries", scan.op, totals, tasks,
                     cut.field("cuts"), relays);
        prefixes(out, tasks, totals, relay_span(driver.module, driver.job, length));
    };
    const auto in_whole_rows = [&](Writer& out) {
        const Value span = out.let("span", driver.divide_up(least, length) * length);
        prefixes(out, driver.divide_up(fact("elements"), span),
                 allocate(out, "no_totals", scan.element, index(1)), span);
    };
    const Value width = fact("box").field("extent").axis(0);
    std::vector<Variant> variants{
        {both(less(fact("elements"), plenty_of_rows * width), greater(width, least)), in_parts},
        {nullptr, in_whole_rows}};
    if (auto columns = scan_columns(driver)) variants.insert(variants.begin(), *std::move(columns));
    driver.choose(driver.out, variants);
}

void carry_totals(Driver& driver, Writer& out, const std::string& name, const std::string& op,
                  const Value& totals, const Value& count, const Value& parts,
                  const Value& relays) {
    const auto carry = [&](Entry& entry) {
        const Value own = entry.add_buffer("totals", totals->type, false);
        const Value row = entry.add_index("parts");
        const Task task(entry);
        const Combine combine = combiner(entry.module, op);
        entry.out.count("i", task.range.begin, task.range.end, Kind::test_first,
                        [&](Writer& body, const Value& i) {
                            body.when(greater(i % row, 0), [&](Writer& then) {
                                then.assign(own[i], combine(own[i - 1], own[i]));
                            });
                        });
    };
    driver.launch(out, {name, carry}, choose(relays, count, 1), flag(false),
                  {{"totals", totals},
                   {"parts", parts},
                   {"elements", count},
                   {"span", choose(relays, 1, count)}});
}

void offsets_on_cpu(Driver& driver, const Value& counts, const Value& offsets, const Value& count) {
    const auto sum = [](Entry& entry) {
        const Value from = entry.add_buffer("counts", ir::index_type, true);
        const Value to = entry.add_buffer("offsets", ir::index_type, false);
        const Value elements = entry.add_index("elements");
        const Value total = entry.out.declare("total", index(0));
        entry.out.count("i", 0, elements, Kind::test_first, [&](Writer& body, const Value& i) {
            body.assign(to[i], total);
            body.update(total, Operator::add, from[i]);
        });
    };
    driver.launch(driver.out, {"scan_offsets", sum}, index(1), flag(false),
                  {{"counts", counts}, {"offsets", offsets}, {"elements", count}});
}

} // namespace freshet::schedule
