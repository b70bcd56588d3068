// The types, shapes and values of random programs. Nothing here comes from Freshet.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <string_view>
#include <vector>

namespace random_programs {

/// Thrown for a program that is in error, or whose result the language leaves open.
struct Undefined : std::exception {};

inline void require(bool holds) {
    if (!holds) throw Undefined();
}

/// Thrown where Freshet must throw freshet::Error, before it has changed anything.
struct Refused : Undefined {};

inline void refuse_unless(bool holds) {
    if (!holds) throw Refused();
}

enum class Type : std::uint8_t {
    char_,
    uchar_,
    short_,
    ushort_,
    int_,
    float_,
    float2,
    float3,
    float4,
    cell,   ///< harness.h's struct of scalars
    packet, ///< harness.h's struct of an array and another struct
    // No kernel sees these, so they can be of any size and hold NaNs: they are keys and indices.
    raw_uchar,
    raw_short,
    raw_ushort,
    raw_uint,
    raw_long,
    raw_ulong,
    raw_float,
    raw_double,
};

/// A lane for each component or field. A double holds any of them exactly.
using Value = std::array<double, 4>;

std::string_view name_of(Type type);
int lanes_of(Type type);
Type lane_type(Type type, int lane);
Type float_vector(int lanes);
inline bool is_integer(Type type) { return type <= Type::int_; }
inline bool is_struct(Type type) { return type == Type::cell || type == Type::packet; }
inline bool is_raw(Type type) { return type >= Type::raw_uchar; }

/// The length of the array in a Packet, which takes its first lanes.
constexpr int packet_parts = 3;

/// What a scalar of this type holds after it is given `number`. An integer wraps around.
double convert(double number, Type type);

/// What a float becomes when it is cast to this integer type.
double saturate(double number, Type type);

/// Element `index` of the host array that harness.h has for this type.
Value sample(Type type, int index);

/// x first.
using Point = std::array<int, 4>;

struct Shape {
    int rank = 0;
    Point extent{1, 1, 1, 1};

    [[nodiscard]] int count() const { return extent[0] * extent[1] * extent[2] * extent[3]; }
    [[nodiscard]] int index_of(const Point& at) const;
    [[nodiscard]] Point point_at(int index) const;
    auto operator<=>(const Shape&) const = default;
};

/// What a stream holds at each position: one value, or an array if `window` has a rank.
struct Element {
    Type type = Type::int_;
    Shape window;

    auto operator<=>(const Element&) const = default;
};

/// Values in row-major order. An element that is an array takes several.
struct Grid {
    Shape shape;
    std::vector<Value> values;
};

} // namespace random_programs
