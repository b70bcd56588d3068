// Ways through the kernel IR that every pass shares.
#pragma once

#include "ir/function.h"

#include <functional>
#include <unordered_map>
#include <unordered_set>

namespace freshet::ir {

inline bool is_intrinsic(const Expr& e, std::string_view name) {
    return e->as<Intrinsic>() && e->as<Intrinsic>()->name == name;
}

// Ordered by address, so never iterate over one to write output.
using VarSet = std::unordered_set<Var>;
template <typename T>
using VarMap = std::unordered_map<Var, T>;

/// Its own, not those of the statements inside it. None is null.
std::vector<Expr*> expressions_of(Statement& statement);
std::vector<Expr> expressions_of(const Statement& statement);
std::vector<Block*> blocks_of(Statement& statement);
std::vector<const Block*> blocks_of(const Statement& statement);

/// Parents before their parts.
void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit);
void for_each_expression(const Expr& root, const std::function<void(const Expr&)>& visit);
void for_each_expression(const Block& block, const std::function<void(const Expr&)>& visit);
/// Inner blocks first, `block` last.
void for_each_block(Block& block, const std::function<void(Block&)>& change);

/// How often each variable is read or written.
VarMap<int> mentions_in(const Block& block);

/// Whether the root or any of its parts is such.
bool holds_any(const Expr& root, const std::function<bool(const Expr&)>& test);
/// The root and all its parts, each as often as it appears.
int count_nodes(const Expr& root);

using Rewriter = std::function<Expr(const Expr&)>;
/// Parts before their parents. `change` returns its argument to keep it.
Expr rewrite(const Expr& root, const Rewriter& change);
void rewrite(Block& block, const Rewriter& change);
/// In declarations too.
void replace_variables(Block& block, const VarMap<Var>& replacements);
/// The same, with locals of its own, so that it can stand in another function.
Block inlined(Block body, VarMap<Var> replacements);
/// A copy with parameters and locals of its own.
Function renewed(Function function);

/// The variable in which an atomic assignment leaves what it replaced.
Expr replaced_value(const Assign& atomic);
/// Whether the block itself has such an assignment.
bool has_atomics(const Block& block);

/// The places that a statement itself assigns, or passes by reference.
std::vector<Expr> places_written(const Statement& statement, const Module& module);
/// Those that change after their declaration.
VarSet variables_written(const Block& block, const Module& module);
/// Those, and the ones that it declares. Any other has one value throughout the block.
VarSet variables_changing(const Block& block, const Module& module);

/// Whether it has a break that leaves the loop or switch around it.
bool breaks_out(const Block& block);
/// Whether it is a return, or has one inside.
bool may_return(const Statement& statement);
/// Whether control can reach the end of the block.
bool falls_through(const Block& block);

/// Whether a comment ends the line of the statement at `at`.
bool has_trailing_comment(const Block& block, std::size_t at);
/// The last that is not a comment, or null.
Statement* last_statement(Block& block);

} // namespace freshet::ir
