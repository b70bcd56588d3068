#include "schedule/rows.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Role;
using ir::Writer;

Value width_of(const Entry& entry, int port) { return entry.extent(port).axis(0); }

Value lines_up(ir::Module& module, const Value& own, const Value& swept) {
    const auto body = [](Writer& out, const Values& p) {
        Value all = equal(p[0].axis(0), p[1].axis(0));
        for (int axis = 1; axis < 4; ++axis)
            all = both(all,
                       either(equal(p[0].axis(axis), p[1].axis(axis)), equal(p[0].axis(axis), 1)));
        out.give(all);
    };
    return call_helper(module, "lines_up", {"own", "swept"}, {own, swept}, body,
                       "Whether a stream is resized only by repeating a single row or plane.");
}

Value with_x(ir::Module& module, const Value& at, const Value& x) {
    return call_helper(module, "with_x", {"at", "x"}, {at, x}, [](Writer& out, const Values& p) {
        out.give(point([&](int axis) { return axis == 0 ? p[1] : p[0].axis(axis); }));
    });
}

/// Null if nothing could be resized.
ir::Expr has_one_width(const Entry& entry) {
    ir::Expr all;
    const auto require = [&](const Value& test) { all = all ? both(all, test) : test; };
    for (const int port : entry.swept_ports()) {
        if (entry.launch.ports[port].role == Role::input)
            require(equal(width_of(entry, port), entry.extent().axis(0)));
    }
    // A pass of a split kernel may need its position in an input that it does not read.
    for (const int port : entry.positions()) {
        if (entry.launch.ports[port].is_extent)
            require(equal(width_of(entry, port), entry.extent().axis(0)));
    }
    if (!entry.entries.interior) return all;
    for (const auto& [own, swept] : entry.entries.interior->aligned)
        require(lines_up(entry.module, entry.extent(own), entry.extent(swept)));
    return all;
}

/// Where the row starts in each input whose position the kernel asks for.
std::map<int, Value> resized_starts(const Entry& entry, Writer& out, const Value& first) {
    std::map<int, Value> starts;
    for (const int port : entry.positions()) {
        const ir::Expr at = ir::resized(first, entry.extent(port), entry.extent());
        starts.emplace(port, out.let(entry.stream(port)->variable()->name + "_first",
                                     lowered(entry.module, at)));
    }
    return starts;
}

Value index(std::int64_t value) { return ir::number(value, ir::index_type); }

Value first_inside(const ir::Interior& interior, const Value& x) {
    std::int64_t first = 0;
    for (const auto& margin : interior.margins)
        first = std::max(first, (margin.scale - 1 - margin.low) / margin.scale);
    return first == 0 ? x : Value(ir::intrinsic("max", {x, index(first)}));
}

Value end_of_inside(const Entry& entry, const ir::Interior& interior, Value end) {
    for (const auto& margin : interior.margins) {
        Value room = width_of(entry, margin.stream);
        const std::int64_t spare = margin.scale - 1 - margin.high;
        if (spare != 0) room = spare > 0 ? room + index(spare) : room - index(-spare);
        end = minimum(end, margin.scale == 1 ? room : room / index(margin.scale));
    }
    return interior.end ? minimum(end, index(*interior.end)) : end;
}

} // namespace

void walk_row(const Entry& entry, Writer& out, const Value& first, const Value& stop,
              const RowWork& work) {
    std::map<int, Value> starts;
    for (const int port : entry.swept_ports()) {
        starts.emplace(port,
                       out.let(entry.stream(port)->variable()->name + "_row",
                               row_start(entry.module, entry.layout(port), first, entry.extent())));
    }
    const std::map<int, Value> firsts = resized_starts(entry, out, first);
    const auto place = [&](const Value& x, bool is_interior) -> Entry::Place {
        const auto offset = [&entry, &starts, x, is_interior](int port) {
            if (is_interior || entry.launch.ports[port].role != Role::input)
                return starts.at(port) + x;
            return starts.at(port) + resized_coordinate(entry.module, x, width_of(entry, port),
                                                        entry.extent().axis(0));
        };
        const auto position = [&entry, &firsts, x](int port) {
            return with_x(entry.module, firsts.at(port), x);
        };
        Entry::Place made{offset, with_x(entry.module, first, x), entry.extent(), is_interior};
        if (is_interior) made.position = position;
        return made;
    };
    const Places inside = [&](const Value& x) { return place(x, true); };
    const auto& interior = entry.entries.interior;
    // A lone reduction's input is what it sweeps.
    const ir::Expr widths = entry.launch.element.empty() ? nullptr : has_one_width(entry);
    if (!widths && !interior)
        return work.interior(out, inside, out.declare("x", first.axis(0)), stop);

    const Value inner_begin =
        interior ? out.let("inner_begin", first_inside(*interior, first.axis(0))) : first.axis(0);
    const Value end = interior ? end_of_inside(entry, *interior, stop) : stop;
    const Value inner_end = out.let("inner_end", widths ? choose(widths, end, index(0)) : end);
    ir::Block start;
    const Value x = Writer(start).declare("x", first.axis(0));
    ir::Block body;
    const Value is_before_end = less(x, inner_end);
    Writer(body).when(
        interior ? both(at_least(x, inner_begin), is_before_end) : is_before_end,
        [&](Writer& then) { work.interior(then, inside, x, inner_end); },
        [&](Writer& otherwise) {
            work.element(otherwise, place(x, false), x);
            otherwise.update(x, Operator::add, 1);
        });
    out.add({ir::Loop{std::move(start), less(x, stop), {}, std::move(body)}});
}

} // namespace freshet::schedule
