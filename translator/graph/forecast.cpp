#include "graph/forecast.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace freshet::graph {
namespace {

using ir::Role;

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

bool asks_for_position(const Launch& launch, int port, const ir::Module& module) {
    return std::ranges::any_of(std::array{launch.element, launch.consumer}, [&](const auto& name) {
        return !name.empty() &&
               std::ranges::any_of(module[name].parameters, [&](const ir::Parameter& each) {
                   return each.role == Role::position && each.port == port;
               });
    });
}

/// For a call of `launch` that sweeps what `node` does. A fallback runs when the streams are not as
/// they were planned to be.
Forecast::Case case_of(const Launch& launch, const std::vector<ArgumentOf>& arguments,
                       const Node& node, const Graph& graph, const Guesses& guesses,
                       const ir::Module& module, bool is_fallback = false) {
    const auto operand_in = [&](int slot) -> const Operand& {
        return graph.nodes[arguments[slot].call].own_operands()[arguments[slot].port];
    };
    const Guess swept = guesses.swept_by(node);
    Forecast::Case expected{swept.sizes(), {1, 1, 1, 1}, true, false};
    if (!launch.reductions.empty() && !launch.is_guarded())
        expected.results = guesses.of(operand_in(launch.reductions[0].target)).sizes();
    for (int at = 0; at < std::ssize(launch.ports); ++at) {
        const Port& port = launch.ports[at];
        const bool is_swept = port.role == Role::input || port.role == Role::output;
        if (!is_swept || !port.has_argument() || port.on_results ||
            port.slot >= std::ssize(arguments))
            continue;
        const Operand& operand = operand_in(port.slot);
        const Guess guess = guesses.of(operand);
        const bool is_certain = port.role == Role::output || operand.extent.is_same(node.extent);
        // A copy of an input could not tell the kernel its position in the original.
        if ((!is_certain || is_fallback) && asks_for_position(launch, at, module))
            expected.may_be_unaligned = true;
        if (!guess.is_reached) continue;
        if (!guess.is_whole || (!is_certain && !guess.is_like(swept)))
            expected.may_be_unaligned = true;
        if (!is_certain && guess.extent.count() && swept.extent.count() && !guess.is_like(swept))
            expected.may_be_aligned = false;
    }
    return expected;
}

} // namespace

Forecast Forecast::of_anything(const Launch& launch) {
    const bool has_one_result = launch.reductions.empty() || launch.is_guarded() ||
                                std::ranges::any_of(launch.slots, &Slot::is_variable);
    return {{has_one_result ? Case{} : Case{.results = {}}}};
}

Forecast Forecast::for_pass(const Launch& pass) const {
    Forecast own;
    for (Case each : cases) {
        if (pass.reductions.empty()) each.results = {1, 1, 1, 1};
        own.cases.insert(each);
    }
    return own;
}

std::vector<Forecast> forecast_anything(const Plan& plan) {
    std::vector<Forecast> all;
    std::ranges::transform(plan.launches, std::back_inserter(all), Forecast::of_anything);
    return all;
}

std::vector<Forecast> forecast_launches(const Plan& plan, const Graph& graph,
                                        const ir::Module& module, bool is_closed) {
    const Guesses guesses(graph, is_closed);
    std::vector<Forecast> all(plan.launches.size());
    std::map<std::string, int> numbers;
    for (const Launch& launch : plan.launches) {
        const auto number = static_cast<int>(numbers.size());
        numbers[launch.name] = number;
        if (launch.is_offered || launch.is_mentioned) all[number] = Forecast::of_anything(launch);
    }
    for (const Sweep& sweep : plan.sweeps) {
        const Launch& launch = plan.launches[sweep.launch];
        all[sweep.launch].cases.insert(case_of(
            launch, sweep.arguments, graph.nodes[sweep.group.nodes[0]], graph, guesses, module));
        for (const Launch::Step& step : launch.steps) {
            std::vector<ArgumentOf> arguments;
            arguments.reserve(step.slots.size());
            for (const int slot : step.slots) arguments.push_back(sweep.arguments[slot]);
            const int number = numbers.at(step.launch);
            all[number].cases.insert(case_of(plan.launches[number], arguments,
                                             graph.nodes[sweep.calls[step.parts.back()]], graph,
                                             guesses, module, true));
        }
    }
    return all;
}

} // namespace freshet::graph
