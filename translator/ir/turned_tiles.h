// Rewrites a kernel that transposes to read from turned tiles: parts of its gathers that a CPU's
// task has transposed in registers. Neighbours along x then read neighbouring elements.
#pragma once

#include "ir/windows.h"

namespace freshet::ir {

/// Streams are named by the binding of their gather, or of the constant that is their extent.
struct TurnedTiles {
    struct Source {
        std::array<Reach, 2> reach;         ///< of the gather's x and y
        std::array<bool, 2> follows_planes; ///< whether its z and w are the position's, or else 0
    };

    /// A copy of the kernel. It exchanges the x and y of these gathers, and clamps neither.
    std::string function;
    std::map<int, Source> sources;
    std::set<int> full_size; ///< these must have the extent of what is swept
};

/// Adds the copy to the module. Nothing, if one of the gathers is read other than at the transposed
/// position, give or take a bounded distance.
std::optional<TurnedTiles> read_from_turned_tiles(Module& module, const std::string& kernel,
                                                  const std::set<int>& gathers);

} // namespace freshet::ir
