#include "schedule/destinations.h"

#include "ir/passes.h"

#include <algorithm>

namespace freshet::schedule {

int destination_of(const nest::Nest& nest, int which) {
    const auto found = std::ranges::find_if(nest.bindings, [&](const nest::Binding& binding) {
        return binding.role() == ir::Role::destination && which-- == 0;
    });
    return static_cast<int>(found - nest.bindings.begin());
}

Value bin_of(const Entry& entry, const Value& layout, const Value& index) {
    const bool scatters = entry.nest.collective().kind == ir::Collective::Kind::scatter;
    return ir::indexed_offset(entry.module, layout, {index}, scatters);
}

Value nth_offset(ir::Module& module, const Value& layout, const Value& i) {
    return ir::offset_in(module, layout, ir::position(i, layout.field("extent")));
}

} // namespace freshet::schedule
