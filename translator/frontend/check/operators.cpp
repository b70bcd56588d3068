// Conversions, operators and assignment.
#include "frontend/check/checker.h"
#include "ir/assignment.h"
#include "ir/fixed_point.h"
#include "ir/fold.h"

#include <algorithm>

namespace freshet::checking {
namespace {

using ir::Operator;
using ir::Scalar;
using Kind = syntax::Expression::Kind;

bool is_increment(const syntax::Expression& text) {
    return (text.kind == Kind::prefix || text.kind == Kind::postfix) &&
           (text.text == "++" || text.text == "--");
}

bool needs_integers(Operator op) {
    return op == Operator::remainder || op == Operator::complement || ir::is_shift(op) ||
           (op >= Operator::bit_and && op <= Operator::bit_or);
}

bool writes_scatter(const ir::Statement& statement) {
    bool found = false;
    ir::for_each_statement({statement}, [&](const ir::Statement& each) {
        found =
            found || (each.as<ir::Assign>() && ir::scattered_element(each.as<ir::Assign>()->place));
    });
    return found;
}

} // namespace

ir::Expr Checker::convert(const Expr& value, Scalar to) {
    has_double_ = has_double_ || to == Scalar::f64;
    if (to >= Scalar::f32 && truncated_.contains(value)) {
        file_->warn(truncated_.at(value), "integer-division",
                    "this divides integers and drops the fraction; write "
                    "one of them as a float to keep it");
    }
    return ir::convert(value, to);
}

ir::Expr Checker::coerce(const Expr& value, const ir::Type& type, Location at, bool is_cast) {
    if (value->type.record && value->type == type) return value;
    if (value->type.is_fixed()) return coerce(opened(value, nullptr), type, at, is_cast);
    if (type.is_fixed())
        return ir::encoded(file_->module, coerce(value, ir::as_seen(type), at, is_cast), type);
    if (value->type.record || type.record) {
        fail(at, "struct-mismatch", "{} cannot become {}", name_of(value->type), name_of(type));
    }
    has_double_ = has_double_ || type.scalar == Scalar::f64;
    const int width = value->type.width;
    if (type == ir::bool_type) return ir::truth(value);
    if (width == 1) return ir::splat(convert(value, type.scalar), type.width);
    if (width != type.width && !is_cast) {
        file_->warn(at, "width-conversion",
                    fmt::format("this {} becomes a {}, so {}", name_of(value->type),
                                name_of(value->type.with_width(type.width)),
                                width > type.width ? "it loses components"
                                                   : "its last component is repeated"));
    }
    std::vector<int> components(type.width);
    for (int to = 0; to < type.width; ++to) components[to] = std::min(to, width - 1);
    return ir::convert(ir::swizzle(value, components), type.scalar);
}

int Checker::common_width(std::vector<Expr>& operands, Location at) {
    int width = 1;
    for (const Expr& operand : operands) {
        const int own = operand->type.width;
        if (own > 1) width = width == 1 ? own : std::min(width, own);
    }
    for (Expr& operand : operands) {
        if (operand->type.is_vector())
            operand = coerce(operand, operand->type.with_width(width), at);
    }
    return width;
}

ir::Expr Checker::operate(Operator op, std::vector<Expr> operands, Location at) {
    common_width(operands, at);
    const ir::Type left = operands[0]->type;
    const ir::Type right = operands.back()->type;
    if (needs_integers(op) && (left.is_real() || right.is_real())) {
        fail(at, "needs-integer", "'{}' needs integers{}", facts(op).symbol,
             op == Operator::remainder ? "; use fmod for floats" : "");
    }
    const Scalar scalar = common_scalar(left.scalar, ir::is_shift(op) ? left.scalar : right.scalar);
    for (Expr& operand : operands) operand = convert(operand, scalar);
    Expr result = operands.size() == 1 ? ir::unary(op, operands[0])
                                       : ir::binary(op, operands[0], operands[1]);
    if (result->type.is_real() || ir::is_comparison(op)) return result;
    if (op == Operator::divide && ir::whole_value(operands[1]) &&
        ir::whole_value(ir::binary(Operator::remainder, operands[0], operands[1])).value_or(0) !=
            0) {
        truncated_.emplace(result, at);
    }
    for (const Expr& operand : operands) {
        const bool passes_on = op == Operator::multiply || op == Operator::negate;
        if (passes_on && truncated_.contains(operand))
            truncated_.emplace(result, truncated_.at(operand));
    }
    return result;
}

ir::Expr Checker::prefix(const Expression& text) {
    if (is_increment(text)) return assignment(text, true);
    const Expr operand = value(text.operands[0]);
    if (text.text == "+")
        return ir::convert(operand, common_scalar(operand->type.scalar, Scalar::i32));
    if (text.text == "-") return operate(Operator::negate, {operand}, text.at);
    if (text.text == "~") return operate(Operator::complement, {operand}, text.at);
    if (operand->type == ir::bool_type) return ir::negation(operand);
    return operate(Operator::equal, {operand, ir::zero(operand->type.component())}, text.at);
}

ir::Expr Checker::logical(const Expression& text) {
    const Operator op = *ir::binary_operator(text.text);
    const Expr left = value(text.operands[0]);
    Expr right;
    ir::Block effects = capture([&] { right = value(text.operands[1]); });
    if (left->type.is_vector() || right->type.is_vector()) {
        append(std::move(effects));
        return operate(op, {left, right}, text.at);
    }
    if (effects.empty()) return ir::binary(op, ir::truth(left), ir::truth(right));
    const Expr holds = ir::Writer(*out_).declare("holds", ir::truth(left));
    effects.push_back({ir::Assign{holds, ir::truth(right)}});
    write({ir::If{
        op == Operator::logical_and ? holds : ir::negation(holds), std::move(effects), {}}});
    return holds;
}

ir::Expr Checker::conditional(const Expression& text) {
    Expr test = value(text.operands[0]);
    std::vector<Expr> arms(2);
    std::array<ir::Block, 2> effects;
    for (const std::size_t arm : {0, 1})
        effects.at(arm) = capture([&] { arms[arm] = any_value(text.operands[arm + 1]); });
    arms.push_back(test);
    const int width = common_width(arms, text.at);
    test = arms[2];
    const Scalar a = arms[0]->type.scalar;
    const Scalar b = arms[1]->type.scalar;
    const bool are_truths = a == Scalar::boolean && b == a && width == 1;
    const ir::Type type = arms[0]->type.record
                              ? arms[0]->type
                              : ir::Type{are_truths ? a : common_scalar(a, b), width};
    if (type.record) test = ir::truth(test);
    const auto arm = [&](std::size_t which) { return coerce(arms[which], type, text.at); };

    if (test->type.is_vector() || (effects[0].empty() && effects[1].empty())) {
        for (ir::Block& block : effects) append(std::move(block));
        return ir::select(test->type.is_vector() ? test : ir::truth(test), arm(0), arm(1));
    }
    const Expr chosen = ir::Writer(*out_).declare(ir::variable("chosen", type));
    effects[0].push_back({ir::Assign{chosen, arm(0)}});
    effects[1].push_back({ir::Assign{chosen, arm(1)}});
    write({ir::If{ir::truth(test), std::move(effects[0]), std::move(effects[1])}});
    return chosen;
}

Checker::Place Checker::place(const Expression& text) {
    const Expression* base = &text;
    while (base->kind == Kind::member || base->kind == Kind::subscript)
        base = base->operands.data();
    if (base->kind != Kind::name)
        fail(text.at, "not-assignable", "only a variable, or part of one, can be assigned");
    const Symbol* symbol = find(base->text);
    if (!symbol || !symbol->variable || symbol->is_const) {
        name(*base); // which reports one that is not declared
        fail(base->at, "not-assignable", "'{}' is a constant", base->text);
    }
    if (symbol->variable->kind == ir::Variable::Kind::gather) {
        const auto own =
            std::ranges::find(function_.parameters, symbol->variable, &ir::Parameter::variable);
        if (own != function_.parameters.end() && !own->sizes.empty()) {
            fail(base->at, "write-to-gather",
                 "an array parameter can only be read; to write to '{}', put 'out' before its "
                 "type, or copy it into a local array",
                 base->text);
        }
        fail(base->at, "write-to-gather",
             "'{}' is a gather, which can only be read; assign an out parameter", base->text);
    }
    Place result;
    result.target = part(text, &result.write_back);
    if (!ir::dimensions_of(result.target).empty()) any_value(text); // which reports it
    if (!ir::root_of(result.target))
        fail(text.at, "not-assignable", "only a variable, or part of one, can be assigned");
    return result;
}

ir::Expr Checker::assignment(const Expression& text, bool is_used) {
    Place found = place(text.operands[0]);
    const auto* stored = found.write_back.empty() ? nullptr : &found.write_back.back();
    if (text.text != "=" &&
        (stored ? writes_scatter(*stored) : !!ir::scattered_element(found.target)))
        return update_scatter(text, std::move(found));
    auto& [target, write_back] = found;
    if (is_used) target = pinned(target);
    Expr result = target;
    if (text.text == "=") {
        write({ir::Assign{target, value_as(text.operands[1], target->type)}});
    } else {
        const Expr number = opened(target, nullptr);
        if (number->type.record) value(text.operands[0]); // which reports it
        const bool steps = is_increment(text);
        const Operator op = *ir::binary_operator(text.text.substr(0, text.text.size() - 1));
        const Expr operand = steps ? ir::number(1, ir::int_type) : value(text.operands[1]);
        if (is_used && text.kind == Kind::postfix) result = ir::Writer(*out_).let("before", target);
        const Expr changed = coerce(operate(op, {number, operand}, text.at), target->type, text.at);
        write({ir::Assign{target, changed,
                          steps ? ir::Assign::Style::increment : ir::Assign::Style::compound}});
    }
    append(std::move(write_back));
    return result;
}

void Checker::discard(const Expression& text) {
    if (text.kind == Kind::assignment || is_increment(text)) {
        assignment(text, false);
    } else if (text.kind == Kind::sequence || (text.kind == Kind::cast && text.text == "void")) {
        for (const Expression& part : text.operands) discard(part);
    } else if (text.kind == Kind::conditional) {
        const Expr test = ir::truth(value(text.operands[0]));
        write({ir::If{test, capture([&] { discard(text.operands[1]); }),
                      capture([&] { discard(text.operands[2]); })}});
    } else {
        unchecked_value(text);
    }
}

/// Something cheap with the same value, for use more than once.
ir::Expr Checker::kept(const Expr& value, std::string name) {
    return ir::is_cheap(value) ? value : Expr(ir::Writer(*out_).let(std::move(name), value));
}

/// The same place, whatever later happens to the variables in its subscripts.
ir::Expr Checker::pinned(const Expr& place) {
    if (place->variable()) return place;
    std::vector<Expr> operands{pinned(place->operands[0])};
    for (const Expr& index : std::span(place->operands).subspan(1)) {
        operands.push_back(index->as<ir::Literal>() ? index
                                                    : Expr(ir::Writer(*out_).let("index", index)));
    }
    return ir::make(place->form, place->type, std::move(operands));
}

} // namespace freshet::checking
