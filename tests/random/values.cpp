#include "values.h"

#include <algorithm>
#include <cmath>

namespace random_programs {
namespace {

int centred_sample(int index, int lane, int range) {
    const std::uint32_t mixed = static_cast<std::uint32_t>(index * 4 + lane) * 2654435761U;
    return static_cast<int>(mixed >> 8U) % range - range / 2;
}

double raw_sample(Type type, int index) {
    const int coarse = centred_sample(index, 0, 251);
    const int fine = centred_sample(index, 1, 5);
    const bool is_rare = centred_sample(index, 2, 3) == 0;
    if (type >= Type::raw_float) {
        constexpr std::array<float, 7> rare{NAN, -NAN, INFINITY, -INFINITY, -0.0F, 0, 0.49999997F};
        if (is_rare) return rare[centred_sample(index, 3, 7) + 3];
        return coarse % 24 * 0.5 + (type == Type::raw_double ? std::ldexp(fine, -26) : 0);
    }
    if (is_rare) return centred_sample(index, 3, 17) + 8;
    constexpr std::array widths{8, 16, 16, 32, 64, 64};
    const int spare = widths[static_cast<int>(type) - static_cast<int>(Type::raw_uchar)] - 8;
    const bool is_signed = type == Type::raw_short || type == Type::raw_long;
    return std::ldexp(coarse + (is_signed ? 0 : 128), spare) + std::ldexp(fine, spare * 5 / 8);
}

/// The least and the greatest value of an integer type.
std::pair<double, double> range_of(Type type) {
    constexpr std::array bits{8, 8, 16, 16, 32};
    const double count = std::ldexp(1, bits[static_cast<int>(type)]);
    const double least = type == Type::uchar_ || type == Type::ushort_ ? 0 : -count / 2;
    return {least, least + count - 1};
}

} // namespace

std::string_view name_of(Type type) {
    constexpr std::array names{"char",   "uchar",  "short", "ushort", "int",   "float", "float2",
                               "float3", "float4", "Cell",  "Packet", "uchar", "short", "ushort",
                               "uint",   "long",   "ulong", "float",  "double"};
    return names[static_cast<int>(type)];
}

int lanes_of(Type type) {
    constexpr std::array lanes{1, 1, 1, 1, 1, 1, 2, 3, 4, 4, 4};
    return is_raw(type) ? 1 : lanes[static_cast<int>(type)];
}

Type lane_type(Type type, int lane) {
    constexpr std::array fields{Type::char_, Type::int_, Type::int_, Type::float_};
    if (type == Type::cell) return fields[lane];
    if (type == Type::packet) return lane < packet_parts ? Type::short_ : Type::uchar_;
    return is_integer(type) ? type : Type::float_;
}

Type float_vector(int lanes) {
    constexpr std::array types{Type::float_, Type::float2, Type::float3, Type::float4};
    return types[lanes - 1];
}

double saturate(double number, Type type) {
    const auto [least, greatest] = range_of(type);
    return std::clamp(std::trunc(number), least, greatest);
}

double convert(double number, Type type) {
    if (is_integer(type)) {
        const auto whole = static_cast<std::int64_t>(number);
        switch (type) {
        case Type::char_: return static_cast<std::int8_t>(whole);
        case Type::uchar_: return static_cast<std::uint8_t>(whole);
        case Type::short_: return static_cast<std::int16_t>(whole);
        case Type::ushort_: return static_cast<std::uint16_t>(whole);
        default: return static_cast<std::int32_t>(whole);
        }
    }
    // Devices may differ over NaNs and the smallest floats.
    require(number == 0 || std::isinf(number) ||
            (std::abs(number) > 1e-30 && std::abs(number) < 1e30));
    return static_cast<float>(number);
}

Value sample(Type type, int index) {
    if (is_raw(type)) return {raw_sample(type, index)};
    Value value{};
    for (int lane = 0; lane < lanes_of(type); ++lane) {
        const Type own = lane_type(type, lane);
        const bool is_short = own == Type::short_ || own == Type::ushort_;
        const int range = own == Type::float_ ? 41 : is_short ? 65521 : 251;
        value[lane] = convert(centred_sample(index, lane, range), own);
    }
    return value;
}

int Shape::index_of(const Point& at) const {
    return ((at[3] * extent[2] + at[2]) * extent[1] + at[1]) * extent[0] + at[0];
}

Point Shape::point_at(int index) const {
    Point at{};
    for (int axis = 0; axis < 4; ++axis) {
        at[axis] = index % extent[axis];
        index /= extent[axis];
    }
    return at;
}

} // namespace random_programs
