#include "ir/offsets.h"

#include "ir/counted_loop.h"
#include "ir/fold.h"
#include "ir/indexing.h"

#include <algorithm>

namespace freshet::ir {
namespace {

constexpr int point_axes = 4;

bool is_followed(const Type& type) {
    return type.scalar == Scalar::i32 || type.scalar == Scalar::i64 || type == index_type ||
           type == point_type();
}

Var twin_of(const Variable& parameter, int component) {
    const std::string axis(1, "xyzw"[component]);
    return variable(parameter.name + '_' + (parameter.type.is_vector() ? axis : "index"),
                    index_type);
}

/// All that a counter passes through.
Known travelled(Known first, std::int64_t travel, const Var& counter) {
    if (!first) return {};
    (travel < 0 ? first->low : first->high) += travel;
    first->exact = as_coordinate(use(counter), 0);
    return checked(*std::move(first));
}

} // namespace

OffsetWalker::OffsetWalker(const Function& kernel, const Module& module)
    : module_(&module), changing_(variables_written(kernel.body, module)), at_(kernel.at) {
    for (int place = 0; place < std::ssize(kernel.parameters); ++place) {
        const Parameter& each = kernel.parameters[place];
        if (each.role != Role::position) streams_[each.variable] = place;
        if (each.role != Role::position || each.handed != Handed::nothing) continue;
        for (int axis = 0; axis < point_axes; ++axis) {
            known_[each.variable].emplace_back(Offset{
                each.variable, 1, 0, 0, as_coordinate(use(each.variable), axis), false, axis});
        }
    }
    note_extents(kernel);
}

OffsetWalker::OffsetWalker(const OffsetWalker& caller, const Expr& call, const Function& callee,
                           bool for_caller)
    : module_(caller.module_), changing_(variables_written(callee.body, *module_)),
      repeats_(caller.repeats_), at_(callee.at), steps_left_(caller.steps_left_),
      depth_(caller.depth_ + (for_caller ? 1 : 0)) {
    for (std::size_t at = 0; at < call->operands.size(); ++at) {
        const Var& parameter = callee.parameters[at].variable;
        if (const auto stream = caller.stream_of(call->operands[at])) streams_[parameter] = *stream;
        note_if_fixed(parameter, caller.as_fixed(call->operands[at]));
        if (parameter->kind != Variable::Kind::value || !parameter->dimensions.empty()) continue;
        Components& components = known_[parameter] = caller.components_of(call->operands[at]);
        for (int each = 0; each < std::ssize(components) && !for_caller; ++each) {
            Known& offset = components[each];
            if (!offset) continue;
            const bool needs_twin =
                offset->base && !parameter->type.record && parameter->type != index_type;
            if (needs_twin) twins_.emplace_back(twin_of(*parameter, each), offset->exact);
            offset->exact =
                needs_twin ? use(twins_.back().first) : as_coordinate(use(parameter), each);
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
    if (op == Operator::negate) return sum(constant_offset(0), operand(0), Operator::subtract);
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
    if (inner && !inner->base && !inner->has_terms() && inner->low >= *low && inner->high <= *high)
        return inner;
    if (name == "min" || *low > *high) return {};
    return checked({nullptr, 0, *low, *high, convert(e, Scalar::index)});
}

Known OffsetWalker::of(const Expr& e, int component) const {
    if (!e->type.is_vector() && !e->type.record) component = 0;
    if (steps_left_) return guess(e, component);
    return is_followed(e->type) ? of_parts(e, component) : std::nullopt;
}

Known OffsetWalker::of_parts(const Expr& e, int component) const {
    if (const auto* literal = e->as<Literal>()) return constant_offset(literal->whole);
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

void OffsetWalker::bind(const Var& variable, Components components) {
    if ((!steps_left_ && !is_followed(variable->type)) || !variable->dimensions.empty()) return;
    constexpr int largest_repeated = 16;
    for (int at = 0; at < std::ssize(components); ++at) {
        Known& offset = components[at];
        if (!offset) continue;
        bool is_stable = count_nodes(offset->exact) <= largest_repeated;
        for_each_expression(offset->exact, [&](const Expr& e) {
            is_stable = is_stable && !changing_.contains(e->variable());
        });
        // An int would keep the compiler from seeing that neighbours read neighbours.
        if ((variable->type.bits() == 32 || variable->type.is_real()) && is_stable) continue;
        offset->exact = as_coordinate(use(variable), at);
    }
    known_[variable] = std::move(components);
}

void OffsetWalker::note_assignment(const Statement& statement) {
    if (const auto* declare = statement.as<Declare>(); declare && !declare->values.empty()) {
        const Var& local = declare->variable;
        const Expr& value = declare->values[0];
        bind(local, components_of(value));
        note_if_fixed(local, as_fixed(value));
        if (steps_left_ && local->type == bool_type && local->dimensions.empty() &&
            !changing_.contains(local))
            needs_[local] = {needs_for(value, false), needs_for(value, true)};
    }
    const auto* assign = statement.as<Assign>();
    const auto* mask = assign && steps_left_ ? assign->place->as<Swizzle>() : nullptr;
    const Expr place = mask ? assign->place->operands[0] : assign ? assign->place : nullptr;
    const Var whole = place ? place->variable() : nullptr;
    if (whole) {
        Components all = components_of(mask ? place : assign->value);
        for (int at = 0; mask && at < std::ssize(mask->components); ++at)
            all[mask->components[at]] = of(assign->value, at);
        bind(whole, std::move(all));
    }
    for (const Expr& each : places_written(statement, *module_)) {
        if (root_of(each) != whole) known_.erase(root_of(each));
    }
}

void OffsetWalker::forget(const VarSet& variables) {
    for (const Var& variable : variables) known_.erase(variable);
}

void OffsetWalker::walk_loop(Loop& loop, const Rewriter& change) {
    walk(loop.start, change);
    const auto count = counted(loop, *module_);
    const VarSet in_body = variables_written(loop.body, *module_);
    const VarSet in_step = variables_written(loop.step, *module_);
    struct Counter {
        Var variable;
        std::int64_t step;
        Known first;
    };
    std::vector<Counter> counters;
    for (const Statement& statement : loop.step) {
        const auto* assign = statement.as<Assign>();
        const Var counter = assign ? assign->place->variable() : nullptr;
        const auto step = count || steps_left_ ? step_of(statement, counter) : std::nullopt;
        const auto writes = [&](const Statement& each) {
            return variables_written({each}, *module_).contains(counter);
        };
        if (step && std::ranges::count_if(loop.step, writes) == 1 && !in_body.contains(counter))
            counters.push_back({counter, *step, of(assign->place)});
    }
    forget(in_body);
    forget(in_step);
    const double outer = repeats_;
    repeats_ *= count ? static_cast<double>(count->turns) : guessed_turns;
    if (loop.test && !count) loop.test = rewrite(loop.test, change);
    VarMap<Components> ranges;
    for (const auto& [counter, step, first] : counters) {
        ranges[counter] = {
            count ? travelled(first, step * std::max<std::int64_t>(count->turns - 1, 0), counter)
                  : guess_counter(loop, counter, step, first)};
    }
    known_.merge(ranges);
    // Nothing that the body works out is known beyond its turn.
    for (const Counter& each : counters) changing_.erase(each.variable);
    walk(loop.body, change);
    for (const Counter& each : counters) changing_.insert(each.variable);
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
        note_assignment(statement);
        // Control may come to a label from anywhere above it.
        if (statement.as<Case>()) forget(changing_);
        if (auto* branch = statement.as<If>(); branch && steps_left_) {
            guess_through(*branch, change);
            continue;
        }
        for (Block* inner : blocks_of(statement)) {
            walk(*inner, change);
            forget(variables_written(*inner, *module_));
        }
    }
}

} // namespace freshet::ir
