// Brook does the arithmetic of bytes and shorts in 32 bits, as C does, which takes four or two
// times as many registers. A scalar compiler has no reason to undo that, and g++ does not for
// vectors. So a widening moves up past each operation whose result fits fewer bits, and into
// variables.
#include "emit/legalize/intervals.h"
#include "emit/legalize/legalize.h"
#include "ir/counted_loop.h"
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

constexpr double most_turns = 0x1p32;

bool is_narrow(const ir::Type& type) {
    return type.lanes > 0 && !type.is_vector() && type.scalar >= Scalar::i8 &&
           type.scalar <= Scalar::u16;
}

bool is_wide(const ir::Type& type) {
    return !type.is_vector() && (type.scalar == Scalar::i32 || type.scalar == Scalar::u32);
}

bool is_shared(const Expr& e) { return e->type.lanes == 0 || e->is(ir::lanes::Word::spread); }

/// What was widened to give `e`, or null.
Expr source_of(const Expr& e) {
    return e->as<ir::Convert>() && is_narrow(e->operands[0]->type) ? e->operands[0] : nullptr;
}

/// In each lane before it was widened, or 0 if it is shared.
int bits_in(const Expr& e) {
    return source_of(e) ? source_of(e)->type.bits() : is_shared(e) ? 0 : e->type.bits();
}

/// The low bits of a value that is shared, or was widened.
Expr low_bits(const Expr& e, Scalar to) {
    if (e->is(ir::lanes::Word::spread))
        return ir::spread(low_bits(e->operands[0], to), e->type.lanes);
    const Expr source = source_of(e);
    if (!source) return ir::convert(e, to);
    const bool is_of_mask =
        source->as<ir::Convert>() && source->operands[0]->type.scalar == Scalar::boolean;
    return ir::convert(is_of_mask ? source->operands[0] : source, to);
}

std::optional<Scalar> narrowest_for(const Interval& range, int least_bits) {
    for (const Scalar each : {Scalar::u8, Scalar::i8, Scalar::i16, Scalar::u16}) {
        const ir::Type type{each};
        if (type.bits() >= least_bits && range.fits(type)) return each;
    }
    return {};
}

/// Whether the low bits of its result depend only on the low bits of its operands.
bool carries_upwards(const Expr& e) {
    using enum Operator;
    return e->as<ir::Select>() ||
           std::ranges::any_of(std::array{negate, complement, add, subtract, multiply, shift_left,
                                          bit_and, bit_xor, bit_or},
                               [&](Operator op) { return e->is(op); });
}

/// The fewest bits in which SIMD units can do it, or 32 for an operation that stays as it is.
int least_bits_for(const Expr& e) {
    if (const auto* named = e->as<ir::Intrinsic>()) {
        constexpr std::array names{"min", "max", "clamp", "abs"};
        return std::ranges::count(names, named->name) > 0 ? 8 : 32;
    }
    const auto* operation = e->as<ir::Operation>();
    if (!operation) return e->as<ir::Select>() ? 8 : 32;
    const auto right = ir::whole_value(e->operands.back());
    if (ir::is_shift(operation->op)) return right && *right >= 0 && *right < 16 ? 16 : 32;
    if (e->is(Operator::divide) || e->is(Operator::remainder)) return right > 0 ? 16 : 32;
    return e->is(Operator::multiply) ? 16 : 8;
}

/// All but the test of a choice.
template <typename T>
std::span<T> numbers_in(const Expr& e, std::vector<T>& operands) {
    return std::span(operands).subspan(e->as<ir::Select>() ? 1 : 0);
}

/// The same operation on narrow operands.
Expr remade(const Expr& e, std::vector<Expr> operands) {
    const auto* named = e->as<ir::Intrinsic>();
    if (named && named->name == "clamp")
        return ir::intrinsic("min",
                             {ir::intrinsic("max", {operands[0], operands[1]}), operands[2]});
    const ir::Type type = e->type.scalar == Scalar::boolean
                              ? e->type
                              : e->type.with_scalar(operands.back()->type.scalar);
    if (!named || named->name != "abs") return ir::make(e->form, type, std::move(operands));
    return type.is_unsigned() ? operands[0] : ir::make(ir::Native{"simd_abs({0})"}, type, operands);
}

/// What is kept of `e` in a narrow type, without a wide value on the way. Null if that cannot be.
Expr truncated(const Expr& e, Scalar to) {
    if (source_of(e) || is_shared(e)) return low_bits(e, to);
    if (!carries_upwards(e) || least_bits_for(e) > ir::Type{to}.bits()) return nullptr;
    std::vector<Expr> operands = e->operands;
    for (Expr& each : numbers_in(e, operands)) {
        each = truncated(each, to);
        if (!each) return nullptr;
    }
    return remade(e, std::move(operands));
}

std::optional<Interval> range_of(const Expr& e, std::span<const Interval> of) {
    if (const auto* operation = e->as<ir::Operation>())
        return result_range(operation->op, of.front(), of.back());
    if (e->as<ir::Select>()) return of[1].joined(of[2]);
    if (e->is(ir::lanes::Word::spread) || (e->as<ir::Convert>() && e->operands[0]->type.is_whole()))
        return of[0];
    const auto* named = e->as<ir::Intrinsic>();
    if (!named) return {};
    const auto least = [](const Interval& a, const Interval& b) {
        return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
    };
    const auto most = [](const Interval& a, const Interval& b) {
        return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    };
    if (named->name == "min") return least(of[0], of[1]);
    if (named->name == "max") return most(of[0], of[1]);
    if (named->name == "clamp") return least(most(of[0], of[1]), of[2]);
    if (named->name == "abs") return Interval{0, std::max(-of[0].low, of[0].high)};
    return {};
}

/// For a mask that must become wide anyway. A compiler can widen a variable once, before a loop.
Expr with_wide_tests(const Expr& mask) {
    std::vector<Expr> operands = mask->operands;
    if (mask->is_and_or()) {
        for (Expr& each : operands) each = with_wide_tests(each);
        return ir::make(mask->form, mask->type, std::move(operands));
    }
    const auto* test = mask->as<ir::Operation>();
    const auto is_ready = [](const Expr& each) {
        return is_shared(each) ||
               (is_narrow(each->type) && (each->variable() || each->as<ir::Member>()));
    };
    if (!test || !ir::is_comparison(test->op) || mask->type.lanes == 0 ||
        std::ranges::none_of(operands, is_shared) || !std::ranges::all_of(operands, is_ready) ||
        operands[0]->type.bits() >= 32)
        return mask;
    for (Expr& each : operands) each = ir::convert(each, Scalar::i32);
    return ir::make(mask->form, mask->type, std::move(operands));
}

/// What a first walk learns of a variable that changes.
struct Total {
    std::size_t loops = 0; ///< around its declaration
    Interval given = {0, 0};
    Interval added = {0, 0}; ///< at most, since it was last given a value
    int bits = 0;            ///< of the widest lanes that go into it
    int mask_bits = 0;       ///< of the widest test under which it changes
};

class Narrower {
public:
    /// It takes the `totals` of an earlier walk as known.
    Narrower(const ir::Module& module, const ir::Block& body, const ir::VarMap<Total>& known)
        : module_(&module), changing_(ir::variables_written(body, module)) {
        for (const auto& [variable, total] : known) {
            const Interval range = result_range(Operator::add, total.given, total.added).value();
            const int bits = total.bits > 0 ? total.bits : total.mask_bits;
            const auto scalar =
                bits > 0 && range.fits(variable->type) ? narrowest_for(range, bits) : std::nullopt;
            if (scalar) retype(variable, *scalar, range);
        }
    }

    void narrow(ir::Block& block) {
        for (ir::Statement& statement : block) {
            if (auto* declare = statement.as<ir::Declare>()) {
                narrow(*declare);
                continue;
            }
            if (auto* loop = statement.as<ir::Loop>()) {
                narrow(*loop);
                continue;
            }
            note_writes(statement);
            for (Expr* root : expressions_of(statement)) *root = narrowed(*root).value;
            auto* assign = statement.as<ir::Assign>();
            if (const Expr place = assign ? source_of(assign->place) : nullptr)
                *assign = {place, kept_in(place->type.scalar, assign->value), assign->style};
            for (ir::Block* inner : blocks_of(statement)) narrow(*inner);
        }
    }

    ir::VarMap<Total> totals;

private:
    static Expr kept_in(Scalar scalar, const Expr& value) {
        if (Expr own = truncated(value, scalar)) return own;
        const Expr in_shorts = truncated(value, Scalar::u16);
        return ir::convert(in_shorts ? in_shorts : value, scalar);
    }

    void retype(const ir::Var& variable, Scalar scalar, const Interval& range) {
        ir::Variable copy = *variable;
        copy.type.scalar = scalar;
        const Expr own = ir::use(std::make_shared<ir::Variable>(std::move(copy)));
        known_.insert_or_assign(variable, Bounded{ir::convert(own, variable->type.scalar), range});
    }

    void narrow(ir::Loop& loop) {
        const auto count = ir::counted(loop, *module_);
        narrow(loop.start);
        if (loop.test) loop.test = narrowed(loop.test).value;
        turns_.push_back(count ? static_cast<double>(count->turns) : most_turns);
        narrow(loop.body);
        narrow(loop.step);
        turns_.pop_back();
    }

    void narrow(ir::Declare& declare) {
        const ir::Var variable = declare.variable;
        forget_references({declare});
        if (!is_wide(variable->type) || !variable->dimensions.empty() || declare.values.empty()) {
            for (Expr& each : declare.values) each = narrowed(each).value;
            if (variable->type.scalar == Scalar::boolean && declare.is_const &&
                declare.values.size() == 1)
                mask_bits_[variable] = bits_in_mask(declare.values[0]);
            return;
        }
        const Bounded first = narrowed(declare.values[0]);
        if (changing_.contains(variable)) {
            if (variable->type.lanes > 0) give(totals[variable] = {turns_.size()}, first);
        } else if (const Expr source = source_of(first.value)) {
            retype(variable, source->type.scalar, first.range);
        } else {
            known_.insert_or_assign(variable, Bounded{ir::use(variable), first.range});
        }
        declare.values[0] = first.value;
        if (const Expr own = source_of(narrowed(ir::use(variable)).value)) {
            declare.variable = own->variable();
            declare.values[0] = kept_in(own->type.scalar, first.value);
        }
    }

    /// A mask's lanes are as wide as what it compares.
    [[nodiscard]] int bits_in_mask(const Expr& mask) const {
        if (const auto named = mask_bits_.find(mask->variable()); named != mask_bits_.end())
            return named->second;
        if (!mask->as<ir::Operation>()) return is_shared(mask) ? 0 : 32;
        int bits = 0;
        for (const Expr& each : mask->operands) {
            bits = std::max(bits, each->type.scalar == Scalar::boolean ? bits_in_mask(each)
                                                                       : bits_in(each));
        }
        return bits;
    }

    static void take_in(Total& total, const Expr& value) {
        total.bits = std::max(total.bits, bits_in(value));
    }

    static void give(Total& total, const Bounded& value) {
        take_in(total, value.value);
        total.given = total.given.joined(value.range);
    }

    void forget_references(const ir::Statement& statement) {
        const auto* assign = statement.as<ir::Assign>();
        for (const Expr& place : ir::places_written(
                 assign ? ir::Statement{ir::Evaluate{assign->value}} : statement, *module_))
            totals.erase(ir::root_of(place));
    }

    void note_writes(const ir::Statement& statement) {
        forget_references(statement);
        const auto* assign = statement.as<ir::Assign>();
        const auto found = totals.find(assign ? ir::root_of(assign->place) : nullptr);
        if (found == totals.end()) return;
        const auto is_own = [&](const Expr& e) { return e->variable() == found->first; };
        Expr value = assign->value;
        if (value->as<ir::Select>() && is_own(value->operands[2])) {
            found->second.mask_bits =
                std::max(found->second.mask_bits, bits_in_mask(narrowed(value->operands[0]).value));
            value = value->operands[1];
        }
        const bool adds = value->is(Operator::add);
        if ((!adds && !value->is(Operator::subtract)) || !is_own(value->operands[0]))
            return give(found->second, narrowed(value));
        double times = adds ? 1 : -1;
        for (const double each :
             std::span(turns_).subspan(std::min(found->second.loops, turns_.size())))
            times = std::clamp(times * each, -most_turns, most_turns);
        const Bounded term = narrowed(value->operands[1]);
        take_in(found->second, term.value);
        const auto [low, high] =
            std::minmax({0.0, term.range.low * times, term.range.high * times});
        found->second.added.low += low;
        found->second.added.high += high;
    }

    [[nodiscard]] std::optional<Interval> range_of_table(const Expr& e) const {
        const ir::Var table = e->as<ir::Subscript>() ? e->operands[0]->variable() : nullptr;
        if (!table || table->kind != ir::Variable::Kind::constant) return {};
        const auto found = std::ranges::find(module_->constants, table, &ir::Declare::variable);
        if (found == module_->constants.end() || found->values.size() > 256) return {};
        Interval range{0, 0};
        for (const Expr& each : found->values) range = range.joined(narrowed(each).range);
        return range;
    }

    [[nodiscard]] Bounded narrowed(const Expr& original) const {
        if (const auto found = known_.find(original->variable()); found != known_.end())
            return found->second;
        auto [e, ranges] =
            with_operands_bounded(original, [&](const Expr& each) { return narrowed(each); });
        std::vector<Expr> operands = e->operands;
        Interval range = everything(e->type);
        if (!e->type.is_whole() || e->type.is_vector() || e->type.bits() > 32) return {e, range};
        const auto* literal = e->as<ir::Literal>();
        const auto value = static_cast<double>(literal ? literal->whole : 0);
        const auto own = literal                  ? Interval{value, value}
                         : e->as<ir::Subscript>() ? range_of_table(e)
                                                  : range_of(e, ranges);
        if (own && e->type.scalar != Scalar::boolean && own->fits(e->type)) range = *own;
        if (e->type.lanes == 0 || operands.empty()) return {e, range};
        if (e->as<ir::Convert>()) return {converted(e, range), range};
        if (e->is_and_or() && bits_in_mask(e) == 32) return {with_wide_tests(e), range};
        if (!is_wide(operands.back()->type)) return {e, range};

        int bits = 0;
        for (const Expr& each : numbers_in(e, operands)) bits = std::max(bits, bits_in(each));
        Interval held = range;
        for (const Interval& each : numbers_in(e, ranges)) {
            if (!carries_upwards(e)) held = held.joined(each);
        }
        const auto scalar =
            bits > 0 ? narrowest_for(held, std::max(bits, least_bits_for(e))) : std::nullopt;
        if (!scalar) return {e, range};
        for (Expr& each : numbers_in(e, operands)) each = low_bits(each, *scalar);
        return {ir::convert(remade(e, std::move(operands)), e->type.scalar), range};
    }

    static Expr converted(const Expr& e, const Interval& range) {
        const Expr& from = e->operands[0];
        if (is_narrow(e->type) && is_wide(from->type)) return kept_in(e->type.scalar, from);
        if (!is_wide(e->type)) return e;
        if (const Expr source = source_of(from);
            source && is_wide(from->type) && range.fits(source->type))
            return ir::convert(source, e->type.scalar);
        const auto* test = from->as<ir::Operation>();
        if (!test || !ir::is_comparison(test->op) || !is_narrow(from->operands[0]->type)) return e;
        return ir::convert(ir::convert(from, from->operands[0]->type.scalar), e->type.scalar);
    }

    const ir::Module* module_;
    ir::VarSet changing_;
    ir::VarMap<Bounded> known_;
    ir::VarMap<int> mask_bits_;
    std::vector<double> turns_; ///< of each loop around this place, at most
};

} // namespace

void narrow_lanes(ir::Function& function, const Legalizing& to) {
    bool has_narrow = false;
    ir::for_each_expression(function.body,
                            [&](const Expr& e) { has_narrow |= is_narrow(e->type); });
    if (!has_narrow) return;
    ir::Block trial = function.body;
    Narrower first(to.module, trial, {});
    first.narrow(trial);
    Narrower(to.module, function.body, first.totals).narrow(function.body);
}

} // namespace freshet::emit
