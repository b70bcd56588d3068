#include "emit/host/brook_plus.h"
#include "emit/host/brookgpu.h"
#include "frontend/comments.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

std::string stand_in(const HostCode& code, const graph::Launcher& launcher) {
    const Api api = code.unit.options->api;
    if (api == Api::brookgpu && !launcher.linkage.is_object)
        return brookgpu::functions(code, launcher);
    if (!code.outline.program.mentioned_kernels.contains(launcher.name)) return "";
    const bool is_value = code.outline.kernels_as_values.contains(launcher.name);
    // An object cannot be overloaded by a host function, or pointed to as a function.
    if (api == Api::brook_plus && !code.outline.function_names.contains(launcher.name) &&
        (launcher.linkage.is_object || !is_value)) {
        return brook_plus::using_declaration(code, launcher);
    }
    return is_value || launcher.linkage.is_object
               ? code.launchers.plain_function(launcher.name, code.outline)
               : "using " + code.launchers.name(launcher.name) + ";";
}

} // namespace

std::string remove_kernels(const HostCode& code, TokenEdits& tokens, SourceEdits& source) {
    const Comments comments(code.input, code.sources);
    auto [guards, last] = guard_kernels(code, source);
    std::map<std::string, const graph::Launcher*> launchers;
    for (const graph::Launcher& launcher : code.plan.launchers)
        launchers[launcher.name] = &launcher;
    std::set<std::string> declared;
    for (std::size_t at = 0; at < guards.size(); ++at) {
        const host::KernelText& kernel = code.outline.kernels[at];
        std::vector<std::string> lines = std::move(guards[at]);
        const auto launcher = launchers.find(kernel.name);
        if (launcher != launchers.end() && declared.insert(kernel.name).second) {
            std::string text = stand_in(code, *launcher->second);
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
