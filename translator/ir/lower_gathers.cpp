#include "ir/assignment.h"
#include "ir/components.h"
#include "ir/geometry.h"
#include "ir/passes.h"
#include "ir/walk.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace freshet::ir {
namespace {

using Parameters = const std::vector<Value>&;

Value clamped_along(const Value& layout, int axis, const Value& at) {
    return intrinsic("clamp", {at, zero(index_type), layout.field("extent").axis(axis) - 1});
}

/// `coordinates` start with y.
Value row_offset(const Value& layout, std::span<const Value> coordinates) {
    Value offset = layout.field("offset");
    for (int axis = static_cast<int>(coordinates.size()); axis > 0; --axis) {
        offset = offset + clamped_along(layout, axis, coordinates[axis - 1]) *
                              layout.field("stride").axis(axis);
    }
    return offset;
}

Expr clamped_offset(Module& module, const Expr& layout, const std::vector<Expr>& indices) {
    std::vector<Expr> arguments{layout};
    for (const Expr& index : indices) arguments.push_back(as_index(module, index));
    const int rank = static_cast<int>(indices.size());
    return call_helper(module, fmt::format("clamped_{}d", rank), {"layout", "x", "y", "z", "w"},
                       arguments, [&](Writer& out, Parameters p) {
                           const Value x = clamped_along(p[0], 0, p[1]);
                           out.give(row_offset(p[0], std::span(p).subspan(2)) + x);
                       });
}

/// -1 if it is out of range, or not a number.
Expr checked_offset(Module& module, const Expr& layout, const std::vector<Expr>& indices) {
    std::vector<Expr> arguments{layout};
    arguments.insert(arguments.end(), indices.begin(), indices.end());
    const int rank = static_cast<int>(indices.size());
    const auto body = [&](Writer& out, Parameters p) {
        Expr is_inside;
        const auto require = [&](const Value& test) {
            is_inside = is_inside ? both(is_inside, test) : test;
        };
        Value offset = p[0].field("offset");
        for (int axis = rank - 1; axis >= 0; --axis) {
            const Value& given = p[axis + 1];
            if (given->type.is_real()) require(at_least(given, real(-0.5, given->type)));
            const Value at = given->type == index_type ? given
                                                       : out.let(std::string("at_") + "xyzw"[axis],
                                                                 as_index(module, given));
            require(less(convert(at, Scalar::u64),
                         convert(p[0].field("extent").axis(axis), Scalar::u64)));
            offset = offset + (axis == 0 ? at : at * p[0].field("stride").axis(axis));
        }
        out.give(choose(is_inside, offset, number(-1, index_type)));
    };
    return call_helper(module, fmt::format("checked_{}d", rank), {"layout", "x", "y", "z", "w"},
                       arguments, body, "The element's offset, or -1 if there is no such element.");
}

Expr offset_of(Module& module, const Expr& layout, const Expr& gather, bool is_checked) {
    const std::vector<Expr> indices(gather->operands.begin() + 1, gather->operands.end());
    if (indices[0]->type == point_type()) return offset_in(module, layout, indices[0]);
    if (gather->as<Gather>()->is_x_inside) return interior_offset(module, layout, indices);
    return indexed_offset(module, layout, indices, is_checked);
}

bool calls_helper(const Expr& e, std::string_view names) {
    const auto* called = e->as<Call>();
    if (!called || !called->function.starts_with('.')) return false;
    return std::ranges::any_of(std::views::split(names, ' '), [&](const auto& name) {
        return std::ranges::equal(name, word_of(called->function));
    });
}

void guard_scatters(Block& block, const VarMap<Var>& layouts, Module& module) {
    Block result;
    Writer out(result);
    for (Statement& statement : block) {
        // The atomic assignment that follows is what reads it.
        auto* declare = statement.as<Declare>();
        if (declare && declare->variable->is_replaced_value)
            declare->values = {zero(declare->variable->type)};
        const auto* assign = statement.as<Assign>();
        const Expr element = assign ? scattered_element(assign->place) : nullptr;
        if (!element || element->operands[1]->type == point_type()) {
            out.add(std::move(statement));
            continue;
        }
        const Var stream = element->operands[0]->variable();
        const Value at = out.let(stream->name + "_at",
                                 offset_of(module, use(layouts.at(stream)), element, true));
        Block store{std::move(statement)};
        rewrite(store,
                [&](const Expr& e) { return same(e, element) ? subscript(use(stream), at) : e; });
        out.add({If{at_least(at, 0), std::move(store), {}}});
    }
    block = std::move(result);
}

void lower(Function& function, Module& module) {
    VarMap<Var> buffers;
    VarMap<Var> layouts;
    std::vector<Parameter> parameters;
    for (Parameter parameter : function.parameters) {
        const Var gather = parameter.variable;
        if (gather->is_indexed_stream()) {
            parameter.variable = buffers[gather] =
                buffer(gather->name, gather->type, parameter.role == Role::gather, gather->is_tile);
        }
        parameters.push_back(parameter);
        if (!gather->is_indexed_stream()) continue;
        const Var layout = variable(gather->name + "_layout", layout_type());
        layouts[parameter.variable] = layout;
        parameters.push_back({layout, Role::layout, parameter.binding});
    }
    if (buffers.empty()) return;
    function.parameters = std::move(parameters);
    replace_variables(function.body, buffers);
    for_each_block(function.body, [&](Block& block) { guard_scatters(block, layouts, module); });
    rewrite(function.body, [&](const Expr& e) {
        if (e->as<Gather>()) {
            const Expr layout = use(layouts.at(e->operands[0]->variable()));
            return subscript(e->operands[0], offset_of(module, layout, e, false));
        }
        if (is(e, Indexing::Kind::extent))
            return member(use(layouts.at(e->operands[0]->variable())), "extent");
        if (!e->as<Call>()) return e;
        std::vector<Expr> arguments;
        for (const Expr& argument : e->operands) {
            arguments.push_back(argument);
            const auto layout = layouts.find(argument->variable());
            if (layout != layouts.end()) arguments.push_back(use(layout->second));
        }
        return make(e->form, e->type, std::move(arguments));
    });
}

} // namespace

Expr indexed_offset(Module& module, const Expr& layout, const std::vector<Expr>& indices,
                    bool is_checked) {
    const auto offset = is_checked ? checked_offset : clamped_offset;
    const Type& type = indices[0]->type;
    if (!type.is_vector()) return offset(module, layout, indices);
    return call_helper(module, (is_checked ? "checked_" : "clamped_") + name_of(type),
                       {"layout", "at"}, {layout, indices[0]}, [&](Writer& out, Parameters p) {
                           std::vector<Expr> parts;
                           parts.reserve(type.width);
                           for (int at = 0; at < type.width; ++at) {
                               parts.push_back(component(p[1], at));
                           }
                           out.give(offset(module, p[0], parts));
                       });
}

Expr interior_offset(Module& module, const Expr& layout, const std::vector<Expr>& indices) {
    if (indices.size() == 1) return Value(layout).field("offset") + indices[0];
    std::vector<Expr> arguments{layout};
    for (const Expr& index : std::span(indices).subspan(1))
        arguments.push_back(as_index(module, index));
    const Value row = call_helper(
        module, fmt::format("row_{}d", indices.size()), {"layout", "y", "z", "w"}, arguments,
        [](Writer& out, Parameters p) { out.give(row_offset(p[0], std::span(p).subspan(1))); });
    return row + indices[0];
}

bool starts_scatter(std::span<const Statement> statements) {
    const auto* offset = statements.size() < 2 ? nullptr : statements[0].as<Declare>();
    const auto* helper = offset && offset->is_const ? offset->values[0]->as<Call>() : nullptr;
    const auto* guard = helper ? statements[1].as<If>() : nullptr;
    return guard && helper->function.starts_with(".checked_") && guard->then.size() == 1 &&
           guard->then[0].as<Assign>();
}

bool clamps_one_subscript(const Function& helper) {
    return helper.name == ".clamped_1d Layout Index";
}

std::optional<int> first_clamped_axis(const Expr& offset) {
    if (calls_helper(offset, "clamped_1d clamped_2d clamped_3d clamped_4d")) return 0;
    if (calls_helper(offset, "row_2d row_3d row_4d")) return 1;
    return {};
}

std::optional<Address> address_in(const Expr& offset) {
    if (offset->is(Operator::add)) {
        const Expr& row = offset->operands[0];
        const bool is_first_row = row->as<Member>() && row->operands[0]->type == layout_type() &&
                                  row->as<Member>()->name == "offset";
        if (!is_first_row && !calls_helper(row, "row_2d row_3d row_4d")) return {};
        Address address{row->operands[0], row->operands, true, true};
        address.subscripts[0] = offset->operands[1];
        return address;
    }
    const bool is_inside = calls_helper(offset, "offset_at");
    const bool is_x_inside = calls_helper(offset, "clamped_row_offset");
    const bool is_by_point = is_inside || is_x_inside || calls_helper(offset, "clamped_offset");
    const auto* helper = offset->as<Call>();
    if (!is_by_point &&
        (!helper || !helper->function.starts_with(".clamped_") ||
         offset->operands[0]->type != layout_type() || offset->operands[1]->type == point_type()))
        return {};
    // Each of its components would repeat it.
    constexpr int largest_repeated = 40;
    const Expr& first = offset->operands[1];
    if (first->type.is_vector() && !take_apart(first, 0) && count_nodes(first) > largest_repeated)
        return {};
    Address address{offset->operands[0], {}, !is_inside, is_x_inside};
    for (const Expr& each : std::span(offset->operands).subspan(1)) {
        for (int axis = 0; axis < (is_by_point ? 4 : each->type.width); ++axis) {
            const Expr part = !is_by_point            ? take_apart(each, axis)
                              : each->as<Construct>() ? each->operands[axis]
                                                      : Expr(Value(each).axis(axis));
            address.subscripts.push_back(part ? part : component(each, axis));
        }
    }
    return address;
}

Expr Address::start(Module& module, std::size_t axes) const {
    if (axes >= subscripts.size()) return member(layout, "offset");
    std::vector<Expr> rest = subscripts;
    std::fill_n(rest.begin(), axes, zero(index_type));
    return interior_offset(module, layout, rest)->operands[0];
}

void lower_gathers(Module& module) {
    module.for_each_function([&](Function& function) {
        lower(function, module);
        rewrite(function.body,
                [&](const Expr& e) { return e->as<Indexing>() ? lowered(module, e) : e; });
    });
}

} // namespace freshet::ir
