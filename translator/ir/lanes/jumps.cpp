#include "ir/lanes/jumps.h"

#include "ir/build.h"
#include "ir/walk.h"

#include <algorithm>

namespace freshet::ir::lanes {
namespace {

using Predicate = bool (*)(const Statement&);

bool is_break(const Statement& statement) { return statement.as<Break>() != nullptr; }
bool is_continue(const Statement& statement) { return statement.as<Continue>() != nullptr; }

/// Moves what follows the statement at `at` under a test. Gives that block, or null if it is empty.
Block* guard_rest(Block& block, std::size_t at, const Expr& test) {
    const auto next = block.begin() + static_cast<std::ptrdiff_t>(at) + 1;
    Block rest(std::make_move_iterator(next), std::make_move_iterator(block.end()));
    block.erase(next, block.end());
    if (!last_statement(rest)) return nullptr;
    block.push_back({If{test, std::move(rest), {}}});
    return &block.back().as<If>()->then;
}

bool replace_in(Block& block, Predicate is_jump, const Block& instead, const Expr& goes_on) {
    for (std::size_t at = 0; at < block.size(); ++at) {
        if (is_jump(block[at])) {
            block.resize(at);
            block.insert(block.end(), instead.begin(), instead.end());
            return true;
        }
        if (block[at].as<Loop>()) continue;
        bool jumps = false;
        for (Block* inner : blocks_of(block[at]))
            jumps = replace_in(*inner, is_jump, instead, goes_on) || jumps;
        if (!jumps) continue;
        if (Block* rest = guard_rest(block, at, goes_on))
            replace_in(*rest, is_jump, instead, goes_on);
        return true;
    }
    return false;
}

void remove_continues(Block& body) {
    for_each_block(body, [](Block& block) {
        for (Statement& statement : block) {
            auto* loop = statement.as<Loop>();
            if (!loop) continue;
            const Var skips = variable("skips", bool_type);
            if (replace_in(loop->body, is_continue, {{Assign{use(skips), number(1, bool_type)}}},
                           negation(use(skips))))
                loop->body.insert(loop->body.begin(), {Declare{skips, {zero(bool_type)}}});
        }
    });
}

struct Exit {
    Expr result;
    Expr has_returned;
};

void remove_returns(Block& block, const Exit& exit, bool is_in_loop) {
    for (std::size_t at = 0; at < block.size(); ++at) {
        if (!may_return(block[at])) continue;
        if (const auto* leaves = block[at].as<Return>()) {
            const Expr value = leaves->value;
            block.resize(at);
            if (value) block.push_back({Assign{exit.result, value}});
            block.push_back({Assign{exit.has_returned, number(1, bool_type)}});
            if (is_in_loop) block.push_back({Break{}});
            return;
        }
        const bool is_loop = block[at].as<Loop>() != nullptr;
        for (Block* inner : blocks_of(block[at]))
            remove_returns(*inner, exit, is_in_loop || is_loop);
        if (!is_in_loop) {
            if (Block* rest = guard_rest(block, at, negation(exit.has_returned)))
                remove_returns(*rest, exit, false);
            return;
        }
        if (!is_loop) continue;
        block.insert(block.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                     {If{exit.has_returned, {{Break{}}}, {}}});
    }
}

/// Moves what follows a branch that always leaves into its other side, which then needs no flag.
void nest_rests(Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
        auto* branch = block[at].as<If>();
        const auto next = block.begin() + static_cast<std::ptrdiff_t>(at) + 1;
        if (branch && falls_through(branch->then) != falls_through(branch->otherwise) &&
            !breaks_out({block[at]})) {
            Block& goes_on = falls_through(branch->then) ? branch->then : branch->otherwise;
            std::move(next, block.end(), std::back_inserter(goes_on));
            block.erase(next, block.end());
        }
        for (Block* inner : blocks_of(block[at])) nest_rests(*inner);
    }
}

/// The statements under one run of labels.
struct Arm {
    Expr is_chosen;
    Block body;
};

std::vector<Arm> arms_of(Block body, const Value& chosen) {
    Expr has_label;
    const auto allow = [](Expr& all, const Expr& test) {
        all = all ? Expr(either(all, test)) : test;
    };
    for (const Statement& each : body) {
        const auto* label = each.as<Case>();
        if (label && label->value) allow(has_label, equal(chosen, label->value));
    }
    std::vector<Arm> arms;
    for (Statement& each : body) {
        const auto* label = each.as<Case>();
        if (label && (arms.empty() || last_statement(arms.back().body))) arms.emplace_back();
        if (arms.empty()) continue;
        if (!label) {
            arms.back().body.push_back(std::move(each));
        } else if (label->value) {
            allow(arms.back().is_chosen, equal(chosen, label->value));
        } else {
            allow(arms.back().is_chosen, has_label ? negation(has_label) : number(1, bool_type));
        }
    }
    return arms;
}

Block as_branches(Switch choice) {
    Block block;
    Writer out(block);
    const Value chosen = out.let("chosen", choice.value);
    Expr falls_in;
    for (Arm& arm : arms_of(std::move(choice.body), chosen)) {
        const Expr test = falls_in ? Expr(either(falls_in, arm.is_chosen)) : arm.is_chosen;
        const Value goes_on = out.declare("goes_on", test);
        const bool falls = falls_through(arm.body);
        replace_in(arm.body, is_break, {{Assign{goes_on, zero(bool_type)}}}, goes_on);
        out.add({If{test, std::move(arm.body), {}}});
        falls_in = falls ? Expr(goes_on) : nullptr;
    }
    return block;
}

Expr with_branches(Writer& out, const Expr& e, const std::function<bool(const Expr&)>& is_such) {
    const bool may_skip = e->chooses() && !e->operands[0]->type.is_vector();
    std::vector<Expr> operands = e->operands;
    if (!may_skip) {
        for (Expr& each : operands) each = with_branches(out, each, is_such);
        return operands == e->operands ? e : make(e->form, e->type, std::move(operands));
    }
    operands[0] = with_branches(out, operands[0], is_such);
    if (std::ranges::none_of(std::span(operands).subspan(1), is_such))
        return make(e->form, e->type, std::move(operands));
    const Value result = out.declare(e->is_and_or() ? "holds" : "chosen",
                                     e->is_and_or() ? operands[0] : zero(e->type));
    const auto arm = [&](const Expr& value) {
        return [&](Writer& then) { then.assign(result, with_branches(then, value, is_such)); };
    };
    if (e->is_and_or()) {
        out.when(e->is(Operator::logical_and) ? result : Value(negation(result)), arm(operands[1]));
    } else {
        out.when(operands[0], arm(operands[1]), arm(operands[2]));
    }
    return result;
}

} // namespace

void branch_around(Block& body, const std::function<bool(const Expr&)>& is_such) {
    Block result;
    Writer out(result);
    for (Statement& statement : body) {
        if (auto* loop = statement.as<Loop>()) {
            branch_around(loop->body, is_such);
        } else {
            for (Block* inner : blocks_of(statement)) branch_around(*inner, is_such);
            for (Expr* root : expressions_of(statement)) *root = with_branches(out, *root, is_such);
        }
        out.add(std::move(statement));
    }
    body = std::move(result);
}

void enclose_arms(Block& body) {
    const auto is_label = [](const Statement& each) { return each.as<Case>() != nullptr; };
    for_each_block(body, [&](Block& block) {
        if (std::ranges::none_of(block, is_label)) return;
        Block result;
        for (auto at = block.begin(); at != block.end();) {
            const auto next = is_label(*at) ? at + 1 : std::find_if(at, block.end(), is_label);
            Block arm(std::make_move_iterator(at), std::make_move_iterator(next));
            if (std::ranges::any_of(
                    arm, [](const Statement& each) { return each.as<Declare>() != nullptr; })) {
                result.push_back({Scope{std::move(arm)}});
            } else {
                std::ranges::move(arm, std::back_inserter(result));
            }
            at = next;
        }
        block = std::move(result);
    });
}

void straighten(Function& function) {
    Block& body = function.body;
    for_each_block(body, [](Block& block) {
        for (Statement& statement : block) {
            if (auto* choice = statement.as<Switch>())
                statement.form = Scope{as_branches(std::move(*choice))};
        }
    });
    nest_rests(body);
    const bool has_result = !function.result.is_void();
    const Var result = variable("result", function.result);
    const Var has_returned = variable("has_returned", bool_type);
    Block start{{Declare{has_returned, {zero(bool_type)}}}};
    if (has_result) start.push_back({Declare{result, {zero(function.result)}}});
    remove_returns(body, {use(result), use(has_returned)}, false);
    body.insert(body.begin(), start.begin(), start.end());
    if (has_result) body.push_back({Return{use(result)}});
    remove_continues(body);
}

} // namespace freshet::ir::lanes
