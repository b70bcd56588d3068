#include "graph/drop_uncalled.h"

namespace freshet::graph {

void drop_uncalled(Plan& plan, bool offers_kernels) {
    std::set<std::string> called;
    for (const Sweep& sweep : plan.sweeps) {
        const Launch& launch = plan.launches[sweep.launch];
        called.insert(launch.name);
        for (const Launch::Step& step : launch.steps) called.insert(step.launch);
    }
    std::vector<int> numbers;
    std::vector<Launch> kept;
    for (Launch& launch : plan.launches) {
        numbers.push_back(static_cast<int>(kept.size()));
        launch.is_exported = launch.is_exported && offers_kernels;
        launch.is_offered = launch.is_offered && offers_kernels;
        if (launch.is_offered || launch.is_mentioned || called.contains(launch.name))
            kept.push_back(std::move(launch));
    }
    plan.launches = std::move(kept);
    for (Sweep& sweep : plan.sweeps) sweep.launch = numbers[sweep.launch];
}

} // namespace freshet::graph
