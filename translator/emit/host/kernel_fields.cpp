#include "emit/host/kernel_fields.h"

#include "emit/text.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

/// Leaves out those at the end that are as C++ would make them.
std::string listed(std::vector<std::string> fields) {
    const auto is_default = [](const std::string& field) {
        return field == "0" || field == "false" || field == "nullptr" || field == "{}";
    };
    while (!fields.empty() && is_default(fields.back())) fields.pop_back();
    return fmt::format("{}", fmt::join(fields, ", "));
}

std::string text_or_null(const std::string& text) {
    return text.empty() ? "nullptr" : string_literal(text);
}

} // namespace

std::string kernel_fields(const std::string& operation, const schedule::Entries& entries,
                          const std::string& passes, const std::string& collective,
                          const std::string& sharing) {
    using fmt::to_string;
    const schedule::Sizes& sizes = entries.sizes;
    const std::string own_sizes =
        listed({to_string(sizes.items), to_string(sizes.row_items), to_string(sizes.group),
                to_string(sizes.tile_width), to_string(sizes.tile_height), to_string(sizes.span),
                to_string(sizes.local_bytes)});
    constexpr std::array positions{"{}", "freshet::Positions::ints", "freshet::Positions::floats",
                                   "freshet::Positions::ints_and_floats"};
    const std::string rest =
        listed({'{' + own_sizes + '}',
                positions.at((entries.rounds_positions ? 2 : 0) + (entries.counts_in_ints ? 1 : 0)),
                to_string(entries.group_size), passes.empty() ? "nullptr" : passes,
                collective.empty() ? "nullptr" : '&' + collective,
                sharing.empty() ? "nullptr" : '&' + sharing});
    return fmt::format("program, {}, {}, {}, {}{}{}", string_literal(operation),
                       text_or_null(entries.dense), text_or_null(entries.general), entries.work,
                       rest.empty() ? "" : ", ", rest);
}

} // namespace freshet::emit
