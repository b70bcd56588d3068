// What a sweep takes for each element, in units of one operation on a SIMD lane: its kernels'
// effort, with their gathers priced by the access summary, and its traffic to memory.
#pragma once

#include "analysis/effort.h"
#include "graph/graph.h"

namespace freshet::graph {

/// What a byte to or from memory costs. docs/fusion.md says how this was found.
constexpr double cost_of_byte = 4;
/// How much longer work takes where it cannot run in lanes.
constexpr double scalar_slowdown = 4;
/// OpenCL promises 1024 bytes of arguments, and a constant takes up to 16.
constexpr std::size_t most_arguments = 48;
/// How many later calls one call may wait for. It keeps planning linear.
constexpr int longest_wait = 128;

struct KernelCost {
    struct Reads {
        double times = 0;
        bool are_near = true; ///< all follow the position along x, so neighbours read neighbours
        bool are_own = true;  ///< all are at the position itself
        double in_step = 0;   ///< the times that load neighbours side by side
    };

    double work = 0;                 ///< arithmetic and gathers
    int size = 0;                    ///< with every call inlined
    bool is_scalar = false;          ///< something in it is done a lane at a time
    std::map<int, Reads> reads = {}; ///< of each parameter that is a stream, by its place
};

class Costs {
public:
    Costs(const Graph& graph, const ir::Module& module)
        : graph_(&graph), module_(&module), meter_(module) {}

    const KernelCost& of(const std::string& function);

    /// Why one sweep of `joined` would be worse than one of `first` and one of `second`.
    Refusal why_not_joined(const std::vector<int>& first, const std::vector<int>& second,
                           const std::vector<int>& joined);
    /// Why no kernel should hold these nodes, whatever that would gain.
    Refusal why_too_large(const std::vector<int>& nodes);

private:
    double time_of(const std::vector<int>& nodes);

    const Graph* graph_;
    const ir::Module* module_;
    analysis::Meter meter_;
    std::map<std::string, KernelCost> known_;
};

/// The operands that a sweep of these nodes loads or stores, one for each stream and direction.
std::vector<const Operand*> traffic_of(const Graph& graph, const std::vector<int>& nodes,
                                       bool stores_all = false);

/// What those operands move for each element of `extent`, if each element is read once.
double bytes_moved(const Graph& graph, const std::vector<const Operand*>& traffic,
                   const Extent& extent);

} // namespace freshet::graph
