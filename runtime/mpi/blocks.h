// Which rank has which elements, and which positions it visits.
#pragma once

#include "core/storage.h"

#include <vector>

namespace freshet::mpi {

using Axis = Index Point::*;
using Boxes = std::vector<Box>;
/// In order, and with gaps between them.
using Stretches = std::vector<Stretch>;

inline Index count_of(const Box& box) { return count_in(box.size); }
inline Box all_of(const Shape& shape) { return {{}, shape.extent(), shape.extent()}; }
bool is_same(const Box& a, const Box& b);
/// The outermost along which it has more than one element.
Axis split_axis(const Point& extent);

/// The same part of the stream's storage.
Box in_storage(const UntypedStream& stream, Box part);
inline Box box_of(const UntypedStream& stream) {
    return in_storage(stream, all_of(stream.shape()));
}
UntypedStream view_of(const UntypedStream& stream, const Box& part);

Index count_of(const Stretches& all);
Stretch common(const Stretch& a, const Stretch& b);
Stretch hull_of(const Stretch& a, const Stretch& b);
/// Takes them in any order.
Stretches united(Stretches all);
Stretches united(Stretches a, const Stretches& b);
Stretches without(const Stretches& all, const Stretches& removed);
Stretches within(const Stretches& all, const Stretch& bounds);
/// `bounds` must be whole layers along the split axis.
Stretches within(const Boxes& boxes, const Stretch& bounds);

/// Whether so many elements are worth sharing out.
bool is_large(const Shape& shape);
/// Otherwise every rank has all of it.
bool is_spread(const Storage& storage);
/// A block, even of a stream that is not spread.
Stretch owned_by(const Shape& shape, int rank);
/// What that rank keeps up to date.
Stretch kept_by(const Storage& storage, int rank);

/// A box that is cut along one axis into a part for each rank, or that every rank has whole.
class Division {
public:
    static Division everywhere(const Box& box) { return {box, split_axis(box.size), {}}; }
    /// Into whole multiples of `unit`.
    static Division even(const Box& box, Axis axis, Index unit = 1);
    /// Gives each rank the positions of `box` at which it owns the stream.
    static Division by_owner(const Box& box, const UntypedStream& stream);

    [[nodiscard]] bool is_everywhere() const { return bounds_.empty(); }
    [[nodiscard]] const Box& whole() const { return box_; }
    [[nodiscard]] Axis axis() const { return axis_; }
    [[nodiscard]] Box part(int rank) const;
    /// Counted in the row-major order of the whole box.
    [[nodiscard]] Stretch ordinals(int rank) const;

private:
    Division(const Box& box, Axis axis, std::vector<Index> bounds)
        : box_(box), axis_(axis), bounds_(std::move(bounds)) {}

    Box box_;
    Axis axis_;
    std::vector<Index> bounds_;
};

/// The layers of a box from `low` up to but not including `high`.
Box layers(Box box, Axis axis, Index low, Index high);

/// A whole number from the environment.
Index setting(const char* name, Index usual);

} // namespace freshet::mpi
