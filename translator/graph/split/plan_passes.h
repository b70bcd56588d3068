// Gives each launch that is over the budget the launches that run in its place.
#pragma once

#include "graph/plan.h"
#include "graph/split/split.h"
#include "support/diagnostics.h"
#include "support/options.h"

namespace freshet::graph {

/// What a port of a pass stands for.
struct Origin {
    enum class Kind : std::uint8_t { given, old_value, extent, output, save, load };

    Kind kind;
    int number; ///< a port of the whole launch, or a saved stream
};

struct SplitLaunch {
    struct Pass {
        int launch;                  ///< in Splits::passes
        std::vector<Origin> origins; ///< for each port that is not in every pass of a reduction
        Counts counts;
        std::vector<std::string> recomputed;
        std::string obstacle;
    };

    Counts whole;
    std::string obstacle;
    std::vector<split::Saved> saved;
    std::vector<Pass> passes = {}; ///< none if it has to stay whole
};

struct Splits {
    Counts budget;
    std::map<std::string, SplitLaunch> over_budget = {}; ///< by launch
    Plan passes = {};                                    ///< has only launches

    /// Null unless it runs as passes.
    [[nodiscard]] const SplitLaunch* find(const std::string& launch) const;
};

/// Adds the passes' element functions to the module, and warns of what stays over the budget.
/// Must come before outputs become results.
Splits plan_passes(const Plan& plan, const Graph& graph, ir::Module& module, const Counts& budget,
                   Diagnostics& diagnostics);

/// Reports each block under `#pragma freshet fuse` whose sweep has become several.
void check_split_blocks(const Plan& plan, const Splits& splits, const Graph& graph,
                        Diagnostics& diagnostics);

} // namespace freshet::graph
