// Helpers that do what an Indexing stands for.
#pragma once

#include "ir/indexing.h"

namespace freshet::ir {

/// The call that computes `indexing`, which is no extent.
Expr lowered(Module& module, const Expr& indexing);

/// Whether it is a call that resized_coordinate has made.
bool is_resized_coordinate(const Expr& e);
/// One coordinate of a resized position.
Value resized_coordinate(Module& module, const Value& at, const Value& own, const Value& swept);

/// The offset in its buffer of the element at a Point, which may still be an Indexing.
Expr offset_in(Module& module, const Expr& layout, const Expr& at);

} // namespace freshet::ir
