// Brook's intrinsics, and the primitives that schedules use, with a column for each target.
#pragma once

#include "ir/build.h"

namespace freshet::ir {

struct IntrinsicFacts {
    enum class Kind : std::uint8_t {
        real,      ///< per component; integers become floats
        numeric,   ///< per component; integers stay integers
        predicate, ///< per component, giving 0 or 1
        geometric, ///< on whole vectors of reals, giving a scalar
        direction, ///< on whole vectors of reals, giving a vector
        summary,   ///< on a whole vector, giving a bool
        internal,  ///< not Brook's
    };
    using Definition = Value (*)(Writer&, const std::vector<Value>&);

    std::string_view name;
    Kind kind;
    std::vector<std::string> parameters;
    int work;
    /// For a target with no spelling, and for integers.
    Definition definition;
    // For reals: a function's name, to which CUDA adds an f for floats. Otherwise a Native pattern.
    std::string_view cpp = {};
    std::string_view opencl = {};
    std::string_view cuda = {};
};

const IntrinsicFacts* find_intrinsic(std::string_view name);
/// Of those that are Brook's.
std::vector<std::string> intrinsic_names();

} // namespace freshet::ir
