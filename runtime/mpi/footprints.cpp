#include "mpi/footprints.h"

#include <algorithm>

namespace freshet::mpi {
namespace {

using FootprintKind = Footprint::Kind;

template <typename Visit>
void for_each_footprint(const Call& call, const Visit& visit) {
    const Footprint* each = call.kernel.sharing ? call.kernel.sharing->footprints : nullptr;
    for (; each && each->kind != FootprintKind::end; ++each) visit(*each);
}

bool fits_ints(const Footprint& footprint, const Shape& swept) {
    return std::all_of(footprint.subscripts.begin(), footprint.subscripts.end(),
                       [&](const Subscript& each) {
                           return each.scale == 0 || swept.extent().*axes.at(each.axis) <=
                                                         (INT32_MAX - each.high) / each.scale;
                       });
}

/// `extent` times `at` over `swept`, which may not fit 64 bits.
Index resized(Index at, Index extent, Index swept) {
    __extension__ using Wide = __int128;
    return static_cast<Index>(Wide{at} * extent / swept);
}

Box swept_part(const Argument& argument, const Box& positions) {
    Box box = all_of(argument.stream().shape());
    for (const Axis axis : axes) {
        const auto own = [&](Index at) {
            return resized(at, box.extent.*axis, positions.extent.*axis);
        };
        const Index end = positions.origin.*axis + positions.size.*axis;
        box = layers(box, axis, own(positions.origin.*axis),
                     argument.is_spread() ? own(end) : own(end - 1) + 1);
    }
    return box;
}

Boxes indexed_parts(const Footprint& footprint, const Shape& shape, const Box& positions) {
    Boxes boxes{all_of(shape)};
    for (std::size_t number = 0; number < axes.size(); ++number) {
        const Subscript& subscript = footprint.subscripts.at(number);
        if (subscript.is_any()) continue;
        const Axis axis = axes.at(number);
        const Axis followed = axes.at(subscript.axis);
        const Index extent = shape.extent().*axis;
        const Index low = (subscript.scale * positions.origin.*followed) + subscript.low;
        const Index high = low + (subscript.scale * (positions.size.*followed - 1)) +
                           subscript.high - subscript.low;
        const bool wraps = footprint.kind == FootprintKind::wrapped;
        if (wraps && (low < -extent || high >= 2 * extent)) continue;
        Boxes cut;
        for (const Box& box : boxes) {
            cut.push_back(
                layers(box, axis, std::min(low, extent - 1), std::max(high, Index{0}) + 1));
            if (wraps && low < 0) cut.push_back(layers(box, axis, low + extent, high + extent + 1));
            if (wraps && high >= extent)
                cut.push_back(layers(box, axis, low - extent, high - extent + 1));
        }
        boxes = std::move(cut);
    }
    return boxes;
}

} // namespace

const Footprint* footprint_of(const Call& call, std::size_t argument) {
    const Footprint* found = nullptr;
    bool holds = true;
    for_each_footprint(call, [&](const Footprint& each) {
        const Argument& own = call.arguments[each.argument];
        if (each.kind == FootprintKind::alike) {
            holds = holds &&
                    (own.is_stream() ? own.stream().shape() : *own.given_shape()) == call.shape;
        } else if (each.argument == argument) {
            found = &each;
        }
    });
    return found && holds && (!call.kernel.sharing->counts_in_ints || fits_ints(*found, call.shape))
               ? found
               : nullptr;
}

bool reaches_anywhere(const Call& call, std::size_t argument) {
    const Argument& own = call.arguments[argument];
    if (!is_indexed(own) || !is_spread(*own.stream().storage())) return false;
    const Footprint* footprint = footprint_of(call, argument);
    const auto axis =
        std::find(axes.begin(), axes.end(), split_axis(own.stream().storage()->shape().extent())) -
        axes.begin();
    return !footprint || footprint->subscripts.at(axis).is_any();
}

Boxes touched(const Call& call, std::size_t argument, const Box& positions) {
    const Argument& own = call.arguments[argument];
    const UntypedStream& stream = own.stream();
    if (count_of(positions) == 0 || stream.shape().count() == 0) return {};
    Boxes boxes{is_indexed(own) ? all_of(stream.shape()) : swept_part(own, positions)};
    if (const Footprint* footprint = is_indexed(own) ? footprint_of(call, argument) : nullptr)
        boxes = indexed_parts(*footprint, stream.shape(), positions);
    for (Box& box : boxes) box = in_storage(stream, box);
    return boxes;
}

Index margin_along(const Call& call, Axis axis) {
    Index margin = 1;
    for_each_footprint(call, [&](const Footprint& footprint) {
        for (const Subscript& each : footprint.subscripts) {
            if (each.scale > 0 && axes.at(each.axis) == axis)
                margin = std::max({margin, -each.low, each.high});
        }
    });
    return margin;
}

std::size_t grain_of(const Call& call, std::size_t argument) {
    std::size_t grain = call.arguments[argument].stream().element_size();
    for_each_footprint(call, [&](const Footprint& each) {
        if (each.argument == argument && each.grain > 0) grain = each.grain;
    });
    return grain;
}

} // namespace freshet::mpi
