#include "graph/graph.h"

#include "frontend/check/literals.h"
#include "frontend/host/tokens.h"
#include "graph/check_calls.h"
#include "graph/failures.h"
#include "ir/build.h"
#include "ir/fold.h"
#include "ir/walk.h"
#include "support/limits.h"

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Role;
using Kind = host::Argument::Kind;

std::string text_of(const host::Argument& argument, const Preprocessed& input) {
    constexpr std::size_t longest = 60;
    std::string text;
    for (std::size_t at = argument.tokens.first; at < argument.tokens.end; ++at) {
        if (text.size() > longest) return text + "...";
        if (!text.empty() && input.tokens[at].after_space) text += ' ';
        text += input.tokens[at].text;
    }
    return text;
}

/// A macro is left to the C++ compiler, which may give it another value.
std::optional<Literal> literal_of(const host::Argument& argument, const ir::Type& type,
                                  const Preprocessed& input) {
    const auto [first, end] = argument.tokens;
    const bool is_negative = end == first + 2 && input.tokens[first].is("-");
    if ((end != first + 1 && !is_negative) || type.record || type.is_vector()) return {};
    const Token& token = input.tokens[end - 1];
    if (token.expansion >= 0 || input.tokens[first].expansion >= 0) return {};
    ir::Expr value;
    if (token.is("true") || token.is("false"))
        value = ir::number(token.is("true") ? 1 : 0, ir::int_type);
    try {
        if (token.kind == Token::Kind::number && !token.text.ends_with('L') &&
            !token.text.ends_with('l'))
            value = checking::number_literal(token.text, ir::Scalar::f64, token.location());
    } catch (const InputError&) {
        return {}; // The C++ compiler judges host code's literals.
    }
    if (value && is_negative) value = ir::unary(ir::Operator::negate, value);
    if (!value || (value->type.is_real() && !type.is_real())) return {};
    return Literal{ir::fold(ir::convert(value, type.scalar)),
                   (is_negative ? "-" : "") + token.text};
}

/// For its shape or a domain, as `(c ? a : b).domain(0, 4)` does.
bool asks_unknown_stream(const host::Argument& argument, const Preprocessed& input) {
    if (argument.kind != Kind::unknown) return false;
    for (std::size_t at = argument.tokens.first; at < argument.tokens.end; ++at) {
        if (host::is_among(input.tokens[at].text, "domain streamSize streamExtent")) return true;
    }
    return false;
}

std::string why_alone(const ir::Function& kernel, ir::WorkEstimates& estimates) {
    if (kernel.is_external) return kernel.name + " is defined in another file";
    if (estimates.of(kernel.name).local_bytes > limits::copied_local_bytes)
        return kernel.name + " has large local arrays";
    if (kernel.group_size > 0) return kernel.name + " runs in groups of threads";
    if (kernel.collective && kernel.collective->kind == ir::Collective::Kind::sort)
        return "streamSort makes several passes over its keys";
    const auto gives_shape = [](const ir::Parameter& each) {
        return each.is_declared() && (each.role == Role::input || each.role == Role::output);
    };
    if (kernel.collective && std::ranges::none_of(kernel.parameters, gives_shape))
        return kernel.name + " has no input";
    if (!kernel.scatters()) return {};
    const bool pushes = std::ranges::any_of(kernel.parameters, &ir::Parameter::is_pushed);
    return kernel.name + (pushes
                              ? " may push or scatter several values for an element"
                              : " scatters, so its results have other positions than its inputs");
}

class Builder {
public:
    Builder(const host::Outline& outline, const Preprocessed& input, const ir::Module& module)
        : outline_(&outline), input_(&input), is_for_mpi_(module.is_for_mpi), estimates_(module),
          lives_(outline.streams.size()) {
        for (const host::Stream& stream : outline.streams) {
            const int number = static_cast<int>(graph.streams.size());
            graph.streams.push_back({stream, number, true, stream.name});
            for (const std::size_t at : stream.other_reads) note_exposed(number, at);
            lives_[number].is_written = stream.is_filled_by_host;
        }
    }

    void add(const host::Call& call, const ir::Function& kernel, int line) {
        const int number = static_cast<int>(graph.nodes.size());
        Node node{kernel.is_reduction() ? Node::Kind::reduce : Node::Kind::map,
                  kernel.name,
                  input_->tokens[call.statement.first].text,
                  line,
                  call.view,
                  kernel.collective};
        node.separator = call.separator.empty() ? why_shapes_are_due(call, line) : call.separator;
        if (!node.separator.empty()) {
            writers_.clear();
            reshaped_.clear();
        }
        if (node.view) {
            // The outline knows a struct only by its name.
            const ir::Type& result = kernel.parameters[0].variable->type;
            node.view->element = node.view->makes_blocks() ? without_block(result) : result;
        }
        node.why_alone = why_alone(kernel, estimates_);
        node.fused_block = call.fused_block;
        if (is_for_mpi_ && node.collective && node.collective->is_built_in()) {
            node.why_alone = "with --mpi, " + node.name + " passes its operands between ranks";
            node.fused_block = none;
        }
        node.uses = call.mentions_before;
        for (int port = 0; port < std::ssize(call.arguments); ++port) {
            const host::Argument& argument = call.arguments[port];
            node.operands.push_back(operand(call, {number, port}, kernel.parameters[port]));
            const bool is_target = kernel.parameters[port].role == Role::accumulator;
            node.uses.add(is_target ? argument.in_subscripts : argument.mentions);
            if (is_target && argument.stream == none) node.assigns = argument.mentions;
        }
        // All reading comes before any writing.
        for (Operand& each : node.operands) {
            if (!each.reads) continue;
            const int producer = note_read(each.stream, number, call.statement.first);
            // A reduction keeps its target if it has no elements, but never works on it.
            if (each.role() != Role::accumulator) each.producer = producer;
        }
        node.extent = swept_by(node, number);
        graph.nodes.push_back(std::move(node));
        for (Operand& each : graph.nodes.back().operands) {
            if (each.writes && graph.streams[each.stream].root != none) note_write(each, call);
        }
    }

    void find_observed() {
        for (std::size_t number = 0; number < graph.nodes.size(); ++number) {
            for (Operand& each : graph.nodes[number].operands) {
                each.is_observed =
                    each.is_observed || (each.writes && is_observed(each, outline_->calls[number]));
            }
        }
    }

    Graph graph;

private:
    struct Life {
        /// The last place that reads it other than by name, after a write in the same run.
        std::optional<std::size_t> last_exposed_read;
        bool has_domains = false;
        bool is_written = false;
        int writes = 0;
        int pushes = 0; ///< among those
    };

    void note_exposed(int stream, std::size_t at) {
        auto& last = lives_[stream].last_exposed_read;
        last = std::max(last.value_or(0), at);
    }

    /// The earliest token that may run after `call`, while the stream lasts.
    [[nodiscard]] std::size_t earliest_after(const host::Call& call, int stream) const {
        if (outline_->functions[call.function].may_jump) return 0;
        const auto loop =
            std::ranges::upper_bound(call.loops, graph.streams[stream].facts.scope.first);
        return loop == call.loops.end() ? call.statement.end : *loop;
    }

    /// An argument that asks for a shape, or takes a domain, must wait for the calls that may
    /// change it.
    [[nodiscard]] std::string why_shapes_are_due(const host::Call& call, int line) const {
        for (const host::Argument& argument : call.arguments) {
            std::vector<int> streams = argument.measured;
            if (asks_unknown_stream(argument, *input_)) {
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
                return fmt::format(
                    "line {} needs the shape of {}, which an earlier call may change", line,
                    graph.name(stream));
            }
        }
        return {};
    }

    [[nodiscard]] Extent extent_of(int stream) const {
        const host::Stream& facts = graph.streams[stream].facts;
        if (!facts.shape_key.empty()) return declared_extent(facts.shape_key, facts.sizes);
        const auto writer = writers_.find(stream);
        if (facts.shaping == Shaping::fixed || writer == writers_.end())
            return {fmt::format("stream {}", stream)};
        const auto [node, written] = writer->second;
        if (written->parameter.is_pushed)
            return {fmt::format("push {} {}", node, written->argument.port)};
        return written->role() == Role::output ? graph.nodes[node].extent : written->extent;
    }

    [[nodiscard]] Extent swept_by(const Node& node, int number) const {
        if (node.kind == Node::Kind::reduce) return node.first(Role::input).extent;
        const std::string key = fmt::format("node {}", number);
        std::vector<Extent> given;
        for (const Operand* each : shape_givers(node)) given.push_back(each->extent);
        const Extent rule =
            node.view ? extent_of_view(*node.view, given[0], key) : covering(given, key);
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

    void note_write(Operand& written, const host::Call& call) {
        const int number = static_cast<int>(graph.nodes.size()) - 1;
        const int stream = written.stream;
        const auto earlier = writers_.find(stream);
        if (graph.shaping(stream) != Shaping::fixed) {
            reshaped_.insert(stream);
            // With nothing to take a shape from, it keeps the one that it was last given.
            if (shape_givers(graph.nodes[number]).empty()) {
                if (earlier != writers_.end()) earlier->second.second->is_observed = true;
                if (graph.streams[stream].is_named) note_exposed(stream, call.statement.first);
            }
        }
        Life& life = lives_[graph.streams[stream].root];
        life.is_written = true;
        ++life.writes;
        life.pushes += written.parameter.is_pushed ? 1 : 0;
        if (earlier != writers_.end()) overwritten_.insert(earlier->second.second);
        writers_[stream] = {number, &written};
    }

    Operand operand(const host::Call& call, ArgumentOf of, const ir::Parameter& parameter) {
        const host::Argument& argument = call.arguments[of.port];
        Operand made{parameter, of, argument.stream};
        if (parameter.role == Role::constant) {
            if (!call.is_built_in())
                made.literal = literal_of(argument, parameter.variable->type, *input_);
            return made;
        }
        if (parameter.role == Role::accumulator && argument.kind == Kind::variable) {
            made.extent = declared_extent("variable", {1});
            return made;
        }
        if (argument.kind != Kind::stream) made.stream = add_unnamed(argument, *parameter.variable);
        made.extent = extent_of(made.stream);
        made.writes = parameter.is_written() || parameter.role == Role::scatter ||
                      parameter.role == Role::destination;
        made.starts_as_zero = parameter.role == Role::output && parameter.keeps_old &&
                              argument.kind == Kind::stream && is_new(argument.stream, call);
        made.reads = !parameter.is_written() || (parameter.keeps_old && !made.starts_as_zero);
        if (parameter.is_pushed && parameter.role == Role::destination) made.reads = false;
        if (argument.kind == Kind::domain) {
            lives_[argument.stream].has_domains = true;
            note_exposed(argument.stream, call.statement.first);
        }
        return made;
    }

    [[nodiscard]] bool is_new(int stream, const host::Call& call) const {
        return !graph.streams[stream].facts.escapes && !lives_[stream].is_written &&
               earliest_after(call, stream) == call.statement.end;
    }

    int add_unnamed(const host::Argument& argument, const ir::Variable& parameter) {
        host::Stream facts{parameter.name, parameter.type, host::Stream::Home::elsewhere, none, {}};
        // A host array is copied into a new stream.
        facts.escapes = facts.may_be_rebound = argument.kind == Kind::unknown;
        if (argument.stream != none) {
            const host::Stream& whole = outline_->streams[argument.stream];
            facts = {whole.name, whole.element, whole.home, whole.function, whole.scope};
            facts.escapes = whole.escapes;
            facts.may_be_rebound = whole.may_be_rebound;
        }
        if (argument.kind != Kind::unknown) facts.shaping = Shaping::fixed;
        graph.streams.push_back(
            {std::move(facts), argument.stream, false, text_of(argument, *input_)});
        return static_cast<int>(graph.streams.size()) - 1;
    }

    /// Gives the node that wrote what is read, if one of this run did.
    int note_read(int stream, int node, std::size_t at) {
        const auto writer = writers_.find(stream);
        if (writer == writers_.end()) {
            if (graph.streams[stream].is_named) note_exposed(stream, at);
            return none;
        }
        writer->second.second->consumers.push_back(node);
        return writer->second.first;
    }

    /// Whether nothing depends on the shape that a push gives the stream, but those that read it.
    [[nodiscard]] bool is_only_pushed(int stream) const {
        const host::Stream& facts = graph.streams[stream].facts;
        const Life& life = lives_[stream];
        // One push gives a shapeless stream the rank that the next keeps.
        return facts.is_only_pushed && !facts.is_measured && !facts.is_filled_by_host &&
               life.writes == life.pushes && (life.pushes == 1 || !facts.sizes.empty());
    }

    [[nodiscard]] bool is_observed(const Operand& written, const host::Call& call) const {
        const Stream& stream = graph.streams[written.stream];
        if (!stream.is_named || (stream.facts.escapes && !is_only_pushed(written.stream)))
            return true;
        const Life& life = lives_[written.stream];
        // The call that would overwrite it may throw instead.
        const bool may_survive = life.has_domains || outline_->functions[call.function].may_catch;
        if (overwritten_.contains(&written) && !may_survive) return false;
        return life.last_exposed_read >= earliest_after(call, written.stream);
    }

    const host::Outline* outline_;
    const Preprocessed* input_;
    bool is_for_mpi_;
    ir::WorkEstimates estimates_;
    std::vector<Life> lives_;
    std::map<int, std::pair<int, Operand*>> writers_;
    std::set<const Operand*> overwritten_;
    std::set<int> reshaped_; ///< streams to which this run may have given a shape
};

} // namespace

const Operand& Node::first(Role role) const {
    return *std::ranges::find(own_operands(), role, &Operand::role);
}

bool Node::has(Role role) const {
    return std::ranges::count(own_operands(), role, &Operand::role) > 0;
}

std::string Node::word() const {
    if (view) return word_of(*view);
    return collective && collective->is_built_in() ? word_of(*collective) : name;
}

bool Graph::have_one_root(int a, int b) const {
    return a == b || (streams[a].root != none && streams[a].root == streams[b].root);
}

bool Graph::may_overlap(int a, int b) const {
    return have_one_root(a, b) || host::may_alias(streams[a].facts, streams[b].facts);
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

Graph build_graph(const host::Outline& outline, const ir::Module& module, const Preprocessed& input,
                  const Sources& sources, Diagnostics& diagnostics) {
    check_calls(outline, module, input, diagnostics);
    if (diagnostics.has_errors()) return {};
    Builder builder(outline, input, module);
    for (const host::Call& call : outline.calls) {
        builder.add(call, module[call.kernel],
                    sources.line_of(input.tokens[call.statement.first].location()));
    }
    builder.find_observed();
    find_failures(builder.graph, outline);
    return std::move(builder.graph);
}

std::string to_text(const Graph& graph) {
    std::string text;
    for (int number = 0; number < std::ssize(graph.nodes); ++number) {
        const Node& node = graph.nodes[number];
        if (!node.separator.empty()) text += "run\n";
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
