#include "emit/host/passes.h"

#include "emit/host/kernel_fields.h"
#include "emit/host/launch_text.h"
#include "emit/text.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

using graph::Origin;

std::string argument_list(const graph::SplitLaunch& split, const std::vector<Origin>& origins,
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

const schedule::Entries& PassTables::last_pass(const graph::Launch& launch) const {
    return (*entries)[splits->find(launch.name)->passes.back().launch];
}

std::string PassTables::definitions(const graph::Launch& launch, const schedule::Entries& whole,
                                    const std::string& name, const std::string& operation,
                                    const std::string& sharing) const {
    const graph::SplitLaunch& split = *splits->find(launch.name);
    const std::vector<int> numbers = argument_numbers(launch);
    std::string text =
        fmt::format("\nnamespace {}_split {{\nusing namespace freshet::pass_arguments;\n", name);
    std::string passes;
    for (std::size_t at = 0; at < split.passes.size(); ++at) {
        const graph::SplitLaunch::Pass& pass = split.passes[at];
        schedule::Entries own = (*entries)[pass.launch];
        // A reduction's two entry points group its operands differently.
        if (at + 1 == split.passes.size() && !launch.reductions.empty() && whole.dense.empty())
            own.dense.clear();
        own.rounds_positions = own.counts_in_ints = false; // the whole kernel sees to that
        text += wrapped(0, fmt::format("constexpr freshet::Kernel pass{}{{{}}};", at + 1,
                                       kernel_fields(operation, own)));
        text += wrapped(0, fmt::format("constexpr freshet::PassArgument arguments{}[] = {{{}}};",
                                       at + 1, argument_list(split, pass.origins, numbers)));
        passes += fmt::format("{{&pass{0}, arguments{0}}}, ", at + 1);
    }
    text += wrapped(0, fmt::format("constexpr freshet::SplitPass passes[] = {{{}{{}}}};", passes));
    text += fmt::format("}} // namespace {}_split\n", name);
    schedule::Entries outline{{}, {}, whole.work, whole.rounds_positions, whole.counts_in_ints};
    if (!launch.reductions.empty()) outline.sizes = whole.sizes;
    return text + wrapped(0, fmt::format("const freshet::Kernel {}_kernel{{{}}};", name,
                                         kernel_fields(operation, outline, name + "_split::passes",
                                                       {}, sharing)));
}

} // namespace freshet::emit
