// Which elements of its arguments a kernel touches from a box of positions.
#pragma once

#include "core/layer.h"
#include "mpi/blocks.h"

namespace freshet::mpi {

inline bool is_indexed(const Argument& argument) {
    return argument.access() == Argument::Access::gather ||
           (argument.access() == Argument::Access::scatter && !argument.is_spread());
}

/// Null if nothing is known that holds for this call.
const Footprint* footprint_of(const Call& call, std::size_t argument);

/// Whether it may touch any rank's block of a stream that is spread.
bool reaches_anywhere(const Call& call, std::size_t argument);

/// In the argument's storage.
Boxes touched(const Call& call, std::size_t argument, const Box& positions);

/// The furthest that a subscript lies from the position, along an axis.
Index margin_along(const Call& call, Axis axis);

/// In bytes.
std::size_t grain_of(const Call& call, std::size_t argument);

} // namespace freshet::mpi
