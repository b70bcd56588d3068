// Each index and its value go to the owner of the target, which applies them in the order of ranks.
#include "mpi/operations.h"

#include <algorithm>
#include <cmath>

namespace freshet::mpi {
namespace {

/// The element of the destination's storage that each index names, or -1.
template <typename T>
std::vector<Index> targets_of(const std::vector<T>& indices, std::size_t width,
                              const UntypedStream& destination) {
    const Layout layout = layout_of(destination);
    std::vector<Index> targets(indices.size() / width,
                               layout.offset + destination.storage()->held().first);
    for (std::size_t at = 0; at < targets.size(); ++at) {
        for (std::size_t number = 0; number < width && targets[at] >= 0; ++number) {
            const Axis axis = axes.at(number);
            // A long double holds every index, and a half more, exactly.
            const long double coordinate =
                std::floor(static_cast<long double>(indices[(at * width) + number]) + 0.5L);
            const bool is_inside =
                coordinate >= 0 && coordinate < static_cast<long double>(layout.extent.*axis);
            targets[at] = is_inside
                              ? targets[at] + (static_cast<Index>(coordinate) * layout.stride.*axis)
                              : -1;
        }
    }
    return targets;
}

/// The indices and then the values, unless they are one stream.
using Columns = std::vector<Bytes>;

class Scatter {
public:
    explicit Scatter(const Call& call) : call_(&call) {
        for (const Argument& each : call.arguments) {
            if (each.is_written()) destination_ = &each.stream();
            if (!each.is_written()) inputs_.push_back(&each.stream());
        }
    }

    void run() const {
        Storage& storage = *destination_->storage();
        const Division division = divide(*call_, all_of(call_->shape));
        Columns own;
        for (const UntypedStream* each : inputs_)
            own.push_back(contents_of(take_part(*each, division)));
        std::vector<Index> targets = targets_in(own);
        if (own.size() == 2 && storage.shape().count() * 2 <= static_cast<Index>(targets.size())) {
            own = condensed(own, targets);
            targets = targets_in(own);
        }

        const int parcels = is_spread(storage) ? world().size() : 1;
        std::vector<Index> ends(parcels);
        for (int rank = 0; rank < parcels; ++rank) ends[rank] = kept_by(storage, rank).end();
        std::vector<std::vector<Bytes>> outgoing(own.size(), std::vector<Bytes>(parcels));
        for (std::size_t at = 0; at < targets.size(); ++at) {
            if (targets[at] < 0) continue;
            const auto owner =
                std::upper_bound(ends.begin(), ends.end(), targets[at]) - ends.begin();
            for (std::size_t column = 0; column < own.size(); ++column)
                append(outgoing[column][owner], own, column, at);
        }
        for (std::size_t column = 0; column < own.size(); ++column)
            own[column] = joined(is_spread(storage) ? world().deal(outgoing[column])
                                                    : world().gather(outgoing[column][0]));
        narrow_window(storage);
        apply(own, *destination_);
    }

private:
    void append(Bytes& to, const Columns& from, std::size_t column, std::size_t at) const {
        const std::size_t size = inputs_[column]->element_size();
        to.insert(to.end(), &from[column][at * size], &from[column][at * size] + size);
    }

    [[nodiscard]] std::vector<Index> targets_in(const Columns& pairs) const {
        const Numbers& numbers = call_->kernel.sharing->numbers;
        return with_type_of(numbers, [&](auto zero) {
            return targets_of(values_in<decltype(zero)>(pairs[0]), numbers.width, *destination_);
        });
    }

    void apply(const Columns& pairs, const UntypedStream& destination) const {
        std::deque<UntypedStream> streams;
        std::vector<Argument> arguments = call_->arguments;
        for (Argument& each : arguments) {
            each = each.on(each.is_written()
                               ? destination
                               : streams.emplace_back(local_stream(pairs[streams.size()],
                                                                   each.stream().element_size())));
        }
        run_here(Operation::scatter,
                 {call_->kernel, call_->site, streams[0].shape(), std::move(arguments)});
    }

    /// Leaves one pair for each target. An operator has no identity, so each starts from its first
    /// value.
    [[nodiscard]] Columns condensed(const Columns& pairs, const std::vector<Index>& targets) const {
        const Shape& shape = destination_->storage()->shape();
        const std::size_t size = destination_->element_size();
        Bytes table(shape.count() * size);
        std::vector<bool> is_started(shape.count());
        std::vector<Index> started;
        Columns firsts(2);
        Columns rest(2);
        for (std::size_t at = 0; at < targets.size(); ++at) {
            if (targets[at] < 0) continue;
            const bool is_first = !is_started[targets[at]];
            append((is_first ? firsts : rest)[0], pairs, 0, at);
            if (!is_first) append(rest[1], pairs, 1, at);
            if (!is_first) continue;
            is_started[started.emplace_back(targets[at])] = true;
            std::memcpy(&table[targets[at] * size], &pairs[1][at * size], size);
        }
        const UntypedStream own(shape, size);
        upload(current_device(), table.data(), own);
        apply(rest, view_of(own, box_of(*destination_)));
        const Columns totals{{}, contents_of(own)};
        for (const Index target : started) append(firsts[1], totals, 1, target);
        return firsts;
    }

    const Call* call_;
    const UntypedStream* destination_ = nullptr;
    std::vector<const UntypedStream*> inputs_;
};

} // namespace

void share_scatter(const Call& call) { Scatter(call).run(); }

} // namespace freshet::mpi
