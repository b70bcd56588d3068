#include "core/split.h"

#include "core/map.h"
#include "core/storage.h"

#include <algorithm>

namespace freshet {

SplitLaunch::SplitLaunch(const Kernel& kernel, const Site& site, const Shape& shape,
                         std::vector<Argument>& arguments, std::size_t kept)
    : last_(&kernel), site_(&site), shape_(&shape) {
    if (!kernel.passes) return;
    given_ = arguments;
    kernel.passes(*this);
    arguments = std::move(last_arguments_);
    arguments.insert(arguments.end(), given_.end() - static_cast<std::ptrdiff_t>(kept),
                     given_.end());
}

const UntypedStream& SplitLaunch::as_it_was(std::size_t number) const {
    const auto copy = copies_.find(number);
    return copy == copies_.end() ? given_[number].stream() : copy->second;
}

Argument SplitLaunch::given(std::size_t number) {
    const Argument& own = given_[number];
    return own.is_stream() ? own.on(as_it_was(number)) : own;
}

Argument SplitLaunch::old_value(std::size_t number) {
    return Argument::input(given_[number].name(), as_it_was(number));
}

Argument SplitLaunch::extent(std::size_t number) {
    return Argument::extent(given_[number].name(), given_[number].stream().shape());
}

Argument SplitLaunch::output(std::size_t number) {
    const Argument& own = given_[number];
    outputs_.push_back(number);
    if (!is_superseded(number)) return Argument::output(own.name(), own.stream());
    return Argument::output(own.name(), discarded_[number] =
                                            scratch_stream(*shape_, own.stream().element_size()));
}

/// If two outputs are one stream, the later parameter wins, even if an earlier pass wrote it.
bool SplitLaunch::is_superseded(std::size_t output) const {
    const UntypedStream& own = given_[output].stream();
    return std::any_of(written_.upper_bound(output), written_.end(), [&](std::size_t later) {
        const UntypedStream& other = given_[later].stream();
        return own.overlaps(other) && layout_of(own).offset == layout_of(other).offset;
    });
}

Argument SplitLaunch::save(std::size_t number, const char* name, std::size_t element_size) {
    return Argument::output(name, saved_[number] = scratch_stream(*shape_, element_size));
}

Argument SplitLaunch::load(std::size_t number, const char* name) {
    return Argument::input(name, saved_.at(number));
}

void SplitLaunch::release(Numbers numbers) {
    for (const std::size_t number : numbers) saved_.erase(number);
}

void SplitLaunch::run(const Kernel& pass, Arguments arguments, Numbers read_later) {
    std::map<std::size_t, UntypedStream> needed;
    for (const std::size_t number : read_later) {
        const auto overwrites = [&](std::size_t output) {
            return given_[number].stream().overlaps(given_[output].stream());
        };
        if (copies_.count(number) > 0) {
            needed.emplace(number, copies_.at(number));
        } else if (std::any_of(outputs_.begin(), outputs_.end(), overwrites)) {
            needed.emplace(number, copy_of(given_[number].stream()));
        }
    }
    run_map(pass, *site_, *shape_, arguments);
    copies_ = std::move(needed);
    discarded_.clear();
    written_.insert(outputs_.begin(), outputs_.end());
    outputs_.clear();
}

void SplitLaunch::finish(const Kernel& pass, Arguments arguments) {
    last_ = &pass;
    last_arguments_ = arguments;
}

} // namespace freshet
