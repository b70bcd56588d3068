#include "schedule/destinations.h"

#include "ir/passes.h"

#include <algorithm>

namespace freshet::schedule {

int destination_of(const graph::Launch& launch, int which) {
    const auto found = std::ranges::find_if(launch.ports, [&](const graph::Port& port) {
        return port.role == ir::Role::destination && which-- == 0;
    });
    return static_cast<int>(found - launch.ports.begin());
}

Value bin_of(const Entry& entry, const Value& layout, const Value& index) {
    const bool scatters = entry.launch.collective.value().kind == ir::Collective::Kind::scatter;
    return ir::indexed_offset(entry.module, layout, {index}, scatters);
}

Value nth_offset(ir::Module& module, const Value& layout, const Value& i) {
    return ir::offset_in(module, layout, ir::position(i, layout.field("extent")));
}

} // namespace freshet::schedule
