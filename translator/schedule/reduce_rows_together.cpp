// Rows that are reduced together share what is repeated down them, such as a matrix's vector,
// while it is in the nearest cache.
#include "schedule/algorithms.h"
#include "schedule/reduction.h"
#include "schedule/runs.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int lanes_per_row = reduction_lanes / rows_together;
constexpr int most_work = 16;

Value are_whole_rows(const Value& box) {
    const Value size = box.field("size");
    return both(equal(size.axis(0), box.field("extent").axis(0)),
                equal(size.axis(1) * size.axis(2) * size.axis(3), 1));
}

/// Gives the lanes of all the rows from `top` down.
Values add_rows(const Entry& entry, Writer& out, const Value& top, const ReducedPart& part) {
    const Row rows(entry, out, top, rows_together, Widths::full);
    const Values sums = entry.declare(out, "lanes", reduction_lanes);
    const Value x = out.declare("x", part.begin);
    const auto take = [&](Writer& writer, const Value& count, bool is_first) {
        writer.count("down", 0, rows_together, Kind::unrolled, [&](Writer& row, const Value& down) {
            row.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
                const Values own = subscripts(sums, down * lanes_per_row + lane);
                const Values values = entry.compute(body, rows.place(x + lane, true, down));
                assign_each(body, own, is_first ? values : combined(entry, own, values));
            });
        });
    };
    if (const auto identities = identities_of(entry)) {
        fill_lanes(out, sums, *identities);
    } else {
        take(out, lanes_per_row, true);
        out.update(x, Operator::add, lanes_per_row);
    }
    out.loop({}, at_most(x + lanes_per_row, part.end), x, Operator::add, lanes_per_row,
             [&](Writer& block) { take(block, lanes_per_row, false); });
    take(out, out.let("rest", part.end - x), false);
    return sums;
}

Values join_row(const Entry& entry, Writer& out, const Values& sums, const Value& first) {
    const Values results = entry.declare_results(out, "result", subscripts(sums, first));
    out.count("lane", 1, lanes_per_row, Kind::unrolled, [&](Writer& body, const Value& lane) {
        assign_each(body, results, combined(entry, results, subscripts(sums, first + lane)));
    });
    return results;
}

} // namespace

bool gains_from_rows_together(const Driver& driver) {
    const Job& job = driver.job;
    int inputs = 0;
    for (const nest::Binding& each : job.nest.bindings) {
        if (!each.is_stream() || !each.is_argument() || each.is_indexed() || each.is_on_results())
            continue;
        if (each.role() != ir::Role::input) return false;
        ++inputs;
    }
    const auto commutes = [&](const nest::Reduce& each) {
        return is_commutative(driver.scheduling.kernels[each.combiner]);
    };
    const Value extent = fact("box").field("extent");
    return !job.nest.has_keep() && std::ranges::all_of(job.nest.reductions(), commutes) &&
           job.weight.work <= most_work && (inputs > 1 || job.interior) &&
           driver.expects(
               both(are_whole_rows(fact("box")), both(at_least(extent.axis(0), lanes_per_row),
                                                      at_least(extent.axis(1), rows_together))));
}

void reduce_rows_together(Entry& entry) {
    Writer& out = entry.out;
    const Values partials = entry.add_partials();
    const Value cut = add_cut(entry);
    const Value cuts = cut.field("cuts");
    const Value task = entry.task();
    const Value first = out.let("first_segment", task / cuts * rows_together);
    const Value count = out.let("segments", minimum(cut.field("results") - first, rows_together));
    ReducedPart part = part_of_task(out, task, cut, first);
    const auto deliver = [&](Writer& to, const Values& results, const Value& segment) {
        entry.deliver(to, results, partials, to.let("slot", segment * cuts + task % cuts),
                      equal(cuts, 1));
    };
    // It is right only for whole rows, and takes far fewer divisions than a block's position.
    const Value& box = entry.box();
    const Value extent = box.field("extent");
    const Value rows = ir::construct(ir::box_type(), {box.field("origin"), extent, extent});
    const Value top =
        out.let("top", position_in_box(entry.module, first * extent.axis(0) + part.begin, rows));
    Value fits = both(both(are_whole_rows(entry.box()), equal(count, rows_together)),
                      both(at_most(part.begin + lanes_per_row, part.end),
                           at_most(top.axis(1) + rows_together, entry.extent().axis(1))));
    if (const ir::Expr is_inside = is_all_inside(entry, top, part.end, Widths::full))
        fits = both(fits, is_inside);
    out.when(fits, [&](Writer& then) {
        then.comment("Whole rows are reduced four at a time.");
        const Values sums = add_rows(entry, then, top, part);
        then.count("down", 0, rows_together, Kind::test_first, [&](Writer& row, const Value& down) {
            deliver(row, join_row(entry, row, sums, down * lanes_per_row), first + down);
        });
        then.add({ir::Return{}});
    });
    out.count("segment", first, first + count, Kind::test_first,
              [&](Writer& body, const Value& segment) {
                  part.segment = segment;
                  deliver(body, reduce_rows(entry, body, part), segment);
              });
}

} // namespace freshet::schedule
