#include "schedule/rows.h"

#include "schedule/cuts.h"

#include <algorithm>

namespace freshet::schedule {
namespace {

using ir::Operator;
using ir::Role;
using ir::Writer;

Value width_of(const Entry& entry, int binding) { return entry.extent(binding).axis(0); }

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

/// The inputs that a GPU's interior can read even if they are one element wide, as a mean of each
/// row is.
std::vector<int> possible_columns(const Entry& entry, Widths widths) {
    std::vector<int> inputs = entry.swept_bindings();
    std::erase_if(inputs, [&](int binding) { return !entry.may_resize(binding); });
    // Compilers are very slow over a loop with a hundred such choices.
    constexpr std::size_t most_inputs = 16;
    if (inputs.size() < 2 || inputs.size() > most_inputs || widths == Widths::full ||
        entry.is_cpu())
        return {};
    const std::vector<int> positions = entry.positions();
    std::erase_if(inputs, [&](int binding) {
        const ir::Type type = entry.stream(binding)->type;
        return type.record || type.is_vector() || type.bits() < 32 ||
               std::ranges::count(positions, binding) > 0;
    });
    return inputs;
}

/// SIMD lanes can load an input of any width, but cannot keep its positions as a ramp.
bool is_resized_in_lanes(const Entry& entry, int binding, Widths widths) {
    return entry.is_cpu() && widths == Widths::mixed &&
           std::ranges::count(entry.positions(), binding) == 0;
}

/// Null if nothing could be resized.
ir::Expr has_one_width(const Entry& entry, Widths widths) {
    ir::Expr all;
    const auto require = [&](const Value& test) { all = all ? both(all, test) : test; };
    const std::vector<int> columns = possible_columns(entry, widths);
    for (const int binding : entry.swept_bindings()) {
        if (!entry.may_resize(binding) || is_resized_in_lanes(entry, binding, widths)) continue;
        const Value is_as_wide = equal(width_of(entry, binding), entry.extent().axis(0));
        require(std::ranges::count(columns, binding) > 0
                    ? either(is_as_wide, equal(width_of(entry, binding), 1))
                    : is_as_wide);
    }
    // A pass of a split kernel may need its position in an input that it does not read.
    for (const int binding : entry.positions()) {
        if (entry.nest.bindings[binding].use == nest::Binding::Use::extent)
            require(equal(width_of(entry, binding), entry.extent().axis(0)));
    }
    if (!entry.interior) return all;
    for (const auto& [own, swept] : entry.interior->aligned)
        require(lines_up(entry.module, entry.extent(own), entry.extent(swept)));
    return all;
}

/// Calls one of the functions of an interior's stretch.
Value limit(const Entry& entry, const std::string& name) {
    const ir::Function& function = entry.module[name];
    std::vector<ir::Expr> arguments;
    arguments.reserve(function.parameters.size());
    for (const ir::Parameter& each : function.parameters)
        arguments.push_back(each.role == Role::layout ? ir::Expr(entry.extent(each.bound()))
                                                      : entry.argument(each, {}));
    return ir::call(function, std::move(arguments));
}

Value first_inside(const Entry& entry, const ir::Interior& interior, Value x) {
    if (interior.begin > 0) x = ir::intrinsic("max", {x, index(interior.begin)});
    return interior.stretch.begin.empty() ? x : maximum(x, limit(entry, interior.stretch.begin));
}

Value end_of_inside(const Entry& entry, const ir::Interior& interior, Value end) {
    for (const auto& margin : interior.margins) {
        Value room = width_of(entry, margin.stream);
        const std::int64_t spare = margin.scale - 1 - margin.high;
        if (spare != 0) room = spare > 0 ? room + index(spare) : room - index(-spare);
        end = minimum(end, margin.scale == 1 ? room : room / index(margin.scale));
    }
    if (!interior.stretch.end.empty()) end = minimum(end, limit(entry, interior.stretch.end));
    return interior.end ? minimum(end, index(*interior.end)) : end;
}

void take_one(Writer& out, const Row& row, const Value& x, const RowWork& work) {
    work.element(out, row.place(x, false), x);
    out.update(x, Operator::add, 1);
}

/// After a wrong guess a border is most of its row, so a long one goes in lanes too.
void take_border(Writer& out, const Row& row, const InnerPart& inner, const Value& x,
                 const Value& stop, const RowWork& work) {
    constexpr int shortest_in_lanes = 6;
    const Value end =
        inner.begin ? choose(less(x, inner.begin), minimum(inner.begin, stop), stop) : stop;
    const Value border = out.let("border", end - x);
    const auto in_lanes = [&](Writer& all) {
        all.count("lane", 0, border, ir::Loop::Kind::simd, [&](Writer& each, const Value& lane) {
            work.element(each, row.place(x + lane, false), x + lane);
        });
        all.update(x, Operator::add, border);
    };
    out.when(
        less(border, shortest_in_lanes), [&](Writer& one) { take_one(one, row, x, work); },
        in_lanes);
}

} // namespace

Value with_x(ir::Module& module, const Value& at, const Value& x) {
    return call_helper(module, "with_x", {"at", "x"}, {at, x}, [](Writer& out, const Values& p) {
        out.give(point([&](int axis) { return axis == 0 ? p[1] : p[0].axis(axis); }));
    });
}

Value below(ir::Module& module, const Value& at, const Value& rows) {
    return call_helper(module, "below", {"at", "rows"}, {at, ir::convert(rows, ir::Scalar::index)},
                       [](Writer& out, const Values& p) {
                           out.give(point([&](int axis) {
                               return axis == 1 ? p[0].axis(1) + p[1] : p[0].axis(axis);
                           }));
                       });
}

Row::Row(const Entry& entry, Writer& out, const Value& first, int count, Widths widths)
    : entry_(&entry), first_(first), widths_(widths) {
    const auto find_row = [&](Writer& writer, const Value& at, const ir::Expr& down) {
        const auto keep = [&](std::map<int, Value>& all, int binding, const char* suffix,
                              const Value& value) {
            const std::string name = entry.is_aligned(binding)
                                         ? "row"
                                         : entry.stream(binding)->variable()->name + suffix;
            if (!down) return all.emplace(binding, writer.let(name, value)).first->second;
            const Value slot =
                all.emplace(binding, out.declare(ir::array(name, value->type, count)))
                    .first->second[down];
            writer.assign(slot, value);
            return slot;
        };
        const std::vector<int> columns = possible_columns(entry, widths);
        for (const int binding : entry.swept_bindings()) {
            if (entry.is_aligned(binding)) {
                if (starts_.empty())
                    keep(starts_, binding, "", row_offset(entry.module, at, entry.extent()));
                starts_.emplace(binding, starts_.begin()->second);
                continue;
            }
            const Value start =
                keep(starts_, binding, "_row",
                     row_start(entry.module, entry.layout(binding), at, entry.extent()));
            if (std::ranges::count(columns, binding) == 0) continue;
            // This load happens even if the row is wider, and a rank may then lack its start.
            const Value only =
                !entry.module.is_for_mpi
                    ? start
                    : start + resized_coordinate(entry.module, at.axis(0), width_of(entry, binding),
                                                 entry.extent().axis(0));
            keep(firsts_, binding, "_only", entry.stream(binding)[only]);
        }
        for (const int binding : entry.positions())
            keep(positions_, binding, "_first",
                 lowered(entry.module, ir::resized(at, entry.extent(binding), entry.extent())));
    };
    if (count == 1) {
        find_row(out, first, nullptr);
        return;
    }
    ir::Block loop; // after the arrays that it declares
    Writer(loop).count("down", 0, count, ir::Loop::Kind::test_first,
                       [&](Writer& body, const Value& down) {
                           find_row(body, below(entry.module, first, down), down);
                       });
    out.add(std::move(loop[0]));
}

Entry::Place Row::place(const Value& x, bool is_interior, const ir::Expr& down) const {
    const auto own = [down](const std::map<int, Value>& all, int binding) {
        return down ? all.at(binding)[down] : all.at(binding);
    };
    const auto offset = [=, this](int binding) {
        if (!entry_->may_resize(binding) ||
            (is_interior && !is_resized_in_lanes(*entry_, binding, widths_)))
            return own(starts_, binding) + x;
        return own(starts_, binding) + resized_coordinate(entry_->module, x,
                                                          width_of(*entry_, binding),
                                                          entry_->extent().axis(0));
    };
    ir::Module& module = entry_->module;
    Entry::Place made{offset, with_x(module, down ? below(module, first_, down) : first_, x),
                      entry_->extent(), is_interior};
    if (!is_interior) return made;
    made.position = [=, this](int binding) {
        return with_x(entry_->module, own(positions_, binding), x);
    };
    made.input = [=, this](int binding, const Value& element) {
        return firsts_.contains(binding)
                   ? choose(greater(width_of(*entry_, binding), 1), element, own(firsts_, binding))
                   : element;
    };
    return made;
}

ir::Expr is_all_inside(const Entry& entry, const Value& first, const Value& stop, Widths widths) {
    ir::Expr all = has_one_width(entry, widths);
    const ir::Interior* interior = entry.interior;
    if (!interior) return all;
    const auto require = [&](const Value& value, const Value& wanted) {
        if (!same(value, wanted))
            all = all ? both(all, equal(value, wanted)) : equal(value, wanted);
    };
    require(first_inside(entry, *interior, first.axis(0)), first.axis(0));
    require(end_of_inside(entry, *interior, stop), stop);
    return all;
}

InnerPart::InnerPart(const Entry& entry, Writer& out, const Value& first, const Value& stop)
    : end(stop) {
    const ir::Interior* interior = entry.interior;
    const ir::Expr widths = has_one_width(entry, Widths::mixed);
    is_everything = !widths && !interior;
    if (is_everything) return;
    if (interior) {
        const Value inside = first_inside(entry, *interior, first.axis(0));
        if (!same(inside, first.axis(0))) begin = out.let("inner_begin", inside);
        end = end_of_inside(entry, *interior, stop);
    }
    end = out.let("inner_end", widths ? choose(widths, end, index(0)) : end);
}

Value InnerPart::holds(const Value& x, const Value& last) const {
    return begin ? both(at_least(x, begin), less(last, end)) : less(last, end);
}

Column::Column(const Entry& entry, Writer& out, const Value& top)
    : entry_(&entry), top_(entry.general(out, top)) {
    for (const int binding : entry.swept_bindings()) {
        const Value stride = entry.is_aligned(binding)
                                 ? entry.extent().axis(0)
                                 : entry.layout(binding).field("stride").axis(1);
        steps_.emplace(binding,
                       entry.may_resize(binding)
                           ? out.let(entry.stream(binding)->variable()->name + "_step",
                                     choose(equal(entry.extent(binding).axis(1), 1), 0, stride))
                           : stride);
    }
}

ir::Expr Column::is_even(const Entry& entry) {
    ir::Expr all;
    const auto require = [&](const Value& test) { all = all ? both(all, test) : test; };
    const auto has_height = [&](int binding, const Value& height) {
        return equal(entry.extent(binding).axis(1), height);
    };
    const std::vector<int> positions = entry.positions();
    for (const int binding : entry.swept_bindings()) {
        if (entry.may_resize(binding) && std::ranges::count(positions, binding) == 0)
            require(either(has_height(binding, entry.extent().axis(1)), has_height(binding, 1)));
    }
    for (const int binding : positions) require(has_height(binding, entry.extent().axis(1)));
    return all;
}

Entry::Place Column::place(const Value& row) const {
    ir::Module& module = entry_->module;
    Entry::Place made{
        [=, this](int binding) { return top_.offset(binding) + row * steps_.at(binding); },
        below(module, top_.at, row), entry_->extent()};
    made.position = [=, this, &module](int binding) {
        return below(
            module,
            lowered(module, ir::resized(top_.at, entry_->extent(binding), entry_->extent())), row);
    };
    return made;
}

RowWork each_element(const Value& stop, ir::Loop::Kind kind, const ElementWork& work) {
    const auto interior = [=](Writer& out, const Places& places, const Value& x, const Value& to) {
        out.count("lane", x, to, kind,
                  [&](Writer& each, const Value& lane) { work(each, places(lane), lane); });
        if (to->variable() != stop->variable()) out.assign(x, to);
    };
    return {interior, work, false};
}

void walk_row(const Entry& entry, Writer& out, const Value& first, const Value& stop,
              const RowWork& work) {
    const Row row(entry, out, first);
    const Places inside = row.inside();
    const InnerPart inner(entry, out, first, stop);
    if (inner.is_everything) {
        const Value x = work.steps_x ? out.declare("x", first.axis(0)) : first.axis(0);
        return work.interior(out, inside, x, stop);
    }

    ir::Block start;
    const Value x = Writer(start).declare("x", first.axis(0));
    ir::Block body;
    Writer(body).when(
        inner.holds(x, x), [&](Writer& then) { work.interior(then, inside, x, inner.end); },
        [&](Writer& otherwise) {
            if (entry.interior && entry.interior->may_be_little)
                return take_border(otherwise, row, inner, x, stop, work);
            take_one(otherwise, row, x, work);
        });
    out.add({ir::Loop{std::move(start), less(x, stop), {}, std::move(body)}});
}

void list_rows(Library& library) {
    const Value at = Library::any(ir::point_type());
    lines_up(library.module, at, at);
    with_x(library.module, at, Library::any());
    below(library.module, at, Library::any());
}

} // namespace freshet::schedule
