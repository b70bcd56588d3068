// A block that is only a few elements wide cannot fill a CPU's lanes. So each lane takes a block of
// its own, and all go through their elements in order.
#include "schedule/algorithms.h"
#include "schedule/reduction.h"
#include "schedule/rows.h"
#include "schedule/sizes.h"
#include "schedule/sweeps.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int widest_block = 16;
constexpr int largest_block = 256;
constexpr int fewest_blocks_in_line = 16;
constexpr int fewest_elements = 4096;

void reduce_line(const Entry& entry, Writer& out, const Values& results, const Value& segment,
                 const Value& blocks, const Value& length) {
    const Value width = entry.box().field("size").axis(0);
    stride(out, "i", index(0), length, width, [&](Writer& each_row, const Value& i) {
        const Value first =
            each_row.let("first", position_in_block(entry.module, segment, i, entry.box()));
        const Row row(entry, each_row, first);
        each_row.count("x", 0, width, Kind::test_first, [&](Writer& column, const Value& x) {
            column.count("lane", 0, blocks, Kind::simd, [&](Writer& body, const Value& lane) {
                const Values own = subscripts(results, lane);
                const Values values =
                    entry.compute(body, row.place(first.axis(0) + x + lane * width, true));
                assign_each(body, own, continued(entry, body, equal(i + x, 0), own, values));
            });
        });
    });
}

void small_blocks(Entry& entry) {
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value line = cut.field("width");
    const int most = tile_length(result_bytes(entry.nest, entry.module));
    const Value begin = entry.out.let("begin", entry.task() * cut.field("group"));
    const Value end = entry.out.let("end", minimum(begin + cut.field("group"), cut.field("parts")));
    ir::Block start;
    const Value segment = Writer(start).declare("segment", begin);
    ir::Block body;
    Writer out(body);
    const Value blocks =
        out.let("blocks", minimum(minimum(end - segment, line - segment % line), most));
    const Values results = entry.declare(out, "results", most);
    reduce_line(entry, out, results, segment, blocks, cut.field("length"));
    out.count("lane", 0, blocks, entry.nest.epilogue().empty() ? Kind::simd : Kind::test_first,
              [&](Writer& each, const Value& lane) {
                  entry.deliver(each, subscripts(results, lane), partials, segment + lane,
                                flag(true));
              });
    out.update(segment, Operator::add, blocks);
    entry.out.add({ir::Loop{std::move(start), less(segment, end), {}, std::move(body)}});
}

/// How many blocks stand evenly spaced. The short rows of whole streams follow one another.
Value blocks_in_line(ir::Module& module) {
    const auto body = [](Writer& out, const Values& p) {
        const Value width = p[0].field("size").axis(0);
        out.give(
            choose(both(p[3], equal(p[2], width)), p[1], p[0].field("extent").axis(0) / width));
    };
    return call_library(module, "blocks_in_line", {"blocks", "results", "length", "is_dense"},
                        {fact("box"), fact("results"), fact("length"), fact("is_dense")}, body);
}

Value are_small_blocks(ir::Module& module) {
    const auto body = [](Writer& out, const Values& p) {
        out.give(both(
            both(at_most(p[0].field("size").axis(0), widest_block), at_most(p[1], largest_block)),
            both(at_least(p[2], fewest_blocks_in_line), at_least(p[3], fewest_elements))));
    };
    return call_library(module, "are_small_blocks", {"blocks", "length", "line", "elements"},
                        {fact("box"), fact("length"), blocks_in_line(module), fact("elements")},
                        body);
}

Value cut_small_blocks(ir::Module& module, const Value& least) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value group =
            out.let("group", divide_up(module, p[3], p[1] * task_granule) * task_granule);
        out.give(made_of(cut_type(), {p[0], p[1], p[2], p[1], 1, p[0], 1, group,
                                      divide_up(module, p[0], group)}));
    };
    return call_library(
        module, "cut_small_blocks", {"results", "length", "line", "least"},
        {fact("results"), fact("length"), blocks_in_line(module), least}, body,
        "A task takes a group of whole blocks, and the cut's width is a line of them.");
}

} // namespace

std::optional<Variant> reduce_small_blocks(Driver& driver) {
    const Job& job = driver.job;
    const bool may_resize = job.takes == Takes::anything && !job.nest.element().empty();
    if (may_resize || job.positions.are_needed || driver.scheduling.kernels.is_for_mpi) return {};
    const auto launch = [&driver](Writer& out) {
        reduce_by(driver, out, {driver.job.name + "_blocks", small_blocks, Entry::Form::general},
                  cut_small_blocks(driver.module, index(smallest_task(driver.job))));
    };
    return Variant{are_small_blocks(driver.module), launch};
}

void list_small_blocks(ir::Module& drivers) {
    are_small_blocks(drivers);
    cut_small_blocks(drivers, Library::any());
}

} // namespace freshet::schedule
