#include "emit/legalize/legalize.h"
#include "ir/intrinsics.h"
#include "ir/walk.h"

#include <fmt/core.h>

namespace freshet::emit {
namespace {

using Kind = ir::IntrinsicFacts::Kind;

std::string_view spelling_for(const ir::IntrinsicFacts& facts, Target target) {
    if (target == Target::opencl) return facts.opencl;
    if (target == Target::hip && !facts.hip.empty()) return facts.hip;
    return is_cuda_or_hip(target) ? facts.cuda : facts.cpp;
}

ir::Expr native_call(const ir::Expr& e, std::string name) {
    std::vector<ir::Expr> operands;
    for (const ir::Expr& operand : e->operands) {
        name += fmt::format("{}{{{}}}", operands.empty() ? "(" : ", ", operands.size());
        operands.push_back(ir::splat(operand, e->type.width));
    }
    return ir::make(ir::Native{name + ")"}, e->type, std::move(operands));
}

ir::Expr expand(const ir::Expr& e, ir::Module& module, Target target, bool has_lanes) {
    const ir::IntrinsicFacts& facts = *ir::find_intrinsic(e->as<ir::Intrinsic>()->name);
    const std::string spelling(spelling_for(facts, target));
    if (facts.kind == Kind::internal) return ir::make(ir::Native{spelling}, e->type, e->operands);

    const bool is_per_component = facts.kind <= Kind::predicate;
    const ir::Type& operand = e->operands[0]->type;
    const bool is_native = operand.is_real() && !spelling.empty();
    const std::string name = with_type(facts.name, e->type.is_vector() ? e->type : operand);
    if (is_per_component && e->type.is_vector()) {
        // OpenCL's predicates give -1 for vectors.
        const bool has_vectors = target == Target::opencl && facts.kind != Kind::predicate;
        return is_native && has_vectors ? native_call(e, spelling)
                                        : by_components(module, name, facts.parameters, e);
    }
    if (has_lanes && operand == ir::float_type && ir::has_lane_version(facts.name))
        return native_call(
            e, fmt::format("{}simd_{}", target == Target::cpp ? "freshet::cpu::" : "", facts.name));
    if (is_native) {
        const bool has_suffix =
            is_cuda_or_hip(target) && operand == ir::float_type && facts.kind != Kind::predicate;
        return native_call(e, has_suffix ? spelling + "f" : spelling);
    }
    return call_helper(module, name, facts.parameters, e->operands,
                       [&](ir::Writer& out, const std::vector<ir::Value>& parameters) {
                           out.give(facts.definition(out, parameters));
                       });
}

} // namespace

void expand_intrinsics(ir::Function& function, ir::Module& module, Target target, bool has_lanes) {
    ir::rewrite(function.body, [&](const ir::Expr& e) {
        return e->as<ir::Intrinsic>() ? expand(e, module, target, has_lanes) : e;
    });
}

} // namespace freshet::emit
