#include "emit/host/passes.h"

#include "emit/host/launch_text.h"
#include "emit/text.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

using graph::Origin;

std::string argument_list(const graph::SplitNest& split, const std::vector<Origin>& origins,
                          const std::vector<int>& numbers) {
    constexpr std::array words{"given", "old_value", "extent", "output", "save", "load"};
    std::string text;
    for (const auto [kind, number] : origins) {
        const std::string_view word = words.at(static_cast<std::size_t>(kind));
        if (kind == Origin::Kind::save) {
            text += fmt::format("{}({}, {}, {}), ", word, number,
                                string_literal(split.saved[number].name),
                                split.saved[number].type.bytes());
        } else if (kind == Origin::Kind::load) {
            text +=
                fmt::format("{}({}, {}), ", word, number, string_literal(split.saved[number].name));
        } else if (numbers[number] >= 0) {
            text += fmt::format("{}({}), ", word, numbers[number]);
        }
    }
    return text + "{}";
}

} // namespace

std::string PassTables::definitions(const graph::Launcher& launcher, const std::string& name,
                                    KernelFields whole, const Unit& unit) const {
    const graph::SplitNest& split = *splits->find(launcher.name);
    const std::vector<int> numbers = argument_numbers(launcher.nest);
    std::string text =
        fmt::format("\nnamespace {}_split {{\nusing namespace freshet::pass_arguments;\n", name);
    std::string passes;
    for (std::size_t at = 0; at < split.passes.size(); ++at) {
        const graph::SplitNest::Pass& pass = split.passes[at];
        whole.last_pass = &(*jobs)[pass.nest];
        const KernelFields own{
            .operation = whole.operation, .job = whole.last_pass, .is_pass = true};
        text += wrapped(0, fmt::format("constexpr Kernel pass{}{{{}}};", at + 1, own.text(unit)));
        text += wrapped(0, fmt::format("constexpr freshet::PassArgument arguments{}[] = {{{}}};",
                                       at + 1, argument_list(split, pass.origins, numbers)));
        passes += fmt::format("{{&pass{0}, arguments{0}}}, ", at + 1);
    }
    text += wrapped(0, fmt::format("constexpr freshet::SplitPass passes[] = {{{}{{}}}};", passes));
    text += fmt::format("}} // namespace {}_split\n", name);
    whole.passes = name + "_split::passes";
    return text + wrapped(0, fmt::format("const Kernel {}_kernel{{{}}};", name, whole.text(unit)));
}

} // namespace freshet::emit
