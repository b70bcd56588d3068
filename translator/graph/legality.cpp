#include "graph/legality.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace freshet::graph {
namespace {

using ir::Role;

/// This file throws the Verdict that refuses.
template <typename... Arguments>
[[noreturn]] void refuse(Edit edit, fmt::format_string<Arguments...> text,
                         Arguments&&... arguments) {
    throw Verdict{{fmt::format(text, std::forward<Arguments>(arguments)...), edit}};
}

/// The shapes that must all be the one that is swept.
class Shapes {
public:
    Shapes(const Graph& graph, std::vector<Condition>& conditions)
        : graph_(&graph), conditions_(&conditions) {}

    void add(const Operand& operand, int shaper = none) {
        const Extent& extent = shaper == none ? operand.extent : graph_->nodes[shaper].extent;
        for (const Member& other : members_) {
            if (extent.is_same(*other.extent)) return;
            if (extent.differs(*other.extent))
                refuse(Edit::nothing, "{} and {} differ in shape", name(*other.operand),
                       name(operand));
        }
        if (!members_.empty()) {
            conditions_->push_back({Condition::Kind::same_shape, members_[0].operand, &operand,
                                    members_[0].shaper, shaper});
        }
        members_.push_back({&operand, shaper, &extent});
    }

    void require_elements() {
        const Member& first = members_[0];
        conditions_->push_back(
            {Condition::Kind::not_empty, first.operand, first.operand, first.shaper, first.shaper});
    }

private:
    struct Member {
        const Operand* operand;
        int shaper;
        const Extent* extent;
    };

    [[nodiscard]] std::string name(const Operand& operand) const {
        return operand.stream == none ? "a variable" : graph_->name(operand.stream);
    }

    const Graph* graph_;
    std::vector<Condition>* conditions_;
    std::vector<Member> members_;
};

class Judge {
public:
    Judge(const Graph& graph, const std::vector<int>& nodes)
        : graph_(&graph), last_(std::ranges::max(nodes)), swept_(graph, verdict.conditions),
          results_(graph, verdict.conditions) {
        verdict.on_results = count_on_results(nodes);
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            if (at == nodes.size() - verdict.on_results) begin_results();
            add(nodes[at]);
        }
    }

    Verdict verdict;

private:
    /// If a map takes a result, all that follows the reductions works on results.
    [[nodiscard]] std::size_t count_on_results(const std::vector<int>& nodes) const {
        std::set<int> targets;
        std::size_t start = 0;
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            const Node& node = graph_->nodes[nodes[at]];
            for (const Operand& each : node.operands) {
                if (each.role() == Role::input && targets.contains(each.stream))
                    return nodes.size() - start;
            }
            if (node.kind != Node::Kind::reduce) continue;
            targets.insert(node.first(Role::accumulator).stream);
            start = at + 1;
        }
        return 0;
    }

    void add(int number) {
        const Node& node = graph_->nodes[number];
        if (node.why_alone) throw Verdict{node.why_alone};
        if (collective_ != none && graph_->nodes[collective_].has(Role::destination))
            return add_after_destination(number);
        if (node.collective || (node.kind == Node::Kind::reduce && collective_ != none))
            take_as_only_collective(number);
        if (is_on_results_ && node.view)
            refuse(Edit::nothing, "{} needs a finished reduction", node.name);
        if (is_on_results_ && node.kind == Node::Kind::reduce)
            refuse(Edit::nothing, "{} on line {} comes after a reduction's result is used",
                   node.name, node.line);
        for (const bool writing : {false, true}) {
            for (const Operand& access : node.operands) {
                if (access.stream != none && access.writes == writing) add_access(number, access);
            }
        }
        if (node.collective && !node.has(Role::output)) swept_.add(*shape_givers(node)[0], number);
        if (node.kind != Node::Kind::reduce) return;
        const Operand& input = node.first(Role::input);
        if (!is_written(input.stream)) swept_.add(input);
        add_reduction(number);
    }

    void take_as_only_collective(int number) {
        const int other = collective_ != none ? collective_ : last_reduction_;
        if (other != none) {
            refuse(Edit::nothing, "{} and {} each need a schedule of their own",
                   graph_->nodes[other].name, graph_->nodes[number].name);
        }
        collective_ = number;
    }

    /// Only a reduction of all that a filter keeps can follow.
    void add_after_destination(int number) {
        const Node& writer = graph_->nodes[collective_];
        const Node& node = graph_->nodes[number];
        const Operand& kept = writer.first(Role::destination);
        const std::string& name = graph_->text(kept.stream);
        const bool reduces_it = writer.is(ir::Collective::Kind::filter) &&
                                node.kind == Node::Kind::reduce &&
                                node.first(Role::input).stream == kept.stream;
        if (!reduces_it || node.first(Role::input).producer != collective_) {
            throw Verdict{
                .refusal = {fmt::format(
                    "{} stores {} at other positions than it visits, so it ends its sweep",
                    writer.name, name)},
                .needs_one_run = reduces_it};
        }
        if (kept.is_observed || kept.consumers.size() > 1)
            refuse(Edit::nothing, "{} is needed by more than {}, so it must be stored", name,
                   node.name);
        const int rank = graph_->streams[kept.stream].facts.shape.rank();
        if (rank > 1)
            refuse(Edit::push_to_one_row, "{} has rows, the last of which is padded", name);
        if (rank == 0) {
            verdict.conditions.push_back(
                {Condition::Kind::one_row, &kept, shape_givers(writer)[0], none, collective_});
        }
        const Operand& target = node.first(Role::accumulator);
        if (target.extent.count().value_or(1) != 1)
            refuse(Edit::nothing, "{} has several results, which need positions in {}", node.name,
                   name);
        if (target.stream != none)
            verdict.conditions.push_back({Condition::Kind::single, &target, &target});
        for (const Operand& access : node.operands) {
            if (access.stream != none && access.role() != Role::input) add_access(number, access);
        }
        add_reduction(number);
    }

    void begin_results() {
        for (const Operand* target : targets_) {
            if (target->stream == none || !graph_->streams[target->stream].is_named)
                refuse(Edit::nothing,
                       "only reductions into named streams can share a sweep with a later map");
            for (const Operand* earlier : written_) keep_apart(*target, *earlier);
        }
        // An empty input would leave the targets as they were, for the map to read.
        swept_.require_elements();
        finished_.insert(finished_.end(), written_.begin(), written_.end());
        written_ = targets_;
        is_on_results_ = true;
        targets_.clear();
        loaded_.clear();
    }

    void add_reduction(int number) {
        const Node& node = graph_->nodes[number];
        last_reduction_ = number;
        // Its result comes when the sweep is over.
        for (int later = number + 1; later <= last_; ++later) {
            const Node& next = graph_->nodes[later];
            const bool is_argument = node.target.may_meet(next.own_uses);
            if (!is_argument && !node.target.may_meet(next.uses)) continue;
            const Edit edit = is_argument ? Edit::nothing : Edit::use_result_later;
            for (const auto& [variable, printer] : next.uses.printers) {
                if (node.target.variables.contains(variable))
                    refuse(edit, "{} waits for the result of {}", printer, node.name);
            }
            refuse(edit, "the host code up to line {} may need the result of {}", next.line,
                   node.name);
        }
        targets_.push_back(&node.first(Role::accumulator));
        results_.add(*targets_.back());
        for (const Operand& each : node.operands) {
            if (each.role() == Role::gather) read_by_every_pass_.push_back(&each);
        }
    }

    [[nodiscard]] bool is_written(int stream) const {
        return std::ranges::count(written_, stream, &Operand::stream) > 0;
    }

    [[nodiscard]] int shaper_of(const Operand& read) const {
        const bool is_given =
            graph_->is_fed(read) && graph_->shaping(read.stream) != Shaping::fixed;
        return is_given ? read.producer : none;
    }

    void add_access(int number, const Operand& access) {
        const int stream = access.stream;
        for (const Operand* target : targets_) keep_apart(access, *target);
        for (const Operand* earlier : finished_) keep_apart(access, *earlier);
        if (access.role() == Role::accumulator) {
            // It is written only when the sweep is over, but must have its shape by then.
            for (const Operand* earlier : written_) {
                if (graph_->shaping(earlier->stream) != Shaping::fixed &&
                    graph_->shaping(stream) != Shaping::fixed)
                    keep_apart(access, *earlier);
            }
            return;
        }
        if (access.role() == Role::gather && is_written(stream)) refuse_gather(access);
        for (const Operand* earlier : written_) {
            if (earlier->stream != stream) keep_apart(access, *earlier);
        }
        if (access.role() == Role::destination) {
            if (is_written(stream)) keep_apart(access, access);
            return;
        }
        if (access.reads && access.role() != Role::gather && !is_written(stream))
            loaded_.try_emplace(stream, &access);
        if (!access.writes) return;

        for (const Operand* gather : read_by_every_pass_) keep_apart(access, *gather);
        Shapes& shapes = is_on_results_ ? results_ : swept_;
        if (access.is_spread) {
            if (is_written(stream)) keep_apart(access, access);
            const Operand& blocks = graph_->nodes[number].first(Role::input);
            if (!is_written(blocks.stream)) shapes.add(blocks, shaper_of(blocks));
            finished_.push_back(&access);
            return;
        }
        const bool is_fixed = graph_->shaping(stream) == Shaping::fixed;
        shapes.add(access, is_fixed ? none : number);
        // One binding loads and stores it, so its shape must not change.
        if (!is_fixed && loaded_.contains(stream)) shapes.add(*loaded_.at(stream));
        if (!is_written(stream)) written_.push_back(&access);
    }

    [[noreturn]] void refuse_gather(const Operand& access) const {
        const Refusal why =
            access.producer == none ? Refusal{} : graph_->nodes[access.producer].why_not_recomputed;
        throw Verdict{
            .refusal = {fmt::format("{} gathers from {}, which must be finished first{}",
                                    graph_->nodes[access.argument.call].name,
                                    graph_->name(access.stream), why ? ": " + why.cause : ""),
                        why.edit},
            .needs_one_run = !graph_->streams[access.stream].facts.escapes};
    }

    void keep_apart(const Operand& later, const Operand& earlier) {
        const int a = earlier.stream;
        const int b = later.stream;
        if (a == none || !graph_->may_overlap(a, b)) return;
        if (a == b) {
            refuse(Edit::nothing, "{} on line {} needs {} at another stage of the sweep",
                   graph_->nodes[later.argument.call].name, graph_->nodes[later.argument.call].line,
                   graph_->text(a));
        }
        if (graph_->have_one_root(a, b)) {
            refuse(Edit::nothing, "{} and {} may hold the same elements at different positions",
                   graph_->text(a), graph_->text(b));
        }
        if (!apart_.insert(std::minmax(a, b)).second) return;
        verdict.conditions.push_back({Condition::Kind::apart, &earlier, &later});
    }

    const Graph* graph_;
    int last_;
    int collective_ = none;
    int last_reduction_ = none;
    bool is_on_results_ = false;
    Shapes swept_;
    Shapes results_;
    /// Their elements stay in registers until the end of this stage.
    std::vector<const Operand*> written_;
    std::vector<const Operand*> finished_; ///< written elsewhere than the stage looks
    std::vector<const Operand*> targets_;
    std::vector<const Operand*> read_by_every_pass_;
    std::map<int, const Operand*> loaded_;
    std::set<std::pair<int, int>> apart_;
};

} // namespace

Verdict may_fuse(const Graph& graph, const std::vector<int>& nodes) {
    try {
        return Judge(graph, nodes).verdict;
    } catch (const Verdict& refused) {
        return refused;
    }
}

Refusal why_not_after(const Graph& graph, int moved, int passed) {
    const Node& between = graph.nodes[passed];
    if (graph.nodes[moved].target.may_meet(between.target)) {
        return {fmt::format("{} on line {} comes between them and may have the same target",
                            between.name, between.line)};
    }
    for (const Operand& own : graph.nodes[moved].operands) {
        for (const Operand& other : between.operands) {
            if (own.stream == none || other.stream == none) continue;
            if (between.is_recomputed && other.threats.empty()) continue;
            if (!(own.writes || other.writes) || !graph.may_overlap(own.stream, other.stream))
                continue;
            return {fmt::format("{} on line {} comes between them and {}{} {}", between.name,
                                between.line,
                                graph.have_one_root(own.stream, other.stream) ? "" : "possibly ",
                                other.writes ? "writes" : "reads", graph.text(own.stream))};
        }
    }
    return {};
}

Refusal why_not_recomputable(const Graph& graph, int node) {
    const Node& own = graph.nodes[node];
    if (own.why_alone) return own.why_alone;
    if (own.kind == Node::Kind::reduce) return {own.name + " is a reduction"};
    if (own.collective) return {"each result of " + own.name + " depends on many elements"};
    for (const Operand& output : own.operands) {
        if (!output.writes) continue;
        const std::string& name = graph.text(output.stream);
        if (output.is_observed) {
            const Stream& stream = graph.streams[output.stream];
            const std::string& why = stream.facts.why_escapes;
            const bool is_outside =
                stream.is_named && stream.facts.home != stream::Stream::Home::local;
            return {fmt::format("{} is stored because {}", name,
                                why.empty() ? "it may be read outside this run" : why),
                    is_outside ? Edit::make_private : Edit::nothing};
        }
        if (output.reads)
            return {fmt::format("{} may keep old values of {}", own.name, name),
                    Edit::assign_always};
        for (const int consumer : output.consumers) {
            const Node& reader = graph.nodes[consumer];
            if (reader.why_alone) return reader.why_alone;
            const bool updates = std::ranges::any_of(reader.operands, [&](const Operand& each) {
                return each.stream == output.stream && each.reads && each.writes;
            });
            if (updates || reader.kind == Node::Kind::reduce) {
                return {fmt::format("{} on line {} {} {}", reader.name, reader.line,
                                    updates ? "updates" : "reduces with", name)};
            }
        }
    }
    return {};
}

} // namespace freshet::graph
