// Gives a fused launch its slots, and the rules for the shapes that its streams take.
#pragma once

#include "graph/launch.h"

namespace freshet::graph {

class Slots {
public:
    /// For all that these calls name.
    Slots(const Graph& graph, const std::vector<int>& calls, Launch& launch);

    [[nodiscard]] int of(ArgumentOf argument) const { return by_argument_.at(argument); }
    /// The slot that holds the shape which a map sweeps.
    int shape_of(int node);
    /// And the shape that the operand has before its call.
    int shape_of(const Operand& operand);

    /// Says that the slot's stream is needed, and not only its shape.
    void require_stream(int slot);
    /// Drops the rules, and stops passing the arguments, that nothing needs.
    void finish();

    std::vector<ArgumentOf> arguments; ///< for each slot that is not computed

private:
    void add(const Operand& operand);

    const Graph* graph_;
    Launch* launch_;
    std::set<int> calls_;
    std::map<int, int> by_stream_;
    std::map<ArgumentOf, int> by_argument_;
    std::map<int, int> shapes_; ///< by node
};

} // namespace freshet::graph
