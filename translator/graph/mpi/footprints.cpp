#include "graph/mpi/footprints.h"

namespace freshet::graph {

Footprints find_footprints(const Launch& launch, const ir::Module& module,
                           ir::WorkEstimates& estimates) {
    constexpr int largest_followed = 100'000;
    if (launch.element.empty()) return {};
    const ir::Function& kernel = module[launch.element];
    const bool is_followed = estimates.of(kernel.name).size <= largest_followed;
    const analysis::Accesses accesses =
        is_followed ? find_accesses(module, kernel, analysis::Borders::applied)
                    : analysis::Accesses{};
    Footprints footprints{.counts_in_ints = accesses.counts_in_ints,
                          .adds_to_scatters = estimates.of(kernel.name).has_atomics};
    for (const int place : accesses.alike) footprints.alike.insert(kernel.parameters[place].port);
    for (const auto& [place, access] : accesses.by_parameter)
        footprints.by_port.emplace(kernel.parameters[place].port, access);
    for (int at = 0; at < std::ssize(launch.ports); ++at) {
        const Port& port = launch.ports[at];
        const bool is_listed = port.is_indexed() && !port.is_in_every_pass() && !port.is_spread() &&
                               launch.slots[port.slot].kind != Slot::Kind::pushed;
        // Only its extent is used.
        const auto unread = is_followed ? std::optional(analysis::Reach{}) : std::nullopt;
        if (is_listed)
            footprints.by_port.try_emplace(at, analysis::Access{{unread, unread, unread, unread}});
        if (!is_listed) footprints.by_port.erase(at);
    }
    return footprints;
}

} // namespace freshet::graph
