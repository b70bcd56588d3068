#include "emit/host/brookgpu.h"

#include "emit/names.h"
#include "emit/reserved.h"
#include "emit/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit::brookgpu {
namespace {

using graph::HostValue;
using graph::Launcher;

/// One of a kernel's overloads.
struct Form {
    bool has_values = false;   ///< constants, and not references to them
    bool has_variable = false; ///< as a reduction's target, and not a stream
};

bool is_struct(const HostValue& value) { return value.type.record && !value.type.is_fixed(); }

bool has_slot(const Launcher& launcher, HostValue::Kind kind) {
    return std::ranges::count(launcher.values, kind, &HostValue::kind) > 0;
}

/// As the user's C++ spells it.
std::string global_type(const ir::Type& type) {
    if (type.is_block()) return host_type(type);
    if (type.is_vector() || type.record) return name_of(type);
    return type.scalar == ir::Scalar::i8 ? "char" : host_type(type);
}

std::string parameter_type(const HostValue& value, Form form) {
    const std::string type = global_type(value.type);
    switch (value.kind) {
    case HostValue::Kind::constant: return form.has_values ? type : "const " + type + "&";
    case HostValue::Kind::target: return form.has_variable ? type + "&" : "brook::stream";
    case HostValue::Kind::pushed: return "brook::stream&";
    default: return value.is_iterator ? "const brook::iter&" : "brook::stream";
    }
}

std::string argument(const HostCode& code, const Launcher& launcher, int number,
                     const std::string& name) {
    const HostValue& value = launcher.values[number];
    if (value.kind != HostValue::Kind::stream) return name;
    return fmt::format("freshet::brook_support::{}<{}>({})",
                       writes(launcher, number) ? "output" : "input",
                       host_type(value.type, code.unit.space + "::"), name);
}

/// A kernel from an included file belongs to each file that includes it.
bool is_internal(const Launcher& launcher) {
    return !launcher.linkage.is_external && !launcher.linkage.is_exported;
}

std::string function(const HostCode& code, const Launcher& launcher, Form form) {
    NamePool names(is_reserved_in_cpp);
    for (const HostValue& value : launcher.values) names.take(name_of(value.type));
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (int number = 0; number < std::ssize(launcher.values); ++number) {
        const HostValue& value = launcher.values[number];
        if (!value.is_passed) continue;
        // After the host code, the user's own names may be macros.
        const std::string name = names.claim((form.has_values ? "br_" : "") + value.name);
        parameters.push_back(parameter_type(value, form) + " " + name);
        arguments.push_back(argument(code, launcher, number, name));
    }
    const std::string head =
        fmt::format("{}void {}({})", is_internal(launcher) ? "[[maybe_unused]] static " : "",
                    launcher.name, fmt::join(parameters, ", "));
    if (launcher.linkage.is_external) return wrapped(0, head + ";");
    return wrapped(0, head + " {") +
           wrapped(1, fmt::format("{}({});", code.launchers.name(launcher.name),
                                  fmt::join(arguments, ", "))) +
           "}\n";
}

bool can_be_function(const HostCode& code, const Launcher& launcher) {
    return !launcher.is_fused() && !launcher.linkage.is_object &&
           !is_reserved_in_cpp(launcher.name) && !code.outline.variables.contains(launcher.name);
}

std::string overloads(const HostCode& code, const Launcher& launcher, bool has_values) {
    std::string text = function(code, launcher, {has_values, false});
    if (has_slot(launcher, HostValue::Kind::target))
        text += function(code, launcher, {has_values, true});
    return text;
}

/// A launcher finds an external kernel at run time, which tells the linker nothing.
std::string link_reference(const Launcher& launcher) {
    std::vector<std::string> types;
    for (const HostValue& value : launcher.values) {
        if (value.is_passed) types.push_back(parameter_type(value, {}));
    }
    return wrapped(0, fmt::format("[[maybe_unused]] static const bool br_{0}_is_linked = "
                                  "freshet::brook_support::link_with<void({1})>({0});",
                                  launcher.name, fmt::join(types, ", ")));
}

} // namespace

std::string functions(const HostCode& code, const Launcher& launcher) {
    if (!can_be_function(code, launcher)) return "";
    if (is_internal(launcher) && !code.outline.program.mentioned_kernels.contains(launcher.name))
        return "";
    std::string text = overloads(code, launcher, false);
    const auto calls_it = [&](const graph::Sweep& sweep) {
        return &code.plan.launchers[sweep.launcher] == &launcher;
    };
    if (launcher.linkage.is_external && std::ranges::any_of(code.plan.sweeps, calls_it)) {
        text += link_reference(launcher);
    }
    text.pop_back();
    return text;
}

std::string by_value_functions(const HostCode& code) {
    // A struct may be out of scope here, and BrookGPU took one only in a stream.
    const auto names_struct = [](const HostValue& value) {
        return is_struct(value) && value.kind != HostValue::Kind::stream;
    };
    std::string text;
    for (const Launcher& launcher : code.plan.launchers) {
        if (!can_be_function(code, launcher) || launcher.linkage.is_external ||
            is_internal(launcher))
            continue;
        if (!has_slot(launcher, HostValue::Kind::constant)) continue;
        if (std::ranges::none_of(launcher.values, names_struct))
            text += overloads(code, launcher, true);
    }
    if (text.empty()) return text;
    return "\n// For callers that declare constants by value. A file that includes this one would "
           "find\n// its calls ambiguous.\n"
           "#if !defined(__INCLUDE_LEVEL__) || __INCLUDE_LEVEL__ == 0\n" +
           text + "#endif\n";
}

} // namespace freshet::emit::brookgpu
