#include "graph/plan.h"

#include "graph/captures.h"
#include "graph/failures.h"
#include "graph/fuse.h"
#include "graph/recompute.h"
#include "graph/roll_in.h"
#include "graph/shape_checks.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Role;

Launch alone(const ir::Function& kernel) {
    Launch launch{kernel.name, kernel.comment};
    if (kernel.is_reduction()) {
        launch.reductions.push_back(reduction_by(kernel, 0, none));
    } else {
        launch.element = kernel.name;
    }
    launch.collective = kernel.collective;
    launch.is_external = kernel.is_external;
    launch.is_offered = !kernel.is_private && !kernel.name.starts_with('.');
    launch.is_exported = !kernel.is_external && !kernel.is_static;
    std::vector<Port> operands;
    for (const ir::Parameter& parameter : kernel.parameters) {
        if (parameter.role == Role::position) continue;
        Slot slot{parameter.variable->name, parameter.variable->type, Slot::Kind::stream};
        if (parameter.role == Role::constant) slot.kind = Slot::Kind::constant;
        if (parameter.role == Role::accumulator) slot.kind = Slot::Kind::target;
        if (parameter.is_pushed) slot.kind = Slot::Kind::pushed;
        slot.is_passed = parameter.is_declared();
        slot.sizes = parameter.sizes;
        slot.is_iterator = parameter.is_iterator;
        launch.slots.push_back(slot);
        Port port{parameter.port, parameter.role, parameter.keeps_old};
        port.handed = parameter.handed;
        port.is_stored = parameter.is_declared() || parameter.handed == ir::Handed::cursor;
        if (!kernel.is_reduction()) {
            launch.ports.push_back(port);
        } else if (parameter.role == Role::input) {
            launch.ports.push_back(port);
            launch.swept = port.slot;
        } else if (parameter.role == Role::accumulator) {
            launch.reductions[0].target = port.slot;
        } else {
            port.reduction = 0;
            port.reduce_port = parameter.port;
            operands.push_back(port);
        }
    }
    launch.ports.insert(launch.ports.end(), operands.begin(), operands.end());
    add_table_checks(launch);
    return launch;
}

/// The same for groups that can share a kernel.
std::string structure_of(const Fusion& fusion, const Graph& graph, const Group& group) {
    const Launch& launch = fusion.launch;
    std::string key = fmt::format("{} {}", group.on_results, launch.swept);
    std::vector<int> calls = graph.calls_in(group.nodes);
    for (const int node : group.nodes)
        key += fmt::format(" {}", std::ranges::find(calls, node) - calls.begin());
    for (const int call : calls) {
        const Node& node = graph.nodes[call];
        key += fmt::format("{}{}(", node.kernel, node.fused_block == none ? "" : "!");
        for (const Operand& each : node.own_operands())
            key += fmt::format("{}{},", fusion.slots.at(each.argument),
                               each.starts_as_zero ? "z" : "");
    }
    for (const Port& port : launch.ports) {
        key += fmt::format(" {}:{}{}{}{}", port.slot, static_cast<int>(port.role), port.keeps_old,
                           port.is_stored, port.shape);
    }
    for (const Slot& slot : launch.slots)
        key +=
            fmt::format(" {}{}{}", static_cast<int>(slot.kind), slot.is_passed, slot.sizes.size());
    for (const Slot& slot : launch.slots) key += " " + slot.literal;
    for (const ShapeRule& rule : launch.rules) {
        key += fmt::format(" {}={}/{}/{}", rule.result, fmt::join(rule.sources, ","),
                           fmt::join(rule.outputs, ","), rule.index);
    }
    for (const Launch::Test& each : launch.tests) {
        key += fmt::format(" {}?{},{}", static_cast<int>(each.kind), each.first, each.second);
    }
    for (const ShapeCheck& check : launch.checks) {
        key += fmt::format(" {}{}:{}", check.part, check.follows_result, check.swept);
        for (const ShapeCheck::Use& use : check.uses) key += fmt::format(",{}", use.slot);
    }
    return key;
}

std::string name_from(const std::vector<std::string>& parts) {
    constexpr std::size_t longest = 40;
    std::string name = fmt::format("{}", fmt::join(parts, "_"));
    return name.size() <= longest || parts.size() <= 2 ? name
                                                       : parts.front() + "_to_" + parts.back();
}

class Planner {
public:
    Planner(const Graph& graph, ir::Module& module) : graph_(&graph), module_(&module) {
        for (const ir::Function& kernel : module.functions()) {
            if (kernel.kind != ir::Function::Kind::kernel || !kernel.is_launchable() ||
                kernel.name.starts_with('.'))
                continue;
            launches_[kernel.name] = static_cast<int>(plan.launches.size());
            plan.launches.push_back(alone(kernel));
            const auto mention = graph.program->mentioned_kernels.find(kernel.name);
            if (mention == graph.program->mentioned_kernels.end()) continue;
            plan.launches.back().is_mentioned = true;
            plan.launches.back().is_object = mention->second.is_object;
        }
    }

    Sweep sweep_for(const Group& group) {
        Sweep sweep{group, 0, graph_->calls_in(group.nodes)};
        const Node& last = graph_->nodes[group.nodes.back()];
        const bool sorts = last.is(ir::Collective::Kind::sort);
        if (sorts && !launches_.contains(last.kernel)) add_sort(group);
        if (group.nodes.size() == 1 && last.declared.empty() &&
            (sorts || !last.kernel.starts_with('.'))) {
            sweep.launch = launches_.at(last.kernel);
            for (const Operand& operand : last.operands)
                sweep.arguments.push_back(operand.argument);
            return sweep;
        }
        Fusion fusion = fuse(*graph_, group, *module_);
        sweep.arguments = fusion.arguments;
        const std::string structure = structure_of(fusion, *graph_, group);
        if (!launches_.contains(structure)) {
            const Launch& launch = fusion.launch;
            if ((!launch.tests.empty() && !launch.is_forced) || launch.has_late_checks())
                add_steps(fusion, group);
            launches_[structure] = static_cast<int>(plan.launches.size());
            add_launch(std::move(fusion), group);
        }
        sweep.launch = launches_.at(structure);
        return sweep;
    }

    void add_early_check(const EarlyCheck& wanted) {
        Checkpoint made{wanted.after, wanted.waiting};
        Launch& launch = made.launch;
        Slots slots(*graph_, wanted.waiting, launch);
        add_shape_checks(*graph_, wanted.waiting, wanted.checked, slots, launch);
        slots.finish();
        if (launch.checks.empty() && launch.rules.empty()) return;
        std::vector<std::string> words;
        words.reserve(wanted.checked.size());
        for (const int call : wanted.waiting) launch.parts.push_back(graph_->nodes[call].name);
        for (const int call : wanted.checked) words.push_back(graph_->nodes[call].word());
        launch.name =
            unused_name("check_" + name_from(words), graph_->function_of(wanted.after).name);
        made.arguments = std::move(slots.arguments);
        plan.checkpoints.push_back(std::move(made));
    }

    void find_shapes_only() {
        std::set<int> in_memory;
        for (const Sweep& sweep : plan.sweeps) {
            for (std::size_t slot = 0; slot < sweep.arguments.size(); ++slot) {
                const int stream = graph_->argument(sweep.arguments[slot]).stream;
                const bool is_shape = plan.launches[sweep.launch].slots[slot].is_unstored();
                (is_shape ? plan.shapes_only : in_memory).insert(stream);
            }
        }
        for (const Checkpoint& each : plan.checkpoints) {
            for (std::size_t slot = 0; slot < each.arguments.size(); ++slot) {
                if (each.launch.slots[slot].is_passed && !each.launch.slots[slot].is_unstored())
                    in_memory.insert(graph_->argument(each.arguments[slot]).stream);
            }
        }
        for (const stream::Call* call : graph_->host_calls) {
            for (const auto& each : call->arguments) in_memory.insert(each.argument.stream);
        }
        for (const auto& threats : plan.preserved)
            in_memory.insert(threats.second.begin(), threats.second.end());
        std::erase_if(plan.shapes_only, [&](int number) {
            const stream::Stream& stream = graph_->program->streams[number];
            return in_memory.contains(number) || stream.escapes || stream.is_filled_by_host ||
                   stream.is_measured || stream.is_read_by_host;
        });
    }

    Plan plan;

private:
    /// Each node alone, with what it recomputes.
    void add_steps(Fusion& fusion, const Group& group) {
        const std::vector<int> calls = graph_->calls_in(group.nodes);
        for (const int node : std::set(group.nodes.begin(), group.nodes.end())) {
            const Sweep sweep = sweep_for({{node}, {}, 0, group.checked});
            Launch::Step step{plan.launches[sweep.launch].name, {}, {}};
            for (const int call : graph_->calls_in({node}))
                step.parts.push_back(
                    static_cast<int>(std::ranges::find(calls, call) - calls.begin()));
            for (const ArgumentOf& argument : sweep.arguments)
                step.slots.push_back(fusion.slots.at(argument));
            fusion.launch.steps.push_back(std::move(step));
        }
    }

    std::string unused_name(std::string name, const std::string& host_function) {
        const auto is_taken = [&] { return module_->find(name) || names_.contains(name); };
        if (is_taken()) name += "_in_" + host_function;
        const std::string base = name;
        while (is_taken()) name = fmt::format("{}_{}", base, ++repeats_[base] + 1);
        return *names_.insert(name).first;
    }

    /// Its schedule is all there is to it.
    void add_sort(const Group& group) {
        const Node& node = graph_->nodes[group.nodes[0]];
        Fusion fusion{alone((*module_)[node.kernel]), {}, {}, {}, {}, {}};
        fusion.launch.element.clear();
        fusion.launch.parts = {node.name};
        launches_[node.kernel] = static_cast<int>(plan.launches.size());
        add_launch(std::move(fusion), group);
    }

    void add_launch(Fusion fusion, const Group& group) {
        Launch& launch = fusion.launch;
        std::vector<std::string> words;
        for (const int call : graph_->calls_in(group.nodes))
            words.push_back(graph_->nodes[call].word());
        const std::string& host = graph_->function_of(group.nodes[0]).name;
        launch.name = unused_name(name_from(words), host);
        const std::span earlier = std::span(launch.parts).first(launch.parts.size() - 1);
        launch.comment = earlier.empty()
                             ? fmt::format("{}, as {}() calls it.", launch.parts[0], host)
                             : fmt::format("{} and {}, fused from {}().", fmt::join(earlier, ", "),
                                           launch.parts.back(), host);
        const auto add = [&](ir::Function& function, std::string name, std::string comment) {
            function.name = std::move(name);
            function.comment = std::move(comment);
            return module_->add(std::move(function)).name;
        };
        if (!fusion.consumer.parameters.empty()) {
            launch.element = add(fusion.element, unused_name(launch.name + "_operand", host),
                                 fmt::format("What {} scans.", launch.name));
            launch.consumer = add(fusion.consumer, launch.name, launch.comment);
        } else if (!fusion.element.parameters.empty()) {
            launch.element = add(fusion.element, launch.name, launch.comment);
        }
        if (group.on_results > 0) {
            launch.epilogue = add(fusion.epilogue, unused_name(launch.name + "_finish", host),
                                  fmt::format("What {} does with each result.", launch.name));
        }
        if (launch.is_guarded())
            ir::add_built_in_operator(*module_, launch.reductions.back().kernel, ir::int_type);
        plan.launches.push_back(std::move(launch));
    }

    const Graph* graph_;
    ir::Module* module_;
    std::map<std::string, int> launches_; ///< by kernel name or by structure
    std::set<std::string> names_;
    std::map<std::string, int> repeats_;
};

} // namespace

Plan make_plan(Graph& graph, ir::Module& module, bool fuse) {
    Costs costs(graph, module);
    if (fuse) choose_recomputed(graph, module, costs);
    roll_in(graph, module);
    Grouping grouping = form_groups(graph, costs, fuse);
    Planner planner(graph, module);
    const std::vector<EarlyCheck> early = place_checks(graph, grouping.groups);
    for (const Group& group : grouping.groups)
        planner.plan.sweeps.push_back(planner.sweep_for(group));
    for (const EarlyCheck& check : early) planner.add_early_check(check);
    find_captures(planner.plan, graph);
    planner.find_shapes_only();
    ir::drop_destinations(module);
    planner.plan.separations = std::move(grouping.separations);
    return std::move(planner.plan);
}

} // namespace freshet::graph
