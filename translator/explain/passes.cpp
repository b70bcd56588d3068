#include "explain/passes.h"

#include <fmt/format.h>

namespace freshet {
namespace {

std::string counts_text(const Counts& counts) {
    std::vector<std::string> parts;
    parts.reserve(resources.size());
    for (const Resource& each : resources)
        parts.push_back(fmt::format("{}={}", each.key, counts.*each.count));
    return fmt::format("{}", fmt::join(parts, " "));
}

std::string pass_text(const graph::SplitNest& split, std::size_t number, const Counts& budget) {
    const graph::SplitNest::Pass& pass = split.passes[number];
    std::string text = fmt::format("  pass {}: {}\n", number + 1, counts_text(pass.counts));
    std::vector<std::string> saved;
    for (const graph::Origin& origin : pass.origins) {
        if (origin.kind != graph::Origin::Kind::save) continue;
        const std::vector<std::string>& variables = split.saved[origin.number].variables;
        saved.push_back(variables.size() == 1 ? variables[0]
                                              : fmt::format("({})", fmt::join(variables, ", ")));
    }
    if (!pass.recomputed.empty())
        text += fmt::format("    recomputes: {}\n", fmt::join(pass.recomputed, ", "));
    if (!saved.empty()) text += fmt::format("    saves: {}\n", fmt::join(saved, ", "));
    if (!pass.obstacle.empty()) {
        text += fmt::format("    over by {}, because {}\n", in_words(pass.counts.beyond(budget)),
                            pass.obstacle);
    }
    return text;
}

} // namespace

std::string explain_passes(const graph::Splits& splits) {
    std::string text;
    for (const auto& [name, split] : splits.over_budget) {
        const std::size_t count = split.passes.size();
        text += fmt::format("\n{} is over the limit by {}, ", name,
                            in_words(split.whole.beyond(splits.budget)));
        text += count == 0 ? fmt::format("but stays whole, because {}\n", split.obstacle)
                           : fmt::format("and runs as {} pass{}\n", count, count == 1 ? "" : "es");
        for (std::size_t number = 0; number < count; ++number)
            text += pass_text(split, number, splits.budget);
    }
    return text;
}

} // namespace freshet
