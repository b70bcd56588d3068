#include "graph/cost.h"

#include "analysis/accesses.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Role;

constexpr std::size_t most_kernels = 64;
constexpr int most_operations = analysis::largest_fused;
/// For each of 256 threads, in half of the local memory that OpenCL promises.
constexpr int most_reduced_bytes = 64;
/// Half of the registers that a GPU thread can have.
constexpr int most_live_words = 128;
constexpr int cpu_registers = 16;

/// The model is rough, and a GPU has no scalar code to lose by.
constexpr double tolerance = 1.25;

/// The most 32-bit words that wait for a later stage at one time.
int live_words(const Graph& graph, const std::vector<int>& nodes) {
    std::map<int, std::size_t> places;
    for (std::size_t at = 0; at < nodes.size(); ++at) places[nodes[at]] = at;
    std::vector<int> changes(nodes.size() + 1);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        for (const Operand& output : graph.nodes[nodes[at]].operands) {
            std::size_t last = at;
            for (const int consumer : output.consumers) {
                if (places.contains(consumer)) last = std::max(last, places.at(consumer));
            }
            // What the next stage takes is live however they are cut.
            if (last <= at + 1) continue;
            changes[at] += (output.bytes() + 3) / 4;
            changes[last] -= (output.bytes() + 3) / 4;
        }
    }
    int live = 0;
    int most = 0;
    for (const int change : changes) most = std::max(most, live += change);
    return most;
}

} // namespace

const KernelCost& Costs::of(const std::string& function) {
    const auto [known, is_new] = known_.try_emplace(function);
    KernelCost& cost = known->second;
    if (!is_new) return cost;
    const analysis::Effort& effort = meter_.of(function);
    constexpr std::int64_t largest = 1'000'000;
    cost = {effort.arithmetic, static_cast<int>(std::min(effort.size, largest)),
            effort.has_open_loop};
    const ir::Function& kernel = (*module_)[function];
    // A much larger kernel fuses with nothing, so where it reads does not matter.
    const bool is_followed = cost.size <= 5 * most_operations;
    for (int place = 0; place < std::ssize(kernel.parameters); ++place) {
        const ir::Parameter& each = kernel.parameters[place];
        if (each.role == Role::input && !each.variable->type.is_block())
            cost.reads[place] = {.times = 1, .in_step = 1};
        if (each.role == Role::gather && !is_followed)
            cost.reads[place] = {effort.gathers, false, false};
    }
    if (!is_followed) return cost;
    const analysis::Accesses accesses = find_accesses(*module_, kernel, analysis::Borders::far);
    for (const auto& [place, times] : accesses.of_blocks)
        cost.reads[place] = {.times = times, .in_step = times};
    for (const auto& [place, access] : accesses.by_parameter) {
        const int width = kernel.parameters[place].variable->type.width;
        cost.work += ((access.in_step + access.in_place) * width) +
                     (access.otherwise * analysis::cost_of_far_read);
        // Only a streamFlatten's stores can fuse, and compilers interleave those in lanes.
        cost.is_scalar |= access.otherwise > 0 && kernel.parameters[place].role == Role::gather;
        cost.reads[place] = {access.times(), access.in_place + access.otherwise == 0,
                             access.is_at_own_position(), access.in_step};
    }
    return cost;
}

double Costs::time_of(const std::vector<int>& nodes) {
    double work = 2.0 * std::max(live_words(*graph_, nodes) - cpu_registers, 0);
    bool is_scalar = false;
    for (const int node : nodes) {
        const KernelCost& cost = of(graph_->nodes[node].kernel);
        work += cost.work;
        // One pass counts or totals, and another stores.
        if (graph_->nodes[node].collective && graph_->nodes[nodes.back()].kind == Node::Kind::map)
            work *= 2;
        is_scalar = is_scalar || cost.is_scalar;
    }
    const Extent& extent = graph_->nodes[nodes[0]].extent;
    return (work * (is_scalar ? scalar_slowdown : 1)) +
           (cost_of_byte * bytes_moved(*graph_, traffic_of(*graph_, nodes), extent));
}

Refusal Costs::why_not_joined(const std::vector<int>& first, const std::vector<int>& second,
                              const std::vector<int>& joined) {
    if (live_words(*graph_, joined) > most_live_words)
        return {fmt::format("more than {} words would be live at once", most_live_words),
                Edit::insist};
    if (time_of(joined) <= tolerance * (time_of(first) + time_of(second))) return {};
    const auto collective = std::ranges::find_if(
        joined, [&](int node) { return graph_->nodes[node].collective.has_value(); });
    if (collective != joined.end() && collective - joined.begin() >= std::ssize(first)) {
        return {fmt::format("{} would compute its input twice, which costs more than storing it",
                            graph_->nodes[*collective].name),
                Edit::insist};
    }
    const auto scalar = std::ranges::find_if(
        joined, [&](int node) { return of(graph_->nodes[node].kernel).is_scalar; });
    if (scalar == joined.end())
        return {"its values would no longer fit in registers", Edit::insist};
    return {
        fmt::format("{} is slow in SIMD lanes, and would slow the rest by more than fusing saves",
                    graph_->nodes[*scalar].name),
        Edit::insist};
}

Refusal Costs::why_too_large(const std::vector<int>& nodes) {
    int operations = 0;
    int reductions = 0;
    int reduced_bytes = 0;
    std::size_t arguments = traffic_of(*graph_, nodes).size();
    for (const int number : nodes) {
        const Node& node = graph_->nodes[number];
        operations += of(node.kernel).size;
        if (node.kind == Node::Kind::reduce) {
            ++reductions;
            reduced_bytes += node.first(Role::input).bytes();
        }
        for (const Operand& operand : node.operands) {
            if (operand.stream == none) arguments += (operand.bytes() + 15) / 16;
        }
    }
    if (reduced_bytes > most_reduced_bytes && reductions > 1)
        return {"the reductions together would need too much of a GPU's local memory"};
    if (arguments > most_arguments)
        return {fmt::format("the fused kernel would have more than {} arguments", most_arguments)};
    if (nodes.size() <= most_kernels && operations <= most_operations) return {};
    return {fmt::format("the fused kernel would have more than {} parts or {} operations",
                        most_kernels, most_operations)};
}

std::vector<const Operand*> traffic_of(const Graph& graph, const std::vector<int>& nodes,
                                       bool stores_all) {
    const std::set<int> inside(nodes.begin(), nodes.end());
    const auto is_outside = [&](int node) { return !inside.contains(node); };
    std::map<std::pair<int, bool>, const Operand*> accesses;
    for (const int node : nodes) {
        for (const Operand& each : graph.nodes[node].operands) {
            if (each.reads && each.role() != Role::accumulator && is_outside(each.producer))
                accesses.try_emplace({each.stream, false}, &each);
            const bool is_destination = each.role() == Role::destination && each.consumers.empty();
            if (each.is_observed || each.is_spread || is_destination ||
                (stores_all && each.writes) || std::ranges::any_of(each.consumers, is_outside))
                accesses[{each.stream, true}] = &each;
        }
    }
    std::vector<const Operand*> all;
    all.reserve(accesses.size());
    for (const auto& access : accesses) all.push_back(access.second);
    return all;
}

double bytes_moved(const Graph& graph, const std::vector<const Operand*>& traffic,
                   const Extent& extent) {
    double bytes = 0;
    for (const Operand* each : traffic) {
        const bool is_output = each->role() == Role::output;
        const Extent& own = is_output ? graph.nodes[each->argument.call].extent : each->extent;
        const int size = each->is_spread
                             ? graph.nodes[each->argument.call].first(Role::input).bytes()
                             : each->bytes();
        bytes += size * own.times(extent);
    }
    return bytes;
}

} // namespace freshet::graph
