// The shapes that a nest is likely to meet, so that only the code for those is written.
//
// A forecast is no proof. Each schedule is right for any shapes, at worst through copies that the
// runtime makes, and a forecast only chooses what is fast.
#pragma once

#include "nest/nest.h"

#include <array>
#include <set>

namespace freshet::nest {

struct Forecast {
    /// x first, with 0 for an extent that is not known.
    using Sizes = std::array<std::int64_t, 4>;

    struct Case {
        Sizes swept = {};
        Sizes results = {1, 1, 1, 1}; ///< of a reduction
        /// Aligned streams are whole, and have the shape that is swept.
        bool may_be_aligned = true;
        bool may_be_unaligned = true;

        auto operator<=>(const Case&) const = default;
    };

    static Forecast of_anything(bool has_one_result);

    /// For one pass of a nest that was split.
    [[nodiscard]] Forecast for_pass(const Nest& pass) const;

    std::set<Case> cases;
};

} // namespace freshet::nest
