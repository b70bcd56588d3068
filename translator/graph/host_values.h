// Gives a fused launcher its values, and the rules for the shapes that its streams take.
#pragma once

#include "graph/launcher.h"

namespace freshet::graph {

class HostValues {
public:
    /// For all that these calls name.
    HostValues(const Graph& graph, const std::vector<int>& calls, Launcher& launcher);

    [[nodiscard]] int of(ArgumentOf argument) const { return by_argument_.at(argument); }
    /// The value that holds the shape which a map sweeps.
    int shape_of(int node);
    /// And the shape that the operand has before its call.
    int shape_of(const Operand& operand);

    /// Says that the value's stream is needed, and not only its shape.
    void require_stream(int value);
    /// Drops the rules, and stops passing the arguments, that nothing needs.
    void finish();

    std::vector<ArgumentOf> arguments; ///< for each value that is not computed

private:
    void add(const Operand& operand);

    const Graph* graph_;
    Launcher* launcher_;
    std::set<int> calls_;
    std::map<int, int> by_stream_;
    std::map<ArgumentOf, int> by_argument_;
    std::map<int, int> shapes_; ///< by node
};

} // namespace freshet::graph
