#pragma once

#include "support/source.h"

#include <cstdint>

namespace freshet::ir {

/// A place where a kernel of a checked build may report something. As in freshet/checks.h.
struct CheckSite {
    enum class Kind : std::uint8_t {
        gather,
        scatter_outside,
        scatter_write,
        placed,
        combined,
        unassigned,
        division,
        not_a_number,
        assertion,
        print,
    };

    Kind kind;
    Location at;
    std::string kernel;
    std::string subject = {}; ///< a stream or a variable, or for print the format's string literals
    std::string types = {};   ///< of the values that a report holds: each i, u, f or d
};

} // namespace freshet::ir
