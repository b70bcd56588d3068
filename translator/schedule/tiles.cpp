#include "schedule/tiles.h"

namespace freshet::schedule {

Value moved_by(const Value& value, std::int64_t amount) {
    if (amount == 0) return value;
    const int size = static_cast<int>(std::abs(amount));
    return amount > 0 ? value + size : value - size;
}

Value flat_point(const Value& x, const Value& y) {
    return point([&](int axis) { return axis == 0 ? x : axis == 1 ? y : Value(0); });
}

Value tile_layout(const Value& extent, int pitch, const Value& x, const Value& y) {
    return ir::construct(ir::layout_type(), {extent, flat_point(1, pitch),
                                             ir::unary(ir::Operator::negate, y * pitch + x)});
}

void read_tiles(Entry::Place& place, const std::string& function, const std::map<int, Value>& tiles,
                const std::map<int, Value>& layouts) {
    place.element = function;
    place.argument = [&](const ir::Parameter& each) -> ir::Expr {
        if (!each.binding || !tiles.contains(each.bound())) return nullptr;
        if (each.role == ir::Role::layout) return layouts.at(each.bound());
        return each.role == ir::Role::gather ? ir::Expr(tiles.at(each.bound())) : nullptr;
    };
}

} // namespace freshet::schedule
