#include "ir/indexing.h"

#include "ir/fold.h"

#include <array>

namespace freshet::ir {
namespace {

using Kind = Indexing::Kind;
using Parameters = const std::vector<Value>&;

Expr nearest(Module& module, const Expr& index) {
    return call_helper(
        module, "nearest", {"index"}, {index},
        [](Writer& out, Parameters p) {
            const Type& type = p[0]->type;
            const Value positive = out.let("positive", choose(greater(p[0], 0), p[0], 0));
            const Value limit = real(1e18, type);
            const Value bounded =
                out.let("bounded", choose(less(positive, limit), positive, limit));
            const Value whole = out.let("whole", convert(bounded, Scalar::index));
            out.give(whole + at_least(bounded - whole, real(0.5, type)));
        },
        "Rounds halves up. Adding 0.5 first would be wrong for large indices.");
}

Expr point_from(Module& module, const std::vector<Expr>& subscripts) {
    return point([&](int axis) -> Value {
        if (axis >= std::ssize(subscripts)) return 0;
        return as_index(module, subscripts[axis]);
    });
}

} // namespace

Value point(const std::function<Value(int)>& coordinate) {
    std::vector<Expr> fields;
    fields.reserve(4);
    for (int axis = 0; axis < 4; ++axis) fields.push_back(convert(coordinate(axis), Scalar::index));
    return construct(point_type(), std::move(fields));
}

Expr extent_of(const Expr& gather) { return make(Indexing{Kind::extent}, point_type(), {gather}); }

Expr moved(const Expr& at, std::vector<Expr> steps) {
    steps.insert(steps.begin(), at);
    return make(Indexing{Kind::moved}, point_type(), std::move(steps));
}

Expr clamped(const Expr& at, const Expr& extent) {
    return make(Indexing{Kind::clamped}, point_type(), {at, extent});
}

Expr wrapped(const Expr& at, const Expr& extent) {
    return make(Indexing{Kind::wrapped}, point_type(), {at, extent});
}

Expr is_inside(const Expr& at, const Expr& extent) {
    return make(Indexing{Kind::is_inside}, bool_type, {at, extent});
}

Expr resized(const Expr& at, const Expr& own, const Expr& swept) {
    return same(own, swept) ? at : make(Indexing{Kind::resized}, point_type(), {at, own, swept});
}

Expr ordinal(const Expr& at, const Expr& extent) {
    return make(Indexing{Kind::ordinal}, index_type, {at, extent});
}

Expr position(const Expr& number, const Expr& extent) {
    return make(Indexing{Kind::position}, point_type(), {number, extent});
}

Expr element_at(const Expr& gather, const Expr& at) {
    return make(Gather{}, gather->type, {gather, at});
}

Expr as_index(Module& module, const Expr& subscript) {
    if (subscript->type.is_real()) return nearest(module, subscript);
    if (subscript->type.scalar != Scalar::u64) return convert(subscript, Scalar::index);
    return convert(minimum(subscript, number(highest(index_type), subscript->type)), Scalar::index);
}

Expr as_written(const Expr& index) {
    const auto* called = index->as<Call>();
    const bool converts = index->as<Convert>() && index->operands[0]->type.is_whole();
    const bool rounds = called && called->function.starts_with(".nearest ");
    return index->type == index_type && (converts || rounds) ? index->operands[0] : index;
}

Expr position_read(Module& module, const Expr& gather, const Expr& extent) {
    const Expr& first = gather->operands[1];
    if (first->type == point_type()) return first;
    if (!first->type.is_vector()) {
        return clamped(point_from(module, {gather->operands.begin() + 1, gather->operands.end()}),
                       extent);
    }
    const auto body = [&](Writer& out, Parameters p) {
        std::vector<Expr> parts(first->type.width);
        for (int at = 0; at < std::ssize(parts); ++at) parts[at] = component(p[0], at);
        out.give(point_from(module, parts));
    };
    return clamped(call_helper(module, "point_of", {"at"}, {first}, body), extent);
}

std::string name_of(const Indexing& indexing) {
    constexpr std::array names{"extent_of", "moved",   "clamped", "wrapped",
                               "is_inside", "resized", "ordinal", "position"};
    return names.at(static_cast<std::size_t>(indexing.kind)) +
           std::string(indexing.spares_y   ? "_plane"
                       : indexing.spares_x ? "_row"
                                           : "");
}

bool is(const Expr& e, Kind kind) { return e->as<Indexing>() && e->as<Indexing>()->kind == kind; }

} // namespace freshet::ir
