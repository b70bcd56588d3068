// What the runtime is told about the places where a checked build's kernels report.
#pragma once

#include "freshet/error.h"

#include <cstdint>

namespace freshet {

/// A table of these ends with an empty one.
struct Check {
    enum class Kind : std::uint8_t {
        end,
        gather,          ///< an index, its axis or -1, and the extent
        scatter_outside, ///< the same
        scatter_write,   ///< the coordinates, x first
        placed,          ///< the same, from a streamScatter with no operator
        combined,        ///< or with one
        unassigned,
        division, ///< the dividend
        not_a_number,
        assertion,
        print,
    };

    Kind kind = Kind::end;
    Site site = {};
    const char* kernel = "";
    const char* subject = ""; ///< a stream or a variable, or a format
    const char* types = "";   ///< of the values that a report holds: each i, u, f or d
};

} // namespace freshet
