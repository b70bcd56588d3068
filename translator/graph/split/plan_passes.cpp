#include "graph/split/plan_passes.h"

#include "ir/build.h"

#include <ranges>

namespace freshet::graph {
namespace {

using ir::Role;
using nest::Binding;

/// Makes the nest of one pass, with bindings of its own.
class PassNest {
public:
    PassNest(const nest::Nest& whole, ir::Function& element, bool is_last) : whole_(&whole) {
        for (ir::Parameter& each : element.parameters) {
            if (each.binding) each.binding = binding_for(each);
        }
        stages.push_back({nest::Compute{element.name}});
        if (is_last) add_reductions();
    }

    nest::Nest made; ///< without its loops
    std::vector<nest::Stage> stages;
    std::vector<Origin> origins;
    std::map<int, int> renumbered; ///< the bindings that every pass of a reduction takes

private:
    /// Streams come before the positions in them, so only one that is not taken needs an extent.
    int binding_for(const ir::Parameter& parameter) {
        const int saved = parameter.bound() - static_cast<int>(whole_->bindings.size());
        if (saved < 0) return given(parameter.bound(), parameter.role);
        origins.push_back(
            {parameter.is_written() ? Origin::Kind::save : Origin::Kind::load, saved});
        return made.add({parameter.variable->name, parameter.variable->type,
                         parameter.is_written() ? Binding::Use::output : Binding::Use::input});
    }

    int given(int number, Role role) {
        Binding binding = whole_->bindings[number];
        const auto known = taken_.find({number, role == Role::position ? binding.role() : role});
        if (known != taken_.end()) return known->second;

        Origin origin{role == Role::output ? Origin::Kind::output : Origin::Kind::given, number};
        if (role == Role::position && binding.use != Binding::Use::extent) {
            origin.kind = Origin::Kind::extent;
            binding = {binding.name + "_extent", ir::point_type(), Binding::Use::extent};
        } else if (role == Role::input && binding.role() == Role::output) {
            origin.kind = Origin::Kind::old_value;
            binding = {"old_" + binding.name, binding.type, Binding::Use::input};
        } else if (binding.use == Binding::Use::update) {
            binding.use = Binding::Use::output;
        }
        origins.push_back(origin);
        return taken_[{number, role}] = made.add(std::move(binding));
    }

    void add_reductions() {
        std::vector<nest::Reduce> reductions = whole_->reductions();
        for (nest::Reduce& each : reductions)
            each.source = given(each.source, whole_->bindings[each.source].role());
        for (int number = 0; number < std::ssize(whole_->bindings); ++number) {
            const Binding& binding = whole_->bindings[number];
            if (binding.is_in_every_pass()) renumbered[number] = made.add(binding);
        }
        for (nest::Reduce& each : reductions) {
            for (auto& argument : each.arguments) argument.second = renumbered.at(argument.second);
            if (each.result) each.result = renumbered.at(*each.result);
            stages.push_back({std::move(each)});
        }
        made.calls = whole_->calls;
    }

    const nest::Nest* whole_;
    std::map<std::pair<int, Role>, int> taken_;
};

class PassPlanner {
public:
    PassPlanner(ir::Module& module, const Counts& budget, Diagnostics& diagnostics)
        : splits{budget}, module_(&module), diagnostics_(&diagnostics), splitter_(module, budget) {}

    void add(const nest::Nest& nest, Location at) {
        add(nest, nest.element(), at);
        if (!nest.consumer().empty() && !splits.over_budget.contains(nest.name))
            add(nest, nest.consumer(), at);
    }

    Splits splits;

private:
    void add(const nest::Nest& nest, const std::string& function, Location at) {
        const ir::Function nothing;
        const ir::Function& element = function.empty() ? nothing : (*module_)[function];
        split::Split cut = splitter_.split(element, surroundings_of(nest, element));
        if (cut.whole.fits(splits.budget)) return;

        const auto warn = [&](const std::string& part, const Counts& counts,
                              const std::string& why) {
            diagnostics_->warn(at, "over-limit",
                               fmt::format("in '{}', {}, so {} is over the limit by {}", nest.name,
                                           why, part, in_words(counts.beyond(splits.budget))));
        };
        SplitNest& own = splits.over_budget[nest.name] = {cut.whole, cut.obstacle, cut.saved};
        if (cut.passes.empty()) warn("it", cut.whole, cut.obstacle);
        for (split::Pass& pass : cut.passes) {
            add_pass(nest, own, pass, &pass == &cut.passes.back());
            if (!pass.obstacle.empty())
                warn(fmt::format("its pass {}", own.passes.size()), pass.counts, pass.obstacle);
        }
    }

    /// What a nest's reductions and the work on their results take.
    Counts cost_of_reducing(const nest::Nest& nest) {
        Counts total;
        const auto add_function = [&](const std::string& name) {
            total += {.instructions = splitter_.gauge().effort((*module_)[name].body).instructions};
        };
        for (const nest::Reduce& reduction : nest.reductions()) {
            add_function(reduction.combiner);
            if (!reduction.operand.empty()) add_function(reduction.operand);
            total += {.argument_bytes = split::pointer_bytes}; // for partial results
            // One that the element function gives is among its outputs already.
            if (nest.bindings[reduction.source].use == Binding::Use::input)
                total += {.inputs = 1, .outputs = 1, .argument_bytes = split::pointer_bytes};
        }
        if (!nest.epilogue().empty()) {
            add_function(nest.epilogue());
            total += {.argument_bytes = ir::point_type().bytes()}; // the extent of the results
        }
        for (const Binding& each : nest.bindings) {
            if (!each.is_in_every_pass() || !each.is_argument()) continue;
            total += split::cost_of({.variable = ir::variable({}, each.type),
                                     .role = each.role(),
                                     .keeps_old = each.use == Binding::Use::update});
        }
        return total;
    }

    split::Surroundings surroundings_of(const nest::Nest& nest, const ir::Function& element) {
        split::Surroundings around{
            static_cast<int>(nest.bindings.size()), {}, cost_of_reducing(nest)};
        for (const nest::Reduce& each : nest.reductions()) {
            if (nest.bindings[each.source].role() == Role::output)
                around.reduced.insert(each.source);
        }
        // Reductions of inputs alone still go with some output.
        for (const ir::Parameter& parameter : std::views::reverse(element.parameters)) {
            if (around.reduced.empty() && nest.reduces() && parameter.is_written())
                around.reduced.insert(parameter.bound());
        }
        return around;
    }

    std::string new_name(const std::string& wish) {
        std::string name = wish;
        for (int number = 2; module_->find(name); ++number)
            name = fmt::format("{}_{}", wish, number);
        return name;
    }

    void add_pass(const nest::Nest& whole, SplitNest& own, split::Pass& pass, bool is_last) {
        const std::size_t number = own.passes.size() + 1;
        const std::string name = new_name(fmt::format("{}_pass{}", whole.name, number));
        pass.element.name = name;
        pass.element.comment = fmt::format("Pass {} of {}.", number, whole.name);
        PassNest parts(whole, pass.element, is_last);
        module_->add(std::move(pass.element));
        std::vector<nest::Stage> at_results;
        if (is_last && !whole.epilogue().empty()) {
            ir::Function epilogue = (*module_)[whole.epilogue()];
            for (ir::Parameter& each : epilogue.parameters) {
                if (each.binding) each.binding = parts.renumbered.at(*each.binding);
            }
            epilogue.name = new_name(name + "_results");
            at_results.push_back({nest::Compute{module_->add(std::move(epilogue)).name}});
        }
        parts.made.name = name;
        parts.made.root = nest::loops_around(std::move(parts.stages), std::move(at_results));
        own.passes.push_back({static_cast<int>(splits.passes.size()), std::move(parts.origins),
                              pass.counts, pass.recomputed, pass.obstacle});
        splits.passes.push_back(std::move(parts.made));
    }

    ir::Module* module_;
    Diagnostics* diagnostics_;
    split::Splitter splitter_;
};

} // namespace

const SplitNest* Splits::find(const std::string& name) const {
    const auto found = over_budget.find(name);
    return found == over_budget.end() || found->second.passes.empty() ? nullptr : &found->second;
}

Splits plan_passes(const Plan& plan, const Graph& graph, ir::Module& module, const Counts& budget,
                   Diagnostics& diagnostics) {
    std::map<std::string, Location> calls; // the first that may call each launcher
    for (const Sweep& sweep : plan.sweeps) {
        const Launcher& launcher = plan.launchers[sweep.launcher];
        const Location at = graph.nodes[sweep.group.nodes.back()].call->at;
        calls.try_emplace(launcher.name, at);
        for (const Fallback::Step& step : launcher.fallback.steps)
            calls.try_emplace(step.launcher, at);
    }
    PassPlanner planner(module, budget, diagnostics);
    for (const Launcher& launcher : plan.launchers) {
        const ir::Function* written = launcher.is_fused() ? nullptr : module.find(launcher.name);
        if (!launcher.linkage.is_external)
            planner.add(launcher.nest, written ? written->at : calls[launcher.name]);
    }
    return std::move(planner.splits);
}

void check_split_blocks(const Plan& plan, const Splits& splits, const Graph& graph,
                        Diagnostics& diagnostics) {
    for (const Sweep& sweep : plan.sweeps) {
        const int block = graph.nodes[sweep.group.nodes.back()].fused_block;
        const SplitNest* split = splits.find(plan.launchers[sweep.launcher].name);
        if (block == none || !split || split->passes.size() < 2) continue;
        diagnostics.error(
            {graph.program->fused_blocks[block], "not-fused",
             fmt::format("this block needs {} sweeps: its kernel is over the limit by {}",
                         split->passes.size(), in_words(split->whole.beyond(splits.budget)))});
    }
}

} // namespace freshet::graph
