#include "emit/host/c_interface.h"

#include "emit/names.h"
#include "emit/reserved.h"
#include "emit/text.h"
#include "frontend/host/routines.h"
#include "support/ascii.h"

#include <fmt/format.h>

namespace freshet::emit::c_interface {
namespace {

using Kind = graph::HostValue::Kind;

struct CFunction {
    std::string name;
    std::string comment;
    std::string callee;
    std::vector<graph::HostValue> parameters = {};
    std::optional<ir::Type> result = {};
    bool is_kernel = false;
};

bool is_reserved(std::string_view name) {
    return is_reserved_in_kernels(name) || name == "freshet_stream" || name.ends_with("_t");
}

std::vector<CFunction> functions_of(const HostCode& code) {
    const std::string& space = code.unit.space;
    NamePool names(is_reserved);
    const auto name_for = [&](const std::string& name) {
        return names.claim(space + '_' + in_ascii(name));
    };
    std::vector<CFunction> all;
    for (const graph::Launcher& launcher : code.plan.launchers) {
        const bool is_users =
            std::ranges::count(code.outline.kernels, launcher.name, &host::KernelText::name) > 0;
        if (!launcher.linkage.is_offered || launcher.linkage.is_external || !is_users) continue;
        CFunction& made = all.emplace_back(CFunction{name_for(launcher.name), launcher.comment,
                                                     code.launchers.name(launcher.name)});
        std::ranges::copy_if(launcher.values, std::back_inserter(made.parameters),
                             &graph::HostValue::is_passed);
        made.is_kernel = true;
    }
    for (const host::Routine& head : code.outline.routines->callable) {
        CFunction& made = all.emplace_back(CFunction{name_for(head.name), "", "::" + head.name});
        for (const host::Routine::Parameter& each : head.parameters) {
            made.parameters.push_back({code.input.tokens[each.name].text, each.type,
                                       each.is_stream ? Kind::stream : Kind::constant});
        }
        if (head.result) made.result = head.result->type;
    }
    for (CFunction& function : all) {
        NamePool own(is_reserved);
        if (function.result) own.take("result");
        for (graph::HostValue& each : function.parameters)
            each.name = own.claim(in_ascii(each.name));
    }
    return all;
}

bool is_by_value(const ir::Type& type) { return !type.record && !type.is_vector(); }

/// Of a component, or void for a struct.
std::string c_type(const ir::Type& type) {
    if (type.record) return "void";
    const std::string name = host_type(type.component());
    return name.starts_with("std::") ? name.substr(name.rfind(':') + 1) : name;
}

std::string head_of(const CFunction& function) {
    std::vector<std::string> list;
    for (const graph::HostValue& each : function.parameters) {
        if (each.kind != Kind::constant) {
            list.push_back("freshet_stream* " + each.name);
        } else if (each.type.is_vector()) {
            list.push_back(
                fmt::format("const {} {}[{}]", c_type(each.type), each.name, each.type.width));
        } else {
            list.push_back(each.type.record ? "const void* " + each.name
                                            : c_type(each.type) + ' ' + each.name);
        }
    }
    if (function.result) list.push_back(c_type(*function.result) + "* result");
    if (list.empty()) list.emplace_back("void");
    return fmt::format("freshet_status {}({})", function.name, fmt::join(list, ", "));
}

std::string argument_for(const graph::HostValue& value, const std::string& type) {
    if (value.kind == Kind::constant && is_by_value(value.type)) return value.name;
    const char* maker = value.kind == Kind::constant ? "value"
                        : value.kind == Kind::pushed ? "Rebound"
                                                     : "stream";
    return fmt::format("freshet::c::{0}<{1}>({2}, \"{2}\"{3}){4}", maker, type, value.name,
                       value.kind == Kind::constant ? ""
                                                    : ", " + string_literal(name_of(value.type)),
                       value.kind == Kind::pushed ? ".variable()" : "");
}

std::string definition_of(const CFunction& function, const HostCode& code) {
    std::vector<std::string> arguments;
    arguments.reserve(function.parameters.size());
    for (const graph::HostValue& each : function.parameters)
        arguments.push_back(argument_for(each, function.is_kernel
                                                   ? host_type(each.type, code.unit.space + "::")
                                                   : users_type(each.type, code.outline)));
    const std::string call = fmt::format("{}({})", function.callee, fmt::join(arguments, ", "));
    const std::string body = function.result
                                 ? wrapped(2, R"(freshet::c::require_pointer(result, "result");)") +
                                       wrapped(2, "freshet::c::give(result, " + call + ");")
                                 : wrapped(2, call + ';');
    return fmt::format("\n{}    return freshet::c::call([&] {{\n{}    }});\n}}\n",
                       wrapped(0, head_of(function) + " {"), body);
}

std::string definitions(const HostCode& code, bool of_kernels) {
    std::string text;
    for (const CFunction& function : functions_of(code)) {
        if (function.is_kernel == of_kernels) text += definition_of(function, code);
    }
    return text;
}

} // namespace

std::string header(const HostCode& code) {
    std::string declarations;
    for (const CFunction& function : functions_of(code)) {
        std::vector<std::string> elements;
        for (const graph::HostValue& each : function.parameters) {
            if (each.kind != Kind::constant || each.type.record)
                elements.push_back(each.name + ": " + name_of(each.type));
        }
        declarations += '\n' + comment_lines(0, function.comment) +
                        comment_lines(0, fmt::format("{}", fmt::join(elements, ", "))) +
                        wrapped(0, head_of(function) + ';');
    }
    return fmt::format(R"({0}
#ifndef {1}
#define {1}

#include <freshet/c.h>

#ifdef __cplusplus
extern "C" {{
#endif
{2}
#ifdef __cplusplus
}}
#endif

#endif
)",
                       code.unit.banner("The kernels and host functions, as C calls them"),
                       code.unit.guard("C_H"), declarations);
}

std::string includes(const Unit& unit) {
    return fmt::format("#include <freshet/c_calls.h>\n\n#include \"{}.c.h\"\n", unit.file_name);
}

std::string kernel_calls(const HostCode& code) { return definitions(code, true); }
std::string host_calls(const HostCode& code) { return definitions(code, false); }

} // namespace freshet::emit::c_interface
