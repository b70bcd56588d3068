// Rewrites a kernel to read from tiles: the rectangles of its gathers that a GPU's group has
// brought into shared memory.
#pragma once

#include "ir/offsets.h"

#include <algorithm>
#include <array>
#include <set>

namespace freshet::ir {

/// The position's coordinate along `axis`, plus something from `low` to `high`.
struct Reach {
    int axis;
    std::int64_t low;
    std::int64_t high;

    void include(const Reach& more) {
        low = std::min(low, more.low);
        high = std::max(high, more.high);
    }
    auto operator<=>(const Reach&) const = default;
};

struct Window {
    std::array<Reach, 2> reach; ///< of the gather's x and y
    double reads = 0;           ///< for one element

    [[nodiscard]] bool is_transposed() const { return reach[0].axis == 1; }
};

/// Null unless the Gather has two or more whole subscripts, or a Point.
Expr point_read(const Expr& gather);
/// Of a Point's x and y. Nothing, unless one follows the position's x and the other its y.
std::optional<std::array<Reach, 2>> reaches_of(const Expr& at, const OffsetWalker& walker);
/// Among the kernel's parameters.
std::set<int> places_of_gathers(const Function& kernel, const std::set<int>& bindings);

/// A copy of a kernel that reads some windows from tiles, with no clamps. Streams are named by the
/// binding of their gather, or of the constant that is their extent.
struct Windowed {
    std::string function;
    /// What must lie within a stream, along one of its axes: by stream, that axis and the
    /// position's.
    std::map<std::array<int, 3>, Reach> bounds = {};
    /// These must have the same width and height.
    std::set<std::pair<int, int>> alike = {};
};

/// Adds the copy to the module. Nothing, if one of the gathers is read other than in a window.
/// Positions must be below 2^30.
std::optional<Windowed> read_from_tiles(Module& module, const std::string& kernel,
                                        const std::set<int>& gathers);

} // namespace freshet::ir
