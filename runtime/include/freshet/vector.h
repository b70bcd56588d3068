// Brook's short vectors, laid out as on every device: no padding, aligned as one component.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace freshet {

template <typename T, int Width>
struct Vector;

template <typename T>
struct Vector<T, 2> {
    T x, y;
    Vector() = default;
    constexpr Vector(T first, T second) : x(first), y(second) {}
};

template <typename T>
struct Vector<T, 3> {
    T x, y, z;
    Vector() = default;
    constexpr Vector(T first, T second, T third) : x(first), y(second), z(third) {}
};

template <typename T>
struct Vector<T, 4> {
    T x, y, z, w;
    Vector() = default;
    constexpr Vector(T first, T second, T third, T fourth)
        : x(first), y(second), z(third), w(fourth) {}
};

/// Unsigned integers that kernels see as floats from 0 to 1.
template <typename Raw, int Width>
struct Fixed : Vector<Raw, Width> {
    using Vector<Raw, Width>::Vector;
};

template <typename Raw>
struct Fixed<Raw, 1> {
    Raw x;

    Fixed() = default;
    constexpr Fixed(Raw raw) : x(raw) {}
    constexpr operator Raw() const { return x; }
};

/// An array that is one element of a stream, in row-major order.
template <typename T, std::int64_t... Sizes>
struct Block {
    using KernelStruct = void; // so a block of any twin of T can stand for it

    T at[(Sizes * ...)]; // NOLINT(modernize-avoid-c-arrays): kernels do without <array>
};

/// What an element is made of. Brook takes a struct for a row of floats.
template <typename T>
struct Components {
    using Type = std::conditional_t<std::is_class_v<T>, float, T>;
};

template <typename T, int Width>
struct Components<Vector<T, Width>> {
    using Type = T;
};

template <typename T, int Width>
struct Components<Fixed<T, Width>> {
    using Type = T;
};

template <typename T>
using Component = typename Components<T>::Type;

template <typename T>
constexpr std::size_t component_size = sizeof(Component<T>);

template <typename T>
constexpr std::size_t width_of = sizeof(T) / component_size<T>;

// A namespace of their own lets Brook host code import these names and no others.
inline namespace vectors {

#define FRESHET_VECTORS(name, component)                                                           \
    using name##2 = Vector<component, 2>;                                                          \
    using name##3 = Vector<component, 3>;                                                          \
    using name##4 = Vector<component, 4>

FRESHET_VECTORS(char, signed char);
FRESHET_VECTORS(uchar, unsigned char);
FRESHET_VECTORS(short, short);
FRESHET_VECTORS(ushort, unsigned short);
FRESHET_VECTORS(int, int);
FRESHET_VECTORS(uint, unsigned);
FRESHET_VECTORS(long, std::int64_t);
FRESHET_VECTORS(ulong, std::uint64_t);
FRESHET_VECTORS(float, float);
FRESHET_VECTORS(double, double);

#undef FRESHET_VECTORS

using fixed = Fixed<unsigned char, 1>;
using fixed2 = Fixed<unsigned char, 2>;
using fixed3 = Fixed<unsigned char, 3>;
using fixed4 = Fixed<unsigned char, 4>;
using shortfixed = Fixed<unsigned short, 1>;
using shortfixed2 = Fixed<unsigned short, 2>;
using shortfixed3 = Fixed<unsigned short, 3>;
using shortfixed4 = Fixed<unsigned short, 4>;

} // namespace vectors
} // namespace freshet
