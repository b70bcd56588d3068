#include "explain/exchanges.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::explain {
namespace {

using CollectiveKind = ir::Collective::Kind;

/// The one that a stream with these subscripts is split along, as far as they show.
int outermost_axis(const analysis::Access& footprint, const graph::Extent& extent) {
    int axis = 3;
    for (; axis > 0; --axis) {
        const auto& range = footprint.subscripts.at(axis);
        const bool is_idle = range && range->low == 0 && range->high == 0 &&
                             (range->scale == 0 || (axis > 1 && range->axis == axis));
        if (extent.sizes ? extent.sizes->at(axis) != 1 : !is_idle) break;
    }
    return axis;
}

void add_indexed(Sweep& result, const std::string& name, const analysis::Access& footprint,
                 int axis, bool scatters, bool has_scout) {
    const auto& range = footprint.subscripts.at(axis);
    if (scatters) result.exchanges.push_back("its changes to " + name + ", with their owners");
    if (!range) {
        result.exchanges.push_back(
            "all of " + name +
            (has_scout ? " if it is small, or else the pages that are needed" : ""));
        return result.all_to_all.push_back("any rank may need any element of " + name);
    }
    if (range->scale == 0) {
        result.exchanges.push_back(
            fmt::format("{} {} of {}, with every rank", axis == 0 ? "elements" : "rows",
                        fmt::format("{} to {}", range->low, range->high), name));
    } else if (range->axis != axis) {
        result.exchanges.push_back("a strip of every block of " + name);
        result.all_to_all.push_back(name + " is transposed");
    } else if (range->low < 0 || range->high >= range->scale) {
        result.exchanges.push_back(fmt::format(
            "a {}halo of {}: {} {} before and {} after", footprint.wraps ? "periodic " : "", name,
            std::max<std::int64_t>(-range->low, 0),
            std::string(axis == 0   ? "element"
                        : axis == 1 ? "row"
                                    : "plane") +
                (range->low == -1 ? "" : "s"),
            std::max<std::int64_t>(range->high - range->scale + 1, 0)));
    }
}

void add_collective(Sweep& result, CollectiveKind kind) {
    switch (kind) {
    case CollectiveKind::scan:
    case CollectiveKind::exclusive_scan:
        result.exchanges.emplace_back("each block's total, if there is one row");
        return;
    case CollectiveKind::filter:
    case CollectiveKind::push:
        result.exchanges.emplace_back(
            "the number of pushes, and then those that belong in other blocks");
        return;
    case CollectiveKind::scatter:
        result.exchanges.emplace_back("each index and value, with the owner of its target");
        break;
    case CollectiveKind::sort:
        result.exchanges.emplace_back("the keys and values that belong in other blocks");
        break;
    case CollectiveKind::gather_op:
        result.exchanges.emplace_back("all of its streams, since it is serial");
        break;
    }
    result.all_to_all.emplace_back("any rank may send to any other");
}

} // namespace

void add_exchanges(Sweep& result, const graph::Sweep& sweep, const graph::Launcher& launcher,
                   const graph::Sharing& sharing, const graph::Graph& graph) {
    const graph::Extent& swept = graph.nodes[sweep.group.nodes[0]].extent;
    for (int at = 0; at < std::ssize(launcher.sources); ++at) {
        const nest::Binding& binding = launcher.nest.bindings[at];
        const int value = launcher.sources[at].value;
        if (!binding.is_stream() || value >= std::ssize(sweep.arguments)) continue;
        const auto [call, argument] = sweep.arguments[value];
        const graph::Operand& operand = graph.nodes[call].own_operands()[argument];
        const std::string name = operand.stream == graph::none ? launcher.values[value].name
                                                               : graph.text(operand.stream);
        if (const auto found = sharing.footprints.by_binding.find(at);
            found != sharing.footprints.by_binding.end()) {
            add_indexed(result, name, found->second, outermost_axis(found->second, operand.extent),
                        binding.role() == ir::Role::scatter, sharing.scout != graph::none);
        } else if (binding.role() == ir::Role::gather) {
            result.exchanges.push_back("all of " + name);
        } else if (binding.role() == ir::Role::input && !binding.is_on_results() &&
                   operand.extent.differs(swept)) {
            result.exchanges.push_back("the elements of " + name + " that it is resized from");
        } else if (operand.stream != graph::none && !graph.streams[operand.stream].is_named) {
            result.exchanges.push_back("the elements of " + name + " that lie in other blocks");
        }
    }
    if (launcher.nest.collect()) add_collective(result, launcher.nest.collective().kind);
    if (launcher.nest.reduces())
        result.exchanges.emplace_back(
            "partial results, where a result's elements lie in several blocks");
    if (result.exchanges.empty())
        result.exchanges.emplace_back("nothing, if its streams have one shape");
}

} // namespace freshet::explain
