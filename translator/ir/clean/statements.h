// What the cleaning passes ask of statements, and how they keep comments with them.
#pragma once

#include "ir/walk.h"

namespace freshet::ir::cleaning {

/// Replaces each whole expression that the statement itself reads. Of a place that it writes, those
/// are only the subscripts.
void rewrite_reads(Statement& statement, const Module& module, const Rewriter& change);

/// Whether the statement itself makes a call that writes to its arguments.
bool writes_through_call(const Statement& statement, const Module& module);

/// Whether it is or holds a jump to somewhere outside it.
bool may_leave(const Statement& statement);

/// A switch's body may hold no declaration.
bool is_switch_body(const Block& block);

bool has_leading_comment(const Block& block, std::size_t at);
/// The names of stages are not the user's comments.
bool has_users_comment_above(const Block& block, std::size_t at, const Module& module);
/// Above it or after it.
bool has_users_comment(const Block& block, std::size_t at, const Module& module);

/// Also erases the comments that are left with nothing to describe.
void erase_statements(Block& block, const Module& module,
                      const std::function<bool(const Statement&)>& is_dead);

} // namespace freshet::ir::cleaning
