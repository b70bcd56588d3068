// One report of a kernel, and how its values are printed.
#pragma once

#include "freshet/checks.h"
#include "freshet/shape.h"

#include <string>
#include <vector>

namespace freshet {

struct Record {
    /// As a message shows it.
    [[nodiscard]] std::string value(std::size_t which) const;
    /// What its printf prints.
    [[nodiscard]] std::string formatted() const;

    const Check* check;
    std::array<Index, 4> element; ///< w first, so that they sort in row-major order; -1 if unknown
    std::vector<std::uint64_t> bits;
};

/// Such as "7" or "(x 7, y 2)". `coordinates` start with x.
std::string describe_position(const std::vector<Index>& coordinates);

} // namespace freshet
