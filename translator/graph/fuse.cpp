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
using nest::Binding;
using Level = Binding::Level;
using Usage = Binding::Use;

/// What follows the element function in the loop over elements.
struct LaterStages {
    std::optional<nest::Collect> collect;
    std::optional<nest::Keep> keep;
    std::vector<nest::Reduce> reductions;
};

/// Writes one function from consecutive nodes: the sweep's own, or those on its results.
class Fuser {
public:
    Fuser(const Graph& graph, std::span<const int> nodes, const ir::Module& module,
          HostValues& host, Launcher& launcher, LaterStages& later, ir::Function& function)
        : graph_(&graph), nodes_(nodes), module_(&module), host_(&host), launcher_(&launcher),
          later_(&later), function_(&function), on_results_(!later.reductions.empty()) {}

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
            const int result = bind(Usage::value, {host_->of(target.argument)},
                                    graph_->name(target.stream) + "_result");
            later_->reductions[results_.size()].result = result;
            values_[target.stream] = add_parameter(result, *target.parameter.variable, Role::input);
            last_writes_[target.stream] = results_.emplace_back(&target);
        }
    }

    /// A call may give a stream a new shape while it reads the old one. Among several calls a test
    /// rules that out, but one call needs a binding for each.
    [[nodiscard]] bool is_loaded_apart(const Operand& input) const {
        const auto overwrites = [&](const Operand& each) {
            return each.role() == Role::output && each.stream == input.stream;
        };
        const Node& node = graph_->nodes[nodes_[0]];
        return nodes_.size() == 1 && !on_results_ && !node.is_built_in() &&
               input.role() == Role::input && graph_->shaping(input.stream) != Shaping::fixed &&
               std::ranges::any_of(node.operands, overwrites);
    }

    void find_what_is_stored(bool stores_all) {
        bool has_results = false;
        for (const int number : nodes_) {
            const Node& node = graph_->nodes[number];
            has_results = has_results || node.kind == Node::Kind::reduce;
            for (const Operand& operand : node.operands) {
                const Role role = operand.role();
                if (operand.reads && (role == Role::input || role == Role::output) &&
                    !last_writes_.contains(operand.stream) && !is_loaded_apart(operand)) {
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

    /// It has its host value's name, unless it is given another.
    int bind(Usage use, const Source& source, const std::string& name = {}) {
        const HostValue& value = launcher_->values[source.value];
        const Binding binding{name.empty() ? value.name : name,
                              use == Usage::extent ? ir::point_type() : value.type, use,
                              on_results_ ? Level::result : Level::element};
        if (binding.is_argument() && use != Usage::extent) host_->require_stream(source.value);
        return launcher_->bind(binding, source);
    }

    Var add_parameter(int number, const ir::Variable& model, std::optional<Role> role = {}) {
        const Binding& binding = launcher_->nest.bindings[number];
        const Role own = role.value_or(binding.role());
        ir::Variable variable{binding.name, model.type};
        if (own == Role::output) variable.kind = ir::Variable::Kind::reference;
        if (binding.is_indexed()) {
            variable.kind =
                own == Role::gather ? ir::Variable::Kind::gather : ir::Variable::Kind::scatter;
            variable.dimensions = model.dimensions;
        }
        const Var made = std::make_shared<ir::Variable>(std::move(variable));
        function_->parameters.push_back({made, own, number, binding.use == Usage::update});
        bindings_[made] = number;
        return made;
    }

    /// For the last write of a stream.
    int bind_output(int stream, bool keeps_old) {
        const Operand& write = *last_writes_.at(stream);
        Source source{host_->of(write.argument)};
        if (!stored_.contains(stream)) return bind(Usage::value, source);
        const bool takes_shape =
            graph_->shaping(stream) != Shaping::fixed && write.role() == Role::output;
        if (takes_shape || graph_->nodes[write.argument.call].is_built_in())
            source.shape = host_->shape_of(write.argument.call);
        return bind(keeps_old ? Usage::update : Usage::output, source);
    }

    int bind_input(const Operand& operand) {
        const auto [known, is_new] = inputs_.try_emplace(operand.stream);
        if (is_new) known->second = bind(Usage::input, {host_->of(operand.argument)});
        return known->second;
    }

    /// The stream's element as the stages so far have left it.
    Var value_of(const Operand& operand) {
        const ir::Variable& model = *operand.parameter.variable;
        const bool is_apart = is_loaded_apart(operand);
        Var& value = (is_apart ? old_values_ : values_)[operand.stream];
        if (value) return value;
        if (is_apart) return value = add_parameter(bind_input(operand), model);
        if (!stored_.contains(operand.stream))
            return value = add_parameter(bind_input(operand), model);
        return value = outputs_[operand.stream] =
                   add_parameter(bind_output(operand.stream, true), model);
    }

    Var position_of(int stream) {
        const bool may_be_resized = inputs_.contains(stream) && (!last_writes_.contains(stream) ||
                                                                 old_values_.contains(stream));
        Var& position =
            positions_[may_be_resized ? std::optional(inputs_.at(stream)) : std::nullopt];
        if (!position) {
            position = ir::variable(may_be_resized ? graph_->name(stream) + "_at" : "at",
                                    ir::point_type());
        }
        return position;
    }

    Var iterator_constant(const Operand& operand) {
        const Source source{host_->of(operand.argument), none, operand.iterator_part};
        Var& constant = constants_[{source.value, operand.iterator_part}];
        if (constant) return constant;
        const ir::Variable& model = *operand.parameter.variable;
        const bool is_extent = operand.iterator_part == IteratorPart::extent;
        return constant = add_parameter(
                   bind(is_extent ? Usage::extent : Usage::constant, source, model.name), model);
    }

    Var scatter_for(const Node& flatten, const Operand& operand, const ir::Variable& model) {
        if (launcher_->swept == none)
            launcher_->swept = host_->shape_of(flatten.first(Role::input));
        const Source source{host_->of(operand.argument), host_->shape_of(operand.argument.call)};
        return add_parameter(bind(Usage::spread, source), model);
    }

    Var constant_for(const Operand& operand) {
        if (operand.iterator_part != IteratorPart::none) return iterator_constant(operand);
        const ir::Variable& model = *operand.parameter.variable;
        const bool is_extent = operand.extent_of != none;
        const int value =
            is_extent ? host_->shape_of(operand.extent_of) : host_->of(operand.argument);
        Var& constant = constants_[{value, is_extent ? IteratorPart::extent : IteratorPart::none}];
        if (constant) return constant;
        if (is_extent)
            return constant = add_parameter(bind(Usage::extent, {value}, model.name), model);
        if (!operand.literal || launcher_->values[value].is_passed)
            return constant = add_parameter(bind(Usage::constant, {value}), model);
        constant = ir::variable(launcher_->values[value].name, model.type);
        body().push_back({ir::Declare{constant, {operand.literal->value}}});
        return constant;
    }

    Var gather_for(const Operand& operand, const ir::Variable& model) {
        Var& gather = gathers_[operand.stream];
        if (gather) return gather;
        const bool is_swept = loaded_.contains(operand.stream) || stored_.contains(operand.stream);
        const std::string name = is_swept ? "all_" + graph_->name(operand.stream) : "";
        return gather =
                   add_parameter(bind(Usage::gather, {host_->of(operand.argument)}, name), model);
    }

    Var input_for(const Operand& operand, const ir::Variable& parameter, bool is_changed) {
        if (operand.role() == Role::gather) return gather_for(operand, parameter);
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
            const Var output = add_parameter(bind_output(stream, false), model);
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

    /// The one that gives the stream's element as it is now.
    int binding_of(const Operand& input) {
        const int stream = input.stream;
        if (!last_writes_.contains(stream)) return bind_input(input);
        const Var value = value_of(input);
        const bool is_final = input.producer == last_writes_.at(stream)->argument.call;
        if (is_final && outputs_.contains(stream)) return bindings_.at(outputs_.at(stream));
        if (is_final && bindings_.contains(value)) return bindings_.at(value);
        const Var copy = add_parameter(
            bind(Usage::value, {host_->of(input.argument)}, graph_->name(stream) + "_reduced"),
            *value);
        body().push_back({ir::Assign{ir::use(copy), ir::use(value)}});
        return bindings_.at(copy);
    }

    void add_reduction(const Node& node) {
        const Operand& input = node.first(Role::input);
        const ir::Function& kernel = (*module_)[node.kernel];
        launcher_->targets.push_back(host_->of(node.first(Role::accumulator).argument));
        if (const auto filter = std::exchange(later_->collect, {})) {
            const int kept = filter->handed.at(ir::Handed::kept);
            later_->keep = {kept};
            later_->reductions = {nest::reduce_by(kernel, filter->handed.at(ir::Handed::value)),
                                  {ir::built_in_operator("any_kept", ir::int_type), kept}};
            return;
        }
        if (later_->reductions.empty()) launcher_->swept = host_->shape_of(input);
        later_->reductions.push_back(nest::reduce_by(kernel, binding_of(input)));
    }

    /// Binds the parameters that it hands to its schedule, and its destinations.
    void add_collective(int number, ir::VarMap<Var>& bound) {
        const Node& node = graph_->nodes[number];
        nest::Collect collect{node.collective.value()};
        launcher_->swept = host_->shape_of(number);
        const bool is_reduced = graph_->nodes[nodes_.back()].kind == Node::Kind::reduce;
        for (const ir::Parameter& parameter : (*module_)[node.kernel].parameters) {
            const ir::Variable& model = *parameter.variable;
            if (parameter.handed != ir::Handed::nothing) {
                const int value = launcher_->bind({model.name, model.type, Usage::value}, {});
                collect.handed[parameter.handed] = value;
                bound[parameter.variable] = add_parameter(value, model, parameter.role);
                function_->parameters.back().handed = parameter.handed;
            } else if (parameter.role == Role::destination) {
                const Operand& operand = node.own_operands()[parameter.bound()];
                if (!is_reduced) bind(nest::use_of(parameter), {host_->of(operand.argument)});
                bound[parameter.variable] = parameter.variable;
            }
        }
        if (node.is(ir::Collective::Kind::exclusive_scan))
            collect.first = bindings_.at(constant_for(node.first(Role::constant)));
        later_->collect = std::move(collect);
    }

    void add_operands_of_reductions() {
        auto reduction = later_->reductions.begin();
        for (const int number : nodes_) {
            const Node& node = graph_->nodes[number];
            if (node.kind != Node::Kind::reduce) continue;
            for (const Operand& operand : node.operands) {
                if (operand.role() != Role::constant && operand.role() != Role::gather) continue;
                const int own =
                    bind(nest::use_of(operand.parameter), {host_->of(operand.argument)});
                launcher_->nest.bindings[own].level = Level::combiner;
                reduction->arguments[operand.parameter.bound()] = own;
            }
            ++reduction;
        }
    }

    void add_stage(int number) {
        const Node& node = graph_->nodes[number];
        const ir::Function& kernel = (*module_)[node.kernel];
        const std::string label = node.word();
        const bool stays_call = std::ranges::any_of(kernel.body, ir::may_return);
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
            const bool has_operand = parameter.binding && parameter.handed == ir::Handed::nothing;
            const int stream = has_operand ? node.own_operands()[parameter.bound()].stream : none;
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
                    add_parameter(bind_output(target->stream, false), *target->parameter.variable);
            }
        }
        for (const auto& [stream, output] : outputs_) {
            body().push_back({ir::Assign{ir::use(output), ir::use(values_.at(stream))}});
        }
        for (const auto& [input, position] : positions_) {
            function_->parameters.push_back({position, Role::position, input});
        }
    }

    const Graph* graph_;
    std::span<const int> nodes_;
    const ir::Module* module_;
    HostValues* host_;
    Launcher* launcher_;
    LaterStages* later_;
    ir::Function* function_;
    bool on_results_;
    std::vector<const Operand*> results_;

    // By stream.
    std::map<int, const Operand*> last_writes_;
    std::set<int> loaded_;
    std::set<int> stored_;
    std::map<int, int> inputs_;
    std::map<int, Var> values_;
    std::map<int, Var> old_values_; ///< those that are loaded apart
    std::map<int, Var> gathers_;
    std::map<int, Var> outputs_; ///< those that are assigned at the end

    std::map<std::pair<int, IteratorPart>, Var> constants_; ///< by value
    std::map<std::optional<int>, Var> positions_;           ///< by input
    ir::VarMap<int> bindings_;
    bool needs_gap_ = false;
};

nest::Loop loops_for(const LaterStages& later, bool has_element, bool has_epilogue) {
    const nest::Stage compute{nest::Compute{}};
    std::vector<nest::Stage> stages(has_element ? 1 : 0, compute);
    if (later.keep) stages.push_back({*later.keep});
    for (const nest::Reduce& each : later.reductions) stages.push_back({each});
    if (later.collect) stages.push_back({*later.collect});
    if (later.collect && later.collect->collective.is_scan()) stages.push_back(compute);
    return nest::loops_around(std::move(stages), std::vector(has_epilogue ? 1 : 0, compute));
}

Fallback::Test test_for(const Condition& condition, HostValues& host) {
    const auto value = [&](const Operand& operand, int shaper) {
        if (operand.parameter.is_pushed) return host.of(operand.argument);
        if (condition.kind != Condition::Kind::apart)
            return shaper == none ? host.shape_of(operand) : host.shape_of(shaper);
        host.require_stream(host.of(operand.argument));
        return host.of(operand.argument);
    };
    const int first = value(*condition.first, condition.first_shaper);
    return {condition.kind, first, value(*condition.second, condition.second_shaper)};
}

} // namespace

Fusion fuse(const Graph& graph, const Group& group, const ir::Module& module) {
    Fusion fusion{};
    Launcher& launcher = fusion.launcher;
    const std::vector<int> calls = graph.calls_in(group.nodes);
    HostValues host(graph, calls, launcher);
    const std::span all(group.nodes);
    const std::span swept = all.first(all.size() - group.on_results);
    LaterStages later;
    ir::Function element;
    Fuser fuser(graph, swept, module, host, launcher, later, element);
    fuser.run({}, all.size() == 1);
    ir::Function epilogue;
    if (group.on_results > 0) {
        Fuser(graph, all.last(group.on_results), module, host, launcher, later, epilogue)
            .run(swept, false);
    }
    const bool scans = later.collect && later.collect->collective.is_scan();
    if (scans) {
        fusion.functions = {operand_of(element, fuser.operand_end), consumer_of(element)};
    } else if (!element.parameters.empty()) {
        fusion.functions.push_back(std::move(element));
    }
    launcher.nest.root = loops_for(later, !fusion.functions.empty(), group.on_results > 0);
    if (group.on_results > 0) fusion.functions.push_back(std::move(epilogue));
    for (const Condition& condition : group.conditions) {
        const Fallback::Test test = test_for(condition, host);
        if (test.kind != Condition::Kind::same_shape || test.first != test.second)
            launcher.fallback.tests.push_back(test);
    }
    add_shape_checks(graph, calls, group.checked, host, launcher);
    launcher.fallback.is_forbidden = graph.nodes[all.back()].fused_block != none;
    host.finish();
    for (const int call : calls) {
        launcher.parts.push_back(graph.nodes[call].name);
        Flow& flow = launcher.flows.emplace_back();
        for (const Operand& each : graph.nodes[call].own_operands()) {
            const int value = fusion.values[each.argument] = host.of(each.argument);
            if (each.stream != none) (each.writes ? flow.written : flow.taken).push_back(value);
        }
    }
    fusion.arguments = std::move(host.arguments);
    return fusion;
}

} // namespace freshet::graph
