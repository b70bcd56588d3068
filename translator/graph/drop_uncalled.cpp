#include "graph/drop_uncalled.h"

namespace freshet::graph {

void drop_uncalled(Plan& plan, bool offers_kernels) {
    std::set<std::string> called;
    for (const Sweep& sweep : plan.sweeps) {
        const Launcher& launcher = plan.launchers[sweep.launcher];
        called.insert(launcher.name);
        for (const Fallback::Step& step : launcher.fallback.steps) called.insert(step.launcher);
    }
    std::vector<int> numbers;
    std::vector<Launcher> kept;
    for (Launcher& launcher : plan.launchers) {
        numbers.push_back(static_cast<int>(kept.size()));
        launcher.linkage.is_exported = launcher.linkage.is_exported && offers_kernels;
        launcher.linkage.is_offered = launcher.linkage.is_offered && offers_kernels;
        if (launcher.linkage.is_offered || launcher.linkage.is_mentioned ||
            called.contains(launcher.name))
            kept.push_back(std::move(launcher));
    }
    plan.launchers = std::move(kept);
    for (Sweep& sweep : plan.sweeps) sweep.launcher = numbers[sweep.launcher];
}

} // namespace freshet::graph
