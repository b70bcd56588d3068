#include "graph/plan.h"

#include "graph/captures.h"
#include "graph/failures.h"
#include "graph/fuse.h"
#include "graph/recompute.h"
#include "graph/roll_in.h"
#include "graph/shape_checks.h"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Role;

HostValue host_value_for(const ir::Parameter& parameter) {
    HostValue value{parameter.variable->name, parameter.variable->type, HostValue::Kind::stream};
    if (parameter.role == Role::constant) value.kind = HostValue::Kind::constant;
    if (parameter.role == Role::accumulator) value.kind = HostValue::Kind::target;
    if (parameter.is_pushed) value.kind = HostValue::Kind::pushed;
    value.is_passed = parameter.is_declared();
    value.sizes = parameter.sizes;
    value.is_iterator = parameter.is_iterator;
    return value;
}

int bind_alone(Launcher& launcher, const ir::Parameter& parameter,
               nest::Binding::Level level = nest::Binding::Level::element) {
    return launcher.bind(
        {parameter.variable->name, parameter.variable->type, nest::use_of(parameter), level},
        {parameter.bound()});
}

std::vector<nest::Stage> stages_of_reduction(Launcher& launcher, const ir::Function& kernel) {
    const ir::Parameter& input =
        *std::ranges::find(kernel.parameters, Role::input, &ir::Parameter::role);
    launcher.swept = input.bound();
    nest::Reduce reduce = nest::reduce_by(kernel, bind_alone(launcher, input));
    for (const ir::Parameter& each : kernel.parameters) {
        if (each.role == Role::accumulator) launcher.targets.push_back(each.bound());
        if (each.role != Role::constant && each.role != Role::gather) continue;
        reduce.arguments[each.bound()] = bind_alone(launcher, each, nest::Binding::Level::combiner);
    }
    return {{std::move(reduce)}};
}

std::vector<nest::Stage> stages_of_map(Launcher& launcher, const ir::Function& kernel) {
    std::map<ir::Handed, int> handed;
    for (const ir::Parameter& each : kernel.parameters) {
        if (each.role == Role::position) continue;
        const int number = bind_alone(launcher, each);
        if (!each.is_declared()) handed[each.handed] = number;
    }
    const nest::Stage compute{nest::Compute{kernel.name}};
    if (!kernel.collective) return {compute};
    const nest::Stage collect{nest::Collect{*kernel.collective, std::move(handed)}};
    // A sort's schedule is all there is to it.
    if (kernel.collective->kind == ir::Collective::Kind::sort) return {collect};
    return {compute, collect};
}

Launcher alone(const ir::Function& kernel) {
    Launcher launcher{kernel.name, kernel.comment};
    launcher.linkage = {.is_external = kernel.is_external,
                        .is_offered = !kernel.is_private && !kernel.name.starts_with('.'),
                        .is_exported = !kernel.is_external && !kernel.is_static};
    for (const ir::Parameter& each : kernel.parameters) {
        if (each.role != Role::position) launcher.values.push_back(host_value_for(each));
    }
    launcher.nest.name = kernel.name;
    launcher.nest.root = nest::loops_around(
        (kernel.is_reduction() ? stages_of_reduction : stages_of_map)(launcher, kernel));
    add_table_checks(launcher);
    return launcher;
}

/// The same for groups that can share a kernel.
std::string structure_of(const Fusion& fusion, const Graph& graph, const Group& group) {
    const Launcher& launcher = fusion.launcher;
    std::string key = fmt::format("{} {}", group.on_results, launcher.swept);
    std::vector<int> calls = graph.calls_in(group.nodes);
    for (const int node : group.nodes)
        key += fmt::format(" {}", std::ranges::find(calls, node) - calls.begin());
    for (const int call : calls) {
        const Node& node = graph.nodes[call];
        key += fmt::format("{}{}(", node.kernel, node.fused_block == none ? "" : "!");
        for (const Operand& each : node.own_operands())
            key += fmt::format("{}{},", fusion.values.at(each.argument),
                               each.starts_as_zero ? "z" : "");
    }
    for (std::size_t at = 0; at < launcher.sources.size(); ++at) {
        key += fmt::format(" {}:{}/{}", launcher.sources[at].value,
                           static_cast<int>(launcher.nest.bindings[at].use),
                           launcher.sources[at].shape);
    }
    for (const HostValue& value : launcher.values)
        key += fmt::format(" {}{}{}", static_cast<int>(value.kind), value.is_passed,
                           value.sizes.size());
    for (const HostValue& value : launcher.values) key += " " + value.literal;
    for (const ShapeRule& rule : launcher.rules) {
        key += fmt::format(" {}={}/{}/{}", rule.result, fmt::join(rule.sources, ","),
                           fmt::join(rule.outputs, ","), rule.index);
    }
    for (const Fallback::Test& each : launcher.fallback.tests) {
        key += fmt::format(" {}?{},{}", static_cast<int>(each.kind), each.first, each.second);
    }
    for (const ShapeCheck& check : launcher.checks) {
        key += fmt::format(" {}{}:{}", check.part, check.follows_result, check.swept);
        for (const ShapeCheck::Use& use : check.uses) key += fmt::format(",{}", use.value);
    }
    return key;
}

std::string name_from(const std::vector<std::string>& parts) {
    constexpr std::size_t longest = 40;
    std::string name = fmt::format("{}", fmt::join(parts, "_"));
    return name.size() <= longest || parts.size() <= 2 ? name
                                                       : parts.front() + "_to_" + parts.back();
}

/// Such as `_radius_2`, for the numbers that its kernel is specialised for.
std::string held_numbers(const Node& node) {
    std::string text;
    for (const Operand& each : node.own_operands()) {
        if (each.literal && each.literal->is_held)
            text += fmt::format("_{}_{}", each.parameter.variable->name, each.literal->text);
    }
    for (const char* whole : {".0f", ".0F"}) boost::erase_all(text, whole);
    boost::replace_all(text, "-", "minus_");
    std::ranges::replace_if(text, boost::is_any_of(".,+'"), '_');
    return text;
}

class Planner {
public:
    Planner(const Graph& graph, ir::Module& module) : graph_(&graph), module_(&module) {
        for (const ir::Function& kernel : module.functions()) {
            if (kernel.kind != ir::Function::Kind::kernel || !kernel.is_launchable() ||
                kernel.name.starts_with('.'))
                continue;
            launchers_[kernel.name] = static_cast<int>(plan.launchers.size());
            plan.launchers.push_back(alone(kernel));
            const auto mention = graph.program->mentioned_kernels.find(kernel.name);
            if (mention == graph.program->mentioned_kernels.end()) continue;
            plan.launchers.back().linkage.is_mentioned = true;
            plan.launchers.back().linkage.is_object = mention->second.is_object;
        }
    }

    Sweep sweep_for(const Group& group) {
        Sweep sweep{group, 0, graph_->calls_in(group.nodes)};
        const Node& last = graph_->nodes[group.nodes.back()];
        const bool sorts = last.is(ir::Collective::Kind::sort);
        if (sorts && !launchers_.contains(last.kernel)) add_sort(group);
        if (group.nodes.size() == 1 && last.declared.empty() &&
            (sorts || !last.kernel.starts_with('.'))) {
            sweep.launcher = launchers_.at(last.kernel);
            for (const Operand& operand : last.operands)
                sweep.arguments.push_back(operand.argument);
            return sweep;
        }
        Fusion fusion = fuse(*graph_, group, *module_);
        sweep.arguments = fusion.arguments;
        const std::string structure = structure_of(fusion, *graph_, group);
        if (!launchers_.contains(structure)) {
            const Launcher& launcher = fusion.launcher;
            if ((!launcher.fallback.tests.empty() && !launcher.fallback.is_forbidden) ||
                launcher.has_late_checks())
                add_steps(fusion, group);
            launchers_[structure] = static_cast<int>(plan.launchers.size());
            add_launcher(std::move(fusion), group);
        }
        sweep.launcher = launchers_.at(structure);
        return sweep;
    }

    void add_early_check(const EarlyCheck& wanted) {
        Checkpoint made{wanted.after, wanted.waiting};
        Launcher& launcher = made.launcher;
        HostValues values(*graph_, wanted.waiting, launcher);
        add_shape_checks(*graph_, wanted.waiting, wanted.checked, values, launcher);
        values.finish();
        if (launcher.checks.empty() && launcher.rules.empty()) return;
        std::vector<std::string> words;
        words.reserve(wanted.checked.size());
        for (const int call : wanted.waiting) launcher.parts.push_back(graph_->nodes[call].name);
        for (const int call : wanted.checked) words.push_back(graph_->nodes[call].word());
        launcher.name =
            unused_name("check_" + name_from(words), graph_->function_of(wanted.after).name);
        made.arguments = std::move(values.arguments);
        plan.checkpoints.push_back(std::move(made));
    }

    void find_shapes_only() {
        std::set<int> in_memory;
        for (const Sweep& sweep : plan.sweeps) {
            for (std::size_t value = 0; value < sweep.arguments.size(); ++value) {
                const int stream = graph_->argument(sweep.arguments[value]).stream;
                const bool is_shape = plan.launchers[sweep.launcher].values[value].is_unstored();
                (is_shape ? plan.shapes_only : in_memory).insert(stream);
            }
        }
        for (const Checkpoint& each : plan.checkpoints) {
            for (std::size_t value = 0; value < each.arguments.size(); ++value) {
                if (each.launcher.values[value].is_passed &&
                    !each.launcher.values[value].is_unstored())
                    in_memory.insert(graph_->argument(each.arguments[value]).stream);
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
            Fallback::Step step{plan.launchers[sweep.launcher].name, {}, {}};
            for (const int call : graph_->calls_in({node}))
                step.parts.push_back(
                    static_cast<int>(std::ranges::find(calls, call) - calls.begin()));
            for (const ArgumentOf& argument : sweep.arguments)
                step.values.push_back(fusion.values.at(argument));
            fusion.launcher.fallback.steps.push_back(std::move(step));
        }
    }

    std::string unused_name(std::string name, const std::string& host_function) {
        const auto is_taken = [&] { return module_->find(name) || names_.contains(name); };
        if (is_taken()) name += "_in_" + host_function;
        const std::string base = name;
        while (is_taken()) name = fmt::format("{}_{}", base, ++repeats_[base] + 1);
        return *names_.insert(name).first;
    }

    void add_sort(const Group& group) {
        const Node& node = graph_->nodes[group.nodes[0]];
        Fusion fusion{alone((*module_)[node.kernel])};
        fusion.launcher.parts = {node.name};
        Flow& flow = fusion.launcher.flows.emplace_back();
        for (const Source& each : fusion.launcher.sources) flow.written.push_back(each.value);
        launchers_[node.kernel] = static_cast<int>(plan.launchers.size());
        add_launcher(std::move(fusion), group);
    }

    void add_launcher(Fusion fusion, const Group& group) {
        Launcher& launcher = fusion.launcher;
        std::vector<std::string> words;
        for (const int call : graph_->calls_in(group.nodes))
            words.push_back(graph_->nodes[call].word());
        if (words.size() == 1) words[0] += held_numbers(graph_->nodes[group.nodes[0]]);
        const std::string& host = graph_->function_of(group.nodes[0]).name;
        launcher.name = unused_name(name_from(words), host);
        const std::span earlier = std::span(launcher.parts).first(launcher.parts.size() - 1);
        launcher.comment = earlier.empty()
                               ? fmt::format("{}, as {}() calls it.", launcher.parts[0], host)
                               : fmt::format("{} and {}, fused from {}().",
                                             fmt::join(earlier, ", "), launcher.parts.back(), host);
        nest::Nest& nest = launcher.nest;
        nest.name = launcher.name;
        nest.calls = launcher.parts;
        const bool scans = nest.collect() && nest.collective().is_scan();
        auto function = fusion.functions.begin();
        nest::for_each<nest::Compute>(nest.root, [&](nest::Compute& stage) {
            function->name = launcher.name;
            function->comment = launcher.comment;
            if (scans && function == fusion.functions.begin()) {
                function->name = unused_name(launcher.name + "_operand", host);
                function->comment = fmt::format("What {} scans.", launcher.name);
            } else if (group.on_results > 0 && function + 1 == fusion.functions.end()) {
                function->name = unused_name(launcher.name + "_finish", host);
                function->comment = fmt::format("What {} does with each result.", launcher.name);
            }
            stage.function = module_->add(std::move(*function++)).name;
        });
        if (nest.has_keep())
            ir::add_built_in_operator(*module_, nest.reductions().back().combiner, ir::int_type);
        plan.launchers.push_back(std::move(launcher));
    }

    const Graph* graph_;
    ir::Module* module_;
    std::map<std::string, int> launchers_; ///< by kernel name or by structure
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
