#include "graph/split/plan_passes.h"

#include "ir/build.h"

#include <ranges>

namespace freshet::graph {
namespace {

using ir::Role;

/// Makes the launch of one pass, with ports of its own.
class PassLaunch {
public:
    PassLaunch(const Launch& whole, ir::Function& element, bool is_last) : whole_(&whole) {
        for (ir::Parameter& parameter : element.parameters) parameter.port = port_for(parameter);
        if (is_last) add_reductions();
    }

    Launch launch;
    std::vector<Origin> origins;
    std::map<int, int> renumbered; ///< the ports that every pass of a reduction takes

private:
    int add(Slot slot, Port port) {
        port.slot = static_cast<int>(launch.slots.size());
        launch.slots.push_back(std::move(slot));
        launch.ports.push_back(std::move(port));
        return launch.ports.back().slot;
    }

    /// Ports come before the positions in them, so only one that is not taken needs an extent.
    int port_for(const ir::Parameter& parameter) {
        const int number = parameter.port;
        const int saved = number - static_cast<int>(whole_->ports.size());
        if (number == ir::visited) return number;
        if (saved < 0) return given(number, parameter.role);
        origins.push_back(
            {parameter.is_written() ? Origin::Kind::save : Origin::Kind::load, saved});
        return add({parameter.variable->name, parameter.variable->type, Slot::Kind::stream},
                   {0, parameter.role});
    }

    int given(int number, Role role) {
        Port port = whole_->ports[number];
        const Slot& slot = whole_->slots[port.slot];
        const auto known = taken_.find({number, role == Role::position ? port.role : role});
        if (known != taken_.end()) return known->second;

        const std::string name = port.name.empty() ? slot.name : port.name;
        Origin origin{role == Role::output ? Origin::Kind::output : Origin::Kind::given, number};
        port.keeps_old = false;
        if (role == Role::position && !port.is_extent) {
            origin.kind = Origin::Kind::extent;
            port = {.slot = 0, .role = Role::constant, .name = name + "_extent", .is_extent = true};
        } else if (role == Role::input && port.role == Role::output) {
            origin.kind = Origin::Kind::old_value;
            port = {.slot = 0, .role = Role::input, .name = "old_" + name};
        }
        origins.push_back(origin);
        return taken_[{number, role}] = add(slot, port);
    }

    void add_reductions() {
        for (Launch::Reduction reduction : whole_->reductions) {
            reduction.source = given(reduction.source, whole_->ports[reduction.source].role);
            launch.reductions.push_back(std::move(reduction));
        }
        for (int number = 0; number < std::ssize(whole_->ports); ++number) {
            const Port& port = whole_->ports[number];
            if (port.is_in_every_pass()) renumbered[number] = add(whole_->slots[port.slot], port);
        }
        launch.parts = whole_->parts;
    }

    const Launch* whole_;
    std::map<std::pair<int, Role>, int> taken_;
};

class PassPlanner {
public:
    PassPlanner(ir::Module& module, const Counts& budget, Diagnostics& diagnostics)
        : splits{budget}, module_(&module), diagnostics_(&diagnostics), splitter_(module, budget) {}

    void add(const Launch& launch, Location at) {
        if (launch.is_external) return;
        add(launch, launch.element, at);
        if (!launch.consumer.empty() && !splits.over_budget.contains(launch.name))
            add(launch, launch.consumer, at);
    }

    Splits splits;

private:
    void add(const Launch& launch, const std::string& function, Location at) {
        const ir::Function nothing;
        const ir::Function& element = function.empty() ? nothing : (*module_)[function];
        split::Split cut = splitter_.split(element, ports_of(launch, element));
        if (cut.whole.fits(splits.budget)) return;

        const auto warn = [&](const std::string& part, const Counts& counts,
                              const std::string& why) {
            diagnostics_->warn(at, "over-limit",
                               fmt::format("in '{}', {}, so {} is over the limit by {}",
                                           launch.name, why, part,
                                           in_words(counts.beyond(splits.budget))));
        };
        SplitLaunch& own = splits.over_budget[launch.name] = {cut.whole, cut.obstacle, cut.saved};
        if (cut.passes.empty()) warn("it", cut.whole, cut.obstacle);
        for (split::Pass& pass : cut.passes) {
            add_pass(launch, own, pass, &pass == &cut.passes.back());
            if (!pass.obstacle.empty())
                warn(fmt::format("its pass {}", own.passes.size()), pass.counts, pass.obstacle);
        }
    }

    /// What a launch's reductions and the work on their results take.
    Counts cost_of_reducing(const Launch& launch) {
        Counts total;
        const auto add_function = [&](const std::string& name) {
            total += {.instructions = splitter_.meter().effort((*module_)[name].body).instructions};
        };
        for (const Launch::Reduction& reduction : launch.reductions) {
            add_function(reduction.kernel);
            if (!reduction.operand.empty()) add_function(reduction.operand);
            total += {.argument_bytes = split::pointer_bytes}; // for partial results
            // One that the element function gives is among its outputs already.
            if (launch.ports[reduction.source].role == Role::input)
                total += {.inputs = 1, .outputs = 1, .argument_bytes = split::pointer_bytes};
        }
        if (!launch.epilogue.empty()) {
            add_function(launch.epilogue);
            total += {.argument_bytes = ir::point_type().bytes()}; // the extent of the results
        }
        for (const Port& port : launch.ports) {
            if (!port.is_in_every_pass() || !port.has_argument()) continue;
            const ir::Type& type = port.is_extent ? ir::point_type() : launch.slots[port.slot].type;
            total +=
                split::cost_of({ir::variable({}, type), port.role, ir::visited, port.keeps_old});
        }
        return total;
    }

    split::Ports ports_of(const Launch& launch, const ir::Function& element) {
        split::Ports ports{static_cast<int>(launch.ports.size()), {}, cost_of_reducing(launch)};
        for (const Launch::Reduction& reduction : launch.reductions) {
            if (launch.ports[reduction.source].role == Role::output)
                ports.reduced.insert(reduction.source);
        }
        // Reductions of inputs alone still go with some output.
        for (const ir::Parameter& parameter : std::views::reverse(element.parameters)) {
            if (ports.reduced.empty() && !launch.reductions.empty() && parameter.is_written())
                ports.reduced.insert(parameter.port);
        }
        return ports;
    }

    std::string new_name(const std::string& wish) {
        std::string name = wish;
        for (int number = 2; module_->find(name); ++number)
            name = fmt::format("{}_{}", wish, number);
        return name;
    }

    void add_pass(const Launch& whole, SplitLaunch& own, split::Pass& pass, bool is_last) {
        const std::size_t number = own.passes.size() + 1;
        PassLaunch made(whole, pass.element, is_last);
        Launch& launch = made.launch;
        launch.name = new_name(fmt::format("{}_pass{}", whole.name, number));
        launch.element = pass.element.name = launch.name;
        pass.element.comment = fmt::format("Pass {} of {}.", number, whole.name);
        module_->add(std::move(pass.element));
        if (is_last && !whole.epilogue.empty()) {
            ir::Function epilogue = (*module_)[whole.epilogue];
            for (ir::Parameter& parameter : epilogue.parameters) {
                if (parameter.port != ir::visited)
                    parameter.port = made.renumbered.at(parameter.port);
            }
            launch.epilogue = epilogue.name = new_name(launch.name + "_results");
            module_->add(std::move(epilogue));
        }
        own.passes.push_back({static_cast<int>(splits.passes.launches.size()),
                              std::move(made.origins), pass.counts, pass.recomputed,
                              pass.obstacle});
        splits.passes.launches.push_back(std::move(launch));
    }

    ir::Module* module_;
    Diagnostics* diagnostics_;
    split::Splitter splitter_;
};

} // namespace

const SplitLaunch* Splits::find(const std::string& launch) const {
    const auto found = over_budget.find(launch);
    return found == over_budget.end() || found->second.passes.empty() ? nullptr : &found->second;
}

Splits plan_passes(const Plan& plan, const Graph& graph, ir::Module& module, const Counts& budget,
                   Diagnostics& diagnostics) {
    std::map<std::string, Location> calls; // the first that may start each launch
    for (const Sweep& sweep : plan.sweeps) {
        const Launch& launch = plan.launches[sweep.launch];
        const Location at = graph.nodes[sweep.group.nodes.back()].call->at;
        calls.try_emplace(launch.name, at);
        for (const Launch::Step& step : launch.steps) calls.try_emplace(step.launch, at);
    }
    PassPlanner planner(module, budget, diagnostics);
    for (const Launch& launch : plan.launches) {
        const ir::Function* written = launch.is_fused() ? nullptr : module.find(launch.name);
        planner.add(launch, written ? written->at : calls[launch.name]);
    }
    return std::move(planner.splits);
}

void check_split_blocks(const Plan& plan, const Splits& splits, const Graph& graph,
                        Diagnostics& diagnostics) {
    for (const Sweep& sweep : plan.sweeps) {
        const int block = graph.nodes[sweep.group.nodes.back()].fused_block;
        const SplitLaunch* split = splits.find(plan.launches[sweep.launch].name);
        if (block == none || !split || split->passes.size() < 2) continue;
        diagnostics.error(
            {graph.program->fused_blocks[block], "not-fused",
             fmt::format("this block needs {} sweeps: its kernel is over the limit by {}",
                         split->passes.size(), in_words(split->whole.beyond(splits.budget)))});
    }
}

} // namespace freshet::graph
