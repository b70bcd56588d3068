// A block that is only a few elements wide cannot fill a CPU's lanes. So each lane takes a block of
// its own, and all go through their elements in order. That takes loads with a stride, so a wide
// block is first reduced down its columns where the operator commutes.
#include "ir/fold.h"
#include "schedule/algorithms.h"
#include "schedule/reduction.h"
#include "schedule/rows.h"
#include "schedule/runs.h"
#include "schedule/sizes.h"
#include "schedule/sweeps.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int widest_block = reduction_lanes - 1; // a wider one fills the lanes by itself
constexpr int widest_unrolled = 4;
constexpr int largest_block = 1024;
constexpr int highest_block = 256; // longer columns are quicker several rows at a time
constexpr int fewest_blocks_in_line = 16;
constexpr int fewest_elements = 4096;

/// A narrow width for which it is worth having a loop of its own, or else 0.
int likely_width(const Entry& entry) {
    const Value width = fact("box").field("size").axis(0);
    for (int known = 2; known <= widest_unrolled; ++known) {
        if (entry.expects(equal(width, known))) return known;
    }
    return 0;
}

Value are_whole_rows(const Value& box, const Value& length) {
    const Value width = box.field("size").axis(0);
    return both(equal(width, length), equal(width, box.field("extent").axis(0)));
}

/// Whether a line of blocks that are whole rows goes down a plane, and is worked out row by row.
/// Dense streams need no such thing, since their rows follow one another.
bool stacks_rows(const Job& job, const ir::Module& module) {
    const Value are_short =
        both(are_whole_rows(fact("box"), fact("length")), at_most(fact("length"), widest_block));
    return !job.nest.element().empty() && may_hold(job.forecast, are_short, module) &&
           (job.positions.are_needed ||
            !may_hold(job.forecast, both(are_short, fact("is_dense")), module));
}

/// Gives the elements of one row of the blocks, by their distance from the first.
using Operands = std::function<Values(Writer&, const Value&)>;

void add_row_of_width(const Entry& entry, Writer& out, const Values& results, const Value& blocks,
                      const Value& is_first, const Operands& operands, const Value& width) {
    out.count("lane", 0, blocks, Kind::simd, [&](Writer& body, const Value& lane) {
        const Values own = subscripts(results, lane);
        const Values first = operands(body, lane * width);
        const Values so_far = entry.declare_results(
            body, "result",
            is_first->as<ir::Literal>() ? first : continued(entry, body, is_first, own, first));
        const auto add = [&](Writer& next, const Value& x) {
            assign_each(next, so_far, combined(entry, so_far, operands(next, lane * width + x)));
        };
        if (const auto known = ir::whole_value(width)) {
            for (int x = 1; x < *known; ++x) add(body, index(x));
        } else {
            body.count("x", index(1), width, Kind::test_first, add);
        }
        assign_each(body, own, so_far);
    });
}

void add_row(const Entry& entry, Writer& out, const Values& results, const Value& blocks,
             const Value& is_first, const Operands& operands) {
    const auto of_width = [&](Writer& writer, const Value& width) {
        add_row_of_width(entry, writer, results, blocks, is_first, operands, width);
    };
    const Value width = entry.box().field("size").axis(0);
    const int likely = likely_width(entry);
    if (likely == 0) return of_width(out, width);
    out.when(
        equal(width, likely), [&](Writer& then) { of_width(then, index(likely)); },
        [&](Writer& otherwise) { of_width(otherwise, width); });
}

Value are_wide_and_high(const Value& box, const Value& length) {
    const Value width = box.field("size").axis(0);
    return both(greater(width, widest_unrolled), greater(length, width));
}

bool may_go_down_first(const Entry& entry) {
    return entry.commutes() && entry.expects(both(are_wide_and_high(fact("box"), fact("length")),
                                                  at_most(fact("length"), largest_block)));
}

/// By binding, where each input has the row below. No processor foresees the jump to that.
std::map<int, Value> rows_to_fetch(const Entry& entry, Writer& out, const Value& first) {
    std::map<int, Value> rows;
    if (!may_go_down_first(entry)) return rows;
    const Value next = below(entry.module, first, 1);
    for (const int binding : entry.swept_bindings()) {
        if (entry.nest.bindings[binding].use != nest::Binding::Use::input) continue;
        rows.emplace(binding, out.let(entry.stream(binding)->variable()->name + "_below",
                                      entry.is_aligned(binding)
                                          ? row_offset(entry.module, next, entry.extent())
                                          : row_start(entry.module, entry.layout(binding), next,
                                                      entry.extent())));
    }
    return rows;
}

/// A kernel runs best along a row, so it leaves its results in a tile.
void compute_row(const Entry& entry, Writer& out, const Values& tile, const Value& first,
                 const Value& stop, const std::function<Value(const Value& x)>& place_in_tile) {
    const std::map<int, Value> ahead = rows_to_fetch(entry, out, first);
    const auto element = [&](Writer& writer, const Entry::Place& place, const Value& x) {
        for (const auto& [binding, row] : ahead)
            writer.evaluate(ir::make(ir::Intrinsic{"fetch"}, {}, {entry.stream(binding)[row + x]}));
        assign_each(writer, subscripts(tile, place_in_tile(x)), entry.compute(writer, place));
    };
    walk_row(entry, out, first, stop, each_element(stop, Kind::simd, element));
}

/// With one row of each block.
void fill_tile(const Entry& entry, Writer& out, const Values& tile, const Value& first,
               const Value& blocks, const Value& length) {
    const Value width = entry.box().field("size").axis(0);
    const Value left = first.axis(0);
    if (!stacks_rows(entry.job, entry.module)) {
        return compute_row(entry, out, tile, first, out.let("stop", left + blocks * width),
                           [&](const Value& x) { return x - left; });
    }
    const Value is_stack = out.let("is_stack", are_whole_rows(entry.box(), length));
    const Value stop = out.let("stop", left + choose(is_stack, width, blocks * width));
    out.count("down", 0, choose(is_stack, blocks, 1), Kind::test_first,
              [&](Writer& body, const Value& down) {
                  compute_row(entry, body, tile, body.let("own", below(entry.module, first, down)),
                              stop, [&](const Value& x) { return down * width + (x - left); });
              });
}

void reduce_line(const Entry& entry, Writer& out, const Values& results, const Value& segment,
                 const Value& blocks, const Value& length, int tile_size) {
    const Value width = entry.box().field("size").axis(0);
    const Values columns =
        may_go_down_first(entry) ? entry.declare(out, "columns", tile_size) : Values{};
    const auto take_row = [&](Writer& each, const Value& i, const Operands& operands) {
        const auto across = [&](Writer& writer) {
            add_row(entry, writer, results, blocks, equal(i, 0), operands);
        };
        const auto down = [&](Writer& writer) {
            writer.count("x", 0, blocks * width, Kind::simd, [&](Writer& body, const Value& x) {
                const Values own = subscripts(columns, x);
                assign_each(body, own, continued(entry, body, equal(i, 0), own, operands(body, x)));
            });
        };
        columns.empty() ? across(each)
                        : each.when(are_wide_and_high(entry.box(), length), down, across);
    };
    stride(out, "i", index(0), length, width, [&](Writer& each, const Value& i) {
        const Value first =
            each.let("first", position_in_block(entry.module, segment, i, entry.box()));
        if (entry.nest.element().empty()) {
            const Row row(entry, each, first);
            return take_row(each, i, [&](Writer& body, const Value& x) {
                return entry.compute(body, row.place(first.axis(0) + x, true));
            });
        }
        const Values tile = declare_with_slack(entry, each, "tile", tile_size);
        fill_tile(entry, each, tile, first, blocks, length);
        take_row(each, i, [&](Writer& /*body*/, const Value& x) { return subscripts(tile, x); });
    });
    if (columns.empty()) return;
    out.when(are_wide_and_high(entry.box(), length), [&](Writer& then) {
        add_row_of_width(
            entry, then, results, blocks, flag(true),
            [&](Writer& /*body*/, const Value& x) { return subscripts(columns, x); }, width);
    });
}

/// A power of two, so that they fill whole registers.
Value blocks_in_tile(Entry& entry, int tile_size, int most) {
    const Value room = entry.out.declare("room", index(1));
    const Value width = entry.box().field("size").axis(0);
    double_while(entry.out, room, at_most(2 * room, minimum(tile_size / width, most)));
    return room;
}

void small_blocks(Entry& entry) {
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value line = cut.field("width");
    const int tile = tile_length(result_bytes(entry.nest, entry.module));
    const int most = entry.nest.element().empty() ? 4 * tile : tile;
    const Value begin = entry.out.let("begin", entry.task() * cut.field("group"));
    const Value end = entry.out.let("end", minimum(begin + cut.field("group"), cut.field("parts")));
    ir::Block start;
    const Value segment = Writer(start).declare("segment", begin);
    ir::Block body;
    Writer out(body);
    const int tile_size = std::max(4 * tile, widest_block);
    const Value room = entry.nest.element().empty() && !may_go_down_first(entry)
                           ? Value(most)
                           : blocks_in_tile(entry, tile_size, most);
    const Value blocks =
        out.let("blocks", minimum(minimum(end - segment, line - segment % line), room));
    const Values results = declare_with_slack(entry, out, "results", most);
    reduce_line(entry, out, results, segment, blocks, cut.field("length"), tile_size);
    out.count("lane", 0, blocks, entry.nest.epilogue().empty() ? Kind::simd : Kind::test_first,
              [&](Writer& each, const Value& lane) {
                  entry.deliver(each, subscripts(results, lane), partials, segment + lane,
                                flag(true));
              });
    out.update(segment, Operator::add, blocks);
    entry.out.add({ir::Loop{std::move(start), less(segment, end), {}, std::move(body)}});
}

/// How many blocks stand evenly spaced. The short rows of dense streams follow one another.
Value blocks_in_line(ir::Module& module, const Value& is_dense) {
    const auto body = [](Writer& out, const Values& p) {
        const Value width = p[0].field("size").axis(0);
        out.give(
            choose(both(p[3], equal(p[2], width)), p[1], p[0].field("extent").axis(0) / width));
    };
    return call_library(module, "blocks_in_line", {"blocks", "results", "length", "is_dense"},
                        {fact("box"), fact("results"), fact("length"), is_dense}, body);
}

/// The same where whole rows are stacked.
Value blocks_in_stack(ir::Module& module) {
    const auto body = [](Writer& out, const Values& p) {
        const Value extent = p[0].field("extent");
        out.give(choose(are_whole_rows(p[0], p[1]), extent.axis(1),
                        extent.axis(0) / p[0].field("size").axis(0)));
    };
    return call_library(module, "blocks_in_stack", {"blocks", "length"},
                        {fact("box"), fact("length")}, body);
}

Value are_small_blocks(ir::Module& module, const Value& line) {
    const auto body = [](Writer& out, const Values& p) {
        const Value width = out.let("width", p[0].field("size").axis(0));
        out.give(
            both(both(at_most(width, widest_block),
                      at_most(p[1], minimum(width * highest_block, largest_block))),
                 both(at_least(p[2], fewest_blocks_in_line), at_least(p[3], fewest_elements))));
    };
    return call_library(module, "are_small_blocks", {"blocks", "length", "line", "elements"},
                        {fact("box"), fact("length"), line, fact("elements")}, body);
}

Value cut_small_blocks(ir::Module& module, const Value& line, const Value& least) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value group =
            out.let("group", divide_up(module, p[3], p[1] * task_granule) * task_granule);
        out.give(made_of(cut_type(), {p[0], p[1], p[2], p[1], 1, p[0], 1, group,
                                      divide_up(module, p[0], group)}));
    };
    return call_library(
        module, "cut_small_blocks", {"results", "length", "line", "least"},
        {fact("results"), fact("length"), line, least}, body,
        "A task takes a group of whole blocks, and the cut's width is a line of them.");
}

} // namespace

std::optional<Variant> reduce_small_blocks(Driver& driver) {
    const Job& job = driver.job;
    if (driver.scheduling.kernels.is_for_mpi) return {};
    const Value is_dense = job.positions.are_needed ? flag(false) : fact("is_dense");
    const Value line = stacks_rows(job, driver.module) ? blocks_in_stack(driver.module)
                                                       : blocks_in_line(driver.module, is_dense);
    const auto launch = [&driver, line](Writer& out) {
        reduce_by(driver, out, {driver.job.name + "_blocks", small_blocks, Entry::Form::general},
                  cut_small_blocks(driver.module, line, index(smallest_task(driver.job))));
    };
    return Variant{are_small_blocks(driver.module, line), launch};
}

void list_small_blocks(ir::Module& drivers) {
    const Value line = blocks_in_line(drivers, fact("is_dense"));
    blocks_in_stack(drivers);
    are_small_blocks(drivers, line);
    cut_small_blocks(drivers, line, Library::any());
}

} // namespace freshet::schedule
