#include "graph/failures.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace freshet::graph {
namespace {

using ir::Role;

/// Whether blocks of the input make up the target exactly.
bool divides(const Extent& target, const Extent& input) {
    if (target.is_same(input) || target.count() == 1) return true;
    if (!target.count() || !input.count()) return false;
    return std::ranges::equal(input.sizes.value(), target.sizes.value(),
                              [](std::int64_t from, std::int64_t to) { return from % to == 0; });
}

bool are_equal(const Extent& a, const Extent& b) {
    return a.is_same(b) || (a.count() && a.sizes == b.sizes);
}

/// Goes through the calls in order. What one call has accepted, those after it need not doubt.
class Doubts {
public:
    explicit Doubts(Graph& graph) : graph_(&graph) {}

    void add(int number) {
        Node& node = graph_->nodes[number];
        if (node.starts_run) {
            accepted_.clear();
            shaped_.clear();
            writable_.clear();
        }
        for (Operand& each : node.operands) {
            each.is_doubted = each.stream != none && is_doubted(node, each);
            node.may_fail = node.may_fail || each.is_doubted;
            node.is_visible = node.is_visible || is_visible(each, number);
            each.may_throw = may_throw(node.argument(each));
            node.may_throw_first = node.may_throw_first || each.may_throw;
        }
        node.may_fail = node.may_fail || node.why_alone || may_break_rule(node);
        node.follows_effects = node.follows_effects || node.has_effects();
        for (const Operand& each : node.operands) {
            if (!graph_->errors_stick) accepted_.insert(each.extent.key);
            shaped_.insert(each.stream);
            if (each.writes) writable_.insert(each.stream);
        }
    }

private:
    [[nodiscard]] bool has_shape(int stream) const {
        return graph_->shaping(stream) == Shaping::fixed || shaped_.contains(stream);
    }

    /// A declaration takes any extents, and the first call refuses those that are negative.
    [[nodiscard]] bool may_be_invalid(const Operand& operand) const {
        const Stream& stream = graph_->streams[operand.stream];
        return stream.is_named && stream.facts.shaping == Shaping::fixed &&
               !operand.extent.count() && !accepted_.contains(operand.extent.key);
    }

    /// Memory that is wrapped as const is not.
    [[nodiscard]] bool is_writable(int stream) const {
        const int root = graph_->streams[stream].root;
        return writable_.contains(stream) ||
               (root != none && graph_->shaping(root) != Shaping::unknown);
    }

    [[nodiscard]] bool is_doubted(const Node& node, const Operand& operand) const {
        if (operand.parameter.is_pushed) return node.argument(operand).pushes_to_caller;
        if (may_be_invalid(operand) || (operand.writes && !is_writable(operand.stream)))
            return true;
        const Extent& extent = operand.extent;
        if (operand.role() == Role::output) {
            const auto may_differ = [&](const Operand& other) {
                return other.role() == Role::output && !are_equal(extent, other.extent) &&
                       graph_->shaping(other.stream) != Shaping::shapeless;
            };
            return graph_->shaping(operand.stream) != Shaping::shapeless &&
                   std::ranges::any_of(node.operands, may_differ);
        }
        if (!has_shape(operand.stream)) return true;
        if (operand.role() == Role::accumulator) return !divides(extent, node.extent);
        if (const std::vector<int>& sizes = operand.parameter.sizes; !sizes.empty()) {
            const bool is_array = node.argument(operand).kind == stream::Argument::Kind::array;
            return !is_array && !are_equal(extent, declared_extent({}, sizes));
        }
        // An empty stream cannot be stretched.
        return !node.view && !extent.is_same(node.extent) && !extent.count();
    }

    /// A stream operator refuses a destination, or an index, that is not as its rule says.
    [[nodiscard]] bool may_break_rule(const Node& node) const {
        if (!node.is_built_in()) return false;
        if (node.view && node.view->kind == ir::View::Kind::reshape) return true;
        if (node.is(ir::Collective::Kind::gather_op)) return true;
        const Extent& source = shape_givers(node)[0]->extent;
        const Extent result = node.view ? extent_of_view(*node.view, source, {}) : source;
        return std::ranges::any_of(node.operands, [&](const Operand& each) {
            const bool must_match = each.role() == Role::output
                                        ? graph_->shaping(each.stream) != Shaping::shapeless
                                        : each.role() == Role::input && !node.view;
            return must_match && !are_equal(each.extent, result);
        });
    }

    [[nodiscard]] bool is_visible(const Operand& operand, int node) const {
        if (operand.stream == none) return operand.role() == Role::accumulator;
        const stream::Stream& facts = graph_->streams[operand.stream].facts;
        return operand.writes && operand.is_observed &&
               (facts.escapes || graph_->function_of(node).may_catch);
    }

    [[nodiscard]] bool may_throw(const stream::Argument& argument) const {
        const auto has_rank = [&](int stream) {
            const int rank = graph_->streams[stream].facts.shape.rank();
            return argument.rank_measured == 1 ? has_shape(stream)
                                               : graph_->shaping(stream) == Shaping::fixed &&
                                                     rank >= argument.rank_measured;
        };
        return argument.takes_domain || argument.calls_function ||
               argument.rank_measured == INT32_MAX ||
               (argument.rank_measured > 0 && !std::ranges::all_of(argument.measured, has_rank));
    }

    Graph* graph_;
    std::set<std::string> accepted_; ///< the keys of shapes
    std::set<int> shaped_;
    std::set<int> writable_;
};

} // namespace

void find_failures(Graph& graph) {
    Doubts doubts(graph);
    for (int number = 0; number < std::ssize(graph.nodes); ++number) doubts.add(number);
}

Refusal why_not_deferred(const Graph& graph, const std::vector<int>& nodes) {
    const std::vector<int> calls = graph.calls_in(nodes);
    const auto first =
        std::ranges::find_if(calls, [&](int n) { return graph.nodes[n].is_visible; });
    if (first == calls.end()) return {};
    const auto refusal = [&](const Node& failing, Edit edit = Edit::nothing) {
        return Refusal{
            fmt::format("line {} may throw, and the result of {} must be there if it does",
                        failing.line, graph.nodes[*first].name),
            edit};
    };
    const Node* unchecked = nullptr;
    const Node* unchecked_view = nullptr; // which is checked with its readers, if they run singly
    for (int number = *first + 1; number <= calls.back(); ++number) {
        const Node& node = graph.nodes[number];
        const bool is_own = std::ranges::binary_search(calls, number);
        if (node.may_throw_first) return refusal(node, Edit::hoist_argument);
        if (graph.errors_stick) continue;
        if (node.may_fail && !is_own) return refusal(node);
        if (unchecked && (node.follows_effects || (!is_own && !node.is_recomputed)))
            return refusal(*unchecked);
        if (unchecked_view && node.is_visible && number < calls.back())
            return refusal(*unchecked_view);
        if (node.may_fail) unchecked = &node;
        if (node.may_fail && node.is_recomputed) unchecked_view = &node;
    }
    return {};
}

std::vector<EarlyCheck> place_checks(const Graph& graph, std::vector<Group>& groups) {
    if (graph.errors_stick) {
        for (Group& group : groups) {
            for (const int call : graph.calls_in(group.nodes)) {
                if (graph.nodes[call].may_fail) group.checked.insert(call);
            }
        }
        return {};
    }
    // Where each call is last needed, and the group that it runs in.
    std::vector<int> ends(graph.nodes.size());
    std::vector<Group*> homes(graph.nodes.size());
    for (Group& group : groups) {
        for (const int call : graph.calls_in(group.nodes)) ends[call] = group.nodes.back();
        for (const int node : group.nodes) homes[node] = &group;
    }
    std::vector<EarlyCheck> early;
    std::set<int> unchecked;
    std::vector<int> waiting;
    for (int number = 0; number < std::ssize(graph.nodes); ++number) {
        const Node& node = graph.nodes[number];
        if (node.never_runs) continue;
        Group* const group = homes[number];
        const bool runs = group && group->nodes.back() == number;
        const bool overtakes = (runs || node.is_visible) && !unchecked.empty() &&
                               !std::ranges::includes(graph.calls_in(group->nodes), unchecked);
        if (!unchecked.empty() && (overtakes || node.follows_effects || node.may_throw_first))
            early.push_back({number - 1, std::exchange(unchecked, {}), waiting});
        if (node.may_fail) unchecked.insert(number);
        waiting.push_back(number);
        if (!runs) continue;
        group->checked = std::exchange(unchecked, {});
        std::erase_if(waiting, [&](int call) { return ends[call] <= number; });
    }
    return early;
}

} // namespace freshet::graph
