#include "emit/host/brookgpu.h"

#include "emit/names.h"
#include "emit/reserved.h"
#include "emit/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit::brookgpu {
namespace {

using graph::Launch;
using graph::Slot;

/// One of a kernel's overloads.
struct Form {
    bool has_values = false;   ///< constants, and not references to them
    bool has_variable = false; ///< as a reduction's target, and not a stream
};

bool is_struct(const Slot& slot) { return slot.type.record && !slot.type.is_fixed(); }

bool has_slot(const Launch& launch, Slot::Kind kind) {
    return std::ranges::count(launch.slots, kind, &Slot::kind) > 0;
}

/// As the user's C++ spells it.
std::string global_type(const ir::Type& type) {
    if (type.is_block()) return host_type(type);
    if (type.is_vector() || type.record) return name_of(type);
    return type.scalar == ir::Scalar::i8 ? "char" : host_type(type);
}

std::string parameter_type(const Slot& slot, Form form) {
    const std::string type = global_type(slot.type);
    switch (slot.kind) {
    case Slot::Kind::constant: return form.has_values ? type : "const " + type + "&";
    case Slot::Kind::target: return form.has_variable ? type + "&" : "brook::stream";
    case Slot::Kind::pushed: return "brook::stream&";
    default: return slot.is_iterator ? "const brook::iter&" : "brook::stream";
    }
}

std::string argument(const HostCode& code, const Launch& launch, int number,
                     const std::string& name) {
    const Slot& slot = launch.slots[number];
    if (slot.kind != Slot::Kind::stream) return name;
    return fmt::format("freshet::brook_support::{}<{}>({})",
                       writes(launch, number) ? "output" : "input",
                       host_type(slot.type, code.unit.space + "::"), name);
}

/// A kernel from an included file belongs to each file that includes it.
bool is_internal(const Launch& launch) { return !launch.is_external && !launch.is_exported; }

std::string function(const HostCode& code, const Launch& launch, Form form) {
    NamePool names(is_reserved_in_cpp);
    for (const Slot& slot : launch.slots) names.take(name_of(slot.type));
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (int number = 0; number < std::ssize(launch.slots); ++number) {
        const Slot& slot = launch.slots[number];
        if (!slot.is_passed) continue;
        // After the host code, the user's own names may be macros.
        const std::string name = names.claim((form.has_values ? "br_" : "") + slot.name);
        parameters.push_back(parameter_type(slot, form) + " " + name);
        arguments.push_back(argument(code, launch, number, name));
    }
    const std::string head =
        fmt::format("{}void {}({})", is_internal(launch) ? "[[maybe_unused]] static " : "",
                    launch.name, fmt::join(parameters, ", "));
    if (launch.is_external) return wrapped(0, head + ";");
    return wrapped(0, head + " {") +
           wrapped(1, fmt::format("{}({});", code.launchers.name(launch.name),
                                  fmt::join(arguments, ", "))) +
           "}\n";
}

bool can_be_function(const HostCode& code, const Launch& launch) {
    return !launch.is_fused() && !launch.is_object && !is_reserved_in_cpp(launch.name) &&
           !code.outline.variables.contains(launch.name);
}

std::string overloads(const HostCode& code, const Launch& launch, bool has_values) {
    std::string text = function(code, launch, {has_values, false});
    if (has_slot(launch, Slot::Kind::target)) text += function(code, launch, {has_values, true});
    return text;
}

/// A launcher finds an external kernel at run time, which tells the linker nothing.
std::string link_reference(const Launch& launch) {
    std::vector<std::string> types;
    for (const Slot& slot : launch.slots) {
        if (slot.is_passed) types.push_back(parameter_type(slot, {}));
    }
    return wrapped(0, fmt::format("[[maybe_unused]] static const bool br_{0}_is_linked = "
                                  "freshet::brook_support::link_with<void({1})>({0});",
                                  launch.name, fmt::join(types, ", ")));
}

} // namespace

std::string functions(const HostCode& code, const Launch& launch) {
    if (!can_be_function(code, launch)) return "";
    if (is_internal(launch) && !code.outline.program.mentioned_kernels.contains(launch.name))
        return "";
    std::string text = overloads(code, launch, false);
    const auto calls_it = [&](const graph::Sweep& sweep) {
        return &code.plan.launches[sweep.launch] == &launch;
    };
    if (launch.is_external && std::ranges::any_of(code.plan.sweeps, calls_it)) {
        text += link_reference(launch);
    }
    text.pop_back();
    return text;
}

std::string by_value_functions(const HostCode& code) {
    // A struct may be out of scope here, and BrookGPU took one only in a stream.
    const auto names_struct = [](const Slot& slot) {
        return is_struct(slot) && slot.kind != Slot::Kind::stream;
    };
    std::string text;
    for (const Launch& launch : code.plan.launches) {
        if (!can_be_function(code, launch) || launch.is_external || is_internal(launch)) continue;
        if (!has_slot(launch, Slot::Kind::constant)) continue;
        if (std::ranges::none_of(launch.slots, names_struct)) text += overloads(code, launch, true);
    }
    if (text.empty()) return text;
    return "\n// For callers that declare constants by value. A file that includes this one would "
           "find\n// its calls ambiguous.\n"
           "#if !defined(__INCLUDE_LEVEL__) || __INCLUDE_LEVEL__ == 0\n" +
           text + "#endif\n";
}

} // namespace freshet::emit::brookgpu
