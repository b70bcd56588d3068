// Says which shapes each launch is likely to meet, so that only the code for those is written.
//
// A forecast is no proof. Each schedule is right for any shapes, at worst through copies that the
// runtime makes, and a forecast only chooses what is fast. So it may use what the graph may not:
// the values of macros, and the calls of a host function that this file happens to make. Whatever
// it cannot follow is expected to be anything.
#pragma once

#include "graph/plan.h"

namespace freshet::graph {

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

    /// For a launch that is called from anywhere.
    static Forecast of_anything(const Launch& launch);

    /// For one pass of a launch that was split.
    [[nodiscard]] Forecast for_pass(const Launch& pass) const;

    std::set<Case> cases;
};

std::vector<Forecast> forecast_anything(const Plan& plan);

/// For each of the plan's launches. If `is_closed`, no other file is expected to call the host
/// functions.
std::vector<Forecast> forecast_launches(const Plan& plan, const Graph& graph,
                                        const ir::Module& module, bool is_closed);

} // namespace freshet::graph
