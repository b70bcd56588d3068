// Positions in streams. An extent is a Point too.
#pragma once

#include "ir/build.h"

namespace freshet::ir {

Value point(const std::function<Value(int axis)>& coordinate);

Expr extent_of(const Expr& gather);
/// `steps` are Indexes, x first.
Expr moved(const Expr& at, std::vector<Expr> steps);
Expr clamped(const Expr& at, const Expr& extent);
Expr wrapped(const Expr& at, const Expr& extent);
Expr is_inside(const Expr& at, const Expr& extent);
/// The position in a stream of extent `own` that `at` in `swept` reads.
Expr resized(const Expr& at, const Expr& own, const Expr& swept);
/// An element's number in row-major order, and the reverse.
Expr ordinal(const Expr& at, const Expr& extent);
Expr position(const Expr& number, const Expr& extent);

/// `at` must lie within the stream.
Expr element_at(const Expr& gather, const Expr& at);

/// A subscript of any type as an Index. A real is rounded.
Expr as_index(Module& module, const Expr& subscript);
/// The subscript that such an Index was made of.
Expr as_written(const Expr& index);
/// The Point that a Gather reads, in a stream of this extent.
Expr position_read(Module& module, const Expr& gather, const Expr& extent);

std::string name_of(const Indexing& indexing);
bool is(const Expr& e, Indexing::Kind kind);

} // namespace freshet::ir
