#include "graph/split/recompute.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace freshet::graph::split {
namespace {

// Keeps the time to choose linear.
constexpr std::size_t most_recomputed_nodes = 32;
// Saving less still takes a whole output.
constexpr std::int64_t least_saved_bytes = 4;

/// A node with the recomputed ones that it needs, and the values that those read in turn.
struct Closure {
    std::set<int> nodes;
    std::set<int> leaves;
    Counts counts;
    std::int64_t work = 0;
};

class Chooser {
public:
    Chooser(const Dataflow& flow, const Order& order, const Counts& budget)
        : is_recomputed(flow.nodes.size()), flow_(&flow), budget_(budget),
          last_reads_(flow.values.size()) {
        for (std::size_t at = 0; at < order.size(); ++at) {
            for (const int value : flow.nodes[order[at]].reads) last_reads_[value] = at;
        }
        for (const int node : order) is_recomputed[node] = is_cheaper_again(node);
        for (const int node : std::views::reverse(order)) make_room_for(node);
    }

    std::vector<bool> is_recomputed;

private:
    void add(int node, Closure& closure, bool follows) const {
        if (!closure.nodes.insert(node).second) return;
        const Node& own = flow_->nodes[node];
        closure.counts += {.instructions = own.effort.instructions};
        closure.work += own.effort.work();
        if (own.expression && own.expression->as<ir::Gather>())
            closure.work += work_per_byte * own.expression->type.bytes();
        for (const int number : own.reads) {
            const Value& value = flow_->values[number];
            if (follows && value.node != absent && is_recomputed[value.node]) {
                add(value.node, closure, follows);
            } else if (closure.leaves.insert(number).second) {
                const Counts cost = cost_of_loading(*flow_, number);
                closure.counts += cost;
                if (cost.inputs > 0 && !value.variable->is_indexed_stream())
                    closure.work += work_per_byte * bytes_of(value);
            }
        }
    }

    [[nodiscard]] Closure closure_of(int node, bool follows) const {
        Closure closure;
        add(node, closure, follows);
        return closure;
    }

    [[nodiscard]] bool is_cheaper_again(int node) const {
        const Node& own = flow_->nodes[node];
        if (own.results.size() != 1 || own.effort.has_loop) return false;
        const int result = own.results[0];
        Closure closure = closure_of(node, true);
        const std::int64_t saving = work_per_byte * moves_per_saved_byte *
                                    std::max(bytes_of(flow_->values[result]), least_saved_bytes);
        const auto lasts = [&](int leaf) {
            return flow_->values[leaf].node == absent || last_reads_[leaf] >= last_reads_[result];
        };
        closure.counts += closure.counts;
        return closure.work < saving && closure.nodes.size() <= most_recomputed_nodes &&
               closure.counts.fits(budget_) && std::ranges::all_of(closure.leaves, lasts);
    }

    /// Its operands are saved after all, if recomputing them is what puts it over the budget.
    void make_room_for(int node) {
        const auto fits = [&](bool follows) {
            Counts counts = closure_of(node, follows).counts;
            return (counts += {.argument_bytes = schedule_bytes + pointer_bytes}).fits(budget_);
        };
        if (is_recomputed[node] || fits(true) || !fits(false)) return;
        for (const int value : flow_->nodes[node].reads) {
            const int producer = flow_->values[value].node;
            if (producer != absent && !flow_->nodes[producer].reads.empty())
                is_recomputed[producer] = false;
        }
    }

    const Dataflow* flow_;
    Counts budget_;
    std::vector<std::size_t> last_reads_; ///< of each value, as places in the order
};

} // namespace

std::int64_t bytes_of(const Value& value) {
    return value.variable->type.bytes() * ir::elements_in(value.variable->dimensions);
}

Counts cost_of_loading(const Dataflow& flow, int value) {
    const int number = flow.values[value].parameter;
    if (number != absent && flow.kernel->parameters[number].role != ir::Role::output)
        return cost_of(flow.kernel->parameters[number]);
    return {.inputs = 1, .argument_bytes = pointer_bytes};
}

std::vector<bool> choose_recomputed(const Dataflow& flow, const Order& order,
                                    const Counts& budget) {
    return Chooser(flow, order, budget).is_recomputed;
}

} // namespace freshet::graph::split
