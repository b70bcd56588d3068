#include "ir/walk.h"

#include "ir/build.h"
#include "ir/intrinsics.h"

#include <algorithm>
#include <ranges>

namespace freshet::ir {
namespace {

/// Visits the expressions of the statement itself, and not of those inside it.
template <typename AnyStatement, typename Visit>
void for_each_root(AnyStatement& statement, const Visit& visit) {
    const auto visit_any = [&](auto& root) {
        if (root) visit(root);
    };
    if (auto* declare = statement.template as<Declare>()) {
        for (auto& value : declare->values) visit_any(value);
    }
    if (auto* assign = statement.template as<Assign>()) {
        visit_any(assign->place);
        visit_any(assign->value);
    }
    if (auto* evaluate = statement.template as<Evaluate>()) visit_any(evaluate->call);
    if (auto* branch = statement.template as<If>()) visit_any(branch->test);
    if (auto* loop = statement.template as<Loop>()) visit_any(loop->test);
    if (auto* choice = statement.template as<Switch>()) visit_any(choice->value);
    if (auto* label = statement.template as<Case>()) visit_any(label->value);
    if (auto* exit = statement.template as<Return>()) visit_any(exit->value);
    if (auto* allocate = statement.template as<Allocate>()) visit_any(allocate->count);
    if (auto* launch = statement.template as<Launch>()) {
        visit_any(launch->groups);
        visit_any(launch->threads);
        for (auto& argument : launch->arguments) visit_any(argument);
    }
}

template <typename AnyStatement, typename Visit>
void for_each_inner(AnyStatement& statement, const Visit& visit) {
    if (auto* branch = statement.template as<If>()) {
        visit(branch->then);
        visit(branch->otherwise);
    }
    if (auto* loop = statement.template as<Loop>()) {
        visit(loop->start);
        visit(loop->body);
        visit(loop->step);
    }
    if (auto* choice = statement.template as<Switch>()) visit(choice->body);
    if (auto* scope = statement.template as<Scope>()) visit(scope->body);
}

template <typename Pointer, typename AnyStatement>
std::vector<Pointer> find_blocks(AnyStatement& statement) {
    std::vector<Pointer> found;
    for_each_inner(statement, [&](auto& inner) {
        found.reserve(3);
        found.push_back(&inner);
    });
    return found;
}

bool completes(const Statement& statement) {
    if (const auto* branch = statement.as<If>()) {
        return falls_through(branch->then) || falls_through(branch->otherwise);
    }
    if (const auto* scope = statement.as<Scope>()) return falls_through(scope->body);
    if (const auto* loop = statement.as<Loop>()) return loop->test || breaks_out(loop->body);
    if (const auto* choice = statement.as<Switch>()) {
        const bool has_default = std::ranges::any_of(choice->body, [](const Statement& inner) {
            return inner.as<Case>() && !inner.as<Case>()->value;
        });
        return !has_default || breaks_out(choice->body) || falls_through(choice->body);
    }
    return !statement.as<Return>() && !statement.as<Break>() && !statement.as<Continue>();
}

} // namespace

std::vector<Expr*> expressions_of(Statement& statement) {
    std::vector<Expr*> found;
    for_each_root(statement, [&](Expr& root) { found.push_back(&root); });
    return found;
}

std::vector<Expr> expressions_of(const Statement& statement) {
    std::vector<Expr> found;
    for_each_root(statement, [&](const Expr& root) { found.push_back(root); });
    return found;
}

std::vector<Block*> blocks_of(Statement& statement) { return find_blocks<Block*>(statement); }

std::vector<const Block*> blocks_of(const Statement& statement) {
    return find_blocks<const Block*>(statement);
}

void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit) {
    for (const Statement& statement : block) {
        visit(statement);
        for_each_inner(statement, [&](const Block& inner) { for_each_statement(inner, visit); });
    }
}

void for_each_expression(const Expr& root, const std::function<void(const Expr&)>& visit) {
    visit(root);
    for (const Expr& operand : root->operands) for_each_expression(operand, visit);
}

void for_each_expression(const Block& block, const std::function<void(const Expr&)>& visit) {
    for_each_statement(block, [&](const Statement& statement) {
        for_each_root(statement, [&](const Expr& root) { for_each_expression(root, visit); });
    });
}

void for_each_block(Block& block, const std::function<void(Block&)>& change) {
    for (Statement& statement : block)
        for_each_inner(statement, [&](Block& inner) { for_each_block(inner, change); });
    change(block);
}

VarMap<int> mentions_in(const Block& block) {
    VarMap<int> counts;
    for_each_expression(block, [&](const Expr& e) { ++counts[e->variable()]; });
    return counts;
}

bool holds_any(const Expr& root, const std::function<bool(const Expr&)>& test) {
    return test(root) || std::ranges::any_of(root->operands, [&](const Expr& operand) {
               return holds_any(operand, test);
           });
}

int count_nodes(const Expr& root) {
    int nodes = 1;
    for (const Expr& operand : root->operands) nodes += count_nodes(operand);
    return nodes;
}

Expr rewrite(const Expr& root, const Rewriter& change) {
    std::vector<Expr> operands; // copied only once one changes, which most never do
    for (std::size_t at = 0; at < root->operands.size(); ++at) {
        Expr operand = rewrite(root->operands[at], change);
        if (operand == root->operands[at]) continue;
        if (operands.empty()) operands = root->operands;
        operands[at] = std::move(operand);
    }
    if (operands.empty()) return change(root);
    return change(make(root->form, root->type, std::move(operands)));
}

void rewrite(Block& block, const Rewriter& change) {
    for (Statement& statement : block) {
        for_each_root(statement, [&](Expr& root) { root = rewrite(root, change); });
        for_each_inner(statement, [&](Block& inner) { rewrite(inner, change); });
    }
}

void replace_variables(Block& block, const VarMap<Var>& replacements) {
    const auto replaced = [&](const Var& variable) {
        const auto found = replacements.find(variable);
        return found == replacements.end() ? variable : found->second;
    };
    rewrite(block, [&](const Expr& e) { return e->variable() ? use(replaced(e->variable())) : e; });
    for_each_block(block, [&](Block& inner) {
        for (Statement& statement : inner) {
            auto* declare = statement.as<Declare>();
            if (declare) declare->variable = replaced(declare->variable);
        }
    });
}

Block inlined(Block body, VarMap<Var> replacements) {
    for_each_statement(body, [&](const Statement& statement) {
        const auto* declare = statement.as<Declare>();
        if (declare)
            replacements[declare->variable] = std::make_shared<Variable>(*declare->variable);
    });
    replace_variables(body, replacements);
    return body;
}

Function renewed(Function function) {
    VarMap<Var> replacements;
    for (Parameter& parameter : function.parameters) {
        const Var old = parameter.variable;
        parameter.variable = replacements[old] = std::make_shared<Variable>(*old);
    }
    function.body = inlined(std::move(function.body), std::move(replacements));
    return function;
}

Expr replaced_value(const Assign& atomic) {
    Expr found;
    for_each_expression(atomic.value, [&](const Expr& e) {
        if (e->variable() && e->variable()->is_replaced_value) found = e;
    });
    return found;
}

bool has_atomics(const Block& block) {
    bool found = false;
    for_each_statement(block, [&](const Statement& each) {
        found |= each.as<Assign>() && each.as<Assign>()->style == Assign::Style::atomic;
    });
    return found;
}

std::vector<Expr> places_written(const Statement& statement, const Module& module) {
    std::vector<Expr> places;
    for (const Expr& value : expressions_of(statement)) {
        if (is_intrinsic(value, "turn_into_tile")) places.push_back(value->operands[0]);
        if (!value->as<Call>()) continue;
        const Function& callee = module[value->as<Call>()->function];
        for (std::size_t at = 0; at < callee.parameters.size(); ++at) {
            const Parameter& parameter = callee.parameters[at];
            if (parameter.variable->kind != Variable::Kind::reference &&
                parameter.role != Role::scatter)
                continue;
            places.push_back(value->operands[at]);
        }
    }
    const auto* assign = statement.as<Assign>();
    if (assign) places.push_back(assign->place);
    if (assign && assign->style == Assign::Style::atomic) places.push_back(replaced_value(*assign));
    return places;
}

VarSet variables_written(const Block& block, const Module& module) {
    VarSet written;
    for_each_statement(block, [&](const Statement& statement) {
        for (const Expr& place : places_written(statement, module)) written.insert(root_of(place));
    });
    return written;
}

VarSet variables_changing(const Block& block, const Module& module) {
    VarSet changing = variables_written(block, module);
    for_each_statement(block, [&](const Statement& each) {
        if (const auto* declare = each.as<Declare>()) changing.insert(declare->variable);
    });
    return changing;
}

bool breaks_out(const Block& block) {
    return std::ranges::any_of(block, [](const Statement& statement) {
        if (statement.as<Loop>() || statement.as<Switch>()) return false;
        return statement.as<Break>() ||
               std::ranges::any_of(blocks_of(statement),
                                   [](const Block* inner) { return breaks_out(*inner); });
    });
}

bool may_return(const Statement& statement) {
    bool found = statement.as<Return>() != nullptr;
    for_each_inner(statement, [&](const Block& inner) {
        found = found || std::ranges::any_of(inner, may_return);
    });
    return found;
}

bool falls_through(const Block& block) {
    for (const Statement& statement : std::views::reverse(block)) {
        if (statement.as<Case>()) return true;
        if (!completes(statement)) return false;
    }
    return true;
}

bool has_trailing_comment(const Block& block, std::size_t at) {
    const auto* comment = at + 1 < block.size() ? block[at + 1].as<Comment>() : nullptr;
    return comment && comment->ends_line;
}

Statement* last_statement(Block& block) {
    for (Statement& statement : std::views::reverse(block)) {
        if (!statement.as<Comment>()) return &statement;
    }
    return nullptr;
}

} // namespace freshet::ir
