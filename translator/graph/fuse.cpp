#include "graph/fuse.h"

#include "graph/scan_halves.h"
#include "graph/shape_checks.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <algorithm>
#include <utility>

namespace freshet::graph {
namespace {

using ir::Role;
using ir::Var;

bool has_return(const ir::Block& body) {
    bool found = false;
    ir::for_each_statement(body,
                           [&](const ir::Statement& s) { found = found || s.as<ir::Return>(); });
    return found;
}

/// Writes one function from consecutive nodes: the sweep's own, or those on its results.
class Fuser {
public:
    Fuser(const Graph& graph, std::span<const int> nodes, const ir::Module& module, Slots& slots,
          Launch& launch, ir::Function& function)
        : graph_(&graph), nodes_(nodes), module_(&module), slots_(&slots), launch_(&launch),
          function_(&function), on_results_(!launch.reductions.empty()) {}

    /// `stores_all` even if nothing will read it.
    void run(std::span<const int> reductions_before, bool stores_all) {
        take_results(reductions_before);
        find_what_is_stored(stores_all);
        for (const int number : nodes_) {
            const Node& node = graph_->nodes[number];
            node.kind == Node::Kind::map ? add_stage(number) : add_reduction(node);
        }
        finish_outputs();
        add_operands_of_reductions();
    }

    std::size_t operand_end = 0; ///< how many statements a scan's operand needs

private:
    ir::Block& body() { return function_->body; }

    void take_results(std::span<const int> before) {
        for (const int number : before) {
            const Node& node = graph_->nodes[number];
            if (node.kind != Node::Kind::reduce) continue;
            const Operand& target = node.first(Role::accumulator);
            Port port{slots_->of(target.argument), Role::input};
            port.name = graph_->name(target.stream) + "_result";
            port.reduction = static_cast<int>(results_.size());
            values_[target.stream] = add_parameter(port, *target.parameter.variable);
            last_writes_[target.stream] = results_.emplace_back(&target);
        }
    }

    void find_what_is_stored(bool stores_all) {
        bool has_results = false;
        for (const int number : nodes_) {
            const Node& node = graph_->nodes[number];
            has_results = has_results || node.kind == Node::Kind::reduce;
            for (const Operand& operand : node.operands) {
                const Role role = operand.role();
                if (operand.reads && (role == Role::input || role == Role::output) &&
                    !last_writes_.contains(operand.stream)) {
                    loaded_.insert(operand.stream);
                }
            }
            for (const Operand& operand : node.operands) {
                if (operand.role() == Role::output && !operand.is_spread)
                    last_writes_[operand.stream] = &operand;
                has_results |= operand.is_spread || operand.role() == Role::destination;
            }
        }
        for (const auto& [stream, write] : last_writes_) {
            const auto needs_memory = [&](int node) {
                const Node& reader = graph_->nodes[node];
                return std::ranges::count(nodes_, node) == 0 ||
                       (reader.kind == Node::Kind::reduce &&
                        reader.first(Role::accumulator).stream == write->stream);
            };
            if (stores_all || write->is_observed ||
                std::ranges::any_of(write->consumers, needs_memory))
                stored_.insert(stream);
        }
        if (!stored_.empty() || has_results) return;
        // Someone who drops a result is probably timing it.
        for (const Operand& operand : graph_->nodes[nodes_.back()].operands) {
            if (operand.writes) stored_.insert(operand.stream);
        }
    }

    int add_port(Port port) {
        port.on_results = on_results_;
        if (port.has_argument() && !port.is_extent) slots_->require_stream(port.slot);
        launch_->ports.push_back(std::move(port));
        return static_cast<int>(launch_->ports.size()) - 1;
    }

    Var add_parameter(const Port& port, const ir::Variable& model) {
        return add_parameter(add_port(port), model);
    }

    Var add_parameter(int number, const ir::Variable& model) {
        const Port& port = launch_->ports[number];
        ir::Variable variable{port.name.empty() ? launch_->slots[port.slot].name : port.name,
                              model.type};
        if (port.role == Role::output) variable.kind = ir::Variable::Kind::reference;
        if (port.is_indexed()) {
            variable.kind = port.role == Role::gather ? ir::Variable::Kind::gather
                                                      : ir::Variable::Kind::scatter;
            variable.dimensions = model.dimensions;
        }
        const Var made = std::make_shared<ir::Variable>(std::move(variable));
        function_->parameters.push_back({made, port.role, number, port.keeps_old});
        function_->parameters.back().handed = port.handed;
        ports_[made] = number;
        return made;
    }

    /// For the last write of a stream.
    Port output_port(int stream, bool keeps_old) {
        const Operand& write = *last_writes_.at(stream);
        Port port{slots_->of(write.argument), Role::output, keeps_old, stored_.contains(stream)};
        const Node& writer = graph_->nodes[write.argument.call];
        const bool takes_shape =
            graph_->shaping(stream) != Shaping::fixed && write.role() == Role::output;
        if (port.is_stored && (takes_shape || writer.is_built_in()))
            port.shape = slots_->shape_of(write.argument.call);
        return port;
    }

    int input_port(const Operand& operand) {
        const auto [known, is_new] = input_ports_.try_emplace(operand.stream);
        if (is_new) known->second = add_port({slots_->of(operand.argument), Role::input});
        return known->second;
    }

    /// The stream's element as the stages so far have left it.
    Var value_of(const Operand& operand) {
        const ir::Variable& model = *operand.parameter.variable;
        Var& value = values_[operand.stream];
        if (value) return value;
        if (!stored_.contains(operand.stream))
            return value = add_parameter(input_port(operand), model);
        return value = outputs_[operand.stream] =
                   add_parameter(output_port(operand.stream, true), model);
    }

    Var position_of(int stream) {
        const bool may_be_resized = input_ports_.contains(stream) && !last_writes_.contains(stream);
        const int port = may_be_resized ? input_ports_.at(stream) : ir::visited;
        Var& position = positions_[port];
        if (!position) {
            position = ir::variable(may_be_resized ? graph_->name(stream) + "_at" : "at",
                                    ir::point_type());
        }
        return position;
    }

    Var iterator_constant(const Operand& operand) {
        Port port{slots_->of(operand.argument), Role::constant};
        port.name = operand.parameter.variable->name;
        port.iterator_part = operand.iterator_part;
        port.is_extent = operand.iterator_part == IteratorPart::extent;
        Var& constant = constants_[{port.slot, operand.iterator_part}];
        return constant ? constant : constant = add_parameter(port, *operand.parameter.variable);
    }

    Var scatter_for(const Node& flatten, const Operand& operand, const ir::Variable& model) {
        if (launch_->swept == none) launch_->swept = slots_->shape_of(flatten.first(Role::input));
        Port port{slots_->of(operand.argument), Role::scatter};
        port.shape = slots_->shape_of(operand.argument.call);
        return add_parameter(port, model);
    }

    Var constant_for(const Operand& operand) {
        if (operand.iterator_part != IteratorPart::none) return iterator_constant(operand);
        const bool is_extent = operand.extent_of != none;
        const int slot =
            is_extent ? slots_->shape_of(operand.extent_of) : slots_->of(operand.argument);
        Var& constant = constants_[{slot, is_extent ? IteratorPart::extent : IteratorPart::none}];
        if (!constant && !is_extent && operand.literal && !launch_->slots[slot].is_passed) {
            constant = ir::variable(launch_->slots[slot].name, operand.parameter.variable->type);
            body().push_back({ir::Declare{constant, {operand.literal->value}}});
        }
        Port port{slot, Role::constant};
        port.is_extent = is_extent;
        if (is_extent) port.name = operand.parameter.variable->name;
        return constant ? constant : constant = add_parameter(port, *operand.parameter.variable);
    }

    Var input_for(const Operand& operand, const ir::Variable& parameter, bool is_changed) {
        if (operand.role() == Role::gather) {
            Var& gather = gathers_[operand.stream];
            Port port{slots_->of(operand.argument), Role::gather};
            if (loaded_.contains(operand.stream) || stored_.contains(operand.stream))
                port.name = "all_" + graph_->name(operand.stream);
            return gather ? gather : gather = add_parameter(port, parameter);
        }
        const Var value =
            operand.role() == Role::constant ? constant_for(operand) : value_of(operand);
        return is_changed ? ir::Writer(body()).declare(parameter.name, value)->variable() : value;
    }

    /// `may_overwrite` tells whether the stage is done with a value before it assigns this output.
    Var output_for(const Operand& operand, const std::function<bool(const Var&)>& may_overwrite) {
        const ir::Variable& model = *operand.parameter.variable;
        const int stream = operand.stream;
        ir::Expr old;
        if (operand.reads) old = ir::use(value_of(operand));
        if (operand.starts_as_zero) old = ir::zero(model.type);

        const bool is_stored = stored_.contains(stream);
        const bool is_reduced = std::ranges::any_of(operand.consumers, [&](int node) {
            return graph_->nodes[node].kind == Node::Kind::reduce &&
                   std::ranges::count(nodes_, node) > 0;
        });
        const bool is_result = last_writes_.at(stream) == &operand && (is_stored || is_reduced);
        if (is_result && !(is_stored && loaded_.contains(stream))) {
            const Var output = add_parameter(output_port(stream, false), model);
            if (old) body().push_back({ir::Assign{ir::use(output), old}});
            return output;
        }
        const auto loaded = outputs_.find(stream);
        if (loaded != outputs_.end() && loaded->second == values_.at(stream) &&
            !operand.starts_as_zero && may_overwrite(loaded->second)) {
            return loaded->second;
        }
        const Var local = ir::variable(graph_->name(stream), model.type);
        body().push_back({ir::Declare{local, old ? std::vector{old} : std::vector<ir::Expr>()}});
        return local;
    }

    /// The port that gives the stream's element as it is now.
    int port_of(const Operand& input) {
        const int stream = input.stream;
        if (!last_writes_.contains(stream)) return input_port(input);
        const Var value = value_of(input);
        const bool is_final = input.producer == last_writes_.at(stream)->argument.call;
        if (is_final && outputs_.contains(stream)) return ports_.at(outputs_.at(stream));
        if (is_final && ports_.contains(value)) return ports_.at(value);
        Port port{slots_->of(input.argument), Role::output, false, false};
        port.name = graph_->name(stream) + "_reduced";
        const Var copy = add_parameter(port, *value);
        body().push_back({ir::Assign{ir::use(copy), ir::use(value)}});
        return ports_.at(copy);
    }

    void add_reduction(const Node& node) {
        const Operand& input = node.first(Role::input);
        const int target = slots_->of(node.first(Role::accumulator).argument);
        if (std::exchange(launch_->collective, {})) {
            launch_->reductions = {
                reduction_by((*module_)[node.kernel], launch_->port_of(ir::Handed::value), target),
                {ir::built_in_operator("any_kept", ir::int_type),
                 launch_->port_of(ir::Handed::kept), none}};
            return;
        }
        if (launch_->reductions.empty()) launch_->swept = slots_->shape_of(input);
        launch_->reductions.push_back(
            reduction_by((*module_)[node.kernel], port_of(input), target));
    }

    /// Binds the parameters that it hands to its schedule, and its destinations.
    void add_collective(int number, ir::VarMap<Var>& bound) {
        const Node& node = graph_->nodes[number];
        launch_->collective = node.collective;
        launch_->swept = slots_->shape_of(number);
        const bool is_reduced = graph_->nodes[nodes_.back()].kind == Node::Kind::reduce;
        for (const ir::Parameter& parameter : (*module_)[node.kernel].parameters) {
            if (parameter.handed != ir::Handed::nothing) {
                Port port{0, parameter.role, false, false, parameter.variable->name};
                port.handed = parameter.handed;
                bound[parameter.variable] = add_parameter(port, *parameter.variable);
            } else if (parameter.role == Role::destination) {
                const Operand& operand = node.own_operands()[parameter.port];
                if (!is_reduced) add_port({slots_->of(operand.argument), Role::destination});
                bound[parameter.variable] = parameter.variable;
            }
        }
        if (node.is(ir::Collective::Kind::exclusive_scan))
            launch_->first = ports_.at(constant_for(node.first(Role::constant)));
    }

    void add_operands_of_reductions() {
        int reduction = 0;
        for (const int number : nodes_) {
            const Node& node = graph_->nodes[number];
            if (node.kind != Node::Kind::reduce) continue;
            for (const Operand& operand : node.operands) {
                if (operand.role() != Role::constant && operand.role() != Role::gather) continue;
                Port port{slots_->of(operand.argument), operand.role()};
                port.reduction = reduction;
                port.reduce_port = operand.parameter.port;
                add_port(port);
            }
            ++reduction;
        }
    }

    void add_stage(int number) {
        const Node& node = graph_->nodes[number];
        const ir::Function& kernel = (*module_)[node.kernel];
        const std::string label = node.word();
        const bool stays_call = has_return(kernel.body);
        const bool is_one_line = kernel.body.size() == 1 && kernel.body[0].as<ir::Assign>() &&
                                 ir::places_written(kernel.body[0], *module_).size() == 1;
        const bool is_labelled = !stays_call && (nodes_.size() > 1 || on_results_);
        if (!body().empty() && (needs_gap_ || !(is_one_line || stays_call)))
            body().push_back({ir::Comment{}});
        needs_gap_ = !is_one_line && !stays_call;
        if (needs_gap_ && is_labelled) body().push_back({ir::Comment{label}});

        // The declared parameters go with the operands, in order.
        std::vector<std::pair<Var, const Operand*>> pairs;
        for (const ir::Parameter& parameter : kernel.parameters) {
            if (parameter.is_declared())
                pairs.emplace_back(parameter.variable, &node.operands[pairs.size()]);
        }
        const ir::VarSet changed = ir::variables_written(kernel.body, *module_);
        ir::VarMap<Var> bound;
        for (const auto& [parameter, operand] : pairs) {
            if (operand->writes) continue;
            bound[parameter] =
                input_for(*operand, *parameter, changed.contains(parameter) && !stays_call);
        }
        if (node.collective) add_collective(number, bound);
        const bool has_one_output = std::ranges::count(node.operands, true, &Operand::writes) == 1;
        const auto may_overwrite = [&](const Var& value) {
            const auto is_value = [&](const auto& binding) { return binding.second == value; };
            return has_one_output &&
                   (is_one_line || stays_call || std::ranges::none_of(bound, is_value));
        };
        for (const auto& [parameter, operand] : pairs) {
            if (!operand->writes || operand->role() == Role::destination) continue;
            const Var output = operand->is_spread ? scatter_for(node, *operand, *parameter)
                                                  : output_for(*operand, may_overwrite);
            bound[parameter] = output;
        }
        std::vector<ir::Expr> arguments;
        for (const ir::Parameter& parameter : kernel.parameters) {
            const bool has_operand =
                parameter.port != ir::visited && parameter.handed == ir::Handed::nothing;
            const int stream = has_operand ? node.own_operands()[parameter.port].stream : none;
            if (parameter.role == Role::position) bound[parameter.variable] = position_of(stream);
            if (parameter.role == Role::output && has_operand)
                values_[stream] = bound[parameter.variable];
            arguments.push_back(ir::use(bound[parameter.variable]));
        }
        if (stays_call)
            return body().push_back({ir::Evaluate{ir::call(kernel, std::move(arguments))}});

        std::ranges::move(ir::inlined(kernel.body, std::move(bound)), std::back_inserter(body()));
        if (is_one_line && is_labelled) body().push_back({ir::Comment{label, true}});
        if (node.collective) operand_end = body().size();
    }

    void finish_outputs() {
        for (const Operand* target : results_) {
            if (stored_.contains(target->stream) && last_writes_.at(target->stream) == target) {
                outputs_[target->stream] =
                    add_parameter(output_port(target->stream, false), *target->parameter.variable);
            }
        }
        for (const auto& [stream, output] : outputs_) {
            body().push_back({ir::Assign{ir::use(output), ir::use(values_.at(stream))}});
        }
        for (const auto& [port, position] : positions_) {
            function_->parameters.push_back({position, Role::position, port});
        }
    }

    const Graph* graph_;
    std::span<const int> nodes_;
    const ir::Module* module_;
    Slots* slots_;
    Launch* launch_;
    ir::Function* function_;
    bool on_results_;
    std::vector<const Operand*> results_;

    // By stream.
    std::map<int, const Operand*> last_writes_;
    std::set<int> loaded_;
    std::set<int> stored_;
    std::map<int, int> input_ports_;
    std::map<int, Var> values_;
    std::map<int, Var> gathers_;
    std::map<int, Var> outputs_; ///< those that are assigned at the end

    std::map<std::pair<int, IteratorPart>, Var> constants_; ///< by slot
    std::map<int, Var> positions_;                          ///< by port
    ir::VarMap<int> ports_;
    bool needs_gap_ = false;
};

Launch::Test test_for(const Condition& condition, Slots& slots) {
    const auto slot = [&](const Operand& operand, int shaper) {
        if (operand.parameter.is_pushed) return slots.of(operand.argument);
        if (condition.kind != Condition::Kind::apart)
            return shaper == none ? slots.shape_of(operand) : slots.shape_of(shaper);
        slots.require_stream(slots.of(operand.argument));
        return slots.of(operand.argument);
    };
    const int first = slot(*condition.first, condition.first_shaper);
    return {condition.kind, first, slot(*condition.second, condition.second_shaper)};
}

} // namespace

Fusion fuse(const Graph& graph, const Group& group, const ir::Module& module) {
    Fusion fusion;
    Launch& launch = fusion.launch;
    const std::vector<int> calls = graph.calls_in(group.nodes);
    Slots slots(graph, calls, launch);
    const std::span all(group.nodes);
    const std::span swept = all.first(all.size() - group.on_results);
    Fuser fuser(graph, swept, module, slots, launch, fusion.element);
    fuser.run({}, all.size() == 1);
    if (launch.collective && launch.collective->is_scan()) {
        fusion.consumer = consumer_of(fusion.element);
        fusion.element = operand_of(std::move(fusion.element), fuser.operand_end);
    }
    if (group.on_results > 0) {
        Fuser(graph, all.last(group.on_results), module, slots, launch, fusion.epilogue)
            .run(swept, false);
    }
    for (const Condition& condition : group.conditions) {
        const Launch::Test test = test_for(condition, slots);
        if (test.kind != Condition::Kind::same_shape || test.first != test.second)
            launch.tests.push_back(test);
    }
    add_shape_checks(graph, calls, group.checked, slots, launch);
    launch.is_forced = graph.nodes[all.back()].fused_block != none;
    slots.finish();
    for (const int call : calls) {
        launch.parts.push_back(graph.nodes[call].name);
        for (const Operand& each : graph.nodes[call].own_operands())
            fusion.slots[each.argument] = slots.of(each.argument);
    }
    fusion.arguments = std::move(slots.arguments);
    return fusion;
}

} // namespace freshet::graph
