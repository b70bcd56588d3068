// The intrinsics in lanes are the driver's functions on vectors. PoCL's are wrong for some operands
// where its functions of one value are right, so a vector that holds such an operand goes a lane at
// a time.
#include "emit/legalize/opencl_words.h"
#include "ir/intrinsics.h"

namespace freshet::emit::opencl {
namespace {

/// Gives the lanes that hold such an operand, from the first parameter. Null if it may be any.
using Doubt = Value (*)(const Value& x);

Value size_of(const Value& x) { return ir::make(ir::Native{"fabs({0})"}, x->type, {x}); }

/// One large angle spoils the tiny ones beside it.
Value is_large(const Value& x) { return ir::negation(less(size_of(x), 1 << 22)); }

std::optional<Doubt> doubt_about(const std::string& name, Scalar scalar) {
    if (scalar == Scalar::f32 && (name == "sin" || name == "cos" || name == "tan")) return is_large;
    if (scalar == Scalar::f64 && name == "pow") return nullptr;
    if (name == (scalar == Scalar::f32 ? "ldexp" : "fmod")) return nullptr;
    return {};
}

Value lane_by_lane(Writer& out, const ir::Native& function, const ir::Type& type, Parameters p) {
    std::vector<Value> arrays;
    arrays.reserve(p.size());
    for (const Value& each : p) arrays.push_back(in_array(out, "each", each));
    out.count("lane", 0, sixteen, ir::Loop::Kind::test_first, [&](Writer& body, const Value& lane) {
        std::vector<Expr> operands;
        operands.reserve(arrays.size());
        for (const Value& each : arrays) operands.push_back(each[lane]);
        body.assign(arrays[0][lane], ir::make(function, type.of_one_lane(), std::move(operands)));
    });
    return ir::make(ir::Native{"vload16(0, {0})"}, type, {arrays[0]});
}

} // namespace

Expr function_call(ir::Module& module, const Expr& e) {
    const std::string& name = e->as<ir::Intrinsic>()->name;
    const ir::Type& type = e->type;
    std::vector<Expr> operands = e->operands;
    for (Expr& each : operands) each = ir::spread(each, type.lanes);
    if (type.lanes > 1) {
        const auto body = [&](Writer& out, Parameters p) {
            out.give(from_halves(out, type, [&](int which) {
                std::vector<Expr> halves;
                halves.reserve(p.size());
                for (const Value& each : p) halves.push_back(half_of(each, which));
                return ir::make(e->form, type.with_lanes(type.lanes / 2), std::move(halves));
            }));
        };
        return call_helper(module, name + "_wide", {"x", "y", "z"}, operands, body);
    }
    const ir::IntrinsicFacts& facts = *ir::find_intrinsic(name);
    const ir::Native function{call_pattern(std::string(facts.opencl), e)};
    Expr call = ir::make(function, type, operands);
    if (facts.kind == ir::IntrinsicFacts::Kind::predicate) return as_mask(call, operands[0]->type);
    const auto doubt = doubt_about(name, type.scalar);
    if (!doubt) return call;
    const auto body = [&](Writer& out, Parameters p) {
        if (*doubt) {
            out.when(ir::negation(ir::lanes::any((*doubt)(p[0]))), [&](Writer& then) {
                then.give(ir::make(function, type, {p.begin(), p.end()}));
            });
        }
        out.give(lane_by_lane(out, function, type, p));
    };
    return call_helper(module, with_type(name, type), {"x", "y"}, operands, body,
                       "Some drivers' function of vectors is wrong for rare operands.");
}

} // namespace freshet::emit::opencl
