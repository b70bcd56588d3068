// Each node in turn draws in the groups that made its inputs, latest first. Only then do groups
// draw in their siblings, since that saves a load where the other saves a load and a store.
#include "graph/grouping.h"

#include "graph/failures.h"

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
            const std::string refusal = fuse_ ? draw_in(home, node) : "--no-fuse was given";
            for (const int producer : producers) {
                if (!refusal.empty()) reasons_[{node, producer}] = refusal;
            }
        }
    }

    void draw_in_siblings(int node) {
        if (!graph_->nodes[node].separator.empty()) readers_.clear();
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
            std::string refusal = why_not_siblings(home, node);
            if (refusal.empty()) refusal = draw_in(home, node);
            if (!refusal.empty()) reasons_.try_emplace({node, home}, refusal);
        }
    }

    Grouping finish(const host::Outline& outline) {
        std::string separator;
        for (int node = 0, last = none; node < std::ssize(homes_); ++node) {
            if (!graph_->nodes[node].separator.empty()) separator = graph_->nodes[node].separator;
            if (graph_->nodes[node].is_recomputed) continue;
            if (last != none && outline.calls[node].function == outline.calls[last].function &&
                homes_[node] != homes_[last] && !reasons_.contains({node, last})) {
                reasons_[{node, last}] = separator.empty() ? why_not_linked(last, node) : separator;
            }
            separator.clear();
            last = node;
        }
        Grouping grouping;
        for (const auto& [pair, reason] : reasons_) {
            if (homes_[pair.first] == homes_[pair.second]) continue;
            grouping.separations.push_back({pair.second, pair.first, reason});
        }
        for (int node = 0; node < std::ssize(homes_); ++node) {
            if (has_sweep(node)) grouping.groups.push_back(std::move(groups_[node]));
        }
        return grouping;
    }

private:
    [[nodiscard]] bool has_sweep(int node) const {
        return !groups_[node].nodes.empty() && !graph_->nodes[node].is_recomputed;
    }

    [[nodiscard]] bool is_forced(int home, int node) const {
        const int block = graph_->nodes[node].fused_block;
        return block != none && block == graph_->nodes[home].fused_block;
    }

    [[nodiscard]] std::string why_not_linked(int earlier, int later) const {
        if (!fuse_) return "--no-fuse was given";
        std::string refusal = may_fuse(*graph_, {earlier, later}).refusal;
        if (!refusal.empty()) return refusal;
        for (const Operand& written : graph_->nodes[earlier].operands) {
            for (const Operand& read : graph_->nodes[later].operands) {
                if (!written.writes || !read.reads || read.role() == Role::accumulator) continue;
                if (!graph_->may_overlap(written.stream, read.stream)) continue;
                return fmt::format(
                    "{} and {} may be one stream, but only a shared name links two calls",
                    graph_->text(written.stream), graph_->text(read.stream));
            }
        }
        return "the second takes no input from the first, and shares none with it";
    }

    /// A test that fails at run time costs what the groups had gained alone.
    [[nodiscard]] std::string why_not_siblings(int home, int node) const {
        if (groups_[home].on_results > 0) return "the first sweep ends with work on its results";
        if (is_forced(home, node)) return {};
        for (const int group : {home, node}) {
            for (const int member : groups_[group].nodes) {
                if (!graph_->nodes[member].collective) continue;
                return fmt::format("{} shares a sweep only with calls that it is linked to",
                                   graph_->nodes[member].name);
            }
        }
        const Extent& first = graph_->nodes[groups_[home].nodes[0]].extent;
        const Extent& second = graph_->nodes[groups_[node].nodes[0]].extent;
        if (first.sizes && second.sizes && !first.is_same(second) && first.sizes != second.sizes)
            return "they read one stream, but are declared with different shapes";
        const std::size_t streams = traffic_of(*graph_, groups_[home].nodes).size() +
                                    traffic_of(*graph_, groups_[node].nodes).size();
        if (streams <= most_sibling_streams + 1) return {};
        return fmt::format("together they would sweep more than {} streams", most_sibling_streams);
    }

    /// Gives the reason if the group at `home` cannot join the one at `node`.
    std::string draw_in(int home, int node) {
        if (node - home > longest_wait)
            return fmt::format("more than {} calls come between them", longest_wait);
        std::vector<int> nodes = groups_[home].nodes;
        nodes.insert(nodes.end(), groups_[node].nodes.begin(), groups_[node].nodes.end());
        Verdict verdict = may_fuse(*graph_, nodes);
        std::string& refusal = verdict.refusal;
        if (refusal.empty()) refusal = why_not_wait(home, node);
        if (refusal.empty()) refusal = why_not_deferred(*graph_, nodes);
        if (refusal.empty()) refusal = costs_->why_too_large(nodes);
        if (refusal.empty() && !is_forced(home, node)) {
            refusal = verdict.on_results > 0
                          ? why_not_on_results(nodes, verdict.on_results)
                          : costs_->why_not_joined(groups_[home].nodes, groups_[node].nodes, nodes);
        }
        if (!refusal.empty()) return refusal;
        for (const int member : nodes) homes_[member] = node;
        groups_[home] = {};
        groups_[node] = {std::move(nodes), std::move(verdict.conditions), verdict.on_results};
        return {};
    }

    /// A map that takes other streams too is more likely spreading a result back over its input.
    [[nodiscard]] std::string why_not_on_results(const std::vector<int>& nodes,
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
            return fmt::format(
                "{} may spread {} over a larger stream, so {} must be finished first", map.name,
                graph_->text(target.stream), reduction.name);
        }
        return {};
    }

    [[nodiscard]] std::string why_not_wait(int home, int node) const {
        for (int between = home + 1; between < node; ++between) {
            for (const int passed : groups_[between].nodes) {
                for (const int moved : groups_[home].nodes) {
                    std::string reason = why_not_after(*graph_, moved, passed);
                    if (!reason.empty()) return reason;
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
    std::map<Version, std::vector<int>> readers_;        ///< of each stream, in this run
    std::map<std::pair<int, int>, std::string> reasons_; ///< by later node, then earlier
};

} // namespace

Grouping form_groups(const Graph& graph, const host::Outline& outline, Costs& costs, bool fuse) {
    Grouper grouper(graph, costs, fuse);
    for (int node = 0; node < std::ssize(graph.nodes); ++node) grouper.draw_in_producers(node);
    for (int node = 0; node < std::ssize(graph.nodes); ++node) grouper.draw_in_siblings(node);
    return grouper.finish(outline);
}

} // namespace freshet::graph
