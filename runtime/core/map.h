#pragma once

#include "freshet/launch.h"

#include <vector>

namespace freshet {

/// What a map with these arguments sweeps. Throws Failure.
Shape swept_shape(Arguments arguments);

/// The part of `shape` that this thread's execution domain covers. Throws Failure.
Box box_in(const Shape& shape);

void require_whole_groups(Index count, Index group_size);

/// For values at the positions that are swept. Under MPI it holds only this rank's.
UntypedStream scratch_stream(const Shape& shape, std::size_t element_size);

/// For a sweep of less than the whole: makes the outputs keep their other elements.
void keep_unvisited(std::vector<Argument>& arguments);

/// Throws Failure.
void run_map(const Kernel& kernel, const Site& site, const Shape& shape,
             std::vector<Argument> arguments);

} // namespace freshet
