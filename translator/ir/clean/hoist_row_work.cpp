// Lanes lie along a row, so what depends only on y is worked out as a single value, but again for
// each block. A compiler takes it out of the loop only if it has no branch and cannot trap.
#include "ir/build.h"
#include "ir/clean/expressions.h"
#include "ir/clean/halves.h"
#include "ir/clean/hoist_uniforms.h"
#include "ir/components.h"

#include <algorithm>

namespace freshet::ir {
namespace {

using namespace cleaning;

/// The call in a loop along a row, whose position is `with_x(row, x)`. Null unless there is just
/// one.
Expr call_along_row(const Loop& loop, const Module& module) {
    std::vector<Expr> calls;
    for_each_expression(loop.body, [&](const Expr& e) {
        if (!e->as<Call>()) return;
        const std::vector<Parameter>& all = module[e->as<Call>()->function].parameters;
        const auto at = std::ranges::find(all, Role::position, &Parameter::role);
        if (std::ranges::count(all, Role::position, &Parameter::role) != 1) return;
        const auto* helper = e->operands[at - all.begin()]->as<Call>();
        if (helper && helper->function.starts_with(".with_x ")) calls.push_back(e);
    });
    return calls.size() == 1 ? calls[0] : nullptr;
}

/// A copy that takes all but the x of its position from `row`, which is a last constant.
Function with_row(const Function& element, const Var& row) {
    Function made = renewed(element);
    made.name += " along a row";
    const Var at = std::ranges::find(made.parameters, Role::position, &Parameter::role)->variable;
    made.parameters.push_back({row, Role::constant});
    const auto is_of_row = [&](const Expr& e) {
        return e->as<Member>() && e->operands[0]->variable() == row;
    };
    rewrite(made.body, [&](const Expr& e) {
        const bool is_fixed =
            e->as<Member>() && e->operands[0]->variable() == at && e->as<Member>()->name != "x";
        return is_fixed ? member(use(row), e->as<Member>()->name) : e;
    });
    // A vector such as indexof's varies as a whole, though its y does not.
    VarMap<Expr> vectors;
    for_each_statement(made.body, [&](const Statement& each) {
        const auto* declare = each.as<Declare>();
        if (declare && declare->is_const && declare->variable->type.is_vector() &&
            declare->variable->dimensions.empty())
            vectors.emplace(declare->variable, declare->values[0]);
    });
    rewrite(made.body, [&](const Expr& e) {
        const auto found = e->as<Swizzle>() && !e->type.is_vector()
                               ? vectors.find(e->operands[0]->variable())
                               : vectors.end();
        const Expr part = found == vectors.end()
                              ? nullptr
                              : take_apart(found->second, e->as<Swizzle>()->components[0]);
        return part && part->as<Convert>() && is_of_row(part->operands[0]) ? part : e;
    });
    return made;
}

/// Whether compilers would repeat some of it for each block of lanes.
bool is_costly(const Function& prologue, const Var& row) {
    bool found = false;
    for_each_expression(prologue.body, [&](const Expr& e) { found |= is_slow(e); });
    return found && mentions_in(prologue.body).contains(row);
}

/// The block is just the loop.
void hoist_from_row(Block& block, Module& module) {
    const Expr original = call_along_row(*block[0].as<Loop>(), module);
    if (!original) return;
    const Var row = variable("row", point_type());
    const Function whole = with_row(module[original->as<Call>()->function], row);
    const auto at = std::ranges::find(whole.parameters, Role::position, &Parameter::role);
    std::vector<Expr> arguments = original->operands;
    arguments.push_back(arguments[at - whole.parameters.begin()]->operands[0]);

    const VarSet changing = variables_changing(block, module);
    const auto is_fixed = [&](const Var& each) { return !changing.contains(each); };
    for (std::size_t number = 0; number < arguments.size(); ++number) {
        if (whole.parameters[number].role == Role::constant &&
            !depends_only_on(arguments[number], is_fixed))
            return;
    }
    std::optional<Halves> halves = split(whole, module);
    if (!halves || !is_costly(halves->prologue, row)) return;
    const std::string word = word_of(whole.name);
    halves->prologue.name = "." + word + "_row " + whole.name;
    halves->prologue.comment = "What " + word + " computes alike along a row.";
    halves->body.name = "." + word + " " + whole.name;
    replace_variables(halves->body.body, {{row, at->variable}});
    trim(halves->body, module);
    const Expr with_its_row = call(whole, std::move(arguments));
    rewrite(block, [&](const Expr& e) { return e == original ? with_its_row : e; });
    call_halves(block, 0, whole, with_its_row, *halves, module);
}

} // namespace

void hoist_row_work(Function& entry, Module& module) {
    for_each_block(entry.body, [&](Block& block) {
        Block result;
        for (Statement& statement : block) {
            Block own;
            own.push_back(std::move(statement));
            const auto* loop = own[0].as<Loop>();
            // One that counts from 0 takes only a border, or a few blocks.
            if (loop && loop->kind == Loop::Kind::simd &&
                !loop->start[0].as<Declare>()->values[0]->as<Literal>())
                hoist_from_row(own, module);
            std::ranges::move(own, std::back_inserter(result));
        }
        block = std::move(result);
    });
}

} // namespace freshet::ir
