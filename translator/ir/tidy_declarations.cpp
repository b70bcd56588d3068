#include "ir/assignment.h"
#include "ir/build.h"
#include "ir/passes.h"

#include <algorithm>

namespace freshet::ir {
namespace {

using Counts = VarMap<int>;

void count_uses(const Expr& root, Counts& counts) {
    for_each_expression(root, [&](const Expr& e) {
        if (e->variable()) ++counts[e->variable()];
    });
}

Counts uses_in(const Statement& statement) {
    Counts counts;
    const auto count = [&](const Statement& inner) {
        for (const Expr& root : expressions_of(inner)) count_uses(root, counts);
    };
    count(statement);
    for (const Block* block : blocks_of(statement)) for_each_statement(*block, count);
    return counts;
}

/// The variable that `statement` assigns in full without reading it.
Var initialized_by(const Statement& statement) {
    const auto* assign = statement.as<Assign>();
    if (!assign || !assign->place->variable()) return nullptr;
    return uses_in(statement)[assign->place->variable()] == 1 ? assign->place->variable() : nullptr;
}

void sink_declarations(Block& block, Counts& all_uses) {
    VarMap<std::size_t> waiting;
    std::vector<bool> has_moved(block.size());
    for (std::size_t at = 0; at < block.size(); ++at) {
        Statement& statement = block[at];
        if (!waiting.empty()) {
            Counts uses = uses_in(statement);
            auto* loop = statement.as<Loop>();
            Statement& first = loop && loop->start.size() == 1 ? loop->start[0] : statement;
            const Var variable = initialized_by(first);
            if (waiting.contains(variable) && (!loop || uses[variable] == all_uses[variable])) {
                first.form = Declare{variable, {first.as<Assign>()->value}};
                has_moved[waiting[variable]] = true;
            }
            for (const auto& entry : uses) waiting.erase(entry.first);
        }
        const auto* declare = statement.as<Declare>();
        if (declare && declare->values.empty() && !has_trailing_comment(block, at)) {
            waiting[declare->variable] = at;
        }
    }
    Block kept;
    for (std::size_t at = 0; at < block.size(); ++at) {
        if (!has_moved[at]) kept.push_back(std::move(block[at]));
    }
    block = std::move(kept);
}

void open_needless_scopes(Block& block) {
    Block result;
    for (Statement& statement : block) {
        auto* scope = statement.as<Scope>();
        const auto declares = [](const Statement& inner) { return inner.as<Declare>() != nullptr; };
        if (scope && std::ranges::none_of(scope->body, declares)) {
            std::ranges::move(scope->body, std::back_inserter(result));
        } else {
            result.push_back(std::move(statement));
        }
    }
    block = std::move(result);
}

/// `x = e; return x;` becomes `return e;`.
bool return_directly(Block& body, const Module& module) {
    if (body.empty() || !body.back().as<Return>() || !body.back().as<Return>()->value) return false;
    const Var result = body.back().as<Return>()->value->variable();
    if (!result || result->kind != Variable::Kind::value) return false;
    Statement exit = std::move(body.back());
    body.pop_back();
    Statement* last = last_statement(body);
    const auto* assign = last ? last->as<Assign>() : nullptr;
    const auto* declare = last ? last->as<Declare>() : nullptr;
    Expr value;
    if (assign && assign->place->variable() == result) value = assign->value;
    if (declare && declare->variable == result && !declare->values.empty()) {
        value = declare->values[0];
    }
    if (!value || !places_written({Evaluate{value}}, module).empty()) {
        body.push_back(std::move(exit));
        return false;
    }
    last->form = Return{value};
    return true;
}

} // namespace

void tidy_declarations(Function& function, const Module& module) {
    Counts uses = mentions_in(function.body);
    for_each_block(function.body, [&](Block& block) {
        open_needless_scopes(block);
        sink_declarations(block, uses);
    });
    bool has_changed = false;
    for_each_block(function.body, [&](Block& block) {
        while (return_directly(block, module)) has_changed = true;
    });
    if (has_changed) remove_dead_locals(function, module);

    const Unassigned unassigned = find_unassigned(function, module);
    const VarSet written = variables_written(function.body, module);
    for_each_block(function.body, [&](Block& block) {
        for (Statement& statement : block) {
            auto* declare = statement.as<Declare>();
            if (!declare || declare->variable->kind == Variable::Kind::shared) continue;
            if (unassigned.contains(declare->variable)) {
                declare->values = {zero(declare->variable->type)};
            }
            declare->is_const = !declare->values.empty() && !written.contains(declare->variable);
        }
    });
}

void tidy_declarations(Module& module) {
    module.for_each_function([&](Function& function) { tidy_declarations(function, module); });
}

} // namespace freshet::ir
