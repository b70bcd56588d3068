// An update that a device has an instruction for becomes that. Any other is tried again until no
// thread has got in between.
#include "emit/dialect.h"
#include "emit/legalize/legalize.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

using ir::Expr;
using ir::Operator;

/// OpenCL has no pointer to a component of a vector.
Expr addressable(const Expr& place, const Capabilities& target) {
    const auto* mask = place->as<ir::Swizzle>();
    if (target.can_point_to_components || !mask) return place;
    const Expr& element = place->operands[0];
    const ir::Native scalar{fmt::format("((__global {}*){{0}})[{} * ({{1}}) + {}]",
                                        type_text(place->type, dialect_of(Target::opencl)),
                                        element->type.width, mask->components[0])};
    return ir::make(scalar, place->type, element->operands);
}

/// The call that does it all and gives the old value, or null.
Expr in_one_step(const Expr& place, const Expr& value, const Expr& before,
                 const Capabilities& target) {
    using enum Capabilities::AtomicSteps;
    const ir::Type& type = place->type;
    const bool adds = value->is(Operator::add) || value->is(Operator::subtract);
    const char* name = adds                           ? "atomic_add"
                       : value->is(Operator::bit_and) ? "atomic_and"
                       : value->is(Operator::bit_or)  ? "atomic_or"
                       : value->is(Operator::bit_xor) ? "atomic_xor"
                                                      : nullptr;
    const bool has_instruction =
        target.atomic_steps == integer_sums ? type.is_whole() && adds
        : type.is_real() ? type.bits() == 32 && target.atomic_steps == words_and_float_sums
                         : type.bits() == 32;
    if (!name || !has_instruction || !same(value->operands[0], before)) return nullptr;
    const Expr& operand = value->operands[1];
    const Expr change =
        value->is(Operator::subtract) ? ir::unary(Operator::negate, operand) : operand;
    return ir::make(ir::Intrinsic{name}, type, {place, change});
}

} // namespace

void lower_atomics(ir::Function& function, const Legalizing& to) {
    const Capabilities& target = to.target;
    if (!ir::has_atomics(function.body)) return;
    const ir::VarMap<int> mentions = ir::mentions_in(function.body);
    ir::VarSet unread;
    ir::for_each_block(function.body, [&](ir::Block& block) {
        ir::Block lowered;
        ir::Writer out(lowered);
        for (ir::Statement& statement : block) {
            const auto* assign = statement.as<ir::Assign>();
            if (!assign || assign->style != ir::Assign::Style::atomic) {
                out.add(std::move(statement));
                continue;
            }
            const Expr before = ir::replaced_value(*assign);
            if (function.updates_alone) {
                const Expr value = ir::make(assign->value->form, assign->value->type,
                                            {assign->place, assign->value->operands[1]});
                out.add(
                    {ir::Assign{assign->place, value, ir::Assign::Style::compound}, statement.at});
                unread.insert(before->variable());
                continue;
            }
            const Expr place = addressable(assign->place, target);
            if (const Expr call = in_one_step(place, assign->value, before, target)) {
                if (mentions.at(before->variable()) > 1) {
                    out.add({ir::Assign{before, call}, statement.at});
                } else {
                    out.add({ir::Evaluate{call}, statement.at});
                    unread.insert(before->variable());
                }
                continue;
            }
            // Without an atomic load, the first try is a guess.
            if (target.has_atomic_loads)
                out.assign(before, ir::make(ir::Intrinsic{"atomic_read"}, place->type, {place}));
            const Expr succeeds =
                ir::make(ir::Native{target.atomic_replace(place->type) + "(&{0}, &{1}, {2})"},
                         ir::bool_type, {place, before, assign->value});
            out.add({ir::Loop{{}, ir::negation(succeeds), {}, {}}, statement.at});
        }
        block = std::move(lowered);
    });
    ir::for_each_block(function.body, [&](ir::Block& block) {
        std::erase_if(block, [&](const ir::Statement& each) {
            return each.as<ir::Declare>() && unread.contains(each.as<ir::Declare>()->variable);
        });
    });
}

} // namespace freshet::emit
