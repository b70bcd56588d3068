#include "graph/mpi/footprints.h"

namespace freshet::graph {

Footprints find_footprints(const nest::Nest& nest, const ir::Module& module,
                           analysis::Meter& meter) {
    if (nest.element().empty()) return {};
    const ir::Function& kernel = module[nest.element()];
    const bool is_followed = meter.of(kernel.name).size <= analysis::largest_followed;
    const analysis::Accesses accesses =
        is_followed ? find_accesses(module, kernel, analysis::Borders::applied)
                    : analysis::Accesses{};
    Footprints footprints{.counts_in_ints = accesses.counts_in_ints,
                          .adds_to_scatters = meter.of(kernel.name).has_atomics};
    for (const int place : accesses.alike)
        footprints.alike.insert(kernel.parameters[place].bound());
    for (const auto& [place, access] : accesses.by_parameter)
        footprints.by_binding.emplace(kernel.parameters[place].bound(), access);
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        using enum nest::Binding::Use;
        const nest::Binding& own = nest.bindings[at];
        const bool is_listed = (own.use == gather || own.use == scatter) && !own.is_in_every_pass();
        // Only its extent is used.
        const auto unread = is_followed ? std::optional(analysis::Reach{}) : std::nullopt;
        if (is_listed)
            footprints.by_binding.try_emplace(at,
                                              analysis::Access{{unread, unread, unread, unread}});
        if (!is_listed) footprints.by_binding.erase(at);
    }
    return footprints;
}

} // namespace freshet::graph
