#include "emit/host/host_file.h"

#include "emit/host/brook_plus.h"
#include "emit/host/brookgpu.h"
#include "emit/host/c_interface.h"
#include "emit/text.h"
#include "frontend/host/tokens.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit {
namespace {

std::string command_line_macros(const Options& options) {
    std::string text;
    for (const std::string& define : options.defines) {
        const std::size_t equals = define.find('=');
        std::string value = equals == std::string::npos ? "1" : define.substr(equals + 1);
        // A final backslash, or its trigraph, would swallow the next line.
        const std::size_t last = value.find_last_not_of(" \t");
        if (last != std::string::npos && (value[last] == '\\' || value[last] == '/'))
            value += " /**/";
        text += fmt::format("#ifndef {}\n#define {} {}\n#endif\n",
                            define.substr(0, define.find_first_of("=(")), define.substr(0, equals),
                            value);
    }
    return text;
}

/// BrookGPU's compiler included its header unasked.
bool names_brookgpu(const Preprocessed& input) {
    constexpr std::string_view names = "stream iter sentinelStream getStreamType StreamInterface";
    for (std::size_t at = 2; at < input.tokens.size(); ++at) {
        if (input.tokens[at - 2].is("brook") && input.tokens[at - 1].is("::") &&
            host::is_among(input.tokens[at].text, names)) {
            return true;
        }
    }
    return false;
}

/// Those that the file uses, of the types that the original's header lacks.
std::string newer_types(const HostCode& code) {
    std::set<std::string> names;
    for (const Token& token : code.input.tokens) {
        if (!token.is_word() || code.outline.types.contains(token.text)) continue;
        const std::optional<ir::Type> type = ir::type_named(token.text);
        if (!type || code.outline.variables.contains(token.text)) continue;
        if (type->is_fixed() ? code.unit.options->api == Api::brook_plus
                             : type->is_vector() && type->bits() == 64 && !token.is("double2")) {
            names.insert(token.text);
        }
    }
    std::string text;
    for (const std::string& name : names) text += "using freshet::" + name + ";\n";
    return text;
}

std::string includes(const HostCode& code) {
    switch (code.unit.options->api) {
    case Api::native: break;
    case Api::brookgpu: return "#include <brook/brook.hpp>\n" + newer_types(code);
    case Api::brook_plus: return "#include <brook/brook.h>\n" + newer_types(code);
    }
    return std::string("#include <freshet/brook.h>\n") +
           (names_brookgpu(code.input) ? "#include <brook/brook.hpp>\n" : "");
}

std::string site_fields(const Sources& sources, Location at) {
    return fmt::format("{}, {}", string_literal(sources[at.file].path().filename().string()),
                       sources.line_of(at));
}

/// Line numbers stand only here, so that adding a line to the source changes little else.
std::string site_table(const std::vector<CallSite>& sites, const Sources& sources) {
    if (sites.empty()) return "";
    std::string text =
        "\n// Where each operation stands in the Brook source.\nnamespace br_line {\n";
    for (const CallSite& site : sites) {
        std::vector<std::string> each;
        each.reserve(site.places.size());
        for (const Location at : site.places) each.push_back('{' + site_fields(sources, at) + '}');
        const std::string start = "constexpr freshet::Site " + site.name;
        text += each.size() == 1
                    ? start + each[0] + ";\n"
                    : wrapped(0, fmt::format("{}[]{{{}}};", start, fmt::join(each, ", ")));
    }
    return text + "} // namespace br_line\n";
}

/// Those of the runtime's headers that host code asks for, ahead of its macros.
std::string requested_headers(const HostCode& code) {
    std::string text;
    for (const Directive& directive : code.input.directives) {
        const std::string_view line = code.sources.text(directive.range);
        const std::size_t start = line.find("<freshet/");
        if (directive.name != "include" || start == std::string_view::npos) continue;
        const std::string_view name = line.substr(start, line.find('>', start) + 1 - start);
        // MPI's own header may be meant to see them.
        if (name != "<freshet/mpi.h>") text += fmt::format("#include {}\n", name);
    }
    return text;
}

std::string check_table(const HostCode& code) {
    constexpr std::array kinds{
        "gather",     "scatter_outside", "scatter_write", "placed",    "combined",
        "unassigned", "division",        "not_a_number",  "assertion", "print"};
    std::string text = fmt::format("\nconst freshet::Check {}::checks[] = {{\n", code.unit.space);
    for (const ir::CheckSite& site : code.check_sites) {
        const bool is_print = site.kind == ir::CheckSite::Kind::print;
        text += fmt::format("    {{freshet::Check::Kind::{}, {{{}}}, {}, {}, \"{}\"}},\n",
                            kinds.at(static_cast<std::size_t>(site.kind)),
                            site.at.file < 0 ? "" : site_fields(code.sources, site.at),
                            string_literal(site.kernel),
                            is_print ? site.subject : string_literal(site.subject), site.types);
    }
    return text + "    {},\n};\n";
}

} // namespace

std::string host_header(const HostCode& code) {
    // Calls in it stay as they are, so every stream needs its storage.
    graph::Plan plan = code.plan;
    plan.shapes_only.clear();
    plan.sweeps.clear();
    stream::Program program = *code.graph.program;
    program.instances.clear();
    for (stream::Variable& each : program.variables) each.stream = host::none;
    const graph::Graph graph{&program};
    for (graph::Launcher& launcher : plan.launchers) launcher.linkage.is_external = true;
    const HostCode declared{code.sources, code.input,     code.outline, graph,
                            plan,         code.launchers, code.unit};

    SourceEdits source(code.sources, code.unit.options->line_directives);
    const HostMacros macros(code.input, code.sources, code.unit.ordinary_defines());
    TokenEdits tokens(code.input, code.sources, macros);
    remove_kernels(declared, tokens, source);
    Copies copies(code.outline, graph, tokens);
    declare_streams(declared, copies, source);
    tokens.apply(source);
    return "#pragma once\n\n" + includes(code) + '\n' + source.render(code.input.directives);
}

std::string host_file(const HostCode& code, const ir::Module& drivers, const std::string& opencl) {
    const Unit& unit = code.unit;
    const Api api = unit.options->api;
    SourceEdits source(code.sources, unit.options->line_directives);
    const HostMacros macros(code.input, code.sources, code.unit.ordinary_defines());
    TokenEdits tokens(code.input, code.sources, macros);
    const std::string last_guards = remove_kernels(code, tokens, source);
    Copies copies(code.outline, code.graph, tokens);
    declare_streams(code, copies, source);
    const std::vector<CallSite> sites = api == Api::brook_plus
                                            ? brook_plus::launch_through_objects(code, copies)
                                            : launch_kernels(code, copies);
    copies.finish();
    guard_opened_macros(code, tokens, source);
    tokens.apply(source);

    const bool has_c = unit.options->c_interface;
    std::string text = includes(code) + requested_headers(code) +
                       (has_c ? c_interface::includes(unit) : "") + '\n' +
                       code.launchers.definitions(drivers);
    if (has_c) text += c_interface::kernel_calls(code);
    if (api == Api::brook_plus) text += brook_plus::objects(code) + brook_plus::fused_objects(code);
    if (code.outline.function_names.contains("main")) {
        text += "\nstatic const freshet::UncaughtErrorReporter br_error_reporter;\n";
    }
    text += site_table(sites, code.sources);
    text += '\n' + restore_macros(unit.ordinary_defines()) + "#define __FRESHET__ 1\n" +
            command_line_macros(*unit.options) + '\n';
    text += source.render(code.input.directives) + last_guards;
    if (has_c) text += macros.shield(c_interface::host_calls(code));
    if (api == Api::brookgpu) text += macros.shield(brookgpu::by_value_functions(code));
    if (unit.options->opencl)
        text += '\n' + macros.shield("const char* const " + unit.space + "::opencl_source[]") +
                " = {\n" + opencl + "    , nullptr};\n";
    if (unit.options->checked) text += macros.shield(check_table(code));
    return text;
}

} // namespace freshet::emit
