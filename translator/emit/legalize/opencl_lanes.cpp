// Lanes are OpenCL's vectors of sixteen, and a mask is an int16. A comparison gives lanes as wide
// as its operands, and a choice needs a test as wide as its values, so both may have to convert.
#include "emit/dialect.h"
#include "emit/legalize/legalize.h"
#include "ir/lanes/words.h"
#include "ir/walk.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Scalar;
using ir::Value;
using ir::lanes::Word;
using Parameters = const std::vector<Value>&;

Expr applied(const std::string& function, const ir::Type& type, const Expr& operand) {
    return ir::make(ir::Native{function + "({0})"}, type, {operand});
}

Expr as_mask(const Expr& comparison, const ir::Type& compared) {
    return compared.bits() == 32 ? comparison
                                 : applied("convert_int16", comparison->type, comparison);
}

Expr opencl_ramp(ir::Module& module, const Expr& e) {
    const int step = e->as<ir::LaneWord>()->step;
    const auto body = [&](ir::Writer& out, Parameters p) {
        const auto ramp = [&](const Value& first) {
            const ir::Type type = first->type.with_lanes(1);
            const Value numbers =
                ir::make(ir::Native{"(" + opencl_type(type) +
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

Expr opencl_word(ir::Module& module, const Expr& e) {
    const std::vector<Expr>& operands = e->operands;
    switch (e->as<ir::LaneWord>()->kind) {
    case Word::spread:
        return spelled(e->type.scalar == Scalar::boolean ? "(int16)(({0}) ? -1 : 0)"
                                                         : "(" + opencl_type(e->type) + ")({0})",
                       e);
    case Word::first: return spelled("({0}).s0", e);
    case Word::ramp: return opencl_ramp(module, e);
    case Word::size: return ir::number(ir::lanes::widest_register, e->type);
    case Word::any: return spelled("any_lane({0})", e);
    case Word::first_lanes:
        return less(opencl_ramp(module, ir::lanes::word(Word::ramp, 1, ir::int_type.with_lanes(1),
                                                        {Value(0)})),
                    operands[0]);
    case Word::lanes_for:
        if (operands.size() > 1 && !operands[1]->type.is_vector()) break;
        return ir::make(ir::Native{"(int)min((long)({0}), 16L)"}, ir::int_type, {operands[0]});
    default: break;
    }
    return opencl_memory_word(module, e);
}

Expr opencl_operation(const Expr& e) {
    const ir::Type& type = e->type;
    if (type.lanes == 0 || type.record || type.is_vector()) return e;
    std::vector<Expr> operands = e->operands;
    if (const auto* operation = e->as<ir::Operation>()) {
        // A narrow literal is an int, and neither a truth nor what is shifted is widened unasked.
        for (Expr& each : operands) {
            if (each->type.bits() < 32 || (ir::is_shift(operation->op) && &each == operands.data()))
                each = ir::spread(each, 1);
        }
        const Expr made = ir::make(e->form, type, operands);
        return ir::is_comparison(operation->op) ? as_mask(made, operands[0]->type) : made;
    }
    if (e->as<ir::Convert>()) {
        const bool is_truth = operands[0]->type.scalar == Scalar::boolean;
        return spelled("convert_" + opencl_type(type) + (is_truth ? "(({0}) & 1)" : "({0})"), e);
    }
    if (e->as<ir::Select>() && operands[0]->type.lanes > 0 && type.bits() != 32) {
        operands[0] = applied("convert_" + opencl_type(type.with_scalar(signed_like(type))), operands[0]->type,
                              operands[0]);
        return ir::make(e->form, type, std::move(operands));
    }
    const auto* named = e->as<ir::Intrinsic>();
    if (!named) return e;
    const ir::IntrinsicFacts& facts = *ir::find_intrinsic(named->name);
    if (facts.kind == ir::IntrinsicFacts::Kind::internal)
        return spelled("as_" + opencl_type(type) + "({0})", e);
    for (Expr& each : operands) each = ir::spread(each, 1);
    const Expr call =
        ir::make(ir::Native{call_pattern(std::string(facts.opencl), e)}, type, operands);
    return facts.kind == ir::IntrinsicFacts::Kind::predicate ? as_mask(call, operands[0]->type)
                                                             : call;
}

} // namespace

std::string opencl_type(const ir::Type& type) {
    return type_text(type, dialect_of(Target::opencl));
}

Scalar signed_like(const ir::Type& type) {
    if (type.bits() >= 32) return type.bits() == 64 ? Scalar::i64 : Scalar::i32;
    return type.bits() == 16 ? Scalar::i16 : Scalar::i8;
}

void spell_opencl_lanes(ir::Function& function, const Legalizing& to) {
    ir::rewrite(function.body, opencl_operation);
    // What a word becomes may have words of its own.
    const auto spell = [&](const auto& self, const Expr& e) -> Expr {
        return ir::rewrite(e, [&](const Expr& part) {
            if (!part->as<ir::LaneWord>() || part->is(Word::address)) return part;
            return self(self, opencl_word(to.module, part));
        });
    };
    ir::rewrite(function.body,
                [&](const Expr& e) { return e->as<ir::LaneWord>() ? spell(spell, e) : e; });
    ir::rewrite(function.body, [&](const Expr& e) {
        return e->is(Word::address) ? opencl_memory_word(to.module, e) : e;
    });
}

} // namespace freshet::emit
