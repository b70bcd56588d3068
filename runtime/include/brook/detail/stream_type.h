// BrookGPU's run-time description of an element: a list of fields that ends with __BRTNONE.
#pragma once

#include "brook/detail/native.h"

#include <array>
#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): BrookGPU's names
namespace brook {

#define FRESHET_WIDTHS(name) name, name##2, name##3, name##4

/// Each kind of component has four widths, in order.
enum StreamType : signed char {
    __BRTNONE,
    FRESHET_WIDTHS(__BRTFLOAT),
    FRESHET_WIDTHS(__BRTDOUBLE),
    FRESHET_WIDTHS(__BRTFIXED),
    FRESHET_WIDTHS(__BRTSHORTFIXED),
    FRESHET_WIDTHS(__BRTCHAR),
    FRESHET_WIDTHS(__BRTUCHAR),
    FRESHET_WIDTHS(__BRTSHORT),
    FRESHET_WIDTHS(__BRTUSHORT),
    FRESHET_WIDTHS(__BRTINT),
    FRESHET_WIDTHS(__BRTUINT),
    FRESHET_WIDTHS(__BRTLONG),
    FRESHET_WIDTHS(__BRTULONG),
};

#undef FRESHET_WIDTHS

} // namespace brook

namespace freshet::brook_support {

template <typename T>
constexpr brook::StreamType field_type = brook::__BRTNONE;
template <typename T, int Width>
constexpr brook::StreamType field_type<Vector<T, Width>> =
    static_cast<brook::StreamType>(field_type<T> + Width - 1);
template <typename Raw, int Width>
constexpr brook::StreamType field_type<Fixed<Raw, Width>> = static_cast<brook::StreamType>(
    (sizeof(Raw) == 1 ? brook::__BRTFIXED : brook::__BRTSHORTFIXED) + Width - 1);

#define FRESHET_STREAM_TYPE(type, name)                                                            \
    template <>                                                                                    \
    inline constexpr brook::StreamType field_type<type> = brook::name

FRESHET_STREAM_TYPE(float, __BRTFLOAT);
FRESHET_STREAM_TYPE(double, __BRTDOUBLE);
FRESHET_STREAM_TYPE(signed char, __BRTCHAR);
FRESHET_STREAM_TYPE(unsigned char, __BRTUCHAR);
FRESHET_STREAM_TYPE(short, __BRTSHORT);
FRESHET_STREAM_TYPE(unsigned short, __BRTUSHORT);
FRESHET_STREAM_TYPE(int, __BRTINT);
FRESHET_STREAM_TYPE(unsigned, __BRTUINT);
FRESHET_STREAM_TYPE(std::int64_t, __BRTLONG);
FRESHET_STREAM_TYPE(std::uint64_t, __BRTULONG);

#undef FRESHET_STREAM_TYPE

/// C++ cannot list a struct's members, so one is described as floats, or as bytes, of its size.
template <typename T>
constexpr auto fields_of() {
    if constexpr (field_type<T> != brook::__BRTNONE) {
        return std::array<brook::StreamType, 2>{field_type<T>};
    } else {
        constexpr bool is_floats = sizeof(T) % sizeof(float) == 0;
        std::array<brook::StreamType, (sizeof(T) / (is_floats ? sizeof(float) : 1)) + 1> fields{};
        for (std::size_t at = 0; at + 1 < fields.size(); ++at) {
            fields[at] = is_floats ? brook::__BRTFLOAT : brook::__BRTUCHAR;
        }
        return fields;
    }
}

} // namespace freshet::brook_support

namespace brook {

template <typename T>
const StreamType* getStreamType(T* /*element*/ = nullptr) {
    using freshet::brook_support::Native;
    static constexpr auto fields = freshet::brook_support::fields_of<Native<T>>();
    return fields.data();
}

} // namespace brook
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
