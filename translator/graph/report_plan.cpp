#include "graph/report_plan.h"

#include <utility>

namespace freshet::graph {
namespace {

void warn_of_stored_views(const Plan& plan, const Graph& graph, Diagnostics& diagnostics) {
    std::set<int> read_by_kernels;
    for (const Node& node : graph.nodes) {
        for (const Operand& each : node.own_operands()) {
            if (each.reads && !each.writes) read_by_kernels.insert(graph.streams[each.stream].root);
        }
    }
    for (const Sweep& sweep : plan.sweeps) {
        for (const Operand* stored : traffic_of(graph, sweep.group.nodes)) {
            const Node& node = graph.nodes[stored->argument.call];
            if (!node.view || !stored->writes) continue;
            // It is stored because that is faster.
            if (node.why_not_recomputed.edit == Edit::insist) continue;
            // One that only the host reads has to be somewhere.
            if (!node.view->makes_blocks() && !read_by_kernels.contains(stored->stream)) continue;
            std::string why = node.why_not_recomputed.cause;
            if (why.empty()) why = why_not_recomputable(graph, stored->argument.call).cause;
            if (why.empty()) why = "nothing reads it";
            diagnostics.warn(
                node.call->at, "view-stored",
                fmt::format("this view takes {} bytes an element, written and read again: {}",
                            stored->bytes(), why));
        }
    }
}

void check_fused_blocks(const Plan& plan, const Graph& graph, Diagnostics& diagnostics) {
    std::vector<int> sweeps(graph.program->fused_blocks.size());
    for (const Sweep& sweep : plan.sweeps) {
        const int block = graph.nodes[sweep.group.nodes.back()].fused_block;
        if (block != none) ++sweeps[block];
    }
    for (const auto& [earlier, later, refusal] : plan.separations) {
        const Node& first = graph.nodes[earlier];
        const Node& second = graph.nodes[later];
        const int block = first.fused_block;
        if (block == none || second.fused_block != block || sweeps[block] < 2) continue;
        diagnostics.error(
            {graph.program->fused_blocks[block], "not-fused",
             fmt::format(
                 "this block needs {} sweeps: {} (line {}) and {} (line {}) stay apart because {}",
                 std::exchange(sweeps[block], 0), first.name, first.line, second.name, second.line,
                 refusal.cause)});
    }
}

} // namespace

void report_plan(const Plan& plan, const Graph& graph, Diagnostics& diagnostics) {
    warn_of_stored_views(plan, graph, diagnostics);
    check_fused_blocks(plan, graph, diagnostics);
}

} // namespace freshet::graph
