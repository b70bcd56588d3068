#include "graph/resident_results.h"

#include "graph/graph.h"
#include "ir/build.h"
#include "ir/walk.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::graph {
namespace {

using ir::Role;

/// A gather would give its shape to an output that has none, if there were no input.
bool can_load_constants(const host::Call& call, const ir::Function& kernel,
                        const host::Outline& outline) {
    if (call.is_built_in() || kernel.is_reduction() || kernel.is_external ||
        kernel.group_size > 0 || kernel.scatters())
        return false;
    bool has_shapes = !kernel.collective;
    for (std::size_t port = 0; port < call.arguments.size(); ++port) {
        const Role role = kernel.parameters[port].role;
        const host::Argument& argument = call.arguments[port];
        if (role == Role::input) return true;
        if (role != Role::output || argument.kind == host::Argument::Kind::domain) continue;
        has_shapes = has_shapes && argument.stream != none &&
                     outline.streams[argument.stream].shaping == Shaping::fixed;
    }
    return has_shapes;
}

/// The kernel, with gathers of one element in place of these constants.
std::string loading_kernel(const std::string& name, const std::set<int>& ports,
                           ir::Module& module) {
    std::string own_name = fmt::format(".{} loading {}", name, fmt::join(ports, " "));
    if (module.find(own_name)) return own_name;
    ir::Function kernel = ir::renewed(module[name]);
    kernel.name = own_name;
    ir::Block loads;
    for (ir::Parameter& parameter : kernel.parameters) {
        if (parameter.role != Role::constant || !ports.contains(parameter.port)) continue;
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

class Finder {
public:
    Finder(const host::Outline& outline, const ir::Module& module, const Preprocessed& input)
        : outline_(&outline), module_(&module), input_(&input) {
        for (const auto& local : outline.locals) mentions_[input.tokens[local.first].text];
        for (std::size_t at = 1; at < input.tokens.size(); ++at) {
            const auto word = mentions_.find(input.tokens[at].text);
            if (word != mentions_.end() && !input.tokens[at - 1].is("."))
                word->second.push_back(at);
        }
        for (int number = 0; number < std::ssize(outline.calls); ++number) {
            const host::Call& call = outline.calls[number];
            // One that does not match its kernel is reported later.
            if (std::ssize(call.arguments) !=
                std::ranges::count_if(module[call.kernel].parameters, &ir::Parameter::is_declared))
                continue;
            for (int port = 0; port < std::ssize(call.arguments); ++port) {
                const host::Span tokens = call.arguments[port].tokens;
                if (tokens.end == tokens.first + 1) arguments_[tokens.first] = {number, port};
            }
        }
    }

    /// None unless reductions write it, kernels read it, and nothing else names it.
    [[nodiscard]] std::vector<ArgumentOf> uses_on_device(const host::Local& local) const {
        const std::vector<std::size_t>& all = mentions_.at(input_->tokens[local.scope.first].text);
        std::vector<ArgumentOf> uses;
        std::set<Role> roles;
        for (auto at = std::ranges::upper_bound(all, local.scope.first);
             at != all.end() && *at < local.scope.end; ++at) {
            const auto use = arguments_.find(*at);
            if (use == arguments_.end()) return {};
            const host::Call& call = outline_->calls[use->second.call];
            const ir::Function& kernel = (*module_)[call.kernel];
            const ir::Parameter& parameter = kernel.parameters[use->second.port];
            const bool suits =
                parameter.role == Role::accumulator ||
                (parameter.role == Role::constant && can_load_constants(call, kernel, *outline_));
            if (!suits || call.function != local.function ||
                name_of(parameter.variable->type) != name_of(local.type))
                return {};
            uses.push_back(use->second);
            roles.insert(parameter.role);
        }
        return roles.size() == 2 ? uses : std::vector<ArgumentOf>();
    }

private:
    const host::Outline* outline_;
    const ir::Module* module_;
    const Preprocessed* input_;
    std::map<std::string, std::vector<std::size_t>> mentions_; ///< of the locals' names
    std::map<std::size_t, ArgumentOf> arguments_;              ///< that are one token
};

} // namespace

void keep_results_on_device(host::Outline& outline, ir::Module& module, const Preprocessed& input) {
    const Finder finder(outline, module, input);
    std::map<int, std::set<int>> loaded_ports; // by call
    for (auto& [name, local] : outline.locals) {
        const std::vector<ArgumentOf> uses = finder.uses_on_device(local);
        if (uses.empty()) continue;
        host::Stream stream{input.tokens[name].text, local.type, host::Stream::Home::local,
                            local.function, local.scope};
        stream.shape_key = "variable";
        stream.sizes = {1};
        stream.shaping = Shaping::fixed;
        stream.is_filled_by_host = true;
        local.stream = static_cast<int>(outline.streams.size());
        outline.streams.push_back(std::move(stream));
        for (const auto [number, port] : uses) {
            host::Call& call = outline.calls[number];
            call.arguments[port] = {call.arguments[port].tokens, host::Argument::Kind::stream,
                                    local.stream};
            if (module[call.kernel].parameters[port].role == Role::constant)
                loaded_ports[number].insert(port);
        }
    }
    for (const auto& [number, ports] : loaded_ports)
        outline.calls[number].kernel = loading_kernel(outline.calls[number].kernel, ports, module);
}

} // namespace freshet::graph
