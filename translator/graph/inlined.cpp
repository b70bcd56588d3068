#include "graph/inlined.h"

#include <algorithm>

namespace freshet::graph {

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
        for (const auto& [own, variable] : program.instances[number].variables) {
            if (variable != none && program.variables[variable].stream != none &&
                program.outermost(program.variables[variable].instance) != outermost)
                graph.inlined.insert(outermost);
        }
    }
    graph.inlined.erase(none);
    for (std::size_t node = 0; node < owners.size(); ++node)
        graph.nodes[node].is_left_to_call = !graph.is_written_out(owners[node]);
    for (int number = 0; number < std::ssize(program.instances); ++number) {
        if (program.instances[number].parent == none && !graph.inlined.contains(number))
            graph.host_calls.push_back(&program.instances[number].call);
    }
}

} // namespace freshet::graph
