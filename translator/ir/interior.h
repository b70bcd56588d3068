// Copies of kernels for the positions that lie far enough from a row's ends to need no clamp along
// x. Without those clamps, a stencil's neighbours are read as whole vectors.
#pragma once

#include "ir/assumptions.h"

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
    std::int64_t begin = 0;
    std::optional<std::int64_t> end = {}; ///< such as where x would overflow an int
    Stretch stretch = {};                 ///< the limits that depend on the kernel's constants
    bool may_be_little = false;           ///< of a long row, if a guess is wrong
};

/// Adds the copies to the module. Gives nothing if they would be no simpler.
std::optional<Interior> interior_of(Module& module, const std::string& kernel);
/// The same, where subscripts that are shifted by constants, wrapped or clamped by hand are taken
/// to be plain ones too. How much of a row that holds for is known only at run time.
std::optional<Interior> guessed_interior_of(Module& module, const std::string& kernel);

} // namespace freshet::ir
