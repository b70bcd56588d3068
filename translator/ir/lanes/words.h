// The vocabulary that a kernel in lanes needs beyond the kernel IR's own operations. C++ has each
// word in freshet/lanes, and emit/legalize writes those that an OpenCL file needs.
//
// A `place` is the first lane's element, a `row` is the first element of a row, and `count` is how
// many lanes hold an element. Where a word has a step, the elements are that far apart.
//
//   spread(value)                      the same in each lane
//   first(lanes)                       the first lane's value
//   lane(variable, number)             any lane's value
//   ramp(first)                        whole numbers that go up by the step
//   size()                             how many lanes there are
//   lanes_for(elements [, place])      how many the next block fills, ending where `place` aligns
//   first_lanes(count)                 the mask of those
//   any(mask)
//   address(place)                     of its first scalar, to give to a helper
//   load(place, count)
//   load_flat(place, count)            of vectors, whose components stay in the order of memory
//   load_groups(place, part, count)    one number of each group, all of which may be read
//   load_apart(place, step, count)     with a step that is known only at run time
//   load_struct(place, count)          in C++ only, like the other two for structs
//   load_run(row, width, first)        clamped, at a ramp
//   load_column(start, layout, x, y)   clamped, where y is a ramp that goes up by one
//   load_along(row, width, x)          clamped, at subscripts that usually go up by one
//   load_near(row, width, x)           clamped, at subscripts that usually stay close together
//   load_repeats(row, width, x)        clamped, at subscripts that usually go up by less than one
//   load_resized(row, x, own, swept, count)
//   load_resized_flat(row, x, own, swept, count)   in C++ only
//   gather_row(row, width, x)          clamped, anywhere in the row
//   gather(start, layout, x, y...)     clamped, anywhere in the stream. All lanes may share x
//   pick(start, offsets)               not clamped
//   pick_struct(start, offsets)
//   fetch(place)                       starts to bring a block into the cache
//   store(place, value, count [, is_streaming])
//   store_flat(place, value, count [, is_streaming])
//   store_over(place, value, count)    into a whole block, whose other lanes keep their values
//   store_apart(place, step, value, count)
//   store_struct(place, value, count)
//   own_element(part, element, index)  of an array in lanes, at each lane's own index
//   set_own_element(part, element, index, value, mask)
//   load_runs(element, length, start, layout, x, y...)   in C++ only: gathers at x, x + 1...
//
// A place that is a bool is loaded and stored as a byte. In the last three words, `element` is the
// first of an array, and `part` is the scalar wanted of that.
#pragma once

#include "ir/build.h"

#include <array>

namespace freshet::ir::lanes {

using Word = LaneWord::Kind;

/// The most floats that a register holds on any processor, and what OpenCL's vectors hold.
constexpr int widest_register = 16;

inline std::string_view name_of(Word kind) {
    constexpr auto names =
        std::to_array<std::string_view>({"spread",       "first",        "lane",
                                         "ramp",         "size",         "lanes_for",
                                         "first_lanes",  "any",          "address",
                                         "load",         "load_flat",    "load_groups",
                                         "load_apart",   "load_struct",  "load_run",
                                         "load_column",  "load_along",   "load_near",
                                         "load_repeats", "load_resized", "load_resized_flat",
                                         "gather_row",   "gather",       "pick",
                                         "pick_struct",  "fetch",        "store",
                                         "store_flat",   "store_over",   "store_apart",
                                         "store_struct", "own_element",  "set_own_element",
                                         "load_runs"});
    return names.at(static_cast<std::size_t>(kind));
}

inline Expr word(Word kind, int lanes, const Type& type, std::vector<Expr> operands, int step = 1) {
    return make(LaneWord{kind, lanes, step}, type, std::move(operands));
}

inline Expr any(const Expr& mask) { return word(Word::any, mask->type.lanes, bool_type, {mask}); }
inline Expr size(int lanes, const Type& type = int_type) {
    return word(Word::size, lanes, type, {});
}

} // namespace freshet::ir::lanes
