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
Expr addressable(const Expr& place, Target target) {
    const auto* mask = place->as<ir::Swizzle>();
    if (target != Target::opencl || !mask) return place;
    const Expr& element = place->operands[0];
    const ir::Native scalar{fmt::format("((__global {}*){{0}})[{} * ({{1}}) + {}]",
                                        type_text(place->type, dialect_of(target)),
                                        element->type.width, mask->components[0])};
    return ir::make(scalar, place->type, element->operands);
}

/// The call that does it all and gives the old value, or null.
Expr in_one_step(const Expr& place, const Expr& value, const Expr& before, Target target) {
    const ir::Type& type = place->type;
    const bool adds = value->is(Operator::add) || value->is(Operator::subtract);
    const char* name = adds                           ? "atomic_add"
                       : value->is(Operator::bit_and) ? "atomic_and"
                       : value->is(Operator::bit_or)  ? "atomic_or"
                       : value->is(Operator::bit_xor) ? "atomic_xor"
                                                      : nullptr;
    const bool has_instruction = target == Target::cpp ? type.is_whole() && adds
                                 : type.is_real()      ? type.bits() == 32 && target == Target::cuda
                                                       : type.bits() == 32;
    if (!name || !has_instruction || !same(value->operands[0], before)) return nullptr;
    const Expr& operand = value->operands[1];
    const Expr change =
        value->is(Operator::subtract) ? ir::unary(Operator::negate, operand) : operand;
    return ir::make(ir::Intrinsic{name}, type, {place, change});
}

ir::Native replacement(const ir::Type& type, Target target) {
    const std::string function = target == Target::cpp ? "freshet::cpu::atomic_replace"
                                 : target == Target::opencl
                                     ? "atomic_replace_" + type_text(type, dialect_of(target))
                                 : type.bits() == 64 ? "atomic_replace_long"
                                                     : "atomic_replace";
    return {function + "(&{0}, &{1}, {2})"};
}

} // namespace

void lower_atomics(ir::Function& function, Target target) {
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
            const Expr place = addressable(assign->place, target);
            const Expr before = ir::replaced_value(*assign);
            if (const Expr call = in_one_step(place, assign->value, before, target)) {
                if (mentions.at(before->variable()) > 1) {
                    out.add({ir::Assign{before, call}, statement.at});
                } else {
                    out.add({ir::Evaluate{call}, statement.at});
                    unread.insert(before->variable());
                }
                continue;
            }
            // OpenCL has no atomic load, so its first try is a guess.
            if (target != Target::opencl)
                out.assign(before, ir::make(ir::Intrinsic{"atomic_read"}, place->type, {place}));
            const Expr succeeds = ir::make(replacement(place->type, target), ir::bool_type,
                                           {place, before, assign->value});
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
