// Neighbouring results read neighbouring elements, so they are reduced side by side, a part of
// their rows at a time.
#include "schedule/algorithms.h"
#include "schedule/reduction.h"
#include "schedule/rows.h"
#include "schedule/sizes.h"
#include "schedule/threads.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Writer;
using Kind = ir::Loop::Kind;

constexpr int strip_bytes = 16384;
// A result is loaded and stored once for this many.
constexpr int rows_per_sweep = 8;
constexpr int most_work_together = 16;
constexpr int highest_part = 256;
constexpr int narrowest_strip = 8;
constexpr int plenty_of_cpu_tasks = 16;

struct Cut {
    explicit Cut(Entry& entry)
        : partials(entry.add_partials()), whole(add_cut(entry)), length(whole.field("length")),
          span(whole.field("span")), parts(whole.field("cuts")) {}

    void deliver(const Entry& entry, Writer& out, const Values& results, const Value& segment,
                 const Value& part) const {
        entry.deliver(out, results, partials, out.let("slot", segment * parts + part),
                      equal(parts, 1));
    }

    Values partials;
    Value whole;
    Value length;
    Value span;
    Value parts;
};

/// Eight copies of anything else take longer to compile than they are likely to save.
bool is_light(const Entry& entry) {
    return entry.job.weight.work <= most_work_together &&
           std::ranges::all_of(entry.reductions, [&](const auto& each) {
               const ir::Type& type = entry.module[each.combiner].result;
               return !type.record && type.bits() >= 32;
           });
}

int strip_of(const nest::Nest& nest, const ir::Module& module) {
    return std::max(strip_bytes / result_bytes(nest, module), 1);
}

void columns_on_cpu(Entry& entry) {
    const Cut cut(entry);
    const int strip = strip_of(entry.nest, entry.module);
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
        walk_row(entry, otherwise, first, right, each_element(right, Kind::simd, element));
        otherwise.update(row, Operator::add, 1);
    };
    const Value has_enough = at_most(row + rows_per_sweep, height);
    const ir::Expr is_inside = is_all_inside(entry, first, right);
    if (!is_light(entry)) {
        one(each);
    } else {
        each.when(is_inside ? both(has_enough, is_inside) : has_enough, several, one);
    }
    out.add({ir::Loop{std::move(start), less(row, height), {}, std::move(body)}});
    out.count("x", left, right, Kind::test_first, [&](Writer& body, const Value& x) {
        cut.deliver(entry, body, subscripts(results, x - left), line + x, part);
    });
}

void columns_on_gpu(Entry& entry) {
    const Cut cut(entry);
    Writer& out = entry.out;
    const Value segments = cut.whole.field("results");
    const Value thread = out.let("thread", global_thread());
    out.when(at_least(thread, cut.whole.field("parts")),
             [](Writer& then) { then.add({ir::Return{}}); });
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

Value cut_strips(ir::Module& module, const Value& strip, const Value& least) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value strips = out.let("strips", p[0] / p[2] * divide_up(module, p[2], p[3]));
        const Value rows = out.let("rows", maximum(divide_up(module, p[4], minimum(p[2], p[3])),
                                                   p[1] * strips / plenty_of_cpu_tasks));
        const Value span =
            minimum(divide_up(module, rows, rows_per_sweep) * rows_per_sweep, highest_part);
        const Value cut = out.let("cut", cut_into(module, p[0], p[1], span));
        out.give(with_groups(cut, 1, strips * cut.field("cuts")));
    };
    return call_library(
        module, "cut_strips", {"results", "length", "width", "strip", "least"},
        {fact("results"), fact("length"), fact("box").field("extent").axis(0), strip, least}, body,
        "A task takes some rows of a strip of columns.");
}

Value cut_columns(ir::Module& module, const Value& group) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value span = minimum(
            maximum(p[0] * p[1] / plenty_of_gpu_threads, elements_per_gpu_thread), highest_part);
        const Value cut = out.let("cut", cut_into(module, p[0], p[1], span));
        out.give(with_groups(cut, p[2], divide_up(module, cut.field("parts"), p[2])));
    };
    return call_library(module, "cut_columns", {"results", "length", "group"},
                        {fact("results"), fact("length"), group}, body,
                        "A thread takes some rows of one column.");
}

Value are_columns(ir::Module& module, int narrowest) {
    const auto body = [](Writer& out, const Values& p) {
        const Value block = out.let("block", p[0].field("size"));
        out.give(both(both(equal(block.axis(0), 1), greater(block.axis(1), 1)),
                      both(equal(block.axis(2) * block.axis(3), 1),
                           at_least(p[0].field("extent").axis(0), p[1]))));
    };
    return call_library(module, "are_columns", {"blocks", "narrowest"},
                        {fact("box"), index(narrowest)}, body,
                        "Whether each block is a part of a column, with enough others beside it.");
}

/// A GPU's thread steps evenly down each stream. Null if it always can.
ir::Expr have_even_rows(const Driver& driver) {
    const nest::Nest& nest = driver.nest;
    if (driver.is_cpu() || driver.job.takes != Takes::anything || nest.element().empty())
        return nullptr;
    ir::Expr all;
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        const nest::Binding& binding = nest.bindings[at];
        if (binding.use != nest::Binding::Use::input || binding.is_on_results()) continue;
        const Value height = driver.layout(at).field("extent").axis(1);
        const Value is_even =
            either(equal(height, fact("box").field("extent").axis(1)), equal(height, 1));
        all = all ? both(all, is_even) : is_even;
    }
    return all;
}

} // namespace

Variant reduce_columns(Driver& driver) {
    const auto launch = [&driver](Writer& out) {
        const EntryPoint entry_point{driver.job.name + "_columns",
                                     driver.is_cpu() ? columns_on_cpu : columns_on_gpu,
                                     Entry::Form::general};
        const int strip = strip_of(driver.nest, driver.scheduling.kernels);
        reduce_by(driver, out, entry_point,
                  driver.is_cpu()
                      ? cut_strips(driver.module, index(strip), index(smallest_task(driver.job)))
                      : cut_columns(driver.module, driver.group_size(entry_point)));
    };
    return {are_columns(driver.module, driver.is_cpu() ? narrowest_strip : 2), launch,
            [&driver] { return have_even_rows(driver); }};
}

void list_column_cuts(ir::Module& drivers) {
    are_columns(drivers, 1);
    cut_strips(drivers, Library::any(), Library::any());
    cut_columns(drivers, Library::any());
}

} // namespace freshet::schedule
