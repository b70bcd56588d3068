// The general minimum and maximum of reals take five steps, to order zeros and to pass over NaN,
// and those of integers work in 32 bits. What is known of the operands often makes either needless.
#include "emit/legalize/legalize.h"
#include "ir/build.h"
#include "ir/fold.h"
#include "ir/walk.h"

#include <algorithm>
#include <cmath>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Value;

/// Whether a comparison with it decides a maximum, or else a minimum, whatever the other operand.
bool is_plain_bound(const Expr& bound, bool is_lower) {
    for (int at = 0; at < bound->type.width; ++at) {
        const Expr known = ir::fold(ir::component(bound, at));
        if (!known) return false;
        const double value = known->as<ir::Literal>()->real;
        if (std::isnan(value) || (value == 0 && std::signbit(value) == is_lower)) return false;
    }
    return true;
}

Expr bounded(ir::Module& module, const Expr& x, const Expr& bound, bool is_lower) {
    const ir::Type type = x->type.with_width(std::max(x->type.width, bound->type.width));
    const auto body = [&](ir::Writer& out, const std::vector<Value>& p) {
        out.give(ir::per_component(type.width, [&](int at) {
            const Value own = ir::component(p[0], at);
            const Value limit = ir::component(p[1], at);
            return choose(is_lower ? greater(own, limit) : less(own, limit), own, limit);
        }));
    };
    return call_helper(module, with_type(is_lower ? "at_least" : "at_most", type), {"x", "bound"},
                       {x, bound}, body);
}

Expr of_reals(ir::Module& module, const Expr& e, const std::string& name) {
    const std::vector<Expr>& operands = e->operands;
    if (name == "clamp") {
        if (!is_plain_bound(operands[1], true) || !is_plain_bound(operands[2], false)) return e;
        return bounded(module, bounded(module, operands[0], operands[1], true), operands[2], false);
    }
    for (const int side : {1, 0}) {
        if (is_plain_bound(operands[side], name == "max"))
            return bounded(module, operands[1 - side], operands[side], name == "max");
    }
    return e;
}

/// What was widened to give `e`, if that is an integer of 8 or 16 bits.
Expr narrow_source(const Expr& e) {
    if (!e->as<ir::Convert>() || e->type.scalar != ir::Scalar::i32) return nullptr;
    const Expr& source = e->operands[0];
    const ir::Scalar scalar = source->type.scalar;
    return scalar >= ir::Scalar::i8 && scalar <= ir::Scalar::u16 ? source : nullptr;
}

Expr of_integers(const Expr& e) {
    const auto widened = std::ranges::find_if(
        e->operands, [](const Expr& each) { return narrow_source(each) != nullptr; });
    if (widened == e->operands.end()) return e;
    const ir::Type narrow = e->type.with_scalar(narrow_source(*widened)->type.scalar);
    std::vector<Expr> operands;
    for (const Expr& each : e->operands) {
        const Expr source = narrow_source(each);
        const auto known = ir::whole_value(each);
        if (source && source->type.scalar == narrow.scalar) {
            operands.push_back(source);
        } else if (known && *known >= ir::lowest(narrow) && *known <= ir::highest(narrow)) {
            operands.push_back(ir::convert(each, narrow.scalar));
        } else {
            return e;
        }
    }
    return ir::convert(ir::make(e->form, narrow, std::move(operands)), e->type.scalar);
}

bool is_extreme(const Expr& e) {
    const auto* named = e->as<ir::Intrinsic>();
    return named && (named->name == "min" || named->name == "max" || named->name == "clamp");
}

} // namespace

std::optional<bool> is_lower_bound(const Expr& e) {
    const auto* called = e->as<ir::Call>();
    if (called && called->function.starts_with(".at_least")) return true;
    return called && called->function.starts_with(".at_most") ? std::optional(false) : std::nullopt;
}

void simplify_extremes(ir::Function& function, const Legalizing& to) {
    ir::rewrite(function.body, [&](const Expr& e) {
        if (e->as<ir::Convert>()) {
            const Expr source = narrow_source(e->operands[0]);
            return source && source->type == e->type ? source : e;
        }
        if (!is_extreme(e)) return e;
        if (e->type.is_real()) return of_reals(to.module, e, e->as<ir::Intrinsic>()->name);
        // A clamp may yet prove needless, which is seen in 32 bits.
        return e->operands.size() == 2 ? of_integers(e) : e;
    });
}

} // namespace freshet::emit
