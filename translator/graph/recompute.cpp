// Readers come first, because how often a node would run follows from how often they do.
#include "graph/recompute.h"

#include "graph/legality.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace freshet::graph {
namespace {

using ir::Role;

constexpr std::size_t most_parts = 32;
/// Of the code that compilers would make of it, by inlining.
constexpr double most_recomputed_operations = 4000;
/// A far read hides this much work behind its latency, and no more.
constexpr double most_work_for_far_reads = 8;

/// A stream that is not known to be larger than this may stay in the cache, where bytes cost less.
constexpr double cache_bytes = 16 << 20;
constexpr double cost_of_cached_byte = 2.75;

/// How a node's outputs are read.
struct Demand {
    double times = 0;   ///< for each element
    double in_step = 0; ///< those of the times that load neighbours side by side
    double copies = 0;  ///< of its code
    bool is_near = true;
    bool is_elsewhere = false;  ///< not all at the position that one sweep visits
    bool could_be_input = true; ///< all at that position after all, though some by a gather
    bool is_forced = true;      ///< by #pragma freshet fuse
    int last_reader = none;     ///< that has a sweep
    std::size_t depth = 0;
};

bool is_spread(const Node& node) { return std::ranges::any_of(node.operands, &Operand::is_spread); }

/// So the kernel that makes a block stores it where it belongs, and runs only once for it.
void spread(Node& flatten, ir::Module& module) {
    ir::Function kernel = ir::spreading_kernel(flatten.view.value());
    flatten.kernel = kernel.name;
    flatten.operands[0].is_spread = true;
    flatten.operands[1].parameter = kernel.parameters[1];
    flatten.extent = flatten.operands[1].extent;
    if (!module.find(kernel.name)) module.add(std::move(kernel));
}

/// Those that keep the values that they were declared with.
void count_iterators(Graph& graph) {
    std::set<int> iterators;
    for (int number = 0; number < std::ssize(graph.program->streams); ++number) {
        const stream::Stream& facts = graph.program->streams[number];
        if (facts.is_iterator && !facts.escapes) iterators.insert(number);
    }
    for (const Node& node : graph.nodes) {
        for (const Operand& each : node.operands) {
            if (each.writes) iterators.erase(graph.streams[each.stream].root);
        }
    }
    for (Node& node : graph.nodes) {
        if (node.kind != Node::Kind::map || node.why_alone) continue;
        for (Operand& each : node.operands)
            each.is_counted = each.reads && iterators.contains(each.stream);
    }
}

class Chooser {
public:
    Chooser(Graph& graph, Costs& costs)
        : graph_(&graph), costs_(&costs), demands_(graph.nodes.size()),
          is_wanted_(graph.nodes.size()) {}

    void decide(int number) {
        Node& node = graph_->nodes[number];
        const Demand demand = demand_for(number, {});
        if (demand.last_reader == none || !(node.view || demand.is_elsewhere)) return;
        Refusal& why = node.why_not_recomputed;
        why = why_not_recomputable(*graph_, number);
        if (!why && is_copied_.contains(number))
            why = {"a later call may overwrite it while a view of it is still needed"};
        if (!why) why = why_too_large(number, demand);
        if (!why && !node.view && !demand.is_forced && !is_wanted_[number])
            why = why_too_costly(number, demand);
        if (!why && node.view && !demand.is_forced) why = why_better_stored(node, demand);
        if (!why) why = protect_operands(number, demand.last_reader);
        if (why && demand.could_be_input && !node.why_alone && !node.collective &&
            node.kind == Node::Kind::map)
            why.edit = Edit::take_as_input;
        node.is_recomputed = !why;
        if (!node.is_recomputed) return;
        demands_[number] = demand;
        for (const int root : roots_of(number)) taken_in_[root] += node.operands.size() - 1;
    }

private:
    [[nodiscard]] KernelCost::Reads reads_by(const Node& reader, const Operand& operand) const {
        if (!reader.view || is_spread(reader)) {
            const auto& all = costs_->of(reader.kernel).reads;
            const auto found = all.find(operand.parameter.bound());
            return found == all.end() ? KernelCost::Reads{} : found->second;
        }
        const auto kind = reader.view->kind;
        const bool is_near = kind == ir::View::Kind::stencil || kind == ir::View::Kind::reshape;
        return {.times = 1, .are_near = is_near, .in_step = is_near ? 1.0 : 0.0};
    }

    /// How many positions the reader has for each of the operand's.
    static double positions_per_element(const Node& reader, const Operand& operand) {
        if (!reader.view || is_spread(reader)) return reader.extent.times(operand.extent);
        const auto size = static_cast<double>(ir::elements_in(reader.view->sizes));
        if (reader.view->kind == ir::View::Kind::group) return 1 / size;
        return reader.view->kind == ir::View::Kind::flatten ? size : 1;
    }

    /// `assumed` are taken to be recomputed already.
    Demand demand_for(int number, const std::map<int, Demand>& assumed) {
        Demand demand;
        for (const int consumer : consumers_of(number)) {
            const Node& reader = graph_->nodes[consumer];
            const bool has_sweep = !reader.is_recomputed && !assumed.contains(consumer);
            Demand outer{.times = 1, .in_step = 1, .copies = 1, .last_reader = consumer};
            if (!has_sweep)
                outer = reader.is_recomputed ? demands_[consumer] : assumed.at(consumer);
            if (has_sweep && reader.view && reader.view->makes_blocks())
                outer.times = outer.in_step =
                    static_cast<double>(ir::elements_in(reader.view->sizes));
            for (const Operand& operand : reader.operands) {
                if (!operand.reads || operand.producer != number) continue;
                const KernelCost::Reads reads = reads_by(reader, operand);
                demand.times += outer.times * reads.times * positions_per_element(reader, operand);
                demand.in_step +=
                    outer.in_step * reads.in_step * positions_per_element(reader, operand);
                demand.copies += outer.copies * std::min(reads.times, 32.0);
                // Views read each element a known number of times, however far away.
                demand.is_near = demand.is_near && outer.is_near && (reads.are_near || reader.view);
                demand.could_be_input = demand.could_be_input && has_sweep && !reader.view &&
                                        reads.are_own && operand.extent.is_same(reader.extent);
                demand.is_elsewhere = demand.is_elsewhere || !has_sweep ||
                                      operand.role() == Role::gather ||
                                      reader.extent.differs(operand.extent);
            }
            const int block = graph_->nodes[number].fused_block;
            demand.is_forced = demand.is_forced && block != none && reader.fused_block == block;
            demand.last_reader = std::max(demand.last_reader, outer.last_reader);
            demand.depth = std::max(demand.depth, outer.depth + 1);
        }
        return demand;
    }

    [[nodiscard]] std::set<int> consumers_of(int number) const {
        std::set<int> all;
        for (const Operand& output : graph_->nodes[number].operands)
            all.insert(output.consumers.begin(), output.consumers.end());
        return all;
    }

    const std::set<int>& roots_of(int number) {
        std::set<int>& roots = roots_[number];
        if (!roots.empty()) return roots;
        for (const int consumer : consumers_of(number)) {
            if (!graph_->nodes[consumer].is_recomputed) roots.insert(consumer);
            if (graph_->nodes[consumer].is_recomputed)
                roots.insert(roots_[consumer].begin(), roots_[consumer].end());
        }
        return roots;
    }

    Refusal why_too_large(int number, const Demand& demand) {
        const Node& node = graph_->nodes[number];
        if (demand.last_reader - number > longest_wait)
            return {fmt::format("more than {} calls come before its last reader", longest_wait),
                    Edit::bring_closer};
        const bool has_room = std::ranges::all_of(roots_of(number), [&](int root) {
            return taken_in_[root] + node.operands.size() <= most_arguments;
        });
        const double size = demand.copies * (node.view ? 1 : costs_->of(node.kernel).size);
        if (has_room && demand.depth <= most_parts && size <= most_recomputed_operations) return {};
        return {"the kernel that computed it again would be too large"};
    }

    /// What would read a row of a transpose reads a column of its source, a lane at a time.
    [[nodiscard]] Refusal why_better_stored(const Node& node, const Demand& demand) const {
        if (node.view.value().kind != ir::View::Kind::transpose) return {};
        const Operand& output = node.first(Role::output);
        const double extra =
            ((analysis::cost_of_far_read - 1) * demand.in_step) - analysis::cost_of_far_read;
        if (extra <= cost_of_byte * 2 * output.bytes()) return {};
        return {
            fmt::format("the rows of {} are read many times, and are columns until it is stored",
                        graph_->text(output.stream)),
            Edit::insist};
    }

    /// The work of one element, with its loads.
    double work_of(const Node& node) {
        const KernelCost& cost = costs_->of(node.kernel);
        double work = cost.work;
        for (const Operand& operand : node.operands) {
            if (operand.role() != Role::input) continue;
            const ir::Type& type = operand.parameter.variable->type;
            work += reads_by(node, operand).times * (type.is_block() ? 1 : (type.bytes() + 3) / 4);
        }
        return work * (cost.is_scalar ? scalar_slowdown : 1);
    }

    /// The maps that would have fused into a node go with it, or nothing would be saved.
    Refusal why_too_costly(int number, const Demand& demand) {
        std::map<int, Demand> unit{{number, demand}};
        double extra = 0;
        double work = 0;
        double saved = 0;
        std::set<int> streams_read;
        bool may_resize = false;
        for (const Operand& output : graph_->nodes[number].operands)
            saved += output.consumers.empty() ? 0 : 2 * output.bytes();
        for (auto member = unit.rbegin(); member != unit.rend(); ++member) {
            const Node& node = graph_->nodes[member->first];
            const double own = work_of(node);
            work += own;
            extra += own * (member->second.times - 1);
            for (const Operand& input : node.operands) {
                if (!input.reads) continue;
                may_resize |= input.role() == Role::input && !input.extent.is_same(node.extent);
                const bool would_fuse = input.role() == Role::input && input.producer != none &&
                                        !graph_->nodes[input.producer].view &&
                                        graph_->nodes[input.producer].kind == Node::Kind::map &&
                                        !node.extent.differs(input.extent);
                if (would_fuse && joins(input.producer, unit)) {
                    unit.try_emplace(input.producer, demand_for(input.producer, unit));
                } else if (streams_read.insert(input.stream).second && would_fuse) {
                    saved -= input.bytes();
                }
            }
        }
        const std::string& name = graph_->text(graph_->nodes[number].first(Role::output).stream);
        if (!demand.is_near && (work > most_work_for_far_reads || streams_read.size() > 1))
            return {
                fmt::format("{} is read anywhere, and costs more to compute than to load", name),
                Edit::insist};
        // Its divisions would keep the loads from overlapping.
        if (!demand.is_near && may_resize)
            return {
                fmt::format("{} is read anywhere, and may not have the shape of its input", name),
                Edit::match_input};
        // Far reads run one at a time, and may be many more than the elements.
        if (!demand.is_near) extra = std::max(extra, (work - 1) * demand.times);
        const bool is_large =
            graph_->nodes[number].extent.count().value_or(0) * saved >= cache_bytes;
        if (extra > (is_large ? cost_of_byte : cost_of_cached_byte) * saved) {
            return {fmt::format("computing {} at each read would add {:.0f} operations an element "
                                "to save {:.0f} bytes",
                                name, extra, std::max(saved, 0.0)),
                    Edit::insist};
        }
        for (const auto& member : unit) is_wanted_[member.first] = true;
        return {};
    }

    [[nodiscard]] bool joins(int producer, const std::map<int, Demand>& unit) const {
        return unit.size() < most_parts && !why_not_recomputable(*graph_, producer) &&
               std::ranges::all_of(
                   consumers_of(producer),
                   [&](int consumer) {
                       return unit.contains(consumer) || graph_->nodes[consumer].is_recomputed;
                   });
    }

    /// What a node reads must last until its last reader, if need be as a copy.
    Refusal protect_operands(int number, int last_reader) {
        std::map<Operand*, std::set<int>> threats;
        Node& node = graph_->nodes[number];
        for (int between = number + 1; between < last_reader; ++between) {
            const Node& other = graph_->nodes[between];
            for (const Operand& written : other.operands) {
                if (!written.writes || other.is_recomputed) continue;
                for (Operand& read : node.operands) {
                    if (!read.reads || !graph_->may_overlap(read.stream, written.stream)) continue;
                    if (!can_guard(node, read, written)) {
                        return {fmt::format("{} on line {} may write {} before it is needed",
                                            other.name, other.line, graph_->text(read.stream)),
                                Edit::write_elsewhere};
                    }
                    threats[&read].insert(graph_->streams[written.stream].root);
                }
            }
        }
        for (auto& [read, streams] : threats) {
            read->threats = {streams.begin(), streams.end()};
            Stream copy = graph_->streams[read->stream];
            copy.is_named = false;
            read->stream = static_cast<int>(graph_->streams.size());
            graph_->streams.push_back(std::move(copy));
            if (read->producer != none) is_copied_.insert(read->producer);
        }
        return {};
    }

    /// Only a view is worth a copy that is certain to be made.
    [[nodiscard]] bool can_guard(const Node& node, const Operand& read,
                                 const Operand& written) const {
        const int root = graph_->streams[written.stream].root;
        const bool is_in_scope = root != none && graph_->streams[root].declared_at < node.position;
        // A copy would not keep apart the errors that stick to the stream later.
        const bool may_copy = node.view && !graph_->errors_stick;
        return is_in_scope && read.parameter.sizes.empty() &&
               graph_->streams[read.stream].root != none &&
               (may_copy || !graph_->have_one_root(read.stream, written.stream));
    }

    Graph* graph_;
    Costs* costs_;
    std::vector<Demand> demands_;
    std::vector<bool> is_wanted_;
    std::map<int, std::set<int>> roots_;
    std::map<int, std::size_t> taken_in_; ///< operands, by the node with the sweep
    std::set<int> is_copied_;
};

} // namespace

void choose_recomputed(Graph& graph, ir::Module& module, Costs& costs) {
    count_iterators(graph);
    Chooser chooser(graph, costs);
    for (int number = static_cast<int>(graph.nodes.size()) - 1; number >= 0; --number) {
        chooser.decide(number);
        Node& node = graph.nodes[number];
        if (!node.is_recomputed && node.view && node.view->kind == ir::View::Kind::flatten)
            spread(node, module);
    }
}

} // namespace freshet::graph
