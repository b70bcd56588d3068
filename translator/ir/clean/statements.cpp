#include "ir/clean/statements.h"

#include "ir/build.h"

#include <algorithm>

namespace freshet::ir::cleaning {
namespace {

Expr rewrite_subscripts(const Expr& place, const Rewriter& change) {
    if (place->operands.empty() || !root_of(place)) return place;
    std::vector<Expr> operands{rewrite_subscripts(place->operands[0], change)};
    for (std::size_t at = 1; at < place->operands.size(); ++at)
        operands.push_back(change(place->operands[at]));
    return make(place->form, place->type, std::move(operands));
}

bool is_written(const Parameter& parameter) {
    return parameter.variable->kind == Variable::Kind::reference || parameter.role == Role::scatter;
}

bool writes_arguments(const Expr& e, const Module& module) {
    const auto* called = e->as<Call>();
    return called && std::ranges::any_of(module[called->function].parameters, is_written);
}

Expr rewrite_arguments(const Expr& call, const Module& module, const Rewriter& change) {
    const auto& parameters = module[call->as<Call>()->function].parameters;
    std::vector<Expr> arguments = call->operands;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        arguments[at] = is_written(parameters[at]) ? rewrite_subscripts(arguments[at], change)
                                                   : change(arguments[at]);
    }
    return make(call->form, call->type, std::move(arguments));
}

bool jumps(const Statement& statement, bool break_leaves, bool continue_leaves) {
    if (statement.as<Return>()) return true;
    if (statement.as<Break>()) return break_leaves;
    if (statement.as<Continue>()) return continue_leaves;
    continue_leaves = continue_leaves && !statement.as<Loop>();
    break_leaves = break_leaves && !statement.as<Loop>() && !statement.as<Switch>();
    return std::ranges::any_of(blocks_of(statement), [&](const Block* block) {
        return std::ranges::any_of(*block, [&](const Statement& inner) {
            return jumps(inner, break_leaves, continue_leaves);
        });
    });
}

bool names_stage(const Statement& statement, const Module& module) {
    const auto* comment = statement.as<Comment>();
    return comment && module.find(comment->text);
}

/// The fates of the statements that a comment stands above.
struct Subject {
    bool has_dead = false;
    bool has_live = false;

    void add(bool is_dead) { (is_dead ? has_dead : has_live) = true; }
    [[nodiscard]] bool is_gone() const { return has_dead && !has_live; }
};

} // namespace

void rewrite_reads(Statement& statement, const Module& module, const Rewriter& change) {
    if (statement.as<Case>()) return;
    const auto* assign = statement.as<Assign>();
    for (Expr* root : expressions_of(statement)) {
        if (assign && root == &assign->place) {
            // The call may change what the subscripts read.
            if (!writes_arguments(assign->value, module)) *root = rewrite_subscripts(*root, change);
        } else if (writes_arguments(*root, module)) {
            *root = rewrite_arguments(*root, module, change);
        } else {
            *root = change(*root);
        }
    }
}

bool writes_through_call(const Statement& statement, const Module& module) {
    return std::ranges::any_of(expressions_of(statement),
                               [&](const Expr& root) { return writes_arguments(root, module); });
}

bool may_leave(const Statement& statement) { return jumps(statement, true, true); }

bool is_switch_body(const Block& block) {
    return std::ranges::any_of(block, [](const Statement& s) { return s.as<Case>() != nullptr; });
}

bool has_leading_comment(const Block& block, std::size_t at) {
    const auto* comment = at > 0 ? block[at - 1].as<Comment>() : nullptr;
    return comment && !comment->ends_line && !comment->text.empty();
}

bool has_users_comment_above(const Block& block, std::size_t at, const Module& module) {
    return has_leading_comment(block, at) && !names_stage(block[at - 1], module);
}

bool has_users_comment(const Block& block, std::size_t at, const Module& module) {
    return (has_trailing_comment(block, at) && !names_stage(block[at + 1], module)) ||
           has_users_comment_above(block, at, module);
}

// A comment describes the statements up to the next comment or blank line, and a stage's name those
// up to the next stage.
void erase_statements(Block& block, const Module& module,
                      const std::function<bool(const Statement&)>& is_dead) {
    std::vector<bool> erased(block.size());
    Subject paragraph;
    Subject stage;
    bool ends_paragraph = false;
    for (std::size_t at = block.size(); at-- > 0;) {
        const auto* comment = block[at].as<Comment>();
        if (!comment) {
            erased[at] = is_dead(block[at]);
            if (ends_paragraph) paragraph = {};
            ends_paragraph = false;
            paragraph.add(erased[at]);
            stage.add(erased[at]);
            if (!has_trailing_comment(block, at)) continue;
            erased[at + 1] = erased[at];
            if (names_stage(block[at + 1], module)) stage = {};
        } else if (comment->text.empty()) {
            paragraph = {};
        } else if (!comment->ends_line) {
            const bool is_heading = names_stage(block[at], module);
            erased[at] = is_dead(block[at]) || (is_heading ? stage : paragraph).is_gone();
            if (is_heading) stage = {};
            ends_paragraph = true;
        }
    }
    if (std::ranges::count(erased, true) == 0) return;
    Block kept;
    for (std::size_t at = 0; at < block.size(); ++at) {
        if (!erased[at]) kept.push_back(std::move(block[at]));
    }
    block = std::move(kept);
}

} // namespace freshet::ir::cleaning
