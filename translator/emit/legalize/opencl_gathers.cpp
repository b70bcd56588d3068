// The loads of lanes that clamp their subscripts, in OpenCL. Each is a helper that takes the stream
// and its place there, and then the word's other operands.
#include "emit/legalize/opencl_words.h"
#include "ir/indexing.h"

#include <fmt/format.h>

#include <cmath>

namespace freshet::emit::opencl {
namespace {

/// Past this, a subscript of 32 bits might wrap within a block.
constexpr int longest_run = 1 << 30;

class ClampedLoad {
public:
    ClampedLoad(ir::Module& module, const Expr& e)
        : module_(&module), e_(e), word_(*e->as<ir::LaneWord>()) {}

    [[nodiscard]] Expr written() const {
        switch (word_.kind) {
        case Word::load_run: return helper({"width", "first"}, &ClampedLoad::run);
        case Word::load_column: return helper({"layout", "x", "y"}, &ClampedLoad::column);
        case Word::load_resized:
            return helper({"x", "own", "swept", "count"}, &ClampedLoad::resized);
        case Word::gather: return helper({"layout", "x", "y", "z", "w"}, &ClampedLoad::anywhere);
        default: return helper({"width", "x"}, &ClampedLoad::in_row);
        }
    }

private:
    /// It returns early where it can do better than to pick each lane at the offsets that it gives.
    using Form = Value (ClampedLoad::*)(Writer&, Parameters) const;

    [[nodiscard]] Expr helper(std::vector<std::string> parameters, Form form) const {
        const Expr& place = e_->operands[0];
        std::vector<Expr> arguments = place->operands;
        arguments.insert(arguments.end(), e_->operands.begin() + 1, e_->operands.end());
        parameters.insert(parameters.begin(), {"from", "start"});
        const Word kind = word_.kind == Word::load_near || word_.kind == Word::load_repeats
                              ? Word::gather_row
                              : word_.kind;
        const std::string name = fmt::format(
            "{} {} {}", with_type(ir::lanes::name_of(kind), place->type), word_.step, word_.lanes);
        return call_helper(*module_, name, parameters, arguments, [&](Writer& out, Parameters p) {
            out.give(pick(p, (this->*form)(out, p)));
        });
    }

    [[nodiscard]] Value all() const { return ir::lanes::size(word_.lanes); }
    [[nodiscard]] Value ramp(const Value& first, int step = 1) const {
        return ir::lanes::word(Word::ramp, word_.lanes, first->type.with_lanes(word_.lanes),
                               {first}, step);
    }
    [[nodiscard]] Value loaded(Word kind, std::vector<Expr> operands, int step = 1) const {
        return ir::lanes::word(kind, word_.lanes, e_->type, std::move(operands), step);
    }
    [[nodiscard]] Value pick(Parameters p, const Value& offsets) const {
        return loaded(Word::pick, {p[0][p[1]], offsets});
    }
    [[nodiscard]] Value load(Parameters p, const Value& x, const Value& count) const {
        return loaded(Word::load, {p[0][p[1] + x], count}, word_.step);
    }

    [[nodiscard]] Value inside(const Value& x, const Value& extent) const {
        // The offset of a vector is then multiplied, and needs more bits.
        if (x->type.lanes > 0 && x->type.scalar == Scalar::i32 && !e_->type.is_vector()) {
            const Value last = ir::convert(minimum(extent - 1, INT32_MAX), Scalar::i32);
            return ir::intrinsic("clamp", {x, ir::zero(ir::int_type), last});
        }
        return ir::intrinsic("clamp",
                             {ir::as_index(*module_, x), ir::zero(ir::index_type), extent - 1});
    }

    Value run(Writer& out, Parameters p) const {
        const Value first = ir::convert(p[3], Scalar::index);
        const Value reach = (all() - 1) * std::abs(word_.step);
        const Value end = p[3]->type.bits() == 32 ? minimum(p[2], longest_run) : p[2];
        out.when(word_.step > 0 ? both(at_least(first, 0), less(first, end - reach))
                                : both(at_least(first, reach), less(first, end)),
                 [&](Writer& then) { then.give(load(p, first, all())); });
        return inside(ramp(p[3], word_.step), p[2]);
    }

    Value column(Writer& out, Parameters p) const {
        const Value height = p[2].field("extent").axis(1);
        const Value stride = p[2].field("stride").axis(1);
        const Value x = out.let("column", inside(p[3], p[2].field("extent").axis(0)));
        const Value y = ir::convert(p[4], Scalar::index);
        if (!e_->type.is_vector()) {
            const Value top = p[0][p[1] + x + y * stride];
            out.when(both(at_least(y, 0), at_most(y, minimum(height, longest_run) - all())),
                     [&](Writer& then) {
                         then.give(loaded(Word::load_apart, {top, stride, all()}, 0));
                     });
        }
        return x + inside(ramp(p[4]), height) * stride;
    }

    Value resized(Writer& out, Parameters p) const {
        const Value& own = p[3];
        const Value& swept = p[4];
        out.when(equal(own, swept), [&](Writer& then) { then.give(load(p, p[2], p[5])); });
        out.when(equal(own, 1),
                 [&](Writer& then) { then.give(ir::spread(p[0][p[1]], word_.lanes)); });
        const Value at = out.let("at", minimum(ramp(p[2]), swept - 1));
        out.when(equal(2 * own, swept), [&](Writer& then) {
            then.give(pick(p, arithmetic(ir::Operator::shift_right, at, 1)));
        });
        const Value products = out.let("products", at * own);
        out.when(greater(own, 1 << 20),
                 [&](Writer& then) { then.give(pick(p, products / swept)); });
        out.comment("A quotient of floats is then off by one at most.");
        const Value rough =
            Value(ir::convert(products, Scalar::f32)) / ir::convert(swept, Scalar::f32);
        const Value near = out.let("near", ir::make(ir::Convert{true}, ir::index_type, {rough}));
        const Value rest = out.let("rest", products - near * swept);
        return near + at_least(rest, swept) - less(rest, 0);
    }

    Value anywhere(Writer& /*out*/, Parameters p) const {
        Value offsets = inside(p[3], p[2].field("extent").axis(0));
        for (int axis = 1; axis + 3 < std::ssize(p); ++axis)
            offsets = offsets + inside(p[axis + 3], p[2].field("extent").axis(axis)) *
                                    p[2].field("stride").axis(axis);
        return offsets;
    }

    Value in_row(Writer& out, Parameters p) const {
        if (word_.kind == Word::load_along) load_if_along(out, p);
        if (p[3]->type.scalar == Scalar::f32) pick_if_narrow(out, p);
        return inside(p[3], p[2]);
    }

    /// Where the lanes' subscripts go up by one, within the row.
    void load_if_along(Writer& out, Parameters p) const {
        const Scalar scalar = p[3]->type.bits() < 32 ? Scalar::i32 : p[3]->type.scalar;
        const Value x = ir::convert(p[3], scalar);
        const Value lead =
            out.let("lead", ir::lanes::word(Word::first, word_.lanes, {scalar}, {x}));
        // Past this, a float does not hold every whole number.
        const Value end = minimum(p[2], scalar == Scalar::f32 ? 1 << 24 : longest_run);
        const Value starts = ir::convert(maximum(end - (all() - 1), 0), scalar);
        out.when(both(at_least(lead, 0), less(lead, starts)), [&](Writer& then) {
            const Value first =
                then.let("first", ir::make(ir::Convert{true}, ir::int_type, {lead}));
            const Expr strays =
                ir::binary(ir::Operator::not_equal, x, ir::convert(ramp(first), scalar));
            then.when(ir::negation(ir::lanes::any(strays)),
                      [&](Writer& along) { along.give(load(p, first, all())); });
        });
    }

    /// Floats become offsets of 32 bits much sooner than of 64.
    void pick_if_narrow(Writer& out, Parameters p) const {
        constexpr int most = 1 << 28;
        out.when(at_most(p[2], most), [&](Writer& then) {
            const Value positive = then.let("positive", choose(greater(p[3], 0), p[3], 0));
            const Value below_half = ir::real(std::nextafter(0.5F, 0.0F), ir::float_type);
            const Value sum = choose(less(positive, most), positive, most) + below_half;
            then.give(pick(p, inside(ir::make(ir::Convert{true}, ir::int_type, {sum}), p[2])));
        });
    }

    ir::Module* module_;
    Expr e_;
    ir::LaneWord word_;
};

} // namespace

Expr clamped_load(ir::Module& module, const Expr& e) { return ClampedLoad(module, e).written(); }

} // namespace freshet::emit::opencl
