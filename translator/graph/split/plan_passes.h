// Gives each nest that is over the budget the nests that run in its place.
#pragma once

#include "graph/plan.h"
#include "graph/split/split.h"
#include "support/diagnostics.h"
#include "support/options.h"

namespace freshet::graph {

/// What a binding of a pass stands for.
struct Origin {
    enum class Kind : std::uint8_t { given, old_value, extent, output, save, load };

    Kind kind;
    int number; ///< a binding of the whole nest, or a saved stream
};

struct SplitNest {
    struct Pass {
        int nest;                    ///< in Splits::passes
        std::vector<Origin> origins; ///< for each binding that is not in every pass of a reduction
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
    std::map<std::string, SplitNest> over_budget = {}; ///< by nest
    std::vector<nest::Nest> passes = {};

    /// Null unless it runs as passes.
    [[nodiscard]] const SplitNest* find(const std::string& name) const;
};

/// Adds the passes' element functions to the module, and warns of what stays over the budget.
/// Must come before outputs become results.
Splits plan_passes(const Plan& plan, const Graph& graph, ir::Module& module, const Counts& budget,
                   Diagnostics& diagnostics);

/// Reports each block under `#pragma freshet fuse` whose sweep has become several.
void check_split_blocks(const Plan& plan, const Splits& splits, const Graph& graph,
                        Diagnostics& diagnostics);

} // namespace freshet::graph
