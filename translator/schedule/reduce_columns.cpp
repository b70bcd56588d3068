// Neighbouring results read neighbouring elements, so they are reduced side by side, a part of
// their rows at a time.
#include "schedule/algorithms.h"
#include "schedule/operators.h"
#include "schedule/rows.h"
#include "schedule/threads.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

// The runtime's launches agree with this.
constexpr int strip_bytes = 16384;
// A result is loaded and stored once for this many.
constexpr int rows_per_sweep = 8;
constexpr int most_work_together = 16;

struct Cut {
    explicit Cut(Entry& entry)
        : partials(entry.add_partials()), length(entry.add_index("length")),
          span(entry.add_index("span")), parts(entry.out.let("parts", (length + span - 1) / span)) {
    }

    void deliver(const Entry& entry, Writer& out, const Values& results, const Value& segment,
                 const Value& part) const {
        entry.deliver(out, results, partials, out.let("slot", segment * parts + part),
                      equal(parts, 1));
    }

    Values partials;
    Value length;
    Value span;
    Value parts;
};

/// Eight copies of anything else take longer to compile than they are likely to save.
bool is_plain_sum(const Entry& entry) {
    return entry.entries.work <= most_work_together &&
           std::ranges::all_of(entry.launch.reductions, [&](const auto& each) {
               const ir::Function& reduction = entry.module[each.kernel];
               return reduction.result.is_real() && plain_operation(reduction) == "add";
           });
}

void on_cpu(Entry& entry, const Cut& cut) {
    int bytes = 0;
    for (const auto& each : entry.launch.reductions)
        bytes += entry.module[each.kernel].result.bytes();
    const int strip = std::max(strip_bytes / bytes, 1);
    Writer& out = entry.out;
    const Value task = entry.task();
    const Value width = out.let("width", entry.extent().axis(0));
    const Value strips = out.let("strips", (width + (strip - 1)) / strip);
    const Value left = out.let("left", task % strips * strip);
    const Value right = out.let("right", minimum(left + strip, width));
    const Value part = out.let("part", task / strips % cut.parts);
    const Value line = out.let("line", task / strips / cut.parts * width);
    const Value top =
        out.let("top", position_in_block(entry.module, line + left, part * cut.span, entry.box()));
    const Value height = out.let("height", minimum(cut.span, cut.length - part * cut.span));
    const Values results = entry.declare(out, "results", strip);

    ir::Block start;
    const Value row = Writer(start).declare("row", ir::zero(ir::index_type));
    ir::Block body;
    Writer each(body);
    const Value first = each.let("first", below(entry.module, top, row));
    const auto several = [&](Writer& then) {
        const Row rows(entry, then, first, rows_per_sweep);
        then.count("x", left, right, Kind::simd, [&](Writer& lane, const Value& x) {
            const Values sums = entry.declare(lane, "sum");
            assign_each(lane, sums, subscripts(results, x - left));
            lane.count("down", 0, rows_per_sweep, Kind::unrolled,
                       [&](Writer& inner, const Value& down) {
                           const Value is_first = both(equal(down, 0), equal(row, 0));
                           assign_each(inner, sums,
                                       continued(entry, inner, is_first, sums,
                                                 entry.compute(inner, rows.place(x, true, down))));
                       });
            assign_each(lane, subscripts(results, x - left), sums);
        });
        then.update(row, Operator::add, rows_per_sweep);
    };
    const auto one = [&](Writer& otherwise) {
        const auto element = [&](Writer& writer, const Entry::Place& place, const Value& x) {
            const Values own = subscripts(results, x - left);
            assign_each(writer, own,
                        continued(entry, writer, equal(row, 0), own, entry.compute(writer, place)));
        };
        const auto interior = [&](Writer& writer, const Places& places, const Value& x,
                                  const Value& to) {
            writer.count("lane", x, to, Kind::simd,
                         [&](Writer& lane, const Value& at) { element(lane, places(at), at); });
            if (to->variable() != right->variable()) writer.assign(x, to);
        };
        walk_row(entry, otherwise, first, right, {interior, element});
        otherwise.update(row, Operator::add, 1);
    };
    const Value has_enough = at_most(row + rows_per_sweep, height);
    const ir::Expr is_inside = is_all_inside(entry, first, right);
    if (!is_plain_sum(entry)) {
        one(each);
    } else {
        each.when(is_inside ? both(has_enough, is_inside) : has_enough, several, one);
    }
    out.add({ir::Loop{std::move(start), less(row, height), {}, std::move(body)}});
    out.count("x", left, right, Kind::test_first, [&](Writer& body, const Value& x) {
        cut.deliver(entry, body, subscripts(results, x - left), line + x, part);
    });
}

void on_gpu(Entry& entry, const Cut& cut) {
    Writer& out = entry.out;
    const Value segments = entry.add_index("segments");
    const Value thread = element_of_thread(entry);
    const Value segment = out.let("segment", thread % segments);
    const Value part = out.let("part", thread / segments);
    // Parts that interleave read whole cache lines together, however narrow the rows.
    const bool interleaves = entry.commutes();
    const Value first = interleaves ? part : out.let("first", part * cut.span);
    const Column column(entry, out, position_in_block(entry.module, segment, first, entry.box()));
    const Value left = cut.length - first;
    const Value height = out.let("height", interleaves ? left : minimum(cut.span, left));
    const Values results = entry.declare(out, "result");
    stride(out, "row", ir::zero(ir::index_type), height, interleaves ? cut.parts : 1,
           [&](Writer& body, const Value& row) {
               Entry::Place place = column.place(row);
               place.position = nullptr; // an input may be one row high
               const Values values = entry.compute(body, place);
               assign_each(body, results, continued(entry, body, equal(row, 0), results, values));
           });
    cut.deliver(entry, out, results, segment, part);
}

} // namespace

void reduce_columns(Entry& entry) {
    const Cut cut(entry);
    entry.is_cpu() ? on_cpu(entry, cut) : on_gpu(entry, cut);
}

} // namespace freshet::schedule
