#include "stream/passes.h"

#include <algorithm>

namespace freshet::stream {
namespace {

using ir::Role;
using Kind = Argument::Kind;

void require_launchable(const std::string& name, const ir::Module& module, Location at) {
    const ir::Function* kernel = &module[name];
    if (!kernel->result.is_void()) {
        fail(at, "not-launchable", "'{}' returns a value, so only other kernels can call it", name);
    }
    for (const ir::Parameter& parameter : kernel->parameters) {
        if (parameter.role == Role::constant || parameter.variable->type != ir::bool_type) continue;
        not_supported(at, "streams of bool");
    }
    if (!kernel->is_launchable()) {
        fail(at, "not-launchable", "'{}' has no out parameter, so there is nothing to run it over",
             name);
    }
}

void check_argument(const Argument& argument, const ir::Parameter& parameter,
                    const Program& program, const std::string& kernel, Location at) {
    const ir::Variable& wanted = *parameter.variable;
    if (argument.stream != none) {
        const Stream& stream = program.streams[argument.stream];
        if (parameter.role == Role::constant) {
            fail(at, "argument-kind",
                 "'{0}' of '{1}' is a constant, but '{2}' is a stream; to take one, declare it "
                 "as {0}<>",
                 wanted.name, kernel, stream.name);
        }
        if (parameter.is_pushed && argument.kind == Kind::domain) {
            fail(at, "argument-kind",
                 "'{}' of '{}' is given new storage, so it needs a variable, not a domain",
                 wanted.name, kernel);
        }
        if (stream.element && name_of(*stream.element) != name_of(wanted.type)) {
            fail(at, "argument-type", "'{}' of '{}' needs a stream of {}, but '{}' holds {}",
                 wanted.name, kernel, name_of(wanted.type), stream.name, name_of(*stream.element));
        }
        return;
    }
    if (argument.kind == Kind::unknown) return;
    // An expression of arrays and numbers, such as `&w[0]`, may be a pointer.
    if (!parameter.sizes.empty() && argument.kind != Kind::literal && !argument.type) return;
    if (argument.type && name_of(*argument.type) != name_of(wanted.type)) {
        const bool converts = !ir::as_seen(*argument.type).is_vector() &&
                              !ir::as_seen(wanted.type).is_vector() &&
                              (!wanted.type.record || wanted.type.is_fixed());
        if (parameter.role == Role::accumulator ||
            (parameter.role == Role::constant && !converts)) {
            fail(at, "argument-type", "'{}' of '{}' has type {}, but this variable has type {}",
                 wanted.name, kernel, name_of(wanted.type), name_of(*argument.type));
        }
    }
    if (parameter.role == Role::constant) {
        if (argument.kind != Kind::array) return;
        fail(at, "argument-kind", "'{}' of '{}' needs one {}, not an array or a pointer",
             wanted.name, kernel, name_of(wanted.type));
    }
    if (parameter.role == Role::accumulator) {
        if (argument.kind == Kind::variable) return;
        fail(at, "argument-kind", "'{}' of '{}' needs a variable or a stream to hold the result",
             wanted.name, kernel);
    }
    fail(at, "argument-kind", "'{}' of '{}' needs a stream, but this is {}", wanted.name, kernel,
         argument.kind == Kind::array ? "host memory; copy it into a stream with streamRead"
                                      : "a single value");
}

void check_call(const Apply& call, const Program& program, const ir::Module& module,
                Diagnostics& diagnostics) {
    require_launchable(call.kernel, module, call.at);
    const auto& parameters = module[call.kernel].parameters;
    const auto count = std::ranges::count_if(parameters, &ir::Parameter::is_declared);
    if (std::ssize(call.arguments) != count) {
        fail(call.at, "argument-count", "'{}' takes {} argument{}, not {}", call.kernel, count,
             count == 1 ? "" : "s", call.arguments.size());
    }
    std::string name = call.view ? operation_of(*call.view) : call.kernel;
    if (call.collective) name = operation_of(*call.collective);
    for (std::size_t which = 0; which < call.arguments.size(); ++which) {
        const Argument& argument = call.arguments[which];
        diagnostics.reporting(
            [&] { check_argument(argument, parameters[which], program, name, argument.at); });
    }
}

} // namespace

void check_calls(const Program& program, const ir::Module& module, Diagnostics& diagnostics) {
    // The module lacks a kernel whose signature had an error.
    const bool had_errors = diagnostics.has_errors();
    const auto was_refused = [&](const std::string& name) {
        return had_errors && !module.find(name);
    };
    for_each<Apply>(program, [&](const Apply& call) {
        if (was_refused(call.kernel)) return;
        diagnostics.reporting([&] { check_call(call, program, module, diagnostics); });
    });
    for (const auto& each : program.mentioned_kernels) {
        const std::string& name = each.first;
        const std::optional<Location>& call = each.second.first_call;
        if (!call || each.second.is_overloaded || was_refused(name)) continue;
        diagnostics.reporting([&] { require_launchable(name, module, *call); });
    }
}

} // namespace freshet::stream
