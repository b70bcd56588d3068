#include "emit/host/brook_plus.h"
#include "emit/host/brookgpu.h"
#include "frontend/comments.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

std::string stand_in(const HostCode& code, const graph::Launch& launch) {
    const Api api = code.unit.options->api;
    if (api == Api::brookgpu && !launch.is_object) return brookgpu::functions(code, launch);
    if (!code.outline.program.mentioned_kernels.contains(launch.name)) return "";
    const bool is_value = code.outline.kernels_as_values.contains(launch.name);
    // An object cannot be overloaded by a host function, or pointed to as a function.
    if (api == Api::brook_plus && !code.outline.function_names.contains(launch.name) &&
        (launch.is_object || !is_value)) {
        return brook_plus::using_declaration(code, launch);
    }
    return is_value || launch.is_object ? code.launchers.plain_function(launch.name, code.outline)
                                        : "using " + code.launchers.name(launch.name) + ";";
}

} // namespace

std::string remove_kernels(const HostCode& code, TokenEdits& tokens, SourceEdits& source) {
    const Comments comments(code.input, code.sources);
    auto [guards, last] = guard_kernels(code, source);
    std::map<std::string, const graph::Launch*> launches;
    for (const graph::Launch& launch : code.plan.launches) launches[launch.name] = &launch;
    std::set<std::string> declared;
    for (std::size_t at = 0; at < guards.size(); ++at) {
        const host::KernelText& kernel = code.outline.kernels[at];
        std::vector<std::string> lines = std::move(guards[at]);
        const auto launch = launches.find(kernel.name);
        if (launch != launches.end() && declared.insert(kernel.name).second) {
            std::string text = stand_in(code, *launch->second);
            if (!text.empty()) lines.push_back(tokens.macros().shield(text));
        }
        tokens.replace(kernel.tokens, fmt::format("{}", fmt::join(lines, "\n")));
        for (const Range& comment : comments.above(kernel.tokens.first)) {
            source.replace(comment, "");
        }
    }
    if (last.empty()) return "";
    return fmt::format("\n// The kernels depend on these too.\n{}\n", fmt::join(last, "\n"));
}

} // namespace freshet::emit
