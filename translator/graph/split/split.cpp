#include "graph/split/split.h"

#include "graph/split/cut.h"
#include "graph/split/flatten.h"
#include "ir/passes.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::graph::split {
namespace {

std::string obstacle_text(const Dataflow& flow, int number) {
    const Node& node = flow.nodes[number];
    if (number == flow.closing) return "a reduction cannot be cut";
    bool has_switch = false;
    ir::for_each_statement(node.body, [&](const ir::Statement& statement) {
        has_switch = has_switch || statement.as<ir::Switch>();
    });
    if (node.effort.has_loop) return "a loop cannot be cut";
    if (has_switch) return "a switch cannot be cut";
    return node.is_simple() ? "one statement's operands cannot be cut" : "a branch cannot be cut";
}

/// Staying within the budget comes first.
std::pair<std::int64_t, std::int64_t> badness(const Cutting& cutting, const Counts& budget) {
    std::int64_t excess = 0;
    for (const Cutting::Piece& piece : cutting.pieces) {
        const Counts over = piece.counts.beyond(budget);
        for (const Resource& each : resources)
            excess = std::min(excess + over.*each.count, unlimited);
    }
    return {excess, cutting.cost};
}

std::vector<Saved> saved_in(const Dataflow& flow, const Shelf& shelf) {
    std::vector<Saved> all;
    for (const Shelf::Stream& stream : shelf.streams()) {
        all.push_back({stream.name, stream.type, {}});
        for (const int value : stream.values)
            all.back().variables.push_back(flow.values[value].name);
    }
    return all;
}

} // namespace

std::string Splitter::why_whole(const ir::Function& element) const {
    if (element.collective) return "a kernel that pushes cannot be cut";
    if (element.group_size > 0) return "a kernel with groups cannot be cut";
    for (const ir::Parameter& parameter : element.parameters) {
        if (parameter.handed != ir::Handed::nothing)
            return "a kernel that scans, scatters or pushes cannot be cut";
        if (parameter.role == ir::Role::scatter) return "a kernel that scatters cannot be cut";
        if (parameter.role == ir::Role::constant &&
            cost_of(parameter).argument_bytes + schedule_bytes > budget_.argument_bytes)
            return fmt::format("the constant '{}' cannot be cut", parameter.variable->name);
    }
    const bool has_output = std::ranges::any_of(element.parameters, &ir::Parameter::is_written);
    return has_output ? "" : "a reduction cannot be cut";
}

Split Splitter::split(const ir::Function& element, const Surroundings& around) {
    Split result{gauge_.counts(element)};
    result.whole += around.reducing;
    if (result.whole.fits(budget_)) return result;
    result.obstacle = why_whole(element);
    if (!result.obstacle.empty()) return result;

    const Dataflow flow = flatten(element, *module_, gauge_, budget_, around.reduced);
    const Limits limits{budget_, around.reducing, around.bindings};
    // An author often knows a good order, above all for outputs that have much in common.
    Cutting best = cut(flow, in_source_order(flow), limits, gauge_);
    Cutting other = cut(flow, by_dominators(flow), limits, gauge_);
    if (badness(other, budget_) < badness(best, budget_)) best = std::move(other);

    const Cutting::Piece& first = best.pieces.at(0);
    if (best.pieces.size() == 1 && !first.counts.fits(budget_) &&
        result.whole.beyond(budget_).argument_bytes ==
            first.counts.beyond(budget_).argument_bytes) {
        result.obstacle = obstacle_text(flow, first.obstacle);
        return result;
    }

    std::vector<bool> is_computed(flow.nodes.size());
    for (Cutting::Piece& piece : best.pieces) {
        Pass& pass = result.passes.emplace_back(Pass{std::move(piece.function), piece.counts});
        ir::remove_dead_locals(pass.element, *module_);
        if (!piece.counts.fits(budget_)) pass.obstacle = obstacle_text(flow, piece.obstacle);
        std::set<std::string> names;
        for (const int number : piece.nodes) {
            const Node& node = flow.nodes[number];
            if (is_computed[number] && !node.reads.empty()) {
                const Value& value = flow.values[node.results[0]];
                if (value.is_named && names.insert(value.name).second)
                    pass.recomputed.push_back(value.name);
            }
            is_computed[number] = true;
        }
    }
    result.saved = saved_in(flow, best.shelf);
    return result;
}

} // namespace freshet::graph::split
