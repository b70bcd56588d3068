#include "emit/host/launchers.h"

#include "emit/dialect.h"
#include "emit/host/kernel_fields.h"
#include "emit/legalize/legalize.h"
#include "emit/print.h"
#include "emit/reserved.h"
#include "emit/text.h"
#include "frontend/host/tokens.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit {
namespace {

using graph::HostValue;
using graph::Launcher;
using ir::Role;

std::vector<std::string> value_names(const Launcher& launcher, NamePool& pool) {
    std::vector<std::string> names;
    names.reserve(launcher.values.size());
    for (const HostValue& value : launcher.values) {
        if (value.type.record) pool.take(host_type(without_block(value.type)));
    }
    for (const HostValue& value : launcher.values) names.push_back(pool.claim(value.name));
    return names;
}

std::vector<std::string> value_names(const Launcher& launcher) {
    NamePool pool(is_reserved_for_launchers);
    return value_names(launcher, pool);
}

/// A constant is evaluated even if it is of a call whose result nothing reads.
bool is_unused(const Launcher& launcher, int value) {
    const auto mentions = [&](const graph::ShapeRule& rule) {
        return std::ranges::count(rule.extents, value) + std::ranges::count(rule.sources, value) +
                       std::ranges::count(rule.outputs, value) >
                   0 ||
               rule.index == value;
    };
    return launcher.is_fused() && launcher.fallback.steps.empty() && !launcher.nest.is_empty() &&
           value != launcher.swept && !launcher.is_target(value) &&
           std::ranges::count(launcher.sources, value, &graph::Source::shape) == 0 &&
           !launcher.binds(value, &nest::Binding::is_argument) &&
           std::ranges::none_of(launcher.rules, mentions);
}

std::vector<std::string> parameters(const Launcher& launcher) {
    const std::vector<std::string> names = value_names(launcher);
    std::vector<std::string> all;
    for (int at = 0; at < std::ssize(names); ++at) {
        const HostValue& value = launcher.values[at];
        if (!value.is_passed) continue;
        all.push_back((is_unused(launcher, at) ? "[[maybe_unused]] " : "") +
                      parameter_type(value, host_type(value.type)) + " " + names[at]);
    }
    return all;
}

std::string site_parameter(const Launcher& launcher) {
    return launcher.takes_sites() ? "const freshet::Site* sites" : "const freshet::Site& site";
}

/// The same for a kernel's definition and its prototype.
std::string prototype_of(const Launcher& launcher) {
    std::vector<std::string> parts;
    for (const HostValue& value : launcher.values) {
        if (value.is_passed)
            parts.push_back((value.kind == HostValue::Kind::target ? "reduce " : "") +
                            name_of(value.type));
    }
    for (std::size_t at = 0; at < launcher.sources.size(); ++at) {
        const nest::Binding& binding = launcher.nest.bindings[at];
        const int value = launcher.sources[at].value;
        if (!launcher.values[value].is_passed || !binding.is_stream()) continue;
        std::string& part = parts[value];
        if (binding.role() != Role::input && binding.role() != Role::gather)
            part.insert(0, binding.is_pushed() ? "vout " : "out ");
        part += binding.is_indexed() && !binding.is_pushed() ? "[]" : "<>";
    }
    return string_literal(fmt::format("{}({})", launcher.name, fmt::join(parts, ", ")));
}

std::string signature(const std::string& name, const Launcher& launcher,
                      std::string_view default_site) {
    std::vector<std::string> all = parameters(launcher);
    all.push_back(site_parameter(launcher) + std::string(default_site));
    return fmt::format("void {}({})", name, fmt::join(all, ", "));
}

/// The runtime's function that starts a nest which reduces nothing.
std::string starter_of(const Launcher& launcher) {
    if (!launcher.nest.collect()) return "map";
    const ir::Collective& collective = launcher.nest.collective();
    if (collective.is_scan()) return "scan";
    return collective.is_built_in() ? ir::word_of(collective) : "push";
}

std::string operation_of(const Launcher& launcher) {
    return launcher.is_fused() ? fmt::format("{}", fmt::join(launcher.parts, " + "))
                               : launcher.name;
}

} // namespace

Launchers::Launchers(const graph::Plan& plan, const std::vector<schedule::Job>& jobs,
                     SplitDrivers split_drivers, SharingTables sharing_tables, const Unit& unit,
                     std::string structs)
    : plan_(&plan), jobs_(&jobs), split_drivers_(split_drivers), sharing_tables_(sharing_tables),
      unit_(&unit), structs_(std::move(structs)) {
    NamePool pool(is_reserved_for_launchers);
    std::set<std::string> structs_taken;
    for (const Launcher& launcher : plan.launchers) {
        for (const HostValue& value : launcher.values) {
            if (value.type.record)
                pool.take(*structs_taken.insert(host_type(without_block(value.type))).first);
        }
    }
    for (const Launcher& launcher : plan.launchers) {
        launchers_[launcher.name] = &launcher;
        const bool is_free =
            !is_reserved_for_launchers(launcher.name) && !structs_taken.contains(launcher.name);
        if (is_free) pool.take(names_[launcher.name] = launcher.name);
    }
    for (const Launcher& launcher : plan.launchers) {
        if (!has(launcher.name)) names_[launcher.name] = pool.claim(launcher.name);
        if (!launcher.fallback.steps.empty())
            fallbacks_[launcher.name] = pool.claim(launcher.name + "_unfused");
    }
    for (const graph::Checkpoint& each : plan.checkpoints)
        names_[each.launcher.name] = pool.claim(each.launcher.name);
}

std::string Launchers::name(const std::string& launcher) const {
    return unit_->space + "::" + names_.at(launcher);
}

std::string Launchers::plain_function(const std::string& launcher,
                                      const host::Outline& outline) const {
    const Launcher& own = *launchers_.at(launcher);
    std::vector<std::string> names = value_names(own);
    names.resize(parameters(own).size());
    std::vector<std::string> copies;
    for (const std::string& each : names) {
        const HostValue& value = own.values[copies.size()];
        copies.push_back(value_type(value, users_type(value.type, outline)) + " " + each);
    }
    const std::string list = fmt::format("{}", fmt::join(copies, ", "));
    const std::string body =
        wrapped(1, fmt::format("{}({});", name(launcher), fmt::join(names, ", ")));
    if (own.linkage.is_object) {
        return wrapped(0, fmt::format("static thread_local freshet::KernelObject {}([]({}) {{",
                                      names_.at(launcher), list)) +
               body + "});";
    }
    return wrapped(0, fmt::format("[[maybe_unused]] static void {}({}) {{", names_.at(launcher),
                                  list)) +
           body + "}";
}

bool Launchers::is_public(const Launcher& launcher) const {
    // The original interfaces have an object or a function for every kernel.
    return unit_->options->api == Api::native ? launcher.linkage.is_offered : !launcher.is_fused();
}

std::vector<std::string> Launchers::declared_names() const {
    std::vector<std::string> names;
    names.reserve(names_.size());
    for (const auto& each : names_) names.push_back(each.second);
    for (const Launcher& launcher : plan_->launchers) {
        for (const HostValue& value : launcher.values) {
            if (value.type.record) names.push_back(host_type(without_block(value.type)));
        }
    }
    return names;
}

std::string Launchers::header(const std::string& host_functions) const {
    const std::vector<std::string> defines = unit_->ordinary_defines();
    std::string declarations = structs_;
    for (const Launcher& launcher : plan_->launchers) {
        if (!is_public(launcher)) continue;
        declarations += '\n' + comment_lines(0, launcher.comment) +
                        wrapped(0, signature(names_.at(launcher.name), launcher, " = {}") + ";");
    }
    if (!declarations.empty())
        declarations =
            '\n' + unit_->open_namespace() + declarations + '\n' + unit_->close_namespace();
    return fmt::format(
        "{0}\n#ifndef {1}\n#define {1}\n\n{2}#include <freshet/launch.h>\n{3}{4}{5}\n"
        "{6}#endif\n",
        unit_->banner("What C++ can call"), unit_->guard("H"), hide_macros(defines),
        Unit::interface_check(), declarations, host_functions, restore_macros(defines));
}

std::string Launchers::program() const {
    const Options& options = *unit_->options;
    std::string text = "FRESHET_PRIVATE extern const freshet::CpuEntry cpu_entries[];\n";
    std::string code = "freshet::cpu_code(cpu_entries)";
    if (options.opencl) {
        constexpr std::array schedules{"gpu", "cpu", "both"};
        text += "FRESHET_PRIVATE extern const char* const opencl_source[];\n";
        code += fmt::format(", freshet::opencl_code(opencl_source, freshet::Schedules::{})",
                            schedules.at(static_cast<std::size_t>(options.opencl_schedule)));
    }
    if (options.cuda) {
        text += "FRESHET_PRIVATE extern const freshet::CudaEntry cuda_entries[];\n";
        code += ", freshet::cuda_code(cuda_entries)";
    }
    if (options.hip) {
        text += "FRESHET_PRIVATE extern const freshet::CudaEntry hip_entries[];\n";
        code += ", freshet::hip_code(hip_entries)";
    }
    if (options.checked) text += "FRESHET_PRIVATE extern const freshet::Check checks[];\n";
    text += "\nnamespace {\nnamespace br_kernels {\n\nconst freshet::Program& program() {\n";
    if (options.mpi) text += "    static const freshet::Cluster cluster;\n";
    text += wrapped(1, fmt::format("static const freshet::Program instance({}, {{{}}}{});",
                                   string_literal(unit_->file_name), code,
                                   options.checked ? ", checks" : ""));
    return text + "    return instance;\n}\n// Its devices must be known before the first stream "
                  "chooses one.\n"
                  "[[maybe_unused]] const freshet::Program& registered = program();\n";
}

std::string Launchers::kernel_record(std::size_t number) const {
    const Launcher& launcher = plan_->launchers[number];
    const std::string& name = names_.at(launcher.name);
    KernelFields fields{operation_of(launcher), &(*jobs_)[number]};
    std::string text;
    if (sharing_tables_.has(launcher)) {
        fields.sharing = name + "_mpi::sharing";
        text += sharing_tables_.definitions(launcher, name, fields.operation, *unit_);
    }
    text +=
        split_drivers_.splits->find(launcher.name)
            ? split_drivers_.definitions(launcher, name, fields, *unit_)
            : wrapped(0, fmt::format("const Kernel {}_kernel{{{}}};", name, fields.text(*unit_)));
    if (!launcher.linkage.is_exported) return text;
    return text + wrapped(0, fmt::format("const freshet::Export {0}_export({1}, {0}_kernel);", name,
                                         prototype_of(launcher)));
}

std::string Launchers::tables(const ir::Module& drivers) const {
    std::string records;
    for (std::size_t at = 0; at < plan_->launchers.size(); ++at) {
        if (!plan_->launchers[at].linkage.is_external) records += kernel_record(at);
    }
    if (records.empty()) return records;
    const ir::Module module = legalized(drivers, Target::cpp, false);
    const Library library = Library::of_drivers();
    Contents contents = contents_of(module, &library);
    contents.outer_names = declared_names();
    std::string own =
        "freshet::Box, freshet::Index, freshet::Kernel, freshet::Point, freshet::Takes";
    for (const std::string name : {"Sweep", "Operand", "ReductionCut", "MapGrid", "drivers_of"}) {
        // A kernel of the same name would hide it from the using-directive.
        if (std::ranges::count(contents.outer_names, name) > 0)
            own += ", " + library.space() + "::" + name;
    }
    return fmt::format("\nusing namespace {};\n{}\n{}\n{}", library.space(),
                       wrapped(0, "using " + own + ';'), print_drivers(contents, module), records);
}

std::string Launchers::fallback(const Launcher& launcher) const {
    NamePool pool(is_reserved_for_launchers);
    const ValueNames names = value_names(launcher, pool);
    std::map<int, std::string> temporaries;
    std::string declarations;
    std::string calls;
    const auto stream = [&](int value) {
        if (!launcher.values[value].literal.empty()) return launcher.values[value].literal;
        if (!launcher.values[value].is_unstored()) return names[value];
        const bool has_shape = launcher.values[value].kind == HostValue::Kind::shape;
        std::string& name = temporaries[value];
        if (!name.empty()) return name;
        name = has_shape ? pool.claim(names[value] + "_stream") : names[value];
        declarations += wrapped(1, fmt::format("const freshet::Stream<{}> {}({});",
                                               host_type(launcher.values[value].type), name,
                                               has_shape ? names[value] : "freshet::shapeless"));
        return name;
    };
    const bool goes_on = unit_->options->api == Api::brook_plus; // after a call that fails
    std::set<int> used;
    for (const graph::Fallback::Step& step : launcher.fallback.steps) {
        const Launcher& part = *launchers_.at(step.launcher);
        std::string arguments;
        for (std::size_t at = 0; at < step.values.size(); ++at) {
            if (!part.values[at].is_passed) continue;
            const int value = *used.insert(step.values[at]).first;
            arguments += part.values[at].kind == HostValue::Kind::shape
                             ? shape_text(launcher, names, value)
                             : stream(value);
            arguments += ", ";
        }
        std::vector<std::string> sites;
        sites.reserve(step.parts.size());
        for (const int call : step.parts) sites.push_back(site_text(launcher, call));
        const std::string site =
            part.takes_sites() ? fmt::format("std::array{{{}}}.data()", fmt::join(sites, ", "))
                               : sites[0];
        const std::string call = fmt::format("{}({}{});", name(step.launcher), arguments, site);
        calls += wrapped(1, goes_on ? fmt::format("br_failures.attempt({}, [&] {{ {} }});",
                                                  step.parts.back(), call)
                                    : call);
    }
    if (goes_on)
        calls = "    freshet::brook_support::Failures br_failures;\n" + calls +
                "    br_failures.raise();\n";
    std::vector<std::string> list;
    for (int value = 0; value < std::ssize(names); ++value) {
        if (!launcher.values[value].is_passed) continue;
        list.push_back(
            parameter_type(launcher.values[value], host_type(launcher.values[value].type)) +
            (used.contains(value) ? " " + names[value] : ""));
    }
    return wrapped(0, fmt::format("static void {}({}, {}) {{", fallbacks_.at(launcher.name),
                                  fmt::join(list, ", "), site_parameter(launcher))) +
           wrapped(1, fmt::format("freshet::note_fallback({}, {});",
                                  string_literal(operation_of(launcher)), site_text(launcher, 0))) +
           declarations + calls + "}\n\n";
}

std::string Launchers::launch_statement(const Launcher& launcher, const ValueNames& names) const {
    const std::string site = site_text(launcher, 0);
    const std::string kernel =
        launcher.linkage.is_external
            ? fmt::format("*freshet::imported({}, site).kernel", prototype_of(launcher))
            : "br_kernels::" + names_.at(launcher.name) + "_kernel";
    if (!launcher.nest.reduces()) {
        const std::string shape =
            launcher.swept == graph::none ? "" : shape_text(launcher, names, launcher.swept) + ", ";
        return fmt::format("freshet::launch_{}({}, {}, {}{});", starter_of(launcher), kernel, site,
                           shape, argument_list(launcher, names, false));
    }
    std::vector<std::string> targets;
    for (const int target : launcher.targets) {
        const HostValue& value = launcher.values[target];
        targets.push_back(
            value.kind == HostValue::Kind::target
                ? names[target]
                : fmt::format("freshet::Target<{}>({})", host_type(value.type), names[target]));
    }
    if (launcher.nest.has_keep()) targets.emplace_back("freshet::any_kept");
    const std::string operands = argument_list(launcher, names, true);
    return fmt::format("freshet::launch_reduction({}, {}, {}, {}, {{{}}}{});", kernel, site,
                       shape_text(launcher, names, launcher.swept),
                       argument_list(launcher, names, false), fmt::join(targets, ", "),
                       operands == "{}" ? "" : ", " + operands);
}

std::string Launchers::definition(const Launcher& launcher) const {
    const ValueNames names = value_names(launcher);
    std::string text = launcher.fallback.steps.empty() ? "" : fallback(launcher);
    if (launcher.is_fused()) text += comment_lines(0, launcher.comment);
    // Host code that names a kernel other than in a statement of its own passes no site.
    const bool has_default = !is_public(launcher) && launcher.linkage.is_mentioned;
    text += wrapped(
        0, (is_public(launcher)             ? "FRESHET_OWN "
            : launcher.linkage.is_mentioned ? "[[maybe_unused]] static "
                                            : "static ") +
               signature(names_.at(launcher.name), launcher, has_default ? " = {}" : "") + " {");
    std::string arguments;
    for (std::size_t at = 0; at < names.size(); ++at) {
        if (launcher.values[at].is_passed) arguments += names[at] + ", ";
    }
    const auto run_singly = [&] {
        return wrapped(2, fmt::format("return {}::{}({}{});", unit_->space,
                                      fallbacks_.at(launcher.name), arguments,
                                      launcher.takes_sites() ? "sites" : "site"));
    };
    const ShapeStatements shapes = shape_statements(launcher, names, unit_->options->api);
    text += shapes.first;
    if (!shapes.tried.empty()) {
        text += "    // If one of these throws, the calls are made one by one.\n"
                "    const bool br_is_sound = freshet::passes([&] {\n" +
                shapes.tried + "    });\n    if (!br_is_sound) {\n" + run_singly() + "    }\n";
    }
    text += shapes.last;
    if (!launcher.fallback.tests.empty()) {
        text += wrapped(1, "if (" + failure_test(launcher, names) + ") {");
        text += launcher.fallback.is_forbidden
                    ? wrapped(2, fmt::format("freshet::refuse_to_unfuse({}, {});",
                                             string_literal(operation_of(launcher)),
                                             site_text(launcher, 0)))
                    : run_singly();
        text += "    }\n";
    }
    return text + wrapped(1, launch_statement(launcher, names)) + "}\n";
}

std::string Launchers::definition(const graph::Checkpoint& checkpoint) const {
    const Launcher& launcher = checkpoint.launcher;
    return "// Throws what these calls would, since they run later than they stand.\n" +
           wrapped(0, "static " + signature(names_.at(launcher.name), launcher, "") + " {") +
           shape_statements(launcher, value_names(launcher), unit_->options->api).first + "}\n";
}

std::string Launchers::definitions(const ir::Module& drivers) const {
    std::string functions;
    for (const Launcher& launcher : plan_->launchers) functions += '\n' + definition(launcher);
    for (const graph::Checkpoint& each : plan_->checkpoints) functions += '\n' + definition(each);
    std::string text = unit_->open_namespace() + '\n' + program() + tables(drivers) +
                       "\n} // namespace br_kernels\n} // namespace\n";
    if (!plan_->launchers.empty()) text += "\nusing freshet::Argument;\n";
    if (functions.find("Use::") != std::string::npos) text += "using freshet::Use;\n";
    return text + functions + '\n' + unit_->close_namespace();
}

} // namespace freshet::emit
