#include "graph/inlined.h"

#include <algorithm>

namespace freshet::graph {
namespace {

/// Callers come after the routines that they call, so their fates are settled first.
void find_replaced(Graph& graph) {
    const stream::Program& program = *graph.program;
    std::map<int, std::vector<int>, std::greater<>> instances; // by routine
    for (int number = 0; number < std::ssize(program.instances); ++number)
        instances[program.instances[number].call.function].push_back(number);
    for (const stream::Call* call : graph.host_calls) instances.erase(call->function);
    for (const auto& [routine, own] : instances) {
        const auto is_called = [&](int number) {
            const stream::Instance& each = program.instances[number];
            return each.parent == none && !graph.inlined.contains(number) &&
                   !graph.replaced.contains(each.function);
        };
        if (program.functions[routine].routine.value().is_only_called &&
            std::ranges::none_of(own, is_called))
            graph.replaced.insert(routine);
    }
    std::erase_if(graph.inlined, [&](int number) {
        return graph.replaced.contains(program.instances[number].function);
    });
}

} // namespace

void leave_idle_calls(Graph& graph, const std::vector<Group>& groups) {
    const stream::Program& program = *graph.program;
    if (program.instances.empty()) return;
    std::vector<int> owners;
    owners.reserve(graph.nodes.size());
    for (const Node& node : graph.nodes) owners.push_back(program.outermost(node.call->instance));
    for (const Group& group : groups) {
        if (group.nodes.empty()) continue;
        const std::vector<int> calls = graph.calls_in(group.nodes);
        const auto first = owners.begin() + calls.front();
        const auto end = owners.begin() + calls.back() + 1;
        if (*first != end[-1] || *first == none) graph.inlined.insert(first, end);
    }
    for (int number = 0; number < std::ssize(program.instances); ++number) {
        const int outermost = program.outermost(number);
        if (program.instances[number].call.nesting.fused_block != none)
            graph.inlined.insert(outermost);
        for (const auto& [own, variable] : program.instances[number].variables) {
            if (variable != none && program.variables[variable].stream != none &&
                program.outermost(program.variables[variable].instance) != outermost)
                graph.inlined.insert(outermost);
        }
    }
    graph.inlined.erase(none);
    find_replaced(graph);
    for (std::size_t number = 0; number < owners.size(); ++number) {
        Node& node = graph.nodes[number];
        node.never_runs =
            !graph.is_written_out(owners[number]) || graph.replaced.contains(node.function);
    }
    for (int number = 0; number < std::ssize(program.instances); ++number) {
        const stream::Instance& each = program.instances[number];
        if (each.parent == none && !graph.inlined.contains(number) &&
            !graph.replaced.contains(each.function))
            graph.host_calls.push_back(&each.call);
    }
}

} // namespace freshet::graph
