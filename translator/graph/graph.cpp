#include "graph/graph.h"

#include "analysis/effort.h"
#include "graph/failures.h"
#include "ir/build.h"
#include "support/limits.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Role;
using Kind = stream::Argument::Kind;

std::optional<Literal> literal_of(const stream::Argument& argument, const ir::Type& type) {
    const auto& number = argument.number;
    if (!number || (type.is_vector() && !number->is_held)) return {};
    const ir::Expr value = number->as(type);
    return value ? std::optional(Literal{value, number->text, number->is_held}) : std::nullopt;
}

Refusal why_alone(const ir::Function& kernel, analysis::Meter& meter) {
    if (kernel.is_external) return {kernel.name + " is defined in another file", Edit::define_here};
    if (meter.of(kernel.name).local_bytes > limits::copied_local_bytes)
        return {kernel.name + " has large local arrays", Edit::shrink_locals};
    if (kernel.group_size > 0) return {kernel.name + " runs in groups of threads"};
    if (kernel.collective && kernel.collective->kind == ir::Collective::Kind::sort)
        return {"streamSort makes several passes over its keys"};
    const auto gives_shape = [](const ir::Parameter& each) {
        return each.is_declared() && (each.role == Role::input || each.role == Role::output);
    };
    if (kernel.collective && std::ranges::none_of(kernel.parameters, gives_shape))
        return {kernel.name + " has no input"};
    if (!kernel.scatters()) return {};
    const bool pushes = std::ranges::any_of(kernel.parameters, &ir::Parameter::is_pushed);
    return {kernel.name + (pushes
                               ? " may push or scatter several values for an element"
                               : " scatters, so its results have other positions than its inputs")};
}

class Builder {
public:
    Builder(const stream::Program& program, const ir::Module& module, const Runs& runs)
        : graph{&program}, is_for_mpi_(module.is_for_mpi), meter_(module),
          lives_(program.streams.size()) {
        for (const stream::Stream& stream : program.streams) {
            const int number = static_cast<int>(graph.streams.size());
            graph.streams.push_back({stream, number, true, stream.name, runs.declarations[number]});
            lives_[number].last_exposed_read = runs.last_host_reads[number];
            lives_[number].is_written = stream.is_filled_by_host;
        }
        stream::for_each<stream::Call>(
            program, [&](const stream::Call& call) { graph.host_calls.push_back(&call); });
    }

    void add(const Step& step, const ir::Function& kernel) {
        const stream::Apply& call = *step.call;
        const int number = static_cast<int>(graph.nodes.size());
        Node node{step,
                  kernel.is_reduction() ? Node::Kind::reduce : Node::Kind::map,
                  kernel.name,
                  call.name,
                  call.line,
                  call.view,
                  kernel.collective};
        if (!node.starts_run) node.separator = why_shapes_are_due(call);
        node.starts_run = node.starts_run || node.separator;
        if (node.starts_run) {
            writers_.clear();
            reshaped_.clear();
            shared_.clear();
            reshaped_through_others_.clear();
        }
        if (node.view) {
            // The stream IR knows a struct only by its name.
            const ir::Type& result = kernel.parameters[0].variable->type;
            node.view->element = node.view->makes_blocks() ? without_block(result) : result;
        }
        node.why_alone = why_alone(kernel, meter_);
        node.fused_block = call.nesting.fused_block;
        if (is_for_mpi_ && node.collective && node.collective->is_built_in()) {
            node.why_alone = {"with --mpi, " + node.name + " passes its operands between ranks"};
            node.fused_block = none;
        }
        for (int which = 0; which < std::ssize(call.arguments); ++which) {
            const stream::Argument& argument = call.arguments[which];
            node.operands.push_back(operand(step, {number, which}, kernel.parameters[which]));
            const bool is_target = kernel.parameters[which].role == Role::accumulator;
            node.own_uses.add(is_target ? argument.in_subscripts : argument.mentions);
            if (is_target && argument.stream == none) node.target = argument.mentions;
        }
        // All reading comes before any writing.
        for (Operand& each : node.operands) {
            if (!each.reads) continue;
            const int producer = note_read(each.stream, number, step.position);
            // A reduction keeps its target if it has no elements, but never works on it.
            if (each.role() != Role::accumulator) each.producer = producer;
        }
        node.extent = swept_by(node, number);
        if (node.fused_block != none) {
            // Samples can be wrong, and here a refusal would be an error.
            node.extent.samples.reset();
            for (Operand& each : node.operands) each.extent.samples.reset();
        }
        graph.nodes.push_back(std::move(node));
        forget_shared_shapes(number);
        for (Operand& each : graph.nodes.back().operands) {
            if (each.writes && graph.streams[each.stream].root != none) note_write(each);
        }
    }

    void find_observed() {
        for (Node& node : graph.nodes) {
            for (Operand& each : node.operands)
                each.is_observed = each.is_observed || (each.writes && is_observed(each, node));
        }
    }

    Graph graph;

private:
    struct Life {
        /// The last place that reads it other than by name, after a write in the same run.
        int last_exposed_read = 0;
        bool has_domains = false;
        bool is_written = false;
        int writes = 0;
        int pushes = 0; ///< among those
    };

    void note_exposed(int stream, int position) {
        int& last = lives_[stream].last_exposed_read;
        last = std::max(last, position);
    }

    /// The earliest position that may run after `step`, while the stream lasts.
    [[nodiscard]] int earliest_after(const Step& step, int stream) const {
        if (graph.program->functions[step.function].may_jump) return 1;
        const auto loop = std::ranges::upper_bound(step.loops, graph.streams[stream].declared_at);
        return loop == step.loops.end() ? step.position + 1 : *loop;
    }

    /// An argument that asks for a shape, or takes a domain, must wait for the calls that may
    /// change it.
    [[nodiscard]] Refusal why_shapes_are_due(const stream::Apply& call) const {
        for (const stream::Argument& argument : call.arguments) {
            std::vector<int> streams = argument.measured;
            if (argument.asks_unknown_stream) {
                std::ranges::copy_if(reshaped_, std::back_inserter(streams), [&](int stream) {
                    return graph.streams[stream].facts.escapes;
                });
            }
            if (argument.kind == Kind::domain) streams.push_back(argument.stream);
            for (const int stream : streams) {
                const auto may_be_it = [&](int other) { return graph.may_overlap(stream, other); };
                if (graph.shaping(stream) == Shaping::fixed ||
                    std::ranges::none_of(reshaped_, may_be_it))
                    continue;
                const bool is_own = graph.shaping(stream) == Shaping::shapeless;
                return {
                    fmt::format("line {} needs the shape of {}, which an earlier call may change",
                                call.line, graph.name(stream)),
                    is_own && argument.kind != Kind::domain ? Edit::declare_extents
                                                            : Edit::nothing};
            }
        }
        return {};
    }

    [[nodiscard]] Extent extent_of(int stream) const {
        const stream::Stream& facts = graph.streams[stream].facts;
        if (!facts.shape.words.empty()) return declared_extent(facts.shape);
        if (const auto by = reshaped_through_others_.find(stream);
            by != reshaped_through_others_.end())
            return unknown_extent(fmt::format("stream {} after {}", stream, by->second));
        const auto writer = writers_.find(stream);
        if (facts.shaping == Shaping::fixed || writer == writers_.end())
            return unknown_extent(fmt::format("stream {}", stream));
        const auto [node, written] = writer->second;
        if (written->parameter.is_pushed)
            return {fmt::format("push {} {}", node, written->argument.number)};
        return written->role() == Role::output ? graph.nodes[node].extent : written->extent;
    }

    /// The shape that a map gives an output which has none of its own.
    static Extent rule_of(const Node& node, const std::string& key) {
        std::vector<Extent> given;
        for (const Operand* each : shape_givers(node)) given.push_back(each->extent);
        return node.view ? extent_of_view(*node.view, given[0], key) : covering(given, key);
    }

    /// A call that gives one handle a new shape gives it to all that stand for the same stream.
    void forget_shared_shapes(int number) {
        const Node& node = graph.nodes[number];
        for (const Operand& each : node.operands) {
            if (each.stream == none || graph.shaping(each.stream) == Shaping::fixed) continue;
            if (graph.streams[each.stream].facts.escapes) shared_.insert(each.stream);
        }
        for (const Operand& written : node.operands) {
            if (!written.writes || !shared_.contains(written.stream)) continue;
            const bool is_output = written.role() == Role::output;
            if (is_output && shape_givers(node).empty()) continue;
            const Extent given = is_output ? rule_of(node, "new") : Extent{"new"};
            std::erase_if(shared_, [&](int other) {
                const bool may_change = other != written.stream &&
                                        graph.may_overlap(other, written.stream) &&
                                        !extent_of(other).is_same(given);
                if (may_change) reshaped_through_others_[other] = number;
                return may_change;
            });
        }
    }

    [[nodiscard]] Extent swept_by(const Node& node, int number) const {
        if (node.kind == Node::Kind::reduce) return node.first(Role::input).extent;
        const std::string key = fmt::format("node {}", number);
        const Extent rule = rule_of(node, key);
        bool follows_rule = true;
        for (const Operand& each : node.operands) {
            if (each.role() != Role::output) continue;
            if (graph.shaping(each.stream) == Shaping::fixed) return each.extent;
            // An operator's destination must have the rule's shape, even if it has one of its own.
            follows_rule = follows_rule && (graph.shaping(each.stream) == Shaping::shapeless ||
                                            node.is_built_in() || each.extent.is_same(rule));
        }
        return follows_rule ? rule : Extent{key};
    }

    void note_write(Operand& written) {
        const int number = static_cast<int>(graph.nodes.size()) - 1;
        const int stream = written.stream;
        const auto earlier = writers_.find(stream);
        if (graph.shaping(stream) != Shaping::fixed) {
            reshaped_.insert(stream);
            if (written.role() == Role::output || written.parameter.is_pushed)
                reshaped_through_others_.erase(stream);
            if (graph.streams[stream].facts.escapes) shared_.insert(stream);
            // With nothing to take a shape from, it keeps the one that it was last given.
            if (shape_givers(graph.nodes[number]).empty()) {
                if (earlier != writers_.end()) earlier->second.second->is_observed = true;
                if (graph.streams[stream].is_named)
                    note_exposed(stream, graph.nodes[number].position);
            }
        }
        Life& life = lives_[graph.streams[stream].root];
        life.is_written = true;
        ++life.writes;
        life.pushes += written.parameter.is_pushed ? 1 : 0;
        if (earlier != writers_.end()) overwritten_.insert(earlier->second.second);
        writers_[stream] = {number, &written};
    }

    Operand operand(const Step& step, ArgumentOf of, const ir::Parameter& parameter) {
        const stream::Apply& call = *step.call;
        const stream::Argument& argument = call.arguments[of.number];
        Operand made{parameter, of, argument.stream};
        if (parameter.role == Role::constant) {
            if (!call.is_built_in()) made.literal = literal_of(argument, parameter.variable->type);
            return made;
        }
        if (parameter.role == Role::accumulator && argument.kind == Kind::variable) {
            made.extent = declared_extent("variable", {1});
            return made;
        }
        if (argument.kind != Kind::stream) made.stream = add_unnamed(argument, *parameter.variable);
        made.extent = extent_of(made.stream);
        if (argument.length && graph.streams[argument.stream].facts.shape.rank() == 1)
            made.extent.samples = samples_of({argument.length});
        made.writes = parameter.is_written() || parameter.role == Role::scatter ||
                      parameter.role == Role::destination;
        made.starts_as_zero = parameter.role == Role::output && parameter.keeps_old &&
                              argument.kind == Kind::stream && is_new(argument.stream, step);
        made.reads = !parameter.is_written() || (parameter.keeps_old && !made.starts_as_zero);
        if (parameter.is_pushed && parameter.role == Role::destination) made.reads = false;
        if (argument.kind == Kind::domain) {
            lives_[argument.stream].has_domains = true;
            note_exposed(argument.stream, step.position);
        }
        return made;
    }

    [[nodiscard]] bool is_new(int stream, const Step& step) const {
        return !graph.streams[stream].facts.escapes && !lives_[stream].is_written &&
               earliest_after(step, stream) == step.position + 1;
    }

    int add_unnamed(const stream::Argument& argument, const ir::Variable& parameter) {
        stream::Stream facts{parameter.name, parameter.type, stream::Stream::Home::elsewhere};
        // A host array is copied into a new stream.
        facts.escapes = facts.may_be_rebound = argument.kind == Kind::unknown;
        if (argument.stream != none) {
            const stream::Stream& whole = graph.program->streams[argument.stream];
            facts = {whole.name, whole.element, whole.home, whole.function};
            facts.escapes = whole.escapes;
            facts.may_be_rebound = whole.may_be_rebound;
        }
        if (argument.kind != Kind::unknown) facts.shaping = Shaping::fixed;
        graph.streams.push_back({std::move(facts), argument.stream, false, argument.text});
        return static_cast<int>(graph.streams.size()) - 1;
    }

    /// Gives the node that wrote what is read, if one of this run did.
    int note_read(int stream, int node, int position) {
        const auto writer = writers_.find(stream);
        if (writer == writers_.end()) {
            if (graph.streams[stream].is_named) note_exposed(stream, position);
            return none;
        }
        writer->second.second->consumers.push_back(node);
        return writer->second.first;
    }

    /// Whether nothing depends on the shape that a push gives the stream, but those that read it.
    [[nodiscard]] bool is_only_pushed(int stream) const {
        const stream::Stream& facts = graph.streams[stream].facts;
        const Life& life = lives_[stream];
        // One push gives a shapeless stream the rank that the next keeps.
        return facts.is_only_pushed && !facts.is_measured && !facts.is_filled_by_host &&
               life.writes == life.pushes && (life.pushes == 1 || facts.shape.rank() > 0);
    }

    [[nodiscard]] bool is_observed(const Operand& written, const Step& step) const {
        const Stream& stream = graph.streams[written.stream];
        if (!stream.is_named || (stream.facts.escapes && !is_only_pushed(written.stream)))
            return true;
        const Life& life = lives_[written.stream];
        // The call that would overwrite it may throw instead.
        const bool may_survive =
            life.has_domains || graph.program->functions[step.function].may_catch;
        if (overwritten_.contains(&written) && !may_survive) return false;
        return life.last_exposed_read >= earliest_after(step, written.stream);
    }

    bool is_for_mpi_;
    analysis::Meter meter_;
    std::vector<Life> lives_;
    std::map<int, std::pair<int, Operand*>> writers_;
    std::set<const Operand*> overwritten_;
    std::set<int> reshaped_; ///< streams to which this run may have given a shape
    std::set<int>
        shared_; ///< whose present shapes are known by a key, and may change by another name
    std::map<int, int> reshaped_through_others_; ///< and the last node that may have done so
};

} // namespace

const Operand& Node::first(Role role) const {
    return *std::ranges::find(own_operands(), role, &Operand::role);
}

bool Node::has(Role role) const {
    return std::ranges::count(own_operands(), role, &Operand::role) > 0;
}

bool Node::has_effects() const {
    return std::ranges::any_of(call->arguments, &stream::Argument::has_effects);
}

std::string Node::word() const {
    if (view) return word_of(*view);
    return collective && collective->is_built_in() ? word_of(*collective) : name;
}

bool Graph::have_one_root(int a, int b) const {
    return a == b || (streams[a].root != none && streams[a].root == streams[b].root);
}

bool Graph::may_overlap(int a, int b) const {
    return have_one_root(a, b) || stream::may_alias(streams[a].facts, streams[b].facts);
}

std::vector<int> Graph::calls_in(const std::vector<int>& sweep) const {
    std::set<int> calls(sweep.begin(), sweep.end());
    for (const int node : sweep)
        calls.insert(nodes[node].recomputes.begin(), nodes[node].recomputes.end());
    return {calls.begin(), calls.end()};
}

std::vector<const Operand*> shape_givers(const Node& node) {
    const std::vector<Operand>& operands = node.own_operands();
    if (node.is(ir::Collective::Kind::scatter)) return {&operands.back()};
    std::vector<const Operand*> found;
    for (const Role role : {Role::input, Role::gather}) {
        for (const Operand& each : operands) {
            if (each.role() == role) found.push_back(&each);
        }
        if (!found.empty()) break;
    }
    return found;
}

Graph build_graph(const stream::Program& program, const ir::Module& module, bool errors_stick) {
    const Runs runs = find_runs(program);
    Builder builder(program, module, runs);
    for (const Step& step : runs.steps) builder.add(step, module[step.call->kernel]);
    builder.find_observed();
    builder.graph.errors_stick = errors_stick;
    find_failures(builder.graph);
    return std::move(builder.graph);
}

std::string to_text(const Graph& graph) {
    std::string text;
    for (int number = 0; number < std::ssize(graph.nodes); ++number) {
        const Node& node = graph.nodes[number];
        if (node.starts_run) text += "run\n";
        const char* kind = node.kind == Node::Kind::map ? "map" : "reduce";
        if (node.collective) kind = "collective";
        text += fmt::format("  {}: {} {}, line {}\n", number, node.view ? "view" : kind, node.name,
                            node.line);
        for (const Operand& each : node.operands) {
            if (each.reads) {
                text += fmt::format(
                    "    {} {}{}\n", each.role() == Role::gather ? "gathers" : "reads",
                    graph.name(each.stream),
                    each.producer == none ? "" : fmt::format(" from {}", each.producer));
            }
            if (!each.writes) continue;
            text += fmt::format("    writes {}{}\n", graph.name(each.stream),
                                each.is_observed ? ", which may be seen later" : "");
        }
    }
    return text;
}

} // namespace freshet::graph
