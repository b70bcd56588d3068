// In a dense entry a thread takes neighbouring elements. In a general one a group covers a
// rectangle, of which each warp takes a run of one row.
#include "schedule/algorithms.h"
#include "schedule/items.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Writer;

Value global_thread() { return ir::make(ir::Intrinsic{"global_thread"}, ir::index_type); }

void leave_if(Writer& out, const Value& test) {
    out.when(test, [](Writer& then) { then.add({ir::Return{}}); });
}

void map_packs(Entry& entry, int items) {
    Writer& out = entry.out;
    const Value elements = entry.add_index("elements");
    const Value first = out.let("first", out.let("thread", global_thread()) * items);
    out.when(greater(first + items, elements), [&](Writer& last) {
        last.count("i", first, elements, ir::Loop::Kind::test_first,
                   [&](Writer& body, const Value& i) { entry.compute(body, Entry::dense(i)); });
        last.add({ir::Return{}});
    });
    in_pack(entry, out, first, items, just_compute(entry));
}

Value position_in_row(ir::Module& module, const Value& x, const Value& row, const Value& box) {
    const auto body = [](Writer& out, const Values& p) {
        const Value origin = out.let("origin", p[2].field("origin"));
        const Value size = out.let("size", p[2].field("size"));
        const auto give = [&](Writer& to, const Values& steps) {
            to.give(point([&](int axis) {
                return axis < std::ssize(steps) ? origin.axis(axis) + steps[axis]
                                                : origin.axis(axis);
            }));
        };
        out.when(less(p[1], size.axis(1)), [&](Writer& flat) { give(flat, {p[0], p[1]}); });
        const Value plane = out.let("plane", p[1] / size.axis(1));
        give(out, {p[0], p[1] % size.axis(1), plane % size.axis(2), plane / size.axis(2)});
    };
    return call_helper(module, "position_in_row", {"x", "row", "box"}, {x, row, box}, body);
}

void map_rows(Entry& entry, int items) {
    Writer& out = entry.out;
    const Value across = entry.add_parameter(ir::variable("across", ir::int_type));
    const Value down = entry.add_parameter(ir::variable("down", ir::int_type));
    const GroupPlace group(entry);
    const Value self = local_thread(out);
    const Value size = entry.box().field("size");
    const Value row = out.let("row", group.row * down + self / across);
    Value within = self % across;
    Value step = 1;
    if (items > 1) {
        within = out.let("column", within);
        step = out.let("step", minimum(across, warp));
        within = within / warp * (warp * items) + within % warp;
    }
    const Value left =
        out.let("left", group.column * (items > 1 ? across * items : across) + within);
    leave_if(out, either(at_least(left, size.axis(0)),
                         at_least(row, size.axis(1) * size.axis(2) * size.axis(3))));
    const Value start = position_in_row(entry.module, left, row, entry.box());
    if (items == 1) {
        entry.compute(out, entry.general(out, start));
        return;
    }
    const Value first = out.let("first", start);
    const Value stop = out.let("stop", first.axis(0) + minimum(items * step, size.axis(0) - left));
    in_one_batch(entry, out, {first, stop, step, items}, just_compute(entry));
}

} // namespace

Value element_of_thread(Entry& entry) {
    const Value count = entry.add_index("elements");
    const Value i = entry.out.let("i", global_thread());
    leave_if(entry.out, at_least(i, count));
    return i;
}

void map_on_gpu(Entry& entry) {
    const Sizes& sizes = entry.entries.sizes;
    if (entry.is_general) return map_rows(entry, std::max(sizes.row_items, 1));
    if (sizes.items > 1) return map_packs(entry, sizes.items);
    entry.compute(entry.out, Entry::dense(element_of_thread(entry)));
}

} // namespace freshet::schedule
