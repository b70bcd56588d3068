#include "mpi/blocks.h"

#include "core/failure.h"
#include "mpi/world.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace freshet::mpi {
namespace {

/// Where that rank's share of `count` starts.
Index start_of_share(Index count, int rank) {
    const Index ranks = world().size();
    return (count / ranks * rank) + (count % ranks * rank / ranks);
}

void append(Stretches& all, const Stretch& next) {
    if (next.count <= 0) return;
    if (all.empty() || next.first > all.back().end()) return all.push_back(next);
    all.back().count = std::max(all.back().end(), next.end()) - all.back().first;
}

void add_rows(Stretches& all, const Box& box) {
    const Point& extent = box.extent;
    Point size = box.size;
    Index length = std::exchange(size.x, 1);
    Index whole = extent.x;
    for (const Axis axis : {&Point::y, &Point::z, &Point::w}) {
        if (length == whole) length *= std::exchange(size.*axis, 1);
        whole *= extent.*axis;
    }
    const Index first = freshet::hull_of(box).first;
    for (Index w = 0; w < size.w; ++w) {
        for (Index z = 0; z < size.z; ++z) {
            for (Index y = 0; y < size.y; ++y)
                all.push_back(
                    {first + (((((w * extent.z) + z) * extent.y) + y) * extent.x), length});
        }
    }
}

} // namespace

bool is_same(const Box& a, const Box& b) {
    return std::all_of(axes.begin(), axes.end(), [&](Axis axis) {
        return a.origin.*axis == b.origin.*axis && a.size.*axis == b.size.*axis;
    });
}

Axis split_axis(const Point& extent) {
    const auto found =
        std::find_if(axes.rbegin(), axes.rend(), [&](Axis axis) { return extent.*axis > 1; });
    return found == axes.rend() ? &Point::x : *found;
}

Box in_storage(const UntypedStream& stream, Box part) {
    for (const Axis axis : axes) part.origin.*axis += stream.origin().*axis;
    part.extent = stream.storage()->shape().extent();
    return part;
}

UntypedStream view_of(const UntypedStream& stream, const Box& part) {
    Point end = part.origin;
    for (const Axis axis : axes) end.*axis += part.size.*axis;
    return stream.view(stream.shape().rank(), part.origin, end);
}

Box layers(Box box, Axis axis, Index low, Index high) {
    const Index end = box.origin.*axis + box.size.*axis;
    box.origin.*axis = std::clamp(low, box.origin.*axis, end);
    box.size.*axis = std::clamp(high, box.origin.*axis, end) - box.origin.*axis;
    return box;
}

Index count_of(const Stretches& all) {
    Index count = 0;
    for (const Stretch& each : all) count += each.count;
    return count;
}

Stretch common(const Stretch& a, const Stretch& b) {
    const Index first = std::max(a.first, b.first);
    return {first, std::max(std::min(a.end(), b.end()) - first, Index{0})};
}

Stretch hull_of(const Stretch& a, const Stretch& b) {
    if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
    const Index first = std::min(a.first, b.first);
    return {first, std::max(a.end(), b.end()) - first};
}

Stretches united(Stretches all) {
    std::sort(all.begin(), all.end(),
              [](const Stretch& a, const Stretch& b) { return a.first < b.first; });
    Stretches result;
    for (const Stretch& each : all) append(result, each);
    return result;
}

Stretches united(Stretches a, const Stretches& b) {
    a.insert(a.end(), b.begin(), b.end());
    return united(std::move(a));
}

Stretches without(const Stretches& all, const Stretches& removed) {
    Stretches result;
    auto hole = removed.begin();
    for (const Stretch& each : all) {
        Index from = each.first;
        for (; hole != removed.end() && hole->first < each.end(); ++hole) {
            append(result, {from, hole->first - from});
            from = std::max(from, hole->end());
            if (hole->end() > each.end()) break;
        }
        append(result, {from, each.end() - from});
    }
    return result;
}

Stretches within(const Stretches& all, const Stretch& bounds) {
    Stretches result;
    auto each = std::partition_point(all.begin(), all.end(),
                                     [&](const Stretch& one) { return one.end() <= bounds.first; });
    for (; each != all.end() && each->first < bounds.end(); ++each)
        append(result, common(*each, bounds));
    return result;
}

Stretches within(const Boxes& boxes, const Stretch& bounds) {
    Stretches all;
    for (const Box& box : boxes) {
        if (common(freshet::hull_of(box), bounds).count == 0) continue;
        const Axis axis = split_axis(box.extent);
        const Index layer = Shape::of(1, box.extent).count() / box.extent.*axis;
        add_rows(all, layers(box, axis, bounds.first / layer, bounds.end() / layer));
    }
    return united(std::move(all));
}

Index setting(const char* name, Index usual) {
    const char* given = std::getenv(name);
    if (!given || *given == '\0') return usual;
    const char* const end = given + std::strlen(given);
    const auto parsed = std::from_chars(given, end, usual);
    if (parsed.ec != std::errc() || parsed.ptr != end || usual < 0)
        throw Failure(name + std::string(" must be a whole number, not '") + given + '\'');
    return usual;
}

bool is_large(const Shape& shape) {
    static const Index least = setting("FRESHET_MPI_SPREAD", 16384);
    return shape.count() >= std::max(least, Index{1});
}

bool is_spread(const Storage& storage) {
    return is_large(storage.shape()) && !storage.has_home() && !storage.steps().write;
}

Stretch owned_by(const Shape& shape, int rank) {
    if (shape.count() == 0) return {};
    const Index extent = shape.extent().*split_axis(shape.extent());
    const Index layer = shape.count() / extent;
    const Index low = start_of_share(extent, rank);
    return {low * layer, (start_of_share(extent, rank + 1) - low) * layer};
}

Stretch kept_by(const Storage& storage, int rank) {
    return is_spread(storage) ? owned_by(storage.shape(), rank)
                              : Stretch{0, storage.shape().count()};
}

Division Division::even(const Box& box, Axis axis, Index unit) {
    std::vector<Index> bounds(world().size() + 1);
    for (int rank = 0; rank <= world().size(); ++rank)
        bounds[rank] = box.origin.*axis + (start_of_share(box.size.*axis / unit, rank) * unit);
    return {box, axis, std::move(bounds)};
}

Division Division::by_owner(const Box& box, const UntypedStream& stream) {
    const Point& extent = stream.storage()->shape().extent();
    const Axis axis = split_axis(extent);
    std::vector<Index> bounds(world().size() + 1);
    for (int rank = 0; rank <= world().size(); ++rank)
        bounds[rank] = start_of_share(extent.*axis, rank) - stream.origin().*axis;
    return {box, axis, std::move(bounds)};
}

Box Division::part(int rank) const {
    return is_everywhere() ? box_ : layers(box_, axis_, bounds_[rank], bounds_[rank + 1]);
}

Stretch Division::ordinals(int rank) const {
    if (count_of(box_) == 0) return {};
    const Box own = part(rank);
    return {(own.origin.*axis_ - box_.origin.*axis_) * (count_of(box_) / box_.size.*axis_),
            count_of(own)};
}

} // namespace freshet::mpi
