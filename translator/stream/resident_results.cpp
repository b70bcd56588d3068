#include "ir/build.h"
#include "ir/walk.h"
#include "stream/passes.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::stream {
namespace {

using ir::Role;

/// A gather would give its shape to an output that has none, if there were no input.
bool can_load_constants(const Apply& call, const ir::Function& kernel, const Program& program) {
    if (call.is_built_in() || kernel.is_reduction() || kernel.is_external ||
        kernel.group_size > 0 || kernel.scatters())
        return false;
    bool has_shapes = !kernel.collective;
    for (std::size_t which = 0; which < call.arguments.size(); ++which) {
        const Role role = kernel.parameters[which].role;
        const Argument& argument = call.arguments[which];
        if (role == Role::input) return true;
        if (role != Role::output || argument.kind == Argument::Kind::domain) continue;
        has_shapes = has_shapes && argument.stream != none &&
                     program.streams[argument.stream].shaping == Stream::Shaping::fixed;
    }
    return has_shapes;
}

/// The kernel, with gathers of one element in place of these constants.
std::string loading_kernel(const std::string& name, const std::set<int>& chosen,
                           ir::Module& module) {
    std::string own_name = fmt::format(".{} loading {}", name, fmt::join(chosen, " "));
    if (module.find(own_name)) return own_name;
    ir::Function kernel = ir::renewed(module[name]);
    kernel.name = own_name;
    ir::Block loads;
    for (ir::Parameter& parameter : kernel.parameters) {
        if (parameter.role != Role::constant || !chosen.contains(parameter.bound())) continue;
        const ir::Var value = parameter.variable;
        parameter.role = Role::gather;
        parameter.variable = std::make_shared<ir::Variable>(
            ir::Variable{value->name + "_result", value->type, ir::Variable::Kind::gather, {0}});
        const ir::Expr only_element = ir::make(
            ir::Gather{true}, value->type, {ir::use(parameter.variable), ir::zero(ir::index_type)});
        loads.push_back({ir::Declare{value, {only_element}}});
    }
    kernel.body.insert(kernel.body.begin(), loads.begin(), loads.end());
    module.add(std::move(kernel));
    return own_name;
}

/// For each variable, the roles that it has. None if anything needs it on the host.
std::vector<std::set<Role>> roles_of_variables(const Program& program, const ir::Module& module) {
    std::vector<std::set<Role>> roles(program.variables.size());
    std::set<int> on_host;
    for (int number = 0; number < std::ssize(program.functions); ++number) {
        const Function& function = program.functions[number];
        if (function.routine) on_host.insert(function.routine->result);
        for_each_in<Call>(function.body, [&](const Call& call) {
            for (const Call::Value& each : call.arguments) on_host.insert(each.argument.variable);
            if (call.receiver) on_host.insert(call.receiver->variable);
        });
        for_each_in<Apply>(function.body, [&](const Apply& call) {
            const ir::Function& kernel = module[call.kernel];
            for (std::size_t which = 0; which < call.arguments.size(); ++which) {
                const int variable = call.arguments[which].variable;
                if (variable == none) continue;
                const ir::Parameter& parameter = kernel.parameters[which];
                const Variable& own = program.variables[variable];
                const bool suits =
                    parameter.role == Role::accumulator ||
                    (parameter.role == Role::constant && can_load_constants(call, kernel, program));
                if (!suits || own.function != number ||
                    name_of(parameter.variable->type) != name_of(own.type))
                    on_host.insert(variable);
                roles[variable].insert(parameter.role);
            }
        });
    }
    on_host.erase(none);
    for (const int variable : on_host) roles[variable].clear();
    return roles;
}

Stream stream_for(const Variable& variable) {
    Stream stream{variable.name,
                  variable.type,
                  Stream::Home::local,
                  variable.function,
                  {{ir::number(1, ir::int_type)}, {"1"}},
                  Stream::Shaping::fixed};
    stream.is_filled_by_host = stream.is_variable = true;
    stream.instance = variable.instance;
    return stream;
}

} // namespace

void keep_results_on_device(Program& program, ir::Module& module, bool only_scalars) {
    const std::vector<std::set<Role>> roles = roles_of_variables(program, module);
    for (std::size_t at = 0; at < roles.size(); ++at) {
        Variable& variable = program.variables[at];
        if (roles[at].size() < 2 || !variable.could_be_stream || variable.is_named_elsewhere)
            continue;
        if (only_scalars && (variable.type.is_vector() || variable.type.record)) continue;
        variable.stream = static_cast<int>(program.streams.size());
        program.streams.push_back(stream_for(variable));
    }
    for_each<Apply>(program, [&](Apply& call) {
        std::set<int> loaded;
        for (int which = 0; which < std::ssize(call.arguments); ++which) {
            Argument& argument = call.arguments[which];
            if (argument.variable == none || program.variables[argument.variable].stream == none)
                continue;
            argument = {.kind = Argument::Kind::stream,
                        .stream = program.variables[argument.variable].stream,
                        .at = argument.at,
                        .is_one_word = true,
                        .is_sure_stream = true};
            if (module[call.kernel].parameters[which].role == Role::constant) loaded.insert(which);
        }
        if (!loaded.empty()) call.kernel = loading_kernel(call.kernel, loaded, module);
    });
}

} // namespace freshet::stream
