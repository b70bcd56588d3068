#include "emit/legalize/legalize.h"
#include "ir/intrinsics.h"
#include "ir/walk.h"

namespace freshet::emit {
namespace {

using Kind = ir::IntrinsicFacts::Kind;

ir::Expr native_call(const ir::Expr& e, const std::string& name) {
    std::vector<ir::Expr> operands = e->operands;
    for (ir::Expr& each : operands) each = ir::splat(each, e->type.width);
    return ir::make(ir::Native{call_pattern(name, e)}, e->type, std::move(operands));
}

ir::Expr expand(const ir::Expr& e, ir::Module& module, const Capabilities& target) {
    const ir::IntrinsicFacts& facts = *ir::find_intrinsic(e->as<ir::Intrinsic>()->name);
    const std::string spelling(target.spelling(facts));
    // The rewrite for lanes spells those that a target has.
    const bool is_in_lanes = e->type.lanes > 0;
    if (facts.kind == Kind::internal) return is_in_lanes ? e : spelled(spelling, e);

    const bool is_per_component = facts.kind <= Kind::predicate;
    const ir::Type& operand = e->operands[0]->type;
    const bool is_native = operand.is_real() && !spelling.empty();
    const std::string name =
        with_type(facts.name, e->type.is_vector() ? e->type : operand.with_lanes(e->type.lanes));
    if (is_per_component && e->type.is_vector()) {
        // OpenCL's predicates give -1 for vectors.
        const bool has_vectors =
            target.has_vector_arithmetic && facts.kind != Kind::predicate && !is_in_lanes;
        return is_native && has_vectors ? native_call(e, spelling)
                                        : by_components(module, name, facts.parameters, e);
    }
    const bool is_extreme = facts.name == "min" || facts.name == "max";
    if (is_in_lanes && (is_native || (is_extreme && target.has_lane_extremes))) return e;
    if (is_native) {
        const bool has_suffix = operand == ir::float_type && facts.kind != Kind::predicate;
        return native_call(e, has_suffix ? spelling + std::string(target.float_suffix) : spelling);
    }
    return call_helper(module, name, facts.parameters, e->operands,
                       [&](ir::Writer& out, const std::vector<ir::Value>& parameters) {
                           out.give(ir::spread(facts.definition(out, parameters), e->type.lanes));
                       });
}

} // namespace

void expand_intrinsics(ir::Function& function, const Legalizing& to) {
    ir::rewrite(function.body, [&](const ir::Expr& e) {
        return e->as<ir::Intrinsic>() ? expand(e, to.module, to.target) : e;
    });
}

} // namespace freshet::emit
