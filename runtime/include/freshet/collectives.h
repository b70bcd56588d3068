// How generated host code starts a scan, a filter, a scatter or a sort.
#pragma once

#include "freshet/arguments.h"

namespace freshet {

struct Kernel;

/// Scans the values that `kernel` makes over `shape`, row by row.
void launch_scan(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments);

/// The destination is the argument that is scattered to.
void launch_scatter(const Kernel& kernel, const Site& site, const Shape& shape,
                    Arguments arguments);

/// The destination and then the source are the arguments that are scattered to.
void launch_gather_op(const Kernel& kernel, const Site& site, const Shape& shape,
                      Arguments arguments);

/// Takes the keys, and then any values.
void launch_sort(const Kernel& kernel, const Site& site, Arguments arguments);

/// Like launch_map, for a kernel that pushes.
void launch_push(const Kernel& kernel, const Site& site, Arguments arguments);
void launch_push(const Kernel& kernel, const Site& site, const Shape& shape, Arguments arguments);

/// Whether a sweep over `swept` leaves what it pushes to `stream` in rows, the last one padded.
bool is_pushed_in_rows(const UntypedStream& stream, const Shape& swept);

/// Gives `source`. Throws Error if a scatter's index has another shape.
Shape matching_index(const Shape& index, const Shape& source, const Site& site);

/// The last target of a reduction of what a filter keeps. The others change only if it is not 0.
inline constexpr UntypedTarget any_kept{nullptr, nullptr, sizeof(std::int32_t)};

} // namespace freshet
