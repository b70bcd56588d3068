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

using graph::Launch;
using graph::Slot;
using ir::Role;

std::vector<std::string> slot_names(const Launch& launch, NamePool& pool) {
    std::vector<std::string> names;
    names.reserve(launch.slots.size());
    for (const Slot& slot : launch.slots) {
        if (slot.type.record) pool.take(host_type(without_block(slot.type)));
    }
    for (const Slot& slot : launch.slots) names.push_back(pool.claim(slot.name));
    return names;
}

std::vector<std::string> slot_names(const Launch& launch) {
    NamePool pool(is_reserved_for_launchers);
    return slot_names(launch, pool);
}

/// A constant is evaluated even if it is of a call whose result nothing reads.
bool is_unused(const Launch& launch, int slot) {
    const auto mentions = [&](const graph::ShapeRule& rule) {
        return std::ranges::count(rule.extents, slot) + std::ranges::count(rule.sources, slot) +
                       std::ranges::count(rule.outputs, slot) >
                   0 ||
               rule.index == slot;
    };
    const auto uses = [&](const graph::Port& port) {
        return port.slot == slot && port.has_argument();
    };
    return launch.is_fused() && launch.steps.empty() && !launch.ports.empty() &&
           slot != launch.swept &&
           std::ranges::count(launch.ports, slot, &graph::Port::shape) == 0 &&
           std::ranges::none_of(launch.ports, uses) &&
           std::ranges::none_of(launch.rules, mentions) &&
           std::ranges::count(launch.reductions, slot, &Launch::Reduction::target) == 0;
}

std::vector<std::string> parameters(const Launch& launch) {
    const std::vector<std::string> names = slot_names(launch);
    std::vector<std::string> all;
    for (int at = 0; at < std::ssize(names); ++at) {
        const Slot& slot = launch.slots[at];
        if (!slot.is_passed) continue;
        all.push_back((is_unused(launch, at) ? "[[maybe_unused]] " : "") +
                      parameter_type(slot, host_type(slot.type)) + " " + names[at]);
    }
    return all;
}

std::string site_parameter(const Launch& launch) {
    return launch.takes_sites() ? "const freshet::Site* sites" : "const freshet::Site& site";
}

/// The same for a kernel's definition and its prototype.
std::string prototype_of(const Launch& launch) {
    std::vector<std::string> parts;
    for (const Slot& slot : launch.slots) {
        if (slot.is_passed)
            parts.push_back((slot.kind == Slot::Kind::target ? "reduce " : "") +
                            name_of(slot.type));
    }
    for (const graph::Port& port : launch.ports) {
        const Slot& slot = launch.slots[port.slot];
        if (!slot.is_passed || port.role == Role::constant) continue;
        std::string& part = parts[port.slot];
        if (port.role == Role::output || port.role == Role::scatter ||
            port.role == Role::destination) {
            part.insert(0, slot.kind == Slot::Kind::pushed ? "vout " : "out ");
        }
        part += port.is_indexed() && slot.kind != Slot::Kind::pushed ? "[]" : "<>";
    }
    return string_literal(fmt::format("{}({})", launch.name, fmt::join(parts, ", ")));
}

std::string signature(const std::string& name, const Launch& launch,
                      std::string_view default_site) {
    std::vector<std::string> all = parameters(launch);
    all.push_back(site_parameter(launch) + std::string(default_site));
    return fmt::format("void {}({})", name, fmt::join(all, ", "));
}

/// The runtime's function that starts a launch which reduces nothing.
std::string_view starter_of(const Launch& launch) {
    constexpr std::array starters{"scan", "scan", "scatter", "sort", "gather_op", "push", "push"};
    return launch.collective ? starters.at(static_cast<std::size_t>(launch.collective->kind))
                             : "map";
}

std::string operation_of(const Launch& launch) {
    return launch.is_fused() ? fmt::format("{}", fmt::join(launch.parts, " + ")) : launch.name;
}

} // namespace

Launchers::Launchers(const graph::Plan& plan, const std::vector<schedule::Entries>& entries,
                     PassTables pass_tables, SharingTables sharing_tables, const Unit& unit,
                     std::string structs)
    : plan_(&plan), entries_(&entries), pass_tables_(pass_tables), sharing_tables_(sharing_tables),
      unit_(&unit), structs_(std::move(structs)) {
    NamePool pool(is_reserved_for_launchers);
    std::set<std::string> structs_taken;
    for (const Launch& launch : plan.launches) {
        for (const Slot& slot : launch.slots) {
            if (slot.type.record)
                pool.take(*structs_taken.insert(host_type(without_block(slot.type))).first);
        }
    }
    for (const Launch& launch : plan.launches) {
        launches_[launch.name] = &launch;
        const bool is_free =
            !is_reserved_for_launchers(launch.name) && !structs_taken.contains(launch.name);
        if (is_free) pool.take(names_[launch.name] = launch.name);
    }
    for (const Launch& launch : plan.launches) {
        if (!has(launch.name)) names_[launch.name] = pool.claim(launch.name);
        if (!launch.steps.empty()) fallbacks_[launch.name] = pool.claim(launch.name + "_unfused");
    }
    for (const graph::Checkpoint& each : plan.checkpoints)
        names_[each.launch.name] = pool.claim(each.launch.name);
}

std::string Launchers::name(const std::string& launch) const {
    return unit_->space + "::" + names_.at(launch);
}

std::string Launchers::plain_function(const std::string& launch,
                                      const host::Outline& outline) const {
    const Launch& own = *launches_.at(launch);
    std::vector<std::string> names = slot_names(own);
    names.resize(parameters(own).size());
    std::vector<std::string> copies;
    for (const std::string& each : names) {
        const Slot& slot = own.slots[copies.size()];
        copies.push_back(value_type(slot, users_type(slot.type, outline)) + " " + each);
    }
    const std::string list = fmt::format("{}", fmt::join(copies, ", "));
    const std::string body =
        wrapped(1, fmt::format("{}({});", name(launch), fmt::join(names, ", ")));
    if (own.is_object) {
        return wrapped(0, fmt::format("static thread_local freshet::KernelObject {}([]({}) {{",
                                      names_.at(launch), list)) +
               body + "});";
    }
    return wrapped(0,
                   fmt::format("[[maybe_unused]] static void {}({}) {{", names_.at(launch), list)) +
           body + "}";
}

bool Launchers::is_public(const Launch& launch) const {
    // The original interfaces have an object or a function for every kernel.
    return unit_->options->api == Api::native ? launch.is_offered : !launch.is_fused();
}

std::vector<std::string> Launchers::declared_names() const {
    std::vector<std::string> names;
    names.reserve(names_.size());
    for (const auto& each : names_) names.push_back(each.second);
    for (const Launch& launch : plan_->launches) {
        for (const Slot& slot : launch.slots) {
            if (slot.type.record) names.push_back(host_type(without_block(slot.type)));
        }
    }
    return names;
}

std::string Launchers::header(const std::string& host_functions) const {
    const std::vector<std::string> defines = unit_->ordinary_defines();
    std::string declarations = structs_;
    for (const Launch& launch : plan_->launches) {
        if (!is_public(launch)) continue;
        declarations += '\n' + comment_lines(0, launch.comment) +
                        wrapped(0, signature(names_.at(launch.name), launch, " = {}") + ";");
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
    const Launch& launch = plan_->launches[number];
    const std::string& name = names_.at(launch.name);
    KernelFields fields{operation_of(launch), &(*entries_)[number], &launch};
    std::string text;
    if (sharing_tables_.has(launch)) {
        fields.sharing = name + "_mpi::sharing";
        text += sharing_tables_.definitions(launch, name, fields.operation, *unit_);
    }
    text +=
        pass_tables_.splits->find(launch.name)
            ? pass_tables_.definitions(launch, name, fields, *unit_)
            : wrapped(0, fmt::format("const Kernel {}_kernel{{{}}};", name, fields.text(*unit_)));
    if (!launch.is_exported) return text;
    return text + wrapped(0, fmt::format("const freshet::Export {0}_export({1}, {0}_kernel);", name,
                                         prototype_of(launch)));
}

std::string Launchers::tables(const ir::Module& drivers) const {
    std::string records;
    for (std::size_t at = 0; at < plan_->launches.size(); ++at) {
        if (!plan_->launches[at].is_external) records += kernel_record(at);
    }
    if (records.empty()) return records;
    const ir::Module module = legalized(drivers, Target::cpp, false, false);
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

std::string Launchers::fallback(const Launch& launch) const {
    NamePool pool(is_reserved_for_launchers);
    const SlotNames names = slot_names(launch, pool);
    std::map<int, std::string> temporaries;
    std::string declarations;
    std::string calls;
    const auto stream = [&](int slot) {
        if (!launch.slots[slot].literal.empty()) return launch.slots[slot].literal;
        if (!launch.slots[slot].is_unstored()) return names[slot];
        const bool has_shape = launch.slots[slot].kind == Slot::Kind::shape;
        std::string& name = temporaries[slot];
        if (!name.empty()) return name;
        name = has_shape ? pool.claim(names[slot] + "_stream") : names[slot];
        declarations += wrapped(1, fmt::format("const freshet::Stream<{}> {}({});",
                                               host_type(launch.slots[slot].type), name,
                                               has_shape ? names[slot] : "freshet::shapeless"));
        return name;
    };
    std::set<int> used;
    for (const Launch::Step& step : launch.steps) {
        const Launch& part = *launches_.at(step.launch);
        std::string arguments;
        for (std::size_t at = 0; at < step.slots.size(); ++at) {
            if (!part.slots[at].is_passed) continue;
            const int slot = *used.insert(step.slots[at]).first;
            arguments += part.slots[at].kind == Slot::Kind::shape ? shape_text(launch, names, slot)
                                                                  : stream(slot);
            arguments += ", ";
        }
        std::vector<std::string> sites;
        sites.reserve(step.parts.size());
        for (const int call : step.parts) sites.push_back(site_text(launch, call));
        const std::string site =
            part.takes_sites() ? fmt::format("std::array{{{}}}.data()", fmt::join(sites, ", "))
                               : sites[0];
        calls += wrapped(1, fmt::format("{}({}{});", name(step.launch), arguments, site));
    }
    std::vector<std::string> list;
    for (int slot = 0; slot < std::ssize(names); ++slot) {
        if (!launch.slots[slot].is_passed) continue;
        list.push_back(parameter_type(launch.slots[slot], host_type(launch.slots[slot].type)) +
                       (used.contains(slot) ? " " + names[slot] : ""));
    }
    return wrapped(0, fmt::format("static void {}({}, {}) {{", fallbacks_.at(launch.name),
                                  fmt::join(list, ", "), site_parameter(launch))) +
           wrapped(1, fmt::format("freshet::note_fallback({}, {});",
                                  string_literal(operation_of(launch)), site_text(launch, 0))) +
           declarations + calls + "}\n\n";
}

std::string Launchers::launch_statement(const Launch& launch, const SlotNames& names) const {
    const std::string site = site_text(launch, 0);
    const std::string kernel =
        launch.is_external
            ? fmt::format("*freshet::imported({}, site).kernel", prototype_of(launch))
            : "br_kernels::" + names_.at(launch.name) + "_kernel";
    if (launch.reductions.empty()) {
        const std::string shape =
            launch.swept == graph::none ? "" : shape_text(launch, names, launch.swept) + ", ";
        return fmt::format("freshet::launch_{}({}, {}, {}{});", starter_of(launch), kernel, site,
                           shape, argument_list(launch, names, false));
    }
    std::vector<std::string> targets;
    for (const Launch::Reduction& reduction : launch.reductions) {
        if (reduction.target == graph::none) {
            targets.emplace_back("freshet::any_kept");
            continue;
        }
        const Slot& slot = launch.slots[reduction.target];
        targets.push_back(slot.kind == Slot::Kind::target
                              ? names[reduction.target]
                              : fmt::format("freshet::Target<{}>({})", host_type(slot.type),
                                            names[reduction.target]));
    }
    const std::string operands = argument_list(launch, names, true);
    return fmt::format("freshet::launch_reduction({}, {}, {}, {}, {{{}}}{});", kernel, site,
                       shape_text(launch, names, launch.swept), argument_list(launch, names, false),
                       fmt::join(targets, ", "), operands == "{}" ? "" : ", " + operands);
}

std::string Launchers::definition(const Launch& launch) const {
    const SlotNames names = slot_names(launch);
    std::string text = launch.steps.empty() ? "" : fallback(launch);
    if (launch.is_fused()) text += comment_lines(0, launch.comment);
    // Host code that names a kernel other than in a statement of its own passes no site.
    const bool has_default = !is_public(launch) && launch.is_mentioned;
    text += wrapped(0, (is_public(launch)     ? "FRESHET_OWN "
                        : launch.is_mentioned ? "[[maybe_unused]] static "
                                              : "static ") +
                           signature(names_.at(launch.name), launch, has_default ? " = {}" : "") +
                           " {");
    std::string arguments;
    for (std::size_t at = 0; at < names.size(); ++at) {
        if (launch.slots[at].is_passed) arguments += names[at] + ", ";
    }
    const auto run_singly = [&] {
        return wrapped(2,
                       fmt::format("return {}::{}({}{});", unit_->space, fallbacks_.at(launch.name),
                                   arguments, launch.takes_sites() ? "sites" : "site"));
    };
    const ShapeStatements shapes = shape_statements(launch, names, unit_->options->api);
    text += shapes.first;
    if (!shapes.tried.empty()) {
        text += "    // If one of these throws, the calls before it must have run.\n"
                "    const bool br_is_sound = freshet::passes([&] {\n" +
                shapes.tried + "    });\n    if (!br_is_sound) {\n" + run_singly() + "    }\n";
    }
    text += shapes.last;
    if (!launch.tests.empty()) {
        text += wrapped(1, "if (" + failure_test(launch, names) + ") {");
        text += launch.is_forced ? wrapped(2, fmt::format("freshet::refuse_to_unfuse({}, {});",
                                                          string_literal(operation_of(launch)),
                                                          site_text(launch, 0)))
                                 : run_singly();
        text += "    }\n";
    }
    return text + wrapped(1, launch_statement(launch, names)) + "}\n";
}

std::string Launchers::definition(const graph::Checkpoint& checkpoint) const {
    const Launch& launch = checkpoint.launch;
    return "// Throws what these calls would, since they run later than they stand.\n" +
           wrapped(0, "static " + signature(names_.at(launch.name), launch, "") + " {") +
           shape_statements(launch, slot_names(launch), unit_->options->api).first + "}\n";
}

std::string Launchers::definitions(const ir::Module& drivers) const {
    std::string functions;
    for (const Launch& launch : plan_->launches) functions += '\n' + definition(launch);
    if (unit_->options->api != Api::brook_plus) {
        for (const graph::Checkpoint& each : plan_->checkpoints)
            functions += '\n' + definition(each);
    }
    std::string text = unit_->open_namespace() + '\n' + program() + tables(drivers) +
                       "\n} // namespace br_kernels\n} // namespace\n";
    if (!plan_->launches.empty()) text += "\nusing freshet::Argument;\n";
    if (functions.find("Use::") != std::string::npos) text += "using freshet::Use;\n";
    return text + functions + '\n' + unit_->close_namespace();
}

} // namespace freshet::emit
