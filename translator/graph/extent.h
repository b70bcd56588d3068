// What is known of a shape when translating.
#pragma once

#include "ir/view.h"
#include "stream/shape.h"

#include <array>

namespace freshet::graph {

struct Extent {
    /// What it comes to for a small and a large value of whatever it depends on.
    struct Samples {
        std::string unknowns;
        std::array<std::array<std::int64_t, 4>, 2> sizes;
    };

    std::string key = {}; ///< the same for shapes that are certainly equal
    /// x first, with 0 for those that are not constants. Only a guide: macros may change.
    std::optional<std::array<std::int64_t, 4>> sizes = {};
    std::optional<Samples> samples = {};

    [[nodiscard]] bool is_same(const Extent& other) const { return key == other.key; }
    /// In a constant, or where one is a single row, column or plane and the other is not, or as n
    /// does from n + 1.
    [[nodiscard]] bool differs(const Extent& other) const;
    [[nodiscard]] std::optional<double> count() const;
    /// How many elements it has for each of `other`'s, guessing where it must.
    [[nodiscard]] double times(const Extent& other) const;
};

/// `sizes` come outermost first.
Extent declared_extent(std::string key, const std::vector<int>& sizes);
Extent declared_extent(const stream::Shape& shape);
/// Of a stream that is known only by its key.
Extent unknown_extent(std::string key);
/// Null unless every one of the extents is known.
std::optional<Extent::Samples> samples_of(const std::vector<ir::Expr>& extents);
// These take `key` if the result is not certainly one of the extents given.
Extent covering(const std::vector<Extent>& extents, std::string key);
Extent extent_of_view(const ir::View& view, const Extent& source, std::string key);

} // namespace freshet::graph
