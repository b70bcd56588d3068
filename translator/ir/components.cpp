#include "ir/components.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir {
namespace {

/// Whether it may be repeated for each component. Otherwise `g[g[g[p] + p] + p]` would double at
/// every level.
bool is_small(const Expr& e) {
    constexpr int most_nodes = 16;
    int nodes = 0;
    for_each_expression(
        e, [&](const Expr& part) { nodes += part->as<Gather>() ? most_nodes / 2 : 1; });
    return nodes <= most_nodes;
}

} // namespace

bool is_gentle(const Expr& e) {
    constexpr auto names = std::to_array<std::string_view>(
        {"abs", "ceil", "clamp", "floor", "fmod", "max", "min", "round", "trunc"});
    return e->as<Intrinsic>() && std::ranges::count(names, e->as<Intrinsic>()->name) > 0;
}

Expr take_apart(const Expr& e, int which) {
    const int at = e->type.is_vector() ? which : 0;
    if (const auto* mask = e->as<Swizzle>()) {
        const Expr part = take_apart(e->operands[0], mask->components[at]);
        const bool is_repeated = std::ranges::count(mask->components, mask->components[at]) > 1;
        return part && is_repeated && !is_small(part) ? nullptr : part;
    }
    if (e->as<Construct>()) {
        int skipped = 0;
        for (const Expr& part : e->operands) {
            if (e->operands.size() == 1 && !is_small(part)) return nullptr;
            if (e->operands.size() == 1 || at < skipped + part->type.width) {
                return take_apart(part, at - skipped);
            }
            skipped += part->type.width;
        }
    }
    if (e->is(Operator::add) || e->is(Operator::subtract) || e->is(Operator::negate) ||
        e->is(Operator::multiply) ||
        (e->type.is_vector() &&
         (e->is(Operator::divide) || e->is(Operator::remainder) || is_gentle(e)))) {
        std::vector<Expr> operands;
        for (const Expr& operand : e->operands) {
            const bool is_shared = e->type.is_vector() && !operand->type.is_vector();
            operands.push_back(is_shared && !is_small(operand) ? nullptr : take_apart(operand, at));
        }
        if (std::ranges::count(operands, nullptr) > 0) return nullptr;
        return make(e->form, e->type.component(), std::move(operands));
    }
    if (e->as<Convert>() && e->type.is_vector()) {
        const Expr from = take_apart(e->operands[0], at);
        return from ? convert(from, e->type.scalar) : nullptr;
    }
    // Taking components of anything costlier would compute it several times.
    return !e->type.is_vector() || e->variable() ? component(e, at) : nullptr;
}

bool reads_earlier_component(const Expr& source, const Expr& place, int at) {
    bool reads = false;
    for_each_expression(source, [&](const Expr& e) {
        for (int earlier = 0; earlier < at; ++earlier) {
            reads = reads || same(e, component(place, earlier));
        }
    });
    return reads;
}

} // namespace freshet::ir
