#include "ir/geometry.h"

#include <array>

namespace freshet::ir {
namespace {

using Kind = Indexing::Kind;
using Parameters = const std::vector<Value>&;

void define_position(Writer& out, Parameters p) {
    const Value x = p[0] % p[1].axis(0);
    const Value row = out.let("row", p[0] / p[1].axis(0));
    out.when(less(row, p[1].axis(1)), [&](Writer& flat) {
        flat.give(point([&](int axis) { return std::array<Value, 4>{x, row, 0, 0}.at(axis); }));
    });
    const Value plane = out.let("plane", row / p[1].axis(1));
    const std::array<Value, 4> at{x, row % p[1].axis(1), plane % p[1].axis(2),
                                  plane / p[1].axis(2)};
    out.give(point([&](int axis) { return at.at(axis); }));
}

void define_ordinal(Writer& out, Parameters p) {
    Value number = p[0].axis(3);
    for (int axis = 2; axis >= 0; --axis) number = number * p[1].axis(axis) + p[0].axis(axis);
    out.give(number);
}

Value wrapped_coordinate(Module& module, const Value& at, const Value& extent) {
    const auto body = [](Writer& out, Parameters p) {
        out.give(
            choose(both(at_least(p[0], 0), less(p[0], p[1])), p[0], (p[0] % p[1] + p[1]) % p[1]));
    };
    return call_helper(module, "wrap", {"at", "extent"}, {at, extent}, body);
}

/// Compilers hoist a division out of a loop only if nothing about it is conditional.
Value wrapped_always(Module& module, const Value& at, const Value& extent) {
    const auto body = [](Writer& out, Parameters p) {
        const Value rest = out.let("rest", p[0] % p[1]);
        const Value sign = binary(Operator::shift_right, rest, number(63, index_type));
        out.give(rest + Value(binary(Operator::bit_and, p[1], sign)));
    };
    return call_helper(module, "wrap_always", {"at", "extent"}, {at, extent}, body);
}

Value coordinate(Module& module, const Indexing& form, Parameters p, int axis) {
    const Kind kind = form.kind;
    const Value at = p[0].axis(axis);
    if (kind == Kind::moved) return axis + 1 < std::ssize(p) ? at + p[axis + 1] : at;
    const Value extent = p[1].axis(axis);
    if (kind == Kind::clamped) return intrinsic("clamp", {at, zero(index_type), extent - 1});
    if (kind == Kind::wrapped && form.spares_x) return wrapped_always(module, at, extent);
    if (kind == Kind::wrapped) return wrapped_coordinate(module, at, extent);
    return resized_coordinate(module, at, extent, p[2].axis(axis));
}

std::vector<std::string> parameter_names(Kind kind) {
    if (kind == Kind::moved) return {"at", "dx", "dy", "dz", "dw"};
    if (kind == Kind::resized) return {"at", "own", "swept"};
    return {kind == Kind::position ? "i" : "at", "extent"};
}

Expr offset_of_point(Module& module, const Expr& layout, const Expr& at) {
    return call_helper(module, "offset_at", {"layout", "at"}, {layout, at},
                       [](Writer& out, Parameters p) {
                           Value offset = p[0].field("offset");
                           for (int axis = 3; axis > 0; --axis)
                               offset = offset + p[1].axis(axis) * p[0].field("stride").axis(axis);
                           out.give(offset + p[1].axis(0));
                       });
}

Expr offset_of_ordinal(Module& module, const Expr& layout, const Expr& number) {
    const auto body = [&](Writer& out, Parameters p) {
        const Value extent = out.let("extent", p[0].field("extent"));
        const Value stride = out.let("stride", p[0].field("stride"));
        Value is_dense = equal(stride.axis(1), extent.axis(0));
        for (int axis = 2; axis < 4; ++axis) {
            is_dense = both(
                is_dense, equal(stride.axis(axis), stride.axis(axis - 1) * extent.axis(axis - 1)));
        }
        out.when(is_dense, [&](Writer& then) { then.give(p[0].field("offset") + p[1]); });
        out.give(offset_of_point(module, p[0], lowered(module, position(p[1], extent))));
    };
    return call_helper(module, "nth_offset", {"layout", "i"}, {layout, number}, body);
}

} // namespace

bool is_resized_coordinate(const Expr& e) {
    return e->as<Call>() && e->as<Call>()->function.starts_with(".resize ");
}

Value resized_coordinate(Module& module, const Value& at, const Value& own, const Value& swept) {
    const auto body = [](Writer& out, Parameters p) {
        out.give(choose(equal(p[1], p[2]), p[0], choose(equal(p[1], 1), 0, p[0] * p[1] / p[2])));
    };
    return call_helper(module, "resize", {"at", "own", "swept"}, {at, own, swept}, body);
}

Expr lowered(Module& module, const Expr& indexing) {
    const Indexing& form = *indexing->as<Indexing>();
    const int first = (form.spares_x ? 1 : 0) + (form.spares_y ? 1 : 0);
    const auto body = [&](Writer& out, Parameters p) {
        if (form.kind == Kind::position) return define_position(out, p);
        if (form.kind == Kind::ordinal) return define_ordinal(out, p);
        if (form.kind != Kind::is_inside) {
            return out.give(point([&](int axis) {
                return axis < first ? p[0].axis(axis) : coordinate(module, form, p, axis);
            }));
        }
        const auto along = [&](int axis) {
            return both(at_least(p[0].axis(axis), 0), less(p[0].axis(axis), p[1].axis(axis)));
        };
        Value inside = along(first);
        for (int axis = first + 1; axis < 4; ++axis) inside = both(inside, along(axis));
        out.give(inside);
    };
    return call_helper(module, name_of(form), parameter_names(form.kind), indexing->operands, body);
}

Expr offset_in(Module& module, const Expr& layout, const Expr& at) {
    const bool is_in_own_extent = at->as<Indexing>() && at->operands.size() == 2 &&
                                  same(at->operands[1], member(layout, "extent"));
    if (!is_in_own_extent) return offset_of_point(module, layout, at);
    if (is(at, Kind::position)) return offset_of_ordinal(module, layout, at->operands[0]);
    const auto body = [&](Writer& out, Parameters p) {
        const Expr within = make(at->form, at->type, {p[1], p[0].field("extent")});
        out.give(offset_of_point(module, p[0], lowered(module, within)));
    };
    return call_helper(module, name_of(*at->as<Indexing>()) + "_offset", {"layout", "at"},
                       {layout, at->operands[0]}, body);
}

} // namespace freshet::ir
