#include "emit/host/brook_plus.h"

#include "emit/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::emit::brook_plus {
namespace {

using graph::Launcher;

std::string space_of(const HostCode& code) { return code.unit.space + "::br_objects"; }

std::string own_name(const HostCode& code, const std::string& launcher) {
    const std::string name = code.launchers.name(launcher);
    return name.substr(name.rfind(':') + 1);
}

std::string sticky_type(const HostCode& code, const Launcher& launcher) {
    std::string text = "freshet::brook_support::Sticky<" + code.launchers.name(launcher.name);
    int position = 0;
    for (int value = 0; value < std::ssize(launcher.values); ++value) {
        if (!launcher.values[value].is_passed) continue;
        if (writes(launcher, value)) text += fmt::format(", {}", position);
        ++position;
    }
    return text + ">";
}

/// Its values that are not passed are numbered after those that are.
std::string fused_type(const HostCode& code, const Launcher& launcher) {
    std::vector<int> positions(launcher.values.size());
    int next = 0;
    for (const bool is_passed : {true, false}) {
        for (std::size_t at = 0; at < positions.size(); ++at) {
            if (launcher.values[at].is_passed == is_passed) positions[at] = next++;
        }
    }
    const auto listed = [&](std::vector<int> values) {
        for (int& each : values) each = positions[each];
        return fmt::format("br_calls::Streams<{}>", fmt::join(values, ", "));
    };
    std::string text = "br_calls::Fused<" + code.launchers.name(launcher.name);
    for (const graph::Flow& each : launcher.flows)
        text += fmt::format(", br_calls::Call<{}, {}>", listed(each.taken), listed(each.written));
    return text + ">";
}

std::string in_space(const HostCode& code, const std::string& text) {
    if (text.empty()) return text;
    return fmt::format("\n{}namespace br_objects {{\n\n{}\n}} // namespace br_objects\n{}",
                       code.unit.open_namespace(), text, code.unit.close_namespace());
}

/// A caller gets a struct that a C header defines from that header.
std::string global_structs(const HostCode& code) {
    std::vector<ir::Type> records;
    for (const Launcher& launcher : code.plan.launchers) {
        for (const graph::HostValue& value : launcher.values) ir::add_records(value.type, records);
    }
    std::string text;
    for (const ir::Type& record : records) {
        const auto first = std::ranges::find(code.input.tokens, name_of(record), &Token::text);
        if (record.is_fixed() || first == code.input.tokens.end()) continue;
        if (!is_brook_file(code.sources[first->range.file])) continue;
        text += host_type(record) == name_of(record)
                    ? fmt::format("using {}::{};\n", code.unit.space, name_of(record))
                    : fmt::format("using {} = {};\n", name_of(record),
                                  host_type(record, code.unit.space + "::"));
    }
    // The host code of a .br file has the definitions themselves.
    return text.empty() ? text : "\n#ifndef __FRESHET__\n" + text + "#endif\n";
}

} // namespace

std::string objects(const HostCode& code) {
    std::string text;
    for (const Launcher& launcher : code.plan.launchers) {
        if (launcher.is_fused()) continue;
        text += wrapped(0, fmt::format("inline thread_local freshet::KernelObject<{}> {};",
                                       sticky_type(code, launcher), own_name(code, launcher.name)));
    }
    return fmt::format("\n#ifndef {0}\n#define {0}\n{1}\n#endif\n", code.unit.guard("OBJECTS"),
                       in_space(code, text));
}

std::string fused_objects(const HostCode& code) {
    std::set<std::string> with_objects;
    for (const Launcher& launcher : code.plan.launchers) {
        if (!launcher.is_fused()) with_objects.insert(launcher.name);
    }
    std::string text;
    for (const Launcher& launcher : code.plan.launchers) {
        if (!launcher.is_fused()) continue;
        std::set<std::string> objects;
        for (const std::string& part : launcher.parts) {
            if (with_objects.contains(part)) objects.insert(own_name(code, part));
        }
        const std::string check =
            objects.empty()
                ? ""
                : fmt::format("[] {{ br_calls::refuse_domains({}); }}", fmt::join(objects, ", "));
        text += wrapped(0, fmt::format("constexpr {} {}{{{}}};", fused_type(code, launcher),
                                       own_name(code, launcher.name), check));
    }
    if (text.empty()) return text;
    return in_space(code, "namespace br_calls = freshet::brook_support::fused_calls;\n" + text);
}

std::string using_declaration(const HostCode& code, const Launcher& launcher) {
    return fmt::format("using {}::{};", space_of(code), own_name(code, launcher.name));
}

std::string header(const HostCode& code) {
    std::string text = "#include <brook/brook.h>\n" + objects(code) + global_structs(code);
    text += "\nusing namespace brook::brook_plus_dialect;\n";
    for (const Launcher& launcher : code.plan.launchers) {
        // The file that defines a kernel has the object for it.
        if (launcher.is_fused() || launcher.linkage.is_external) continue;
        text += using_declaration(code, launcher) + '\n';
    }
    return text;
}

std::vector<CallSite> launch_through_objects(const HostCode& code, Copies& copies) {
    Unit unit = code.unit;
    unit.space = space_of(code);
    const std::vector<schedule::Job> no_jobs;
    const Launchers objects(code.plan, no_jobs, {}, {}, unit);
    return launch_kernels(
        {code.sources, code.input, code.outline, code.graph, code.plan, objects, code.unit},
        copies);
}

} // namespace freshet::emit::brook_plus
