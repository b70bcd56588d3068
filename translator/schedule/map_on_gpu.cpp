// In a dense entry a thread takes neighbouring elements. In a general one a group covers a
// rectangle, of which each warp takes a run of one row.
#include "schedule/algorithms.h"
#include "schedule/items.h"
#include "schedule/threads.h"

namespace freshet::schedule {
namespace {

using ir::Writer;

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

/// A group has `across` by `down` threads, and a row of the grid `columns` groups.
const ir::Type& grid_type() {
    static const ir::Type type =
        struct_of("MapGrid", {"across", "down", "columns", "group", "groups"});
    return type;
}

Value grid_for(ir::Module& module, const Value& box, const Value& group, int items) {
    const auto body = [&](Writer& out, const Values& p) {
        const Value size = out.let("size", p[0].field("size"));
        const Value rows = out.let("rows", size.axis(1) * size.axis(2) * size.axis(3));
        const auto doubled = [&](const char* name, const Value& wanted, const Value& most) {
            const Value power = out.declare(name, index(1));
            double_while(out, power, less(power, minimum(wanted, most)));
            return power;
        };
        const Value team = doubled("team", size.axis(0), minimum(p[1], warp));
        const Value down = doubled("down", rows, p[1] / team);
        const Value across = out.let("across", p[1] / down);
        const Value columns = out.let("columns", divide_up(module, size.axis(0), across * p[2]));
        out.give(made_of(grid_type(),
                         {across, down, columns, p[1], columns * divide_up(module, rows, down)}));
    };
    return call_library(module, "grid_for", {"box", "group", "items"}, {box, group, index(items)},
                        body, "Covers the box with groups, each of whose warps lies in one row.");
}

Value run_of_thread(ir::Module& module, const Value& box, const Value& grid, int items) {
    static const ir::Type type = ir::record_type(
        {"RowRun",
         {{"first", ir::point_type()}, {"stop", ir::index_type}, {"step", ir::int_type}}});
    const auto body = [&](Writer& out, const Values& p) {
        const Value size = out.let("size", p[0].field("size"));
        const Value across = out.let("across", narrowed(p[1].field("across")));
        const GroupPlace group(out, p[1].field("columns"));
        const Value self = local_thread(out);
        const Value row = out.let("row", group.row * p[1].field("down") + self / across);
        const Value column = out.let("column", self % across);
        const Value step = out.let("step", minimum(across, warp));
        const Value left = out.let("left", group.column * (across * p[2]) +
                                               (column / warp * (warp * p[2]) + column % warp));
        const Value first = out.let("first", position_in_row(module, left, row, p[0]));
        const Value is_in_box = less(row, size.axis(1) * size.axis(2) * size.axis(3));
        const Value width =
            out.let("width", choose(is_in_box, minimum(p[2] * step, size.axis(0) - left), 0));
        out.give(ir::construct(type, {first, first.axis(0) + width, step}));
    };
    return call_library(
        module, "run_of_thread", {"box", "grid", "items"}, {box, grid, items}, body,
        "This thread takes every `step`th position from `first` until x is `stop`.");
}

/// A thread's items lie a warp apart, so a narrow row would never fill a batch.
int items_in_row(const Job& job, const ir::Module& module) {
    const int items = std::max(job.sizes.row_items, 1);
    const Value width = fact("box").field("size").axis(0);
    return may_hold(job.forecast, greater(width, (items - 1) * warp), module) ? items : 1;
}

void map_rows(Entry& entry) {
    Writer& out = entry.out;
    const int items = items_in_row(entry.job, entry.module);
    const Value grid = entry.add_parameter(ir::variable("grid", grid_type()));
    const Value run = out.let("run", run_of_thread(entry.module, entry.box(), grid, items));
    const Value first = run.field("first");
    leave_if(out, at_least(first.axis(0), run.field("stop")));
    if (items == 1) {
        entry.compute(out, entry.general(out, first));
        return;
    }
    in_one_batch(entry, out, {first, run.field("stop"), run.field("step"), items},
                 just_compute(entry));
}

void map_elements(Entry& entry) {
    const int items = entry.job.sizes.items;
    if (entry.is_general) return map_rows(entry);
    if (items > 1) return map_packs(entry, items);
    entry.compute(entry.out, Entry::dense(element_of_thread(entry)));
}

} // namespace

Value element_of_thread(Entry& entry) {
    const Value count = entry.add_index("elements");
    const Value i = entry.out.let("i", global_thread());
    leave_if(entry.out, at_least(i, count));
    return i;
}

void map_on_gpu(Driver& driver) {
    const Job& job = driver.job;
    const auto launch = [&](Writer& out, const EntryPoint& entry_point) {
        if (entry_point.form == Entry::Form::dense) {
            const Value group = out.let("group", driver.group_size(entry_point));
            const Value each = job.sizes.items > 1 ? job.sizes.items * group : group;
            return driver.launch(out, entry_point, driver.divide_up(fact("elements"), each), group);
        }
        const Value grid =
            out.let("grid", grid_for(driver.module, fact("box"), driver.group_size(entry_point),
                                     items_in_row(job, driver.module)));
        driver.launch(out, entry_point, grid.field("groups"), grid.field("group"),
                      {{"grid", grid}});
    };
    std::vector<Variant> variants = driver.forms("", {"", map_elements}, launch);
    if (job.tiles) variants.insert(variants.begin(), map_in_tiles(driver));
    driver.choose(driver.out, variants);
}

void list_map_on_gpu(Library& library) {
    run_of_thread(library.module, Library::any(ir::box_type()), Library::any(grid_type()), 1);
}

void list_map_grid(ir::Module& drivers) { grid_for(drivers, fact("box"), Library::any(), 1); }

} // namespace freshet::schedule
