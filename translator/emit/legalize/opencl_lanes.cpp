// Lanes are OpenCL's vectors, and a mask is one of ints. A comparison gives lanes as wide as its
// operands, and a choice needs a test as wide as its values, so both may have to convert.
#include "emit/legalize/opencl_words.h"
#include "ir/walk.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace opencl {
namespace {

Expr applied(const std::string& function, const ir::Type& type, const Expr& operand) {
    return ir::make(ir::Native{function + "({0})"}, type, {operand});
}

Expr ramp_of(ir::Module& module, const Expr& e) {
    const int step = e->as<ir::LaneWord>()->step;
    const int half = e->type.lanes / 2;
    const auto in_halves = [&](Writer& out, Parameters p) {
        out.give(from_halves(out, e->type, [&](int which) {
            const Value further =
                Value(ir::number(step, p[0]->type)) * ir::lanes::size(half, p[0]->type);
            return ir::lanes::word(Word::ramp, half, e->type.with_lanes(half),
                                   {which == 0 ? p[0] : p[0] + further}, step);
        }));
    };
    if (half > 0) {
        const std::string name = with_type("ramp", e->type.of_one_lane());
        return call_helper(module, fmt::format("{} {} {}", name, half, step), {"first"},
                           e->operands, in_halves);
    }
    const auto body = [&](ir::Writer& out, Parameters p) {
        const auto ramp = [&](const Value& first) {
            const ir::Type type = first->type.with_lanes(1);
            const Value numbers =
                ir::make(ir::Native{"(" + type_name(type) +
                                    ")(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)"},
                         type);
            return ir::convert(first + Value(ir::convert(p[1], first->type.scalar)) * numbers,
                               e->type.scalar);
        };
        if (e->type.is_real()) {
            constexpr int most = 1 << 30;
            out.when(both(greater(p[0], -most), less(p[0], most)),
                     [&](ir::Writer& then) { then.give(ramp(ir::convert(p[0], Scalar::i32))); });
        }
        out.give(ramp(p[0]));
    };
    return call_helper(module, with_type("ramp", e->type.of_one_lane()), {"first", "step"},
                       {e->operands[0], Value(step)}, body);
}

Expr word(ir::Module& module, const Expr& e) {
    const std::vector<Expr>& operands = e->operands;
    const int lanes = e->as<ir::LaneWord>()->lanes;
    switch (e->as<ir::LaneWord>()->kind) {
    case Word::spread:
        return spelled("(" + type_name(e->type) +
                           (e->type.scalar == Scalar::boolean ? ")(({0}) ? -1 : 0)" : ")({0})"),
                       e);
    case Word::first: return spelled("({0}).s0", e);
    case Word::lane:
        return spelled(e->type == ir::bool_type ? "(((const int*)&{0})[{1}] != 0)"
                                                : "((const " + type_name(e->type) + "*)&{0})[{1}]",
                       e);
    case Word::ramp: return ramp_of(module, e);
    case Word::size:
        return lanes == 1 ? ir::number(sixteen, e->type)
                          : spelled(fmt::format("lane_count({})", lanes), e);
    case Word::any:
        if (lanes == 1) return spelled("any_lane({0})", e);
        return call_helper(module, "any_wide", {"active"}, operands, [](Writer& out, Parameters p) {
            out.give(ir::lanes::any(either(half_of(p[0], 0), half_of(p[0], 1))));
        });
    case Word::first_lanes:
        return less(ir::lanes::word(Word::ramp, lanes, ir::int_type.with_lanes(lanes), {Value(0)}),
                    operands[0]);
    case Word::lanes_for:
        if (operands.size() > 1 && !operands[1]->type.is_vector()) break;
        return ir::make(ir::Native{"(int)min((long)({0}), (long){1})"}, ir::int_type,
                        {operands[0], ir::lanes::size(lanes)});
    default: break;
    }
    return memory_word(module, e);
}

Expr operation(ir::Module& module, const Expr& e) {
    const ir::Type& type = e->type;
    if (type.lanes == 0 || type.record || type.is_vector()) return e;
    std::vector<Expr> operands = e->operands;
    if (const auto* own = e->as<ir::Operation>()) {
        // A narrow literal is an int, and neither a truth nor what is shifted is widened unasked.
        for (Expr& each : operands) {
            if (each->type.bits() < 32 || (ir::is_shift(own->op) && &each == operands.data()))
                each = ir::spread(each, type.lanes);
        }
        // A mask's bits are all alike, and && would compare them with zero again.
        if (e->is(ir::Operator::logical_and))
            return ir::make(ir::Operation{ir::Operator::bit_and}, type, operands);
        if (e->is(ir::Operator::logical_or))
            return ir::make(ir::Operation{ir::Operator::bit_or}, type, operands);
        if (e->is(ir::Operator::not_equal) && operands[0]->type.scalar == Scalar::boolean)
            return ir::make(ir::Operation{ir::Operator::bit_xor}, type, operands);
        const Expr made = ir::make(e->form, type, operands);
        return ir::is_comparison(own->op) ? as_mask(made, operands[0]->type) : made;
    }
    if (e->as<ir::Convert>()) {
        const bool is_truth = operands[0]->type.scalar == Scalar::boolean;
        return spelled("convert_" + type_name(type) + (is_truth ? "(({0}) & 1)" : "({0})"), e);
    }
    if (e->as<ir::Select>() && operands[0]->type.lanes > 0 && type.bits() != 32) {
        operands[0] = applied("convert_" + type_name(test_for(type)), test_for(type), operands[0]);
        return ir::make(e->form, type, std::move(operands));
    }
    const auto* named = e->as<ir::Intrinsic>();
    if (!named) return e;
    const ir::IntrinsicFacts& facts = *ir::find_intrinsic(named->name);
    if (facts.kind == ir::IntrinsicFacts::Kind::internal)
        return spelled("as_" + type_name(type) + "({0})", e);
    return function_call(module, e);
}

} // namespace
} // namespace opencl

void spell_opencl_lanes(ir::Function& function, const Legalizing& to) {
    using ir::Expr;
    using ir::lanes::Word;
    ir::rewrite(function.body, [&](const Expr& e) { return opencl::operation(to.module, e); });
    // What a word becomes may have words of its own.
    const auto spell = [&](const auto& self, const Expr& e) -> Expr {
        return ir::rewrite(e, [&](const Expr& part) {
            if (!part->as<ir::LaneWord>() || part->is(Word::address)) return part;
            return self(self, opencl::word(to.module, part));
        });
    };
    ir::rewrite(function.body,
                [&](const Expr& e) { return e->as<ir::LaneWord>() ? spell(spell, e) : e; });
    ir::rewrite(function.body, [&](const Expr& e) {
        return e->is(Word::address) ? opencl::memory_word(to.module, e) : e;
    });
}

} // namespace freshet::emit
