#include "graph/forecast.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace freshet::graph {
namespace {

using ir::Role;
using nest::Forecast;

/// What is expected of a stream. One that nothing has reached yet is of a function that this file
/// never calls.
struct Guess {
    bool is_reached = false;
    bool is_whole = true;
    Extent extent = {}; ///< with no key, if it varies

    static Guess of_anything() { return {true, false}; }

    [[nodiscard]] bool is_like(const Guess& other) const {
        return (!extent.key.empty() && extent.is_same(other.extent)) ||
               (extent.count() && extent.sizes == other.extent.sizes);
    }

    /// Gives whether that changed it.
    bool widen(const Guess& other) {
        if (!other.is_reached) return false;
        const Guess before = std::exchange(*this, is_reached ? *this : other);
        if (!before.is_reached) return true;
        is_whole = is_whole && other.is_whole;
        if (!is_like(other)) extent.key.clear();
        if (!other.extent.sizes) extent.sizes.reset();
        for (std::size_t axis = 0; extent.sizes && axis < extent.sizes->size(); ++axis) {
            if (extent.sizes->at(axis) != other.extent.sizes->at(axis)) extent.sizes->at(axis) = 0;
        }
        return is_whole != before.is_whole || extent.key != before.extent.key ||
               extent.sizes != before.extent.sizes;
    }

    [[nodiscard]] Forecast::Sizes sizes() const { return extent.sizes.value_or(Forecast::Sizes{}); }
};

/// With the arguments of the routines that stay calls.
std::vector<stream::Handover> all_handovers(const Graph& graph) {
    std::map<int, std::vector<int>> given; // by parameter
    for (const stream::Call* call : graph.host_calls) {
        const auto& parameters =
            graph.program->functions[call->function].routine.value().parameters;
        for (std::size_t at = 0; at < parameters.size(); ++at)
            given[parameters[at].stream].push_back(call->arguments[at].argument.stream);
    }
    std::vector<stream::Handover> all = graph.program->handovers;
    for (stream::Handover& each : all)
        std::ranges::copy(given[each.parameter], std::back_inserter(each.arguments));
    return all;
}

class Guesses {
public:
    Guesses(const Graph& graph, bool is_closed) : graph_(&graph), guesses_(graph.streams.size()) {
        std::set<int> followed;
        const std::vector<stream::Handover> handovers = all_handovers(graph);
        for (const stream::Handover& each : handovers) {
            if (each.is_static || is_closed) followed.insert(each.parameter);
        }
        for (int number = 0; number < std::ssize(guesses_); ++number) {
            if (!followed.contains(number) || graph.streams[number].facts.may_be_rebound)
                guesses_[number] = declared(graph.streams[number]);
        }
        // A function stands before its callers, and a shape comes from the calls before.
        constexpr int most_rounds = 8;
        bool has_changed = true;
        for (int round = 0; has_changed && round < most_rounds; ++round) {
            has_changed = false;
            for (const Node& node : graph.nodes) has_changed |= give_shapes(node);
            for (const stream::Handover& each : std::views::reverse(handovers))
                has_changed |= hand_over(each);
        }
        if (has_changed) std::ranges::fill(guesses_, Guess::of_anything());
    }

    [[nodiscard]] Guess of(const Operand& operand) const {
        if (operand.stream == none) return {true, true, operand.extent};
        // Within a run, the graph knows which shape a shapeless stream has just been given.
        Guess guess = guesses_[operand.stream];
        if (graph_->shaping(operand.stream) == Shaping::shapeless && operand.extent.count())
            guess.extent = operand.extent;
        return guess;
    }

    [[nodiscard]] Guess swept_by(const Node& node) const {
        if (node.kind == Node::Kind::reduce) return of(node.first(Role::input));
        for (const Operand& each : node.own_operands()) {
            if (each.role() == Role::output && graph_->shaping(each.stream) != Shaping::shapeless)
                return of(each);
        }
        std::vector<Extent> given;
        for (const Operand* each : shape_givers(node)) {
            const Guess guess = of(*each);
            if (!guess.is_reached) return guess;
            given.push_back(guess.extent);
        }
        if (given.empty()) return Guess::of_anything();
        return {true, true,
                node.view ? extent_of_view(*node.view, given[0], "") : covering(given, "")};
    }

private:
    static Guess declared(const Stream& stream) {
        const stream::Stream& facts = stream.facts;
        if (!stream.is_named || facts.home != stream::Stream::Home::local)
            return Guess::of_anything();
        if (facts.may_be_rebound) return {true, facts.is_only_pushed};
        if (!facts.shape.words.empty()) return {true, true, declared_extent(facts.shape)};
        // The calls that write a shapeless stream say what it is, unless others can write it too.
        return {facts.shaping != Shaping::shapeless || facts.escapes};
    }

    bool give_shapes(const Node& node) {
        bool has_changed = false;
        for (const Operand& each : node.own_operands()) {
            if (each.role() != Role::output || graph_->shaping(each.stream) != Shaping::shapeless)
                continue;
            Guess given = swept_by(node);
            given.is_whole = true;
            has_changed |= guesses_[each.stream].widen(given);
        }
        return has_changed;
    }

    bool hand_over(const stream::Handover& handover) {
        bool has_changed = false;
        for (const int given : handover.arguments) {
            has_changed |= guesses_[handover.parameter].widen(given == none ? Guess::of_anything()
                                                                            : guesses_[given]);
        }
        return has_changed;
    }

    const Graph* graph_;
    std::vector<Guess> guesses_;
};

bool asks_for_position(const nest::Nest& nest, int binding, const ir::Module& module) {
    return std::ranges::any_of(std::array{nest.element(), nest.consumer()}, [&](const auto& name) {
        return !name.empty() &&
               std::ranges::any_of(module[name].parameters, [&](const ir::Parameter& each) {
                   return each.role == Role::position && each.binding == binding;
               });
    });
}

/// For a call of `launcher` that sweeps what `node` does. A fallback runs when the streams are not
/// as they were planned to be.
Forecast::Case case_of(const Launcher& launcher, const std::vector<ArgumentOf>& arguments,
                       const Node& node, const Graph& graph, const Guesses& guesses,
                       const ir::Module& module, bool is_fallback = false) {
    const auto operand_in = [&](int value) -> const Operand& {
        return graph.nodes[arguments[value].call].own_operands()[arguments[value].number];
    };
    const Guess swept = guesses.swept_by(node);
    Forecast::Case expected{swept.sizes(), {1, 1, 1, 1}, true, false};
    const nest::Nest& nest = launcher.nest;
    if (nest.reduces() && !nest.has_keep())
        expected.results = guesses.of(operand_in(launcher.targets[0])).sizes();
    for (int at = 0; at < std::ssize(nest.bindings); ++at) {
        const nest::Binding& binding = nest.bindings[at];
        const int value = launcher.sources[at].value;
        const bool is_swept = binding.use == nest::Binding::Use::input || binding.is_output();
        if (!is_swept || binding.is_on_results() || value >= std::ssize(arguments)) continue;
        const Operand& operand = operand_in(value);
        const Guess guess = guesses.of(operand);
        const bool is_certain = binding.is_output() || operand.extent.is_same(node.extent);
        // A copy of an input could not tell the kernel its position in the original.
        if ((!is_certain || is_fallback) && asks_for_position(nest, at, module))
            expected.may_be_unaligned = true;
        if (!guess.is_reached) continue;
        if (!guess.is_whole || (!is_certain && !guess.is_like(swept)))
            expected.may_be_unaligned = true;
        if (!is_certain && guess.extent.count() && swept.extent.count() && !guess.is_like(swept))
            expected.may_be_aligned = false;
    }
    return expected;
}

Forecast anything_for(const Launcher& launcher) {
    return Forecast::of_anything(!launcher.nest.reduces() || launcher.nest.has_keep() ||
                                 std::ranges::any_of(launcher.values, &HostValue::is_variable));
}

} // namespace

std::vector<Forecast> forecast_anything(const Plan& plan) {
    std::vector<Forecast> all;
    std::ranges::transform(plan.launchers, std::back_inserter(all), anything_for);
    return all;
}

std::vector<Forecast> forecast_calls(const Plan& plan, const Graph& graph, const ir::Module& module,
                                     bool is_closed) {
    const Guesses guesses(graph, is_closed);
    std::vector<Forecast> all(plan.launchers.size());
    std::map<std::string, int> numbers;
    for (const Launcher& launcher : plan.launchers) {
        const auto number = static_cast<int>(numbers.size());
        numbers[launcher.name] = number;
        if (launcher.linkage.is_offered || launcher.linkage.is_mentioned)
            all[number] = anything_for(launcher);
    }
    for (const Sweep& sweep : plan.sweeps) {
        const Launcher& launcher = plan.launchers[sweep.launcher];
        all[sweep.launcher].cases.insert(case_of(
            launcher, sweep.arguments, graph.nodes[sweep.group.nodes[0]], graph, guesses, module));
        for (const Fallback::Step& step : launcher.fallback.steps) {
            std::vector<ArgumentOf> arguments;
            arguments.reserve(step.values.size());
            for (const int value : step.values) arguments.push_back(sweep.arguments[value]);
            const int number = numbers.at(step.launcher);
            all[number].cases.insert(case_of(plan.launchers[number], arguments,
                                             graph.nodes[sweep.calls[step.parts.back()]], graph,
                                             guesses, module, true));
        }
    }
    return all;
}

} // namespace freshet::graph
