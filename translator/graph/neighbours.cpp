#include "graph/neighbours.h"

#include "graph/legality.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::graph {
namespace {

bool is_loaded(const Operand& operand) {
    return operand.reads && operand.role() != ir::Role::accumulator;
}

/// Whether the later reads a stream that the earlier reads or writes, or a result of it.
bool share_data(const Node& earlier, const Node& later) {
    return std::ranges::any_of(later.own_operands(), [&](const Operand& read) {
        return is_loaded(read) &&
               std::ranges::count(earlier.own_operands(), read.stream, &Operand::stream) > 0;
    });
}

/// Whether the two could not change places.
bool conflicts(const Graph& graph, const stream::Transfer& transfer, const Node& node) {
    const auto may_touch = [&](const stream::Mentions& own) {
        return own.may_be_any || std::ranges::any_of(own.variables, [&](const std::string& name) {
                   return transfer.memory.variables.contains(name);
               });
    };
    if (may_touch(node.target) || (!transfer.fills() && may_touch(node.own_uses))) return true;
    return std::ranges::any_of(node.own_operands(), [&](const Operand& each) {
        return each.stream != none && (each.writes || transfer.fills()) &&
               graph.may_overlap(each.stream, transfer.stream);
    });
}

Edit edit_for_obstacle(const Graph& graph, const Node& earlier, const Node& later, Edit own,
                       const stream::Transfer* transfer) {
    const stream::Nesting& first = earlier.call->nesting;
    const stream::Nesting& second = later.call->nesting;
    // One of them runs more often than the other, or may.
    if (first.control != second.control) return Edit::nothing;
    if (first.block != second.block) return Edit::share_block;
    if (!transfer) return own;
    if (!conflicts(graph, *transfer, earlier)) return Edit::move_transfer_up;
    return conflicts(graph, *transfer, later) ? Edit::nothing : Edit::move_transfer_down;
}

} // namespace

Refusal why_not_linked(const Graph& graph, int earlier, int later) {
    if (Refusal refusal = may_fuse(graph, {earlier, later}).refusal) {
        if (!share_data(graph.nodes[earlier], graph.nodes[later])) refusal.edit = Edit::nothing;
        return refusal;
    }
    for (const Operand& written : graph.nodes[earlier].operands) {
        for (const Operand& read : graph.nodes[later].operands) {
            if (!written.writes || !is_loaded(read) ||
                !graph.may_overlap(written.stream, read.stream))
                continue;
            const bool are_named =
                graph.streams[written.stream].is_named && graph.streams[read.stream].is_named;
            return {
                fmt::format("{} and {} may be one stream, but only a shared name links two calls",
                            graph.text(written.stream), graph.text(read.stream)),
                are_named ? Edit::nothing : Edit::use_one_name};
        }
    }
    return {"the second takes no input from the first, and shares none with it"};
}

Refusal why_parted(const Graph& graph, int earlier, int later, Refusal obstacle,
                   const stream::Transfer* transfer) {
    const Node& first = graph.nodes[earlier];
    const Node& second = graph.nodes[later];
    obstacle.edit = edit_for_obstacle(graph, first, second, obstacle.edit, transfer);
    // The calls inside a function may be what links these two.
    if (obstacle.edit == Edit::nothing || obstacle.edit == Edit::make_inlinable) return obstacle;
    if (!share_data(first, second)) return {obstacle.cause + ", and they share no stream"};
    const Verdict verdict = may_fuse(graph, {earlier, later});
    if (!verdict.refusal || verdict.needs_one_run || verdict.refusal.edit != Edit::nothing)
        return obstacle;
    return {obstacle.cause + ", and " + verdict.refusal.cause};
}

} // namespace freshet::graph
