#include "graph/mpi/sharing.h"

#include "graph/mpi/scouts.h"

#include <algorithm>

namespace freshet::graph {
namespace {

/// Whether the footprints may leave the runtime with no idea which rank has an element.
bool needs_scout(const Footprints& footprints) {
    return std::ranges::any_of(footprints.by_binding, [](const auto& each) {
        return std::ranges::any_of(each.second.subscripts,
                                   [](const auto& range) { return !range; });
    });
}

} // namespace

Sharings plan_sharing(const Plan& plan, ir::Module& module) {
    Sharings all;
    if (!module.is_for_mpi) return all;
    analysis::Meter meter(module);
    std::set<std::string> names;
    for (const Launcher& launcher : plan.launchers) names.insert(launcher.name);
    for (const Launcher& launcher : plan.launchers) {
        // Ranks pass an operator's operands around as they are, so one that transforms them is
        // left to every rank.
        if (launcher.linkage.is_external ||
            (launcher.nest.collect() && !launcher.nest.collective().operand_function.empty()))
            continue;
        Sharing& own = all.by_nest[launcher.name] = {find_footprints(launcher.nest, module, meter)};
        // A scout would repeat a checked kernel's reports.
        if (module.is_checked || own.footprints.adds_to_scatters || !needs_scout(own.footprints))
            continue;
        std::string name = launcher.name + "_scout";
        while (module.find(name) || names.contains(name)) name += "ing";
        if (std::optional<nest::Nest> scout = make_scout(launcher.nest, module, name)) {
            own.scout = static_cast<int>(all.scouts.size());
            all.scouts.push_back(std::move(*scout));
        }
    }
    return all;
}

} // namespace freshet::graph
