#include "schedule/destinations.h"

#include "ir/passes.h"

namespace freshet::schedule {

Value add_destination(Entry& entry, int which) {
    std::vector<const graph::Slot*> slots;
    for (const graph::Port& port : entry.launch.ports) {
        if (port.role == ir::Role::destination) slots.push_back(&entry.launch.slots[port.slot]);
    }
    return entry.add_buffer(slots.at(which)->name, slots.at(which)->type, false);
}

Value add_layout(Entry& entry, const std::string& of) {
    return entry.add_parameter(ir::variable(of + "_layout", ir::layout_type()));
}

Value bin_of(const Entry& entry, const Value& layout, const Value& index) {
    const bool scatters = entry.launch.collective.value().kind == ir::Collective::Kind::scatter;
    return ir::indexed_offset(entry.module, layout, {index}, scatters);
}

Value nth_offset(ir::Module& module, const Value& layout, const Value& i) {
    const auto body = [&](ir::Writer& out, const Values& p) {
        const Value extent = out.let("extent", p[0].field("extent"));
        const Value is_contiguous = both(equal(p[0].field("stride").axis(1), extent.axis(0)),
                                         equal(extent.axis(2) * extent.axis(3), 1));
        out.when(is_contiguous, [&](ir::Writer& then) { then.give(p[0].field("offset") + p[1]); });
        out.give(ir::offset_in(module, p[0], position(module, p[1], extent)));
    };
    return call_helper(module, "nth_offset", {"layout", "i"}, {layout, i}, body);
}

} // namespace freshet::schedule
