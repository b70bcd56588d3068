// A declared shape, in terms of host variables. Its spelling proves that two shapes are equal, and
// its values only guide: the C++ compiler may give a macro another value than Freshet saw.
#pragma once

#include "ir/expression.h"

#include <functional>
#include <map>

namespace freshet::stream {

constexpr int none = -1;

/// New names for words, by their old ones.
using Renaming = std::map<std::string, std::string>;

struct Shape {
    /// Outermost first, as integer expressions. Null for one of any other form.
    std::vector<ir::Expr> extents = {};
    /// How they are spelled. Empty if the stream may come to have another shape.
    std::vector<std::string> words = {};
    /// Host variables keep their values for as long as this does. None if no word is one.
    int epoch = none;
    /// And macros keep theirs.
    int region = none;

    /// The same for shapes that are certainly equal. Empty if nothing is certain.
    [[nodiscard]] std::string key() const;
    /// With 0 for an extent that is no constant.
    [[nodiscard]] std::vector<int> sizes() const;
    [[nodiscard]] int rank() const { return static_cast<int>(extents.size()); }
};

/// With `value_of` for each variable. Null if that gives null for one.
ir::Expr substituted(const ir::Expr& extent,
                     const std::function<ir::Expr(const ir::Variable&)>& value_of);

} // namespace freshet::stream
