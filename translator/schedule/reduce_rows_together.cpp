// Rows that are reduced together share what is repeated down them, such as a matrix's vector,
// while it is in the nearest cache.
#include "schedule/algorithms.h"
#include "schedule/rows.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int rows_together = 4;
constexpr int lanes_per_row = 16;
constexpr int most_work = 16;

bool is_worth_it(const Entry& entry) {
    const std::vector<int> bindings = entry.swept_bindings();
    const auto is_input = [&](int binding) {
        return entry.nest.bindings[binding].role() == ir::Role::input;
    };
    return !entry.reductions[0].is_for_scan && !entry.nest.has_keep() && entry.commutes() &&
           entry.job.weight.work <= most_work && std::ranges::all_of(bindings, is_input) &&
           (bindings.size() > 1 || entry.job.interior);
}

Value are_whole_rows(const Value& box) {
    const Value size = box.field("size");
    return both(equal(size.axis(0), box.field("extent").axis(0)),
                equal(size.axis(1) * size.axis(2) * size.axis(3), 1));
}

} // namespace

void reduce_rows_together(Entry& entry, const ReducedPart& part) {
    const Value extent = fact("box").field("extent");
    if (!is_worth_it(entry) || !entry.expects(both(are_whole_rows(fact("box")),
                                                   both(at_least(extent.axis(0), lanes_per_row),
                                                        at_least(extent.axis(1), rows_together)))))
        return;
    Writer& out = entry.out;
    const Value top =
        out.let("top", position_in_block(entry.module, part.segment, part.begin, entry.box()));
    const Value end = part.end;
    const Value y = top.axis(1);
    Value fits = both(are_whole_rows(entry.box()),
                      both(at_most(part.begin + lanes_per_row, end),
                           at_most(y - y % rows_together + rows_together, entry.extent().axis(1))));
    if (entry.module.is_for_mpi) {
        const Value swept = entry.add_parameter(ir::variable("swept", ir::box_type()));
        const Value row = y - y % rows_together - swept.field("origin").axis(1);
        fits = both(fits, both(at_least(row, 0),
                               at_most(row + rows_together, swept.field("size").axis(1))));
    }
    if (const ir::Expr is_inside = is_all_inside(entry, top, end, Widths::full))
        fits = both(fits, is_inside);
    out.when(fits, [&](Writer& then) {
        then.comment("Whole rows are reduced four at a time, by the task of the first.");
        then.when(greater(y % rows_together, 0), [](Writer& skip) { skip.add({ir::Return{}}); });
        const Row rows(entry, then, top, rows_together, Widths::full);
        const Values sums = entry.declare(then, "lanes", rows_together * lanes_per_row);
        const Value x = then.declare("x", part.begin);
        const auto take = [&](Writer& writer, const Value& count, bool is_first) {
            writer.count(
                "down", 0, rows_together, Kind::unrolled, [&](Writer& row, const Value& down) {
                    row.count("lane", 0, count, Kind::simd, [&](Writer& body, const Value& lane) {
                        const Values own = subscripts(sums, down * lanes_per_row + lane);
                        const Values values = entry.compute(body, rows.place(x + lane, true, down));
                        assign_each(body, own, is_first ? values : combined(entry, own, values));
                    });
                });
        };
        take(then, lanes_per_row, true);
        then.update(x, Operator::add, lanes_per_row);
        then.loop({}, at_most(x + lanes_per_row, end), x, Operator::add, lanes_per_row,
                  [&](Writer& block) { take(block, lanes_per_row, false); });
        take(then, then.let("rest", end - x), false);
        then.count("down", 0, rows_together, Kind::test_first, [&](Writer& row, const Value& down) {
            const Values results =
                entry.declare_results(row, "result", subscripts(sums, down * lanes_per_row));
            row.count("lane", 1, lanes_per_row, Kind::test_first,
                      [&](Writer& body, const Value& lane) {
                          assign_each(body, results,
                                      combined(entry, results,
                                               subscripts(sums, down * lanes_per_row + lane)));
                      });
            entry.deliver(row, results, part.partials,
                          row.let("slot", part.task + down * part.cuts), equal(part.cuts, 1));
        });
        then.add({ir::Return{}});
    });
}

} // namespace freshet::schedule
