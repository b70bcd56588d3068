// Each node in turn draws in the groups that made its inputs, latest first. Only then do groups
// draw in their siblings, since that saves a load where the other saves a load and a store.
#include "graph/grouping.h"

#include "graph/failures.h"
#include "graph/inlined.h"
#include "graph/neighbours.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace freshet::graph {
namespace {

using ir::Role;

/// Prefetchers follow only so many streams at once.
constexpr std::size_t most_sibling_streams = 16;
constexpr std::size_t siblings_tried = 4;

/// A stream, and the node that wrote it.
using Version = std::pair<int, int>;

class Grouper {
public:
    Grouper(const Graph& graph, Costs& costs, bool fuse)
        : graph_(&graph), costs_(&costs), fuse_(fuse), groups_(graph.nodes.size()),
          homes_(graph.nodes.size()) {}

    void draw_in_producers(int node) {
        homes_[node] = node;
        // One that is recomputed stays in place too, for any copy that must be made there.
        groups_[node].nodes = {node};
        if (graph_->nodes[node].is_recomputed) return;
        std::map<int, std::set<int>> producers_by_home;
        for (const Operand& operand : graph_->nodes[node].operands) {
            if (operand.producer != none)
                producers_by_home[homes_[operand.producer]].insert(operand.producer);
        }
        for (const auto& [home, producers] : std::views::reverse(producers_by_home)) {
            const Refusal refusal = fuse_ ? draw_in(home, node) : why_not_tried(home, node);
            for (const int producer : producers) {
                if (refusal) reasons_[{node, producer}] = refusal;
            }
        }
    }

    void draw_in_siblings(int node) {
        if (graph_->nodes[node].starts_run) readers_.clear();
        if (!fuse_ || !has_sweep(node)) return;
        std::set<Version> streams;
        for (const Operand* each : traffic_of(*graph_, groups_[node].nodes)) {
            if (each->reads) streams.emplace(each->stream, each->producer);
        }
        // In a block that must be one sweep, all calls count as siblings.
        if (const int block = graph_->nodes[node].fused_block; block != none)
            streams.emplace(none, block);
        std::set<int> siblings;
        for (const Version& stream : streams) {
            std::vector<int>& readers = readers_[stream];
            for (const int reader : std::views::reverse(readers) | std::views::take(siblings_tried))
                siblings.insert(homes_[reader]);
            readers.push_back(node);
        }
        for (const int home : std::views::reverse(siblings)) {
            Refusal refusal = why_not_siblings(home, node);
            if (!refusal) refusal = draw_in(home, node);
            if (refusal) reasons_.try_emplace({node, home}, refusal);
        }
    }

    [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

    Grouping finish() {
        part_neighbours();
        Grouping grouping;
        for (const auto& [pair, refusal] : reasons_) {
            const auto [later, earlier] = pair;
            if (homes_[later] != homes_[earlier] && !graph_->nodes[later].never_runs &&
                !graph_->nodes[earlier].never_runs)
                grouping.separations.push_back({earlier, later, refusal});
        }
        for (int node = 0; node < std::ssize(homes_); ++node) {
            if (has_sweep(node)) grouping.groups.push_back(std::move(groups_[node]));
        }
        return grouping;
    }

private:
    void part_neighbours() {
        const Node* start = nullptr; // of the first run since the last node
        for (int node = 0, last = none; node < std::ssize(homes_); ++node) {
            const Node& own = graph_->nodes[node];
            if (own.starts_run && !start) start = &own;
            if (own.is_recomputed || own.never_runs) continue;
            if (last != none && own.function == graph_->nodes[last].function &&
                homes_[node] != homes_[last] && !reasons_.contains({node, last})) {
                reasons_[{node, last}] =
                    start   ? why_parted(*graph_, last, node, start->separator, start->transfer)
                    : fuse_ ? why_not_linked(*graph_, last, node)
                            : why_not_tried(last, node);
            }
            start = nullptr;
            last = node;
        }
    }

    [[nodiscard]] Refusal why_not_tried(int earlier, int later) const {
        return why_parted(*graph_, earlier, later, {"--no-fuse was given", Edit::allow_fusion});
    }

    [[nodiscard]] bool has_sweep(int node) const {
        const Node& own = graph_->nodes[node];
        return !groups_[node].nodes.empty() && !own.is_recomputed && !own.never_runs;
    }

    [[nodiscard]] std::vector<int> joined(int home, int node) const {
        std::vector<int> nodes = groups_[home].nodes;
        nodes.insert(nodes.end(), groups_[node].nodes.begin(), groups_[node].nodes.end());
        return nodes;
    }

    /// For a refusal that only keeps planning simple.
    [[nodiscard]] Refusal unless_insisted(std::string cause, int home, int node) const {
        const bool would_fuse = node - home <= longest_wait &&
                                !why_impossible(home, node, may_fuse(*graph_, joined(home, node)));
        return {std::move(cause), would_fuse ? Edit::insist : Edit::nothing};
    }

    /// Whatever the cost model says.
    [[nodiscard]] Refusal why_impossible(int home, int node, const Verdict& verdict) const {
        const std::vector<int> nodes = joined(home, node);
        Refusal refusal = verdict.refusal;
        if (!refusal) refusal = why_not_wait(home, node);
        if (!refusal) refusal = why_not_deferred(*graph_, nodes);
        return refusal ? refusal : costs_->why_too_large(nodes);
    }

    [[nodiscard]] bool is_forced(int home, int node) const {
        const int block = graph_->nodes[node].fused_block;
        return block != none && block == graph_->nodes[home].fused_block;
    }

    /// A test that fails at run time costs what the groups had gained alone.
    [[nodiscard]] Refusal why_not_siblings(int home, int node) const {
        if (groups_[home].on_results > 0) return {"the first sweep ends with work on its results"};
        if (is_forced(home, node)) return {};
        for (const int group : {home, node}) {
            for (const int member : groups_[group].nodes) {
                if (!graph_->nodes[member].collective) continue;
                return unless_insisted(
                    fmt::format("{} shares a sweep only with calls that it is linked to",
                                graph_->nodes[member].name),
                    home, node);
            }
        }
        const Extent& first = graph_->nodes[groups_[home].nodes[0]].extent;
        const Extent& second = graph_->nodes[groups_[node].nodes[0]].extent;
        if (!first.is_same(second) &&
            (first.differs(second) || (first.sizes && second.sizes && first.sizes != second.sizes)))
            return {"they read one stream, but are declared with different shapes"};
        const std::size_t streams = traffic_of(*graph_, groups_[home].nodes).size() +
                                    traffic_of(*graph_, groups_[node].nodes).size();
        if (streams <= most_sibling_streams + 1) return {};
        return unless_insisted(
            fmt::format("together they would sweep more than {} streams", most_sibling_streams),
            home, node);
    }

    /// Gives the reason if the group at `home` cannot join the one at `node`.
    Refusal draw_in(int home, int node) {
        if (node - home > longest_wait)
            return {fmt::format("more than {} calls come between them", longest_wait),
                    Edit::bring_closer};
        std::vector<int> nodes = joined(home, node);
        Verdict verdict = may_fuse(*graph_, nodes);
        Refusal refusal = why_impossible(home, node, verdict);
        if (!refusal && !is_forced(home, node)) {
            refusal = verdict.on_results > 0
                          ? why_not_on_results(nodes, verdict.on_results)
                          : costs_->why_not_joined(groups_[home].nodes, groups_[node].nodes, nodes);
        }
        if (refusal) return refusal;
        for (const int member : nodes) homes_[member] = node;
        groups_[home] = {};
        groups_[node] = {std::move(nodes), std::move(verdict.conditions), verdict.on_results};
        return {};
    }

    /// A map that takes other streams too is more likely spreading a result back over its input.
    [[nodiscard]] Refusal why_not_on_results(const std::vector<int>& nodes,
                                             std::size_t count) const {
        const Node& reduction = graph_->nodes[nodes[nodes.size() - count - 1]];
        const Operand& target = reduction.first(Role::accumulator);
        for (const int number : std::span(nodes).last(count)) {
            const Node& map = graph_->nodes[number];
            const auto givers = shape_givers(map);
            const bool takes_only_results = std::ranges::all_of(givers, [&](const Operand* each) {
                return each->extent.is_same(target.extent) ||
                       std::ranges::count(nodes, each->producer) > 0;
            });
            if (map.extent.is_same(target.extent) ||
                (takes_only_results && !map.extent.is_same(reduction.extent)))
                continue;
            return {
                fmt::format("{} may spread {} over a larger stream, so {} must be finished first",
                            map.name, graph_->text(target.stream), reduction.name)};
        }
        return {};
    }

    [[nodiscard]] Refusal why_not_wait(int home, int node) const {
        for (int between = home + 1; between < node; ++between) {
            for (const int passed : groups_[between].nodes) {
                for (const int moved : groups_[home].nodes) {
                    Refusal refusal = why_not_after(*graph_, moved, passed);
                    if (!refusal) continue;
                    const auto needs_it = [&](int later) {
                        return bool(why_not_after(*graph_, passed, later));
                    };
                    if (std::ranges::none_of(groups_[node].nodes, needs_it))
                        refusal.edit = Edit::move_call_down;
                    return refusal;
                }
            }
        }
        return {};
    }

    const Graph* graph_;
    Costs* costs_;
    bool fuse_;
    std::vector<Group> groups_; ///< each at its last node
    std::vector<int> homes_;
    std::map<Version, std::vector<int>> readers_;    ///< of each stream, in this run
    std::map<std::pair<int, int>, Refusal> reasons_; ///< by later node, then earlier
};

} // namespace

Grouping form_groups(Graph& graph, Costs& costs, bool fuse) {
    Grouper grouper(graph, costs, fuse);
    for (int node = 0; node < std::ssize(graph.nodes); ++node) grouper.draw_in_producers(node);
    for (int node = 0; node < std::ssize(graph.nodes); ++node) grouper.draw_in_siblings(node);
    leave_idle_calls(graph, grouper.groups());
    return grouper.finish();
}

} // namespace freshet::graph
