#include "emit/host/sharing.h"

#include "emit/host/kernel_fields.h"
#include "emit/host/launch_text.h"
#include "emit/text.h"

#include <fmt/format.h>

#include <numeric>

namespace freshet::emit {
namespace {

std::string range_text(const std::optional<analysis::Reach>& range) {
    if (!range) return "any";
    const char axis = "xyzw"[range->axis];
    if (range->scale == 0) return fmt::format("between({}, {})", range->low, range->high);
    if (range->scale > 1)
        return fmt::format("{}({}, {}, {})", axis, range->low, range->high, range->scale);
    return range->low == 0 && range->high == 0
               ? fmt::format("{}()", axis)
               : fmt::format("{}({}, {})", axis, range->low, range->high);
}

int smallest_part(const ir::Type& type) {
    if (!type.record) return type.component().bytes();
    int bytes = 0;
    for (const ir::Field& field : type.record->fields)
        bytes = std::gcd(bytes, smallest_part(field.type));
    return bytes;
}

std::string footprints_text(const nest::Nest& nest, const graph::Footprints& footprints) {
    const std::vector<int> numbers = argument_numbers(nest);
    std::string text;
    for (const auto& [binding, footprint] : footprints.by_binding) {
        std::vector<std::string> ranges;
        std::ranges::transform(footprint.subscripts, std::back_inserter(ranges), range_text);
        while (!ranges.empty() && ranges.back() == "between(0, 0)") ranges.pop_back();
        const nest::Binding& own = nest.bindings[binding];
        text += fmt::format(
            "{}({}, {{{}}}{}), ",
            footprint.wraps && own.role() != ir::Role::scatter ? "wrapped" : "clamped",
            numbers[binding], fmt::join(ranges, ", "),
            own.role() == ir::Role::scatter ? fmt::format(", {}", smallest_part(own.type)) : "");
    }
    for (const int binding : footprints.alike) {
        if (!text.empty() && numbers[binding] >= 0)
            text += fmt::format("alike({}), ", numbers[binding]);
    }
    return text;
}

std::string numbers_text(const ir::Type& type) {
    const char whole = type.is_unsigned() ? 'u' : 'i';
    return fmt::format("{{'{}', {}, {}}}", type.is_real() ? 'f' : whole, type.component().bytes(),
                       type.width);
}

} // namespace

std::string SharingTables::definitions(const graph::Launcher& launcher, const std::string& name,
                                       const std::string& operation, const Unit& unit) const {
    const graph::Sharing& sharing = sharings->by_nest.at(launcher.name);
    const std::string footprints = footprints_text(launcher.nest, sharing.footprints);
    const bool has_scout = sharing.scout != graph::none;
    std::string text = fmt::format("\nnamespace {}_mpi {{\n", name);
    if (!footprints.empty()) {
        text += "using namespace freshet::footprints;\n" +
                wrapped(0, fmt::format("constexpr freshet::Footprint reach[] = {{{}{{}}}};",
                                       footprints));
    }
    if (has_scout) {
        const KernelFields scout{operation, &(*scouts)[sharing.scout]};
        text += wrapped(0, fmt::format("constexpr Kernel scout{{{}}};", scout.text(unit)));
    }
    const bool has_numbers = launcher.nest.collect() && !launcher.nest.collective().index.is_void();
    text +=
        wrapped(0, fmt::format("constexpr freshet::Sharing sharing{{{}, {}, {}{}}};",
                               footprints.empty() ? "nullptr" : "reach",
                               has_scout ? "&scout" : "nullptr", sharing.footprints.counts_in_ints,
                               has_numbers ? ", " + numbers_text(launcher.nest.collective().index)
                               : sharing.footprints.adds_to_scatters ? ", {}, true"
                                                                     : ""));
    return text + fmt::format("}} // namespace {}_mpi\n", name);
}

} // namespace freshet::emit
