#include "emit/host/struct_twins.h"

#include "emit/dialect.h"
#include "emit/host/host_types.h"
#include "emit/text.h"

#include <fmt/format.h>

namespace freshet::emit {

std::string struct_twins(const graph::Plan& plan, std::span<const Assumption> assumptions,
                         const host::Outline& outline) {
    std::vector<ir::Type> records;
    for (const graph::Launcher& launcher : plan.launchers) {
        for (const graph::HostValue& value : launcher.values) ir::add_records(value.type, records);
    }
    for (const Assumption& assumed : assumptions) ir::add_records(assumed.type, records);
    std::string text;
    for (const ir::Type& type : records) {
        if (type.is_fixed() || type.is_block()) continue;
        text += fmt::format("\nstruct {} {{\n", host_type(type));
        std::vector<std::string> listed;
        for (const ir::Field& field : type.record->fields) {
            // A field may have the name of a struct.
            const bool is_hidden = field.type.record && type.record->find(host_type(field.type));
            text += fmt::format("    {}{} {}{};\n", is_hidden ? "struct " : "",
                                host_type(field.type), field.name, brackets(field.dimensions));
            listed.push_back("FRESHET_FIELD(" + field.name + ")");
        }
        text += "\n    using KernelStruct = void; // so a struct of this layout can stand for it\n";
        const auto original = outline.structs.find(name_of(type));
        if (original == outline.structs.end() || !original->second.has_private_data) {
            text += "    template <typename br_twin>\n" +
                    wrapped(1, fmt::format("using br_fields = freshet::Fields<{}>;",
                                           fmt::join(listed, ", ")));
        }
        text += "};\n";
    }
    return text;
}

} // namespace freshet::emit
