// `d[i] += v` on a scatter. Several threads may reach one element, so each scalar of it is updated
// by an atomic assignment of its own.
#include "frontend/check/checker.h"
#include "ir/fixed_point.h"

namespace freshet::checking {

ir::Expr Checker::update_scalar(const Expression& text, const Expr& place, const Expr& operand,
                                bool is_fixed) {
    Expr before = ir::Writer(*out_).declare(ir::value_before(place->type));
    out_->back().as<ir::Declare>()->values = {place};
    const ir::Type fixed = *ir::type_named(place->type.bytes() == 1 ? "fixed" : "shortfixed");
    if (is_fixed) before = ir::decoded(file_->module, ir::construct(fixed, {before}));

    const auto op = *ir::binary_operator(text.text.substr(0, text.text.size() - 1));
    const Expr after = coerce(operate(op, {before, operand}, text.at), before->type, text.at);
    const Expr stored =
        is_fixed ? Expr(ir::Value(ir::encoded(file_->module, after, fixed)).axis(0)) : after;
    write({ir::Assign{place, stored, ir::Assign::Style::atomic}});
    return text.kind == Expression::Kind::postfix ? before : after;
}

ir::Expr Checker::update_scatter(const Expression& text, Place place) {
    if (place.write_back.size() > 1)
        not_supported(text.at, "updates of a fixed-point scatter's components by a subscript");
    const ir::Type type = ir::as_seen(place.target->type);
    if (type.record) value(text.operands[0]); // which reports it
    Expr target = place.write_back.empty() ? pinned(place.target) : place.target;
    Expr operand =
        text.operands.size() == 1 ? ir::number(1, ir::int_type) : value(text.operands[1]);
    if (operand->type.is_vector())
        operand = coerce(operand, operand->type.with_width(type.width), text.at);
    if (!operand->as<ir::Literal>()) operand = ir::Writer(*out_).let("change", operand);

    // A component that is chosen at run time: each branch of the choice updates its own.
    if (!place.write_back.empty() && place.write_back[0].as<ir::If>()) {
        ir::for_each_block(place.write_back, [&](ir::Block& block) {
            const auto* store = block.size() == 1 ? block[0].as<ir::Assign>() : nullptr;
            if (!store) return;
            block = capture([&] {
                const Expr result = update_scalar(text, store->place, operand, false);
                write({ir::Assign{target, result}});
            });
        });
        append(std::move(place.write_back));
        return target;
    }
    const Expr whole =
        place.write_back.empty() ? target : place.write_back[0].as<ir::Assign>()->place;
    const auto* chosen = whole == target ? nullptr : target->as<ir::Swizzle>();
    const bool is_fixed = whole->type.is_fixed();
    return ir::per_component(type.width, [&](int at) {
        const Expr scalar = is_fixed
                                ? Expr(ir::Value(whole).axis(chosen ? chosen->components[at] : at))
                                : ir::component(whole, at);
        return update_scalar(text, scalar, ir::component(operand, at), is_fixed);
    });
}

} // namespace freshet::checking
