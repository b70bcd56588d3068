#include "ir/offsets.h"

#include "ir/counted_loop.h"
#include "ir/fold.h"
#include "ir/indexing.h"

#include <algorithm>

namespace freshet::ir {
namespace {

using Known = std::optional<Offset>;

constexpr std::int64_t farthest = 1 << 20;
constexpr std::int64_t largest_scale = 1 << 16;
constexpr int point_axes = 4;

Known checked(Offset offset) {
    const bool is_near = offset.low >= -farthest && offset.high <= farthest && offset.scale >= 0 &&
                         offset.scale <= largest_scale;
    if (!is_near) return {};
    if (offset.scale == 0) offset.base = nullptr;
    return offset;
}

Known constant(std::int64_t value) {
    return checked({nullptr, 0, value, value, number(value, index_type)});
}

bool is_constant(const Offset& offset) { return offset.scale == 0 && offset.low == offset.high; }

Known sum(const Known& a, const Known& b, Operator op) {
    if (!a || !b || (a->base && b->base)) return {};
    const bool adds = op == Operator::add;
    Expr exact = a->exact;
    if (!is_constant(*b)) {
        exact = binary(op, exact, b->exact);
    } else if (b->low != 0) {
        exact = binary(adds == (b->low > 0) ? Operator::add : Operator::subtract, exact,
                       number(std::abs(b->low), index_type));
    }
    return checked({a->base ? a->base : b->base, a->scale + (adds ? b->scale : -b->scale),
                    a->low + (adds ? b->low : -b->high), a->high + (adds ? b->high : -b->low),
                    exact, a->is_narrow || b->is_narrow, a->base ? a->axis : b->axis});
}

Known times(Known a, Known factor) {
    if (!a || !factor) return {};
    if (is_constant(*a)) std::swap(a, factor);
    if (!is_constant(*factor)) return {};
    const std::int64_t by = factor->low;
    return checked({a->base, a->scale * by, std::min(a->low * by, a->high * by),
                    std::max(a->low * by, a->high * by),
                    binary(Operator::multiply, a->exact, factor->exact), a->is_narrow, a->axis});
}

bool is_followed(const Type& type) {
    return type.scalar == Scalar::i32 || type.scalar == Scalar::i64 || type == index_type ||
           type == point_type();
}

Expr as_coordinate(const Var& variable, int at) {
    return variable->type.record ? Expr(Value(variable).axis(at))
                                 : convert(component(use(variable), at), Scalar::index);
}

} // namespace

OffsetWalker::OffsetWalker(const Function& kernel, const Module& module)
    : module_(&module), changing_(variables_written(kernel.body, module)), at_(kernel.at) {
    for (int place = 0; place < std::ssize(kernel.parameters); ++place) {
        const Parameter& each = kernel.parameters[place];
        if (each.role != Role::position) streams_[each.variable] = place;
        if (each.role != Role::position || each.handed != Handed::nothing) continue;
        for (int axis = 0; axis < point_axes; ++axis) {
            known_[each.variable].emplace_back(
                Offset{each.variable, 1, 0, 0, as_coordinate(each.variable, axis), false, axis});
        }
    }
    note_extents(kernel);
}

OffsetWalker::OffsetWalker(const OffsetWalker& caller, const Expr& call, const Function& callee)
    : module_(caller.module_), changing_(variables_written(callee.body, *module_)),
      repeats_(caller.repeats_), at_(callee.at) {
    for (std::size_t at = 0; at < call->operands.size(); ++at) {
        const Var& parameter = callee.parameters[at].variable;
        if (const auto stream = caller.stream_of(call->operands[at])) streams_[parameter] = *stream;
        if (parameter->kind != Variable::Kind::value || !parameter->dimensions.empty()) continue;
        Components& components = known_[parameter] = caller.components_of(call->operands[at]);
        for (int each = 0; each < std::ssize(components); ++each) {
            if (Known& offset = components[each]) offset->exact = as_coordinate(parameter, each);
        }
    }
    note_extents(callee);
}

void OffsetWalker::note_extents(const Function& function) {
    std::erase_if(streams_, [&](const auto& each) {
        return changing_.contains(each.first) && !each.first->is_indexed_stream();
    });
    for_each_statement(function.body, [&](const Statement& statement) {
        const auto* declare = statement.as<Declare>();
        if (!declare || declare->values.size() != 1 || changing_.contains(declare->variable) ||
            declare->variable->type != point_type())
            return;
        if (const auto stream = stream_of(declare->values[0]))
            streams_[declare->variable] = *stream;
    });
}

std::optional<int> OffsetWalker::stream_of(const Expr& e) const {
    const auto found =
        streams_.find(is(e, Indexing::Kind::extent) ? e->operands[0]->variable() : e->variable());
    return found == streams_.end() ? std::nullopt : std::optional(found->second);
}

OffsetWalker::Components OffsetWalker::components_of(const Expr& e) const {
    Components components(e->type == point_type() ? point_axes : e->type.width);
    for (int at = 0; at < std::ssize(components); ++at) components[at] = of(e, at);
    return components;
}

Known OffsetWalker::of_indexing(const Expr& e, int axis) const {
    const Indexing& form = *e->as<Indexing>();
    const auto before = [&] { return of(e->operands[0], axis); };
    switch (form.kind) {
    case Indexing::Kind::moved:
        if (axis + 1 >= std::ssize(e->operands)) return before();
        return sum(before(), of(e->operands[axis + 1]), Operator::add);
    case Indexing::Kind::clamped:
    case Indexing::Kind::wrapped:
    case Indexing::Kind::resized:
        if (const Known inner = border_ ? before() : std::nullopt) return border_(e, axis, *inner);
        return (axis == 0 && form.spares_x) || (axis == 1 && form.spares_y) ? before()
                                                                            : std::nullopt;
    default: return {};
    }
}

Known OffsetWalker::of_operation(const Expr& e, int component) const {
    const Operator op = e->as<Operation>()->op;
    const auto operand = [&](std::size_t which) { return of(e->operands[which], component); };
    if (op == Operator::negate) return sum(constant(0), operand(0), Operator::subtract);
    if (op == Operator::multiply) return times(operand(0), operand(1));
    if (op != Operator::add && op != Operator::subtract) return {};
    return sum(operand(0), operand(1), op);
}

/// A clamp keeps an array's subscript in range, or a position within an int.
Known OffsetWalker::of_limit(const Expr& e, int component) const {
    const std::string& name = e->as<Intrinsic>()->name;
    if ((name != "clamp" && name != "min") || e->type.is_vector()) return {};
    const auto low = name == "min" ? INT32_MIN : whole_value(e->operands[1]);
    const auto high = whole_value(e->operands.back());
    if (!low || !high) return {};
    Known inner = of(e->operands[0], component);
    if (inner && inner->base && *low <= INT32_MIN && *high >= INT32_MAX) {
        inner->is_narrow = true;
        return inner;
    }
    if (inner && !inner->base && inner->low >= *low && inner->high <= *high) return inner;
    if (name == "min" || *low > *high) return {};
    return checked({nullptr, 0, *low, *high, convert(e, Scalar::index)});
}

Known OffsetWalker::of(const Expr& e, int component) const {
    if (!is_followed(e->type)) return {};
    if (!e->type.is_vector() && !e->type.record) component = 0;
    if (const auto* literal = e->as<Literal>()) return constant(literal->whole);
    if (e->variable()) {
        const auto found = known_.find(e->variable());
        if (found == known_.end() || component >= std::ssize(found->second)) return {};
        return found->second[component];
    }
    if (e->as<Indexing>()) return of_indexing(e, component);
    if (e->as<Operation>()) return of_operation(e, component);
    if (e->as<Intrinsic>()) return of_limit(e, component);
    if (const auto* mask = e->as<Swizzle>()) return of(e->operands[0], mask->components[component]);
    if (const auto* field = e->as<Member>()) {
        const std::size_t axis = std::string_view("xyzw").find(field->name);
        if (field->name.size() != 1 || axis == std::string_view::npos) return {};
        return of(e->operands[0], static_cast<int>(axis));
    }
    if (e->as<Convert>()) {
        Known from = of(e->operands[0], component);
        if (from && from->base && e->type.bits() < 64) from->is_narrow = true;
        return from;
    }
    if (!e->as<Construct>()) return {};
    for (const Expr& part : e->operands) {
        if (e->operands.size() == 1 || component < part->type.width) return of(part, component);
        component -= part->type.width;
    }
    return {};
}

void OffsetWalker::bind(const Var& variable, const Expr& value) {
    if (!is_followed(variable->type) || !variable->dimensions.empty()) return;
    constexpr int largest_repeated = 16;
    Components components = components_of(value);
    for (int at = 0; at < std::ssize(components); ++at) {
        Known& offset = components[at];
        if (!offset) continue;
        bool is_stable = count_nodes(offset->exact) <= largest_repeated;
        for_each_expression(offset->exact, [&](const Expr& e) {
            is_stable = is_stable && !changing_.contains(e->variable());
        });
        // An int would keep the compiler from seeing that neighbours read neighbours.
        if (variable->type.bits() == 32 && is_stable) continue;
        offset->exact = as_coordinate(variable, at);
    }
    known_[variable] = std::move(components);
}

void OffsetWalker::forget(const VarSet& variables) {
    for (const Var& variable : variables) known_.erase(variable);
}

void OffsetWalker::walk_loop(Loop& loop, const Rewriter& change) {
    walk(loop.start, change);
    const auto count = counted(loop, *module_);
    const VarSet in_body = variables_written(loop.body, *module_);
    const VarSet in_step = variables_written(loop.step, *module_);
    VarMap<Components> counters;
    for (const Statement& statement : loop.step) {
        const auto* assign = statement.as<Assign>();
        const Var counter = assign ? assign->place->variable() : nullptr;
        const auto step = counter && count ? step_of(statement, counter) : std::nullopt;
        const bool is_stepped_once =
            std::ranges::count_if(loop.step, [&](const Statement& each) {
                return variables_written({each}, *module_).contains(counter);
            }) == 1;
        const Known first = step && is_stepped_once ? of(assign->place) : std::nullopt;
        if (!first || in_body.contains(counter)) continue;
        const std::int64_t travel = *step * std::max<std::int64_t>(count->turns - 1, 0);
        counters[counter] = {
            checked({first->base, first->scale, first->low + std::min<std::int64_t>(travel, 0),
                     first->high + std::max<std::int64_t>(travel, 0),
                     convert(assign->place, Scalar::index), first->is_narrow, first->axis})};
    }
    forget(in_body);
    forget(in_step);
    const double outer = repeats_;
    repeats_ *= count ? static_cast<double>(count->turns) : guessed_turns;
    if (loop.test && !count) loop.test = rewrite(loop.test, change);
    known_.merge(counters);
    walk(loop.body, change);
    forget(in_body);
    forget(in_step);
    if (!count || loop.step.size() > 1) walk(loop.step, change);
    forget(in_step);
    repeats_ = outer;
}

void OffsetWalker::walk(Block& body, const Rewriter& change) {
    for (Statement& statement : body) {
        if (statement.at.file >= 0) at_ = statement.at;
        if (auto* loop = statement.as<Loop>()) {
            walk_loop(*loop, change);
            continue;
        }
        for (Expr* root : expressions_of(statement)) *root = rewrite(*root, change);
        const auto* declare = statement.as<Declare>();
        const auto* assign = statement.as<Assign>();
        const Var whole = assign ? assign->place->variable() : nullptr;
        if (whole) bind(whole, assign->value);
        if (declare && !declare->values.empty()) bind(declare->variable, declare->values[0]);
        for (const Expr& place : places_written(statement, *module_)) {
            if (root_of(place) != whole) known_.erase(root_of(place));
        }
        // Control may come to a label from anywhere above it.
        if (statement.as<Case>()) forget(changing_);
        for (Block* inner : blocks_of(statement)) {
            walk(*inner, change);
            forget(variables_written(*inner, *module_));
        }
    }
}

} // namespace freshet::ir
