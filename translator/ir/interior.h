// Copies of kernels for the positions that lie far enough from a row's ends to need no clamp along
// x. Without those clamps, compilers read a stencil's neighbours as whole vectors.
#pragma once

#include "ir/function.h"

#include <set>

namespace freshet::ir {

/// Streams are named by the binding of their gather, or of the constant that is their extent.
struct Interior {
    /// `scale * x + low` must be at least 0, and `scale * x + high` less than the stream's width.
    struct Margin {
        int stream;
        std::int64_t scale;
        std::int64_t low;
        std::int64_t high;
    };

    std::string function = {}; ///< with the same parameters as the original
    std::vector<Margin> margins = {};
    /// The first must be as wide as the second, and otherwise have its extents or 1.
    std::set<std::pair<int, int>> aligned = {};
    std::optional<std::int64_t> end = {}; ///< past which x would overflow an int
};

/// Adds the copies to the module. Gives nothing if they would be no simpler.
std::optional<Interior> interior_of(Module& module, const std::string& kernel);

} // namespace freshet::ir
