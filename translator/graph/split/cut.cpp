#include "graph/split/cut.h"

#include "graph/split/recompute.h"
#include "graph/split/write_pass.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace freshet::graph::split {
namespace {

// What a pass costs each element before it does anything, as bytes moved.
constexpr std::int64_t pass_bytes = 32;
// A cut within a statement is harder to read, so it counts as a little dearer.
constexpr std::int64_t part_bytes = 3;
// How many nodes to try beyond the last place where a pass could end.
constexpr std::size_t lookahead = 512;

/// The nodes that are computed once, and when each value is needed for the last time.
struct Sequence {
    Sequence(const Dataflow& flow, const Order& order, const Counts& budget)
        : is_recomputed(choose_recomputed(flow, order, budget)), last_needs(flow.values.size()) {
        std::ranges::copy_if(order, std::back_inserter(nodes),
                             [&](int node) { return !is_recomputed[node]; });
        std::size_t place = nodes.size();
        for (const int node : std::views::reverse(order)) {
            const Node& own = flow.nodes[node];
            const std::size_t when = is_recomputed[node] ? last_needs[own.results[0]] : --place;
            for (const int value : own.reads) last_needs[value] = std::max(last_needs[value], when);
        }
        expiring.resize(nodes.size());
        for (int value = 0; value < std::ssize(flow.values); ++value) {
            if (last_needs[value] > 0) expiring[last_needs[value]].push_back(value);
        }
    }

    std::vector<bool> is_recomputed;
    std::vector<int> nodes;
    std::vector<std::size_t> last_needs;    ///< by value, as places in `nodes`
    std::vector<std::vector<int>> expiring; ///< by place
};

/// A place where a pass could end.
struct Ending {
    std::size_t end;   ///< in the sequence
    std::size_t nodes; ///< how many the pass then has
    Counts counts;     ///< but for its registers, and without what it saves
    std::int64_t progress = 0;
    std::int64_t saved_bytes = 0;
    std::int64_t saved_parts = 0; ///< values that are no variable's
    std::int64_t work = 0;
};

Counts with_outputs(Counts counts, std::int64_t outputs) {
    return counts += {.outputs = outputs, .argument_bytes = outputs * pointer_bytes};
}

/// A pass that grows node by node.
class Draft {
public:
    Draft(const Dataflow& flow, const Sequence& sequence, const Shelf& shelf, std::size_t first)
        : ending{first, 0, {.argument_bytes = schedule_bytes}}, flow_(&flow), sequence_(&sequence),
          shelf_(&shelf) {}

    void grow(const Counts& closing) {
        const std::size_t place = ending.end++;
        const int node = sequence_->nodes[place];
        const Node& own = flow_->nodes[node];
        add(node);
        ending.nodes = nodes.size();
        ending.progress += own.effort.instructions + 1;
        ending.counts = with_outputs(ending.counts, std::ssize(own.stores));
        if (node == flow_->closing) ending.counts += closing;
        for (const int value : own.results) {
            if (sequence_->last_needs[value] > place) count_saved(value, 1);
        }
        for (const int value : sequence_->expiring[place]) {
            const int producer = flow_->values[value].node;
            if (held_.contains(producer) && !sequence_->is_recomputed[producer])
                count_saved(value, -1);
        }
    }

    /// If it ended here and packed what it saves.
    [[nodiscard]] Counts counts() const {
        std::int64_t streams = 0;
        for (const auto& [lane, values] : saved_) {
            streams += lane == ir::Scalar::none ? values : (values + most_lanes - 1) / most_lanes;
        }
        return with_outputs(ending.counts, streams);
    }

    std::vector<int> nodes;
    Ending ending;

private:
    void add(int node) {
        if (!held_.insert(node).second) return;
        const Node& own = flow_->nodes[node];
        for (const int value : own.reads) need(value);
        nodes.push_back(node);
        ending.counts += {.instructions = own.effort.instructions};
        ending.work += own.effort.work();
    }

    void need(int value) {
        const int producer = flow_->values[value].node;
        if (held_.contains(producer)) return;
        if (producer != absent && sequence_->is_recomputed[producer]) return add(producer);
        const int stream = shelf_->stream_of(value);
        if (!loaded_.insert(stream == absent ? value : shelf_->streams()[stream].values[0]).second)
            return;
        const Counts cost = cost_of_loading(*flow_, value);
        ending.counts += cost;
        ending.work += cost.inputs * work_per_byte *
                       (stream == absent ? flow_->values[value].variable->type.bytes()
                                         : shelf_->streams()[stream].type.bytes());
    }

    void count_saved(int value, int change) {
        saved_[lane_type(flow_->values[value])] += change;
        ending.saved_parts += flow_->values[value].is_named ? 0 : change;
        ending.saved_bytes += change * bytes_of(flow_->values[value]);
    }

    const Dataflow* flow_;
    const Sequence* sequence_;
    const Shelf* shelf_;
    std::unordered_set<int> held_;
    std::unordered_set<int> loaded_;
    std::map<ir::Scalar, std::int64_t> saved_; ///< how many values, by lane type
};

class Cutter {
public:
    Cutter(const Dataflow& flow, const Order& order, const Limits& limits, Gauge& gauge)
        : result{Shelf(flow)}, flow_(&flow), limits_(limits), gauge_(&gauge),
          sequence_(flow, order, limits.budget) {
        while (first_ < sequence_.nodes.size()) {
            if (add_pass(limits.budget, false)) continue;
            const int obstacle = sequence_.nodes[first_];
            add_pass(room_for_first(), true);
            result.pieces.back().obstacle = obstacle;
        }
    }

    Cutting result;

private:
    [[nodiscard]] Draft empty_draft() const { return {*flow_, sequence_, result.shelf, first_}; }

    /// Writes the pass, and makes room on the shelf for what it saves.
    Cutting::Piece piece(const Draft& draft, const Ending& ending) {
        const std::span<const int> nodes = std::span(draft.nodes).first(ending.nodes);
        std::vector<int> saved;
        for (std::size_t place = first_; place < ending.end; ++place) {
            std::ranges::copy_if(
                flow_->nodes[sequence_.nodes[place]].results, std::back_inserter(saved),
                [&](int value) { return sequence_.last_needs[value] >= ending.end; });
        }
        std::ranges::stable_sort(saved, {}, [&](int value) { return sequence_.last_needs[value]; });
        const Counts excess = with_outputs(ending.counts, std::ssize(saved)).beyond(limits_.budget);
        result.shelf.add(saved, excess.outputs > 0 || excess.argument_bytes > 0);

        Cutting::Piece made{{nodes.begin(), nodes.end()},
                            write_pass(*flow_, nodes, result.shelf, limits_.first_saved),
                            {}};
        made.counts = gauge_->counts(made.function);
        if (nodes.back() == flow_->closing) made.counts += limits_.closing;
        return made;
    }

    /// A draft knows nothing of registers, conversions or padding.
    Counts exact_counts(const Draft& draft, const Ending& ending) {
        const std::size_t streams = result.shelf.streams().size();
        const Counts counts = piece(draft, ending).counts;
        result.shelf.keep(streams);
        return counts;
    }

    /// The budget, raised to what the next node needs alone.
    Counts room_for_first() {
        Draft draft = empty_draft();
        draft.grow(limits_.closing);
        Counts room = limits_.budget;
        room += draft.counts().beyond(room);
        room += exact_counts(draft, draft.ending).beyond(room);
        // What is too large for the registers would not fit in the next pass's either.
        if (room.registers > limits_.budget.registers) room.registers = unlimited;
        return room;
    }

    std::vector<Ending> find_endings(Draft& draft, const Counts& budget) {
        std::vector<Ending> endings;
        while (draft.ending.end < sequence_.nodes.size()) {
            draft.grow(limits_.closing);
            if (!draft.ending.counts.fits(budget)) break;
            if (draft.counts().fits(budget)) endings.push_back(draft.ending);
            if (draft.ending.end > (endings.empty() ? first_ : endings.back().end) + lookahead)
                break;
            // Counting registers only as the pass doubles keeps the time linear.
            const bool counts_registers =
                budget.registers < unlimited && std::has_single_bit(draft.ending.end - first_);
            if (counts_registers && exact_counts(draft, draft.ending).registers > budget.registers)
                break;
        }
        return endings;
    }

    /// Among those in the last quarter, the one that moves the least for what it gets done.
    [[nodiscard]] Ending cheapest(const std::vector<Ending>& endings) const {
        const auto price = [](const Ending& each) {
            return static_cast<double>(pass_bytes + moves_per_saved_byte * each.saved_bytes +
                                       part_bytes * each.saved_parts) /
                   static_cast<double>(each.progress);
        };
        Ending best = endings.back();
        if (best.end == sequence_.nodes.size()) return best;
        for (const Ending& each : endings) {
            if (4 * each.progress >= 3 * endings.back().progress && price(each) < price(best))
                best = each;
        }
        return best;
    }

    /// Gives whether any fits. `first_fits` says that the next node is known to, alone.
    bool add_pass(const Counts& budget, bool first_fits) {
        Draft draft = empty_draft();
        std::vector<Ending> endings = find_endings(draft, budget);
        const auto fits = [&](const Ending& each) {
            return exact_counts(draft, each).fits(budget);
        };
        if (!endings.empty() && !fits(endings.back())) {
            // Counts nearly always grow with the pass. Even if not, the last that is left has fit.
            std::size_t kept = first_fits ? 1 : 0;
            for (std::size_t over = endings.size() - 1; kept < over;) {
                const std::size_t middle = (kept + over) / 2;
                fits(endings[middle]) ? kept = middle + 1 : over = middle;
            }
            endings.erase(endings.begin() + static_cast<std::ptrdiff_t>(kept), endings.end());
        }
        if (endings.empty()) return false;
        Ending chosen = cheapest(endings);
        if (chosen.end != endings.back().end && !fits(chosen)) chosen = endings.back();
        result.pieces.push_back(piece(draft, chosen));
        result.cost += chosen.work + work_per_byte * (pass_bytes + (moves_per_saved_byte - 1) *
                                                                       chosen.saved_bytes);
        first_ = chosen.end;
        return true;
    }

    const Dataflow* flow_;
    Limits limits_;
    Gauge* gauge_;
    Sequence sequence_;
    std::size_t first_ = 0; ///< in the sequence, of the nodes that no pass has yet
};

} // namespace

Cutting cut(const Dataflow& flow, const Order& order, const Limits& limits, Gauge& gauge) {
    return Cutter(flow, order, limits, gauge).result;
}

} // namespace freshet::graph::split
