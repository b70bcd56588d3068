#include "emit/host/passes.h"

#include "emit/host/launch_text.h"
#include "emit/text.h"

#include <fmt/format.h>

namespace freshet::emit {
namespace {

using graph::Origin;

/// Writes the statements of the driver that runs the passes in turn.
class PassesDriver {
public:
    PassesDriver(const nest::Nest& whole, const graph::SplitNest& split)
        : split_(&split), numbers_(argument_numbers(whole)) {
        for (std::size_t at = 0; at < split.passes.size(); ++at) {
            for (const auto [kind, number] : split.passes[at].origins) {
                if (kind == Origin::Kind::save || kind == Origin::Kind::load)
                    last_loads_[number] = at;
                const bool reads = kind == Origin::Kind::given || kind == Origin::Kind::old_value;
                if (reads && whole.bindings[number].is_stream()) last_reads_[numbers_[number]] = at;
            }
        }
    }

    [[nodiscard]] std::string statements_for(std::size_t pass) const {
        std::vector<std::string> arguments;
        for (const Origin& each : split_->passes[pass].origins) {
            const bool is_saved =
                each.kind == Origin::Kind::save || each.kind == Origin::Kind::load;
            if (is_saved || numbers_[each.number] >= 0)
                arguments.push_back("call." + text_of(each));
        }
        const std::string given =
            fmt::format("pass{}, {{{}}}", pass + 1, fmt::join(arguments, ", "));
        if (pass + 1 == split_->passes.size()) return wrapped(1, "call.finish(" + given + ");");
        std::vector<int> read_later;
        for (const auto& [number, last] : last_reads_) {
            if (last > pass) read_later.push_back(number);
        }
        std::vector<int> released;
        for (const auto& [number, last] : last_loads_) {
            if (last == pass) released.push_back(number);
        }
        return wrapped(1,
                       fmt::format("call.run({}, {{{}}});", given, fmt::join(read_later, ", "))) +
               (released.empty()
                    ? ""
                    : wrapped(1, fmt::format("call.release({{{}}});", fmt::join(released, ", "))));
    }

private:
    [[nodiscard]] std::string text_of(const Origin& origin) const {
        const int number = origin.number;
        switch (origin.kind) {
        case Origin::Kind::given: return fmt::format("given({})", numbers_[number]);
        case Origin::Kind::old_value: return fmt::format("old_value({})", numbers_[number]);
        case Origin::Kind::extent: return fmt::format("extent({})", numbers_[number]);
        case Origin::Kind::output: return fmt::format("output({})", numbers_[number]);
        case Origin::Kind::load:
            return fmt::format("load({}, {})", number, string_literal(split_->saved[number].name));
        case Origin::Kind::save: break;
        }
        const graph::split::Saved& saved = split_->saved[number];
        return fmt::format("save({}, {}, {})", number, string_literal(saved.name),
                           saved.type.bytes());
    }

    const graph::SplitNest* split_;
    std::vector<int> numbers_;
    std::map<int, std::size_t> last_reads_; ///< by argument
    std::map<int, std::size_t> last_loads_; ///< by saved stream
};

} // namespace

std::string SplitDrivers::definitions(const graph::Launcher& launcher, const std::string& name,
                                      KernelFields whole, const Unit& unit) const {
    const graph::SplitNest& split = *splits->find(launcher.name);
    const PassesDriver driver(launcher.nest, split);
    std::string text = fmt::format("\nnamespace {}_split {{\n", name);
    std::string body;
    for (std::size_t at = 0; at < split.passes.size(); ++at) {
        whole.last_pass = &(*jobs)[split.passes[at].nest];
        const KernelFields own{
            .operation = whole.operation, .job = whole.last_pass, .is_pass = true};
        text += wrapped(0, fmt::format("constexpr Kernel pass{}{{{}}};", at + 1, own.text(unit)));
        body += driver.statements_for(at);
    }
    text += fmt::format("\nvoid run(freshet::Passes& call) {{\n{}}}\n}} // namespace {}_split\n",
                        body, name);
    whole.passes = name + "_split::run";
    return text + wrapped(0, fmt::format("const Kernel {}_kernel{{{}}};", name, whole.text(unit)));
}

} // namespace freshet::emit
