// Lanes store the fields of a struct one element at a time. So where a schedule keeps structs in an
// array of its own, each of their scalars gets an array instead.
#pragma once

#include "ir/function.h"

namespace freshet::ir::lanes {

constexpr int largest_in_columns = 64; // the bytes of an element

/// For the local arrays that its simd loops use. An array of vectors is split too, if a loop skips
/// some of them.
void split_into_columns(Function& entry, const Module& module);

} // namespace freshet::ir::lanes
