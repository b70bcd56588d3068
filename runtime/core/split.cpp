// The passes must act as one kernel does, which reads all its inputs before it writes any output.
#include "core/split.h"

#include "core/map.h"
#include "core/storage.h"

namespace freshet {
namespace {

using Kind = PassArgument::Kind;

template <typename Visit>
void for_each_argument(const SplitPass& pass, const Visit& visit) {
    for (const PassArgument* each = pass.arguments; each->kind != Kind::end; ++each) visit(*each);
}

} // namespace

SplitLaunch::SplitLaunch(const Kernel& kernel, const Site& site, const Shape& shape,
                         std::vector<Argument>& arguments, std::size_t kept)
    : last_(&kernel), shape_(shape) {
    if (!kernel.passes) return;
    given_ = arguments;
    last_reads_.resize(given_.size());
    writes_.resize(given_.size());
    for (const SplitPass* pass = kernel.passes; pass->kernel; ++pass) {
        for_each_argument(*pass, [&](const PassArgument& each) {
            if (each.kind == Kind::given || each.kind == Kind::old_value)
                last_reads_[each.number] = pass;
            if (each.kind == Kind::output) writes_[each.number] = pass;
            if (each.kind == Kind::save || each.kind == Kind::load) last_loads_[each.number] = pass;
        });
    }

    const SplitPass* pass = kernel.passes;
    for (; pass[1].kernel; ++pass) {
        run_map(*pass->kernel, site, shape, arguments_for(*pass));
        release(*pass);
    }
    last_ = pass->kernel;
    arguments = arguments_for(*pass);
    arguments.insert(arguments.end(), given_.end() - static_cast<std::ptrdiff_t>(kept),
                     given_.end());
}

std::vector<Argument> SplitLaunch::arguments_for(const SplitPass& pass) {
    for_each_argument(pass, [&](const PassArgument& each) {
        if (each.kind == Kind::output) protect_later_reads(given_[each.number].stream(), pass);
    });
    std::vector<Argument> arguments;
    for_each_argument(
        pass, [&](const PassArgument& each) { arguments.push_back(argument_for(each, pass)); });
    return arguments;
}

Argument SplitLaunch::argument_for(const PassArgument& wanted, const SplitPass& pass) {
    const std::size_t number = wanted.number;
    if (wanted.kind == Kind::save)
        return Argument::output(wanted.name,
                                saved_[number] = scratch_stream(shape_, wanted.element_size));
    if (wanted.kind == Kind::load) return Argument::input(wanted.name, saved_.at(number));

    const Argument& given = given_[number];
    if (!given.is_stream()) return given;
    if (wanted.kind == Kind::extent) return Argument::extent(given.name(), given.stream().shape());
    if (wanted.kind == Kind::output) {
        if (!is_superseded(number, pass)) return Argument::output(given.name(), given.stream());
        return Argument::output(given.name(), discarded_[number] = scratch_stream(
                                                  shape_, given.stream().element_size()));
    }
    const auto copy = copies_.find(number);
    const UntypedStream& stream = copy == copies_.end() ? given.stream() : copy->second;
    return wanted.kind == Kind::given ? given.on(stream) : Argument::input(given.name(), stream);
}

void SplitLaunch::protect_later_reads(const UntypedStream& output, const SplitPass& pass) {
    for (std::size_t number = 0; number < given_.size(); ++number) {
        const bool is_read_later =
            given_[number].is_stream() && last_reads_[number] && last_reads_[number] > &pass;
        if (is_read_later && copies_.count(number) == 0 && given_[number].stream().overlaps(output))
            copies_.emplace(number, copy_of(given_[number].stream()));
    }
}

/// If two outputs are one stream, the later parameter wins, even if an earlier pass wrote it.
bool SplitLaunch::is_superseded(std::size_t output, const SplitPass& pass) const {
    const UntypedStream& own = given_[output].stream();
    for (std::size_t later = output + 1; later < given_.size(); ++later) {
        if (!writes_[later] || writes_[later] >= &pass) continue;
        const UntypedStream& other = given_[later].stream();
        if (own.overlaps(other) && layout_of(own).offset == layout_of(other).offset) return true;
    }
    return false;
}

void SplitLaunch::release(const SplitPass& pass) {
    discarded_.clear();
    for_each_argument(pass, [&](const PassArgument& each) {
        if (each.kind == Kind::save || each.kind == Kind::load) {
            if (last_loads_[each.number] == &pass) saved_.erase(each.number);
        } else if (last_reads_[each.number] == &pass) {
            copies_.erase(each.number);
        }
    });
}

} // namespace freshet
