#include "emit/legalize/intervals.h"
#include "emit/legalize/legalize.h"
#include "ir/build.h"
#include "ir/fold.h"
#include "ir/lanes/words.h"
#include "ir/walk.h"

#include <algorithm>
#include <cmath>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Operator;
using ir::Scalar;
using ir::Value;
using Parameters = const std::vector<Value>&;

/// Doubles round beyond 2^53, so a bound there moves outwards.
Interval widened(Interval range) {
    const auto outwards = [](double bound, double to) {
        return std::abs(bound) < 0x1p53 ? bound : std::nextafter(bound, to);
    };
    return {outwards(range.low, -HUGE_VAL), outwards(range.high, HUGE_VAL)};
}

/// Of a real or all the components of one. A range that is finite also rules out NaN.
Interval real_range(const Expr& e, const std::vector<Interval>& operands) {
    const auto is_finite = [](const Interval& each) {
        return std::abs(each.low) + std::abs(each.high) < 1e30;
    };
    const Interval unknown = everything(e->type);
    if (const auto* literal = e->as<ir::Literal>())
        return std::isfinite(literal->real) ? Interval{literal->real, literal->real} : unknown;
    if (const auto is_lower = is_lower_bound(e)) {
        const auto [x, bound] = std::pair(operands[0], operands[1]);
        return *is_lower ? Interval{bound.low, std::max(x.high, bound.high)}
                         : Interval{std::min(x.low, bound.low), bound.high};
    }
    if (operands.empty() || !std::ranges::all_of(operands, is_finite)) return unknown;
    Interval range = operands[0];
    if (e->is(Operator::add) || e->is(Operator::subtract) || e->is(Operator::multiply)) {
        range = result_range(e->as<ir::Operation>()->op, operands[0], operands[1]).value();
    } else if (e->as<ir::Construct>()) {
        for (const Interval& each : operands) range = range.joined(each);
    } else if (!e->as<ir::Convert>() && !e->as<ir::Swizzle>() &&
               !e->is(ir::LaneWord::Kind::spread)) {
        return unknown;
    }
    constexpr double rounding = 0x1p-22;
    return {range.low - (std::abs(range.low) * rounding),
            range.high + (std::abs(range.high) * rounding)};
}

Expr in_c(Operator op, std::vector<Expr> operands) {
    const ir::Type type = operands[0]->type;
    return ir::make(ir::Operation{op, true}, type, std::move(operands));
}

Expr wrapping(Operator op, std::vector<Expr> operands) {
    const Scalar scalar = operands[0]->type.scalar;
    const Scalar without_sign = scalar == Scalar::i64 ? Scalar::u64 : Scalar::u32;
    for (Expr& operand : operands) {
        const bool was_unsigned =
            operand->as<ir::Convert>() && operand->operands[0]->type.scalar == without_sign;
        operand = was_unsigned ? operand->operands[0] : ir::convert(operand, without_sign);
    }
    return ir::convert(in_c(op, std::move(operands)), scalar);
}

/// Whether dividing by `b` might trap, and then 1 in its place.
std::pair<Value, Value> safe_divisor(ir::Writer& out, const Value& b, const ir::Type& type) {
    const Value is_odd =
        out.let("is_odd", type.is_unsigned() ? equal(b, 0) : either(equal(b, 0), equal(b, -1)));
    return {is_odd, out.let("divisor", choose(is_odd, ir::number(1, type), b))};
}

/// No SIMD unit divides integers, but doubles hold those of 32 bits and their quotients exactly.
void divide_in_lanes(ir::Writer& out, Operator op, const Value& a, const Value& b) {
    const ir::Type type = a->type.with_lanes(std::max(a->type.lanes, b->type.lanes));
    const bool is_narrow = type.bits() == 32;
    if (op == Operator::remainder && is_narrow && b->type.lanes == 0) {
        // As where a position wraps.
        const Value size = ir::convert(a, Scalar::u32);
        const Value modulus = ir::convert(b, Scalar::u32);
        const Value is_far = at_least(size, modulus + modulus);
        out.when(both(both(greater(b, 0), less(b, 1 << 30)), ir::negation(ir::lanes::any(is_far))),
                 [&](ir::Writer& then) {
                     then.give(ir::convert(minimum(size, size - modulus), type.scalar));
                 });
    }
    const auto [is_odd, divisor] = safe_divisor(out, b, type);
    const auto wide = [](const Value& x) { return Value(ir::convert(x, Scalar::f64)); };
    const Value quotient =
        out.let("quotient", is_narrow ? ir::make(ir::Convert{true}, type, {wide(a) / wide(divisor)})
                                      : in_c(Operator::divide, {a, divisor}));
    out.give(op == Operator::divide ? choose(is_odd, a * b, quotient) : a - quotient * divisor);
}

Expr guarded_division(ir::Module& module, Operator op, const std::vector<Expr>& operands) {
    const ir::Type type =
        operands[0]->type.with_lanes(std::max(operands[0]->type.lanes, operands[1]->type.lanes));
    const auto body = [&](ir::Writer& out, Parameters p) {
        if (type.lanes > 0) return divide_in_lanes(out, op, p[0], p[1]);
        if (op == Operator::remainder) {
            // As where a position wraps. No compiler takes a division out of a loop.
            const Value is_near =
                less(in_c(Operator::shift_right, {p[0], ir::number(1, type)}), p[1]);
            out.when(type.is_unsigned() ? is_near : both(at_least(p[0], 0), is_near),
                     [&](ir::Writer& then) {
                         then.give(choose(less(p[0], p[1]), p[0],
                                          in_c(Operator::subtract, {p[0], p[1]})));
                     });
        }
        // With a branch for each odd divisor, nvcc takes exponential time over a few dozen calls.
        const auto [is_odd, divisor] = safe_divisor(out, p[1], type);
        const Expr result = in_c(op, {p[0], divisor});
        if (op == Operator::remainder) return out.give(result);
        const Expr odd_result =
            type.is_unsigned() ? ir::zero(type) : wrapping(Operator::multiply, {p[0], p[1]});
        out.give(choose(is_odd, odd_result, result));
    };
    return call_helper(module, with_type(facts(op).name, type), {"a", "b"}, operands, body,
                       "Never traps.");
}

Expr saturating(ir::Module& module, const Expr& real, const ir::Type& type) {
    const auto body = [&](ir::Writer& out, Parameters p) {
        const Interval range = everything(type);
        const Value low = ir::real(range.low, real->type);
        const Value high = ir::real(range.high, real->type);
        if (type.bits() <= 16) { // whose limits every real holds exactly
            const Value number =
                type.is_unsigned() ? p[0] : out.let("number", choose(equal(p[0], p[0]), p[0], 0));
            const Value raised = out.let("raised", choose(greater(number, low), number, low));
            const Value inside = choose(less(raised, high), raised, high);
            return out.give(ir::make(ir::Convert{true}, type, {inside}));
        }
        if (type.lanes > 0) {
            const bool is_float = real->type.scalar == Scalar::f32;
            const double limit = std::ldexp(1.0, type.bits() - (type.is_unsigned() ? 0 : 1));
            const Value top = ir::real(limit - std::ldexp(limit, is_float ? -24 : -53), real->type);
            const Value number =
                type.is_unsigned() ? p[0] : out.let("number", choose(equal(p[0], p[0]), p[0], 0));
            const Value raised = out.let("raised", choose(greater(number, low), number, low));
            const Value inside = choose(less(raised, top), raised, top);
            return out.give(ir::select(greater(p[0], top), ir::number(ir::highest(type), type),
                                       ir::make(ir::Convert{true}, type, {inside})));
        }
        const Value fitting = choose(both(greater(p[0], low), less(p[0], high)), p[0], 0);
        Value whole = out.let("whole", ir::make(ir::Convert{true}, type, {fitting}));
        // Branches here would be copied through a whole SIMD loop.
        const auto saturate = [&](const Value& test, std::int64_t limit) {
            const ir::Type wide{ir::common_scalar(type.scalar, type.scalar)};
            const Expr bits = ir::make(ir::Operation{Operator::multiply, true}, wide,
                                       {ir::convert(test, wide.scalar), ir::number(limit, wide)});
            whole = arithmetic(Operator::bit_or, whole, bits);
        };
        saturate(at_least(p[0], high), ir::highest(type));
        if (!type.is_unsigned()) saturate(at_most(p[0], low), ir::lowest(type));
        out.give(ir::convert(whole, type.scalar));
    };
    return call_helper(module, with_type("to_" + name_of(type.of_one_lane()), real->type), {"x"},
                       {real}, body, "Saturates, and gives 0 for NaN.");
}

class Definer {
public:
    Definer(ir::Module& module, bool lanes_wrap) : module_(&module), lanes_wrap_(lanes_wrap) {}

    void define(ir::Block& block) {
        for (ir::Statement& statement : block) {
            if (auto* loop = statement.as<ir::Loop>()) {
                define(*loop);
                continue;
            }
            const auto* declare = statement.as<ir::Declare>();
            for (Expr* root : expressions_of(statement)) {
                const Bounded known = define(*root);
                *root = known.value;
                if (declare && declare->is_const && declare->variable->dimensions.empty()) {
                    ranges_.insert_or_assign(declare->variable, known.range);
                }
            }
            for (ir::Block* inner : blocks_of(statement)) define(*inner);
        }
    }

private:
    /// The counter of `for (i = a; i < b; i += c)` and its like, and its range in the body.
    std::optional<std::pair<ir::Var, Interval>> counter_of(const ir::Loop& loop) {
        if (!loop.test || !loop.test->as<ir::Operation>() || loop.step.size() != 1) return {};
        const auto* step = loop.step[0].as<ir::Assign>();
        const ir::Var counter = loop.test->operands[0]->variable();
        if (!step || !counter || step->place->variable() != counter || !counter->type.is_whole() ||
            counter->kind != ir::Variable::Kind::value) {
            return {};
        }
        const bool adds = step->value->is(Operator::add);
        if (!adds && !step->value->is(Operator::subtract)) return {};
        if (step->value->operands[0]->variable() != counter) return {};
        const bool is_strict = loop.test->is(adds ? Operator::less : Operator::greater);
        if (!is_strict && !loop.test->is(adds ? Operator::less_equal : Operator::greater_equal))
            return {};
        if (ir::variables_written(loop.body, *module_).contains(counter)) return {};

        Interval range = everything(counter->type);
        const std::vector<Expr> start =
            loop.start.size() == 1 ? expressions_of(loop.start[0]) : std::vector<Expr>();
        const auto* declare = start.empty() ? nullptr : loop.start[0].as<ir::Declare>();
        if (declare ? declare->variable == counter
                    : start.size() == 2 && start[0]->variable() == counter) {
            range = define(start.back()).range;
        }
        const Interval limit = define(loop.test->operands[1]).range;
        const Interval stride = define(step->value->operands[1]).range;
        (adds ? range.high : range.low) = adds ? limit.high - is_strict : limit.low + is_strict;
        const auto next = result_range(adds ? Operator::add : Operator::subtract, range, stride);
        if (stride.low < 0 || !next->fits(counter->type)) return {};
        return std::pair(counter, range);
    }

    void define(ir::Loop& loop) {
        const auto counter = counter_of(loop);
        define(loop.start);
        if (loop.test) loop.test = define(loop.test).value;
        if (counter) ranges_.insert_or_assign(counter->first, counter->second);
        define(loop.body);
        define(loop.step);
        if (counter) ranges_.erase(counter->first);
    }

    Bounded operation(const Expr& e, Interval a, Interval b) {
        const ir::Type& type = e->type;
        const auto [op, is_c] = *e->as<ir::Operation>();
        std::vector<Expr> operands = e->operands;
        if (ir::is_shift(op) && !is_c && (b.low < 0 || b.high >= type.bits())) {
            operands[1] = in_c(Operator::bit_and, {operands[1], ir::number(type.bits() - 1, type)});
            b = {0, type.bits() - 1.0};
        }
        const auto range = result_range(op, a, b);
        const bool fits = range && range->fits(type);
        const Interval result = fits ? widened(*range) : everything(type);
        if (is_c) return {e, result};
        const bool divides = op == Operator::divide || op == Operator::remainder;
        const bool is_slow = type.lanes > 0 && !ir::whole_value(operands.back());
        if (divides && ((b.low <= 0 && b.high >= -1) || is_slow))
            return {guarded_division(*module_, op, operands), result};
        const bool may_overflow = op == Operator::negate || op == Operator::add ||
                                  op == Operator::subtract || op == Operator::multiply ||
                                  op == Operator::shift_left;
        const bool wraps = type.is_unsigned() || (type.lanes > 0 && lanes_wrap_);
        return {may_overflow && !fits && !wraps ? wrapping(op, operands) : in_c(op, operands),
                result};
    }

    Bounded define(const Expr& original) {
        const auto [e, ranges] =
            with_operands_bounded(original, [&](const Expr& each) { return define(each); });
        const std::vector<Expr>& operands = e->operands;
        const ir::Type& type = e->type;
        if (type.is_real())
            return {e, ranges_.contains(e->variable()) ? ranges_.at(e->variable())
                                                       : real_range(e, ranges)};
        if (!type.is_whole() || type.is_vector() || type.scalar == Scalar::index)
            return {e, everything(type)};
        if (type.scalar == Scalar::boolean) return {e, {0, 1}};
        if (e->is(ir::LaneWord::Kind::spread)) return {e, ranges[0]};
        if (const auto* literal = e->as<ir::Literal>()) {
            const Interval exact{static_cast<double>(literal->whole),
                                 static_cast<double>(literal->whole)};
            return {e, exact.fits(type) ? widened(exact) : everything(type)};
        }
        if (ranges_.contains(e->variable())) return {e, ranges_.at(e->variable())};
        if (e->as<ir::Operation>()) return operation(e, ranges[0], ranges.back());
        if (const auto* conversion = e->as<ir::Convert>()) {
            const bool saturates = operands[0]->type.is_real() && !conversion->is_c;
            const Interval whole{std::trunc(ranges[0].low), std::trunc(ranges[0].high)};
            if (!whole.fits(type))
                return {saturates ? saturating(*module_, operands[0], type) : e, everything(type)};
            return {saturates ? ir::make(ir::Convert{true}, type, operands) : e, whole};
        }
        if (e->as<ir::Select>()) return {e, ranges[1].joined(ranges[2])};
        const auto* named = e->as<ir::Intrinsic>();
        if (named && named->name == "clamp" && ranges[0].fits(type) &&
            ranges[0].low >= ranges[1].high && ranges[0].high <= ranges[2].low) {
            return {ir::spread(operands[0], type.lanes), ranges[0]};
        }
        return {e, everything(type)};
    }

    ir::Module* module_;
    bool lanes_wrap_;
    ir::VarMap<Interval> ranges_;
};

} // namespace

void define_integers(ir::Function& function, const Legalizing& to) {
    ir::Module& module = to.module;
    // Schedules count only lanes and threads, but a group's entry point holds the user's code.
    const bool is_entry = function.kind == ir::Function::Kind::entry;
    if (is_entry ? function.group_size > 0 : !function.only_counts)
        Definer(module, to.target.lanes_wrap).define(function.body);
}

} // namespace freshet::emit
