// A vector in lanes keeps its components apart.

namespace freshet::cpu::FRESHET_COPY {

template <typename T, int N>
struct Simd<Vector<T, 2>, N> {
    Simd<T, N> x, y;
    Simd() = default;
    FRESHET_INLINE Simd(Vector<T, 2> all) : x(all.x), y(all.y) {}
    FRESHET_INLINE Simd(const Simd<T, N>& first, const Simd<T, N>& second) : x(first), y(second) {}
};

template <typename T, int N>
struct Simd<Vector<T, 3>, N> {
    Simd<T, N> x, y, z;
    Simd() = default;
    FRESHET_INLINE Simd(Vector<T, 3> all) : x(all.x), y(all.y), z(all.z) {}
    FRESHET_INLINE Simd(const Simd<T, N>& first, const Simd<T, N>& second, const Simd<T, N>& third)
        : x(first), y(second), z(third) {}
};

template <typename T, int N>
struct Simd<Vector<T, 4>, N> {
    Simd<T, N> x, y, z, w;
    Simd() = default;
    FRESHET_INLINE Simd(Vector<T, 4> all) : x(all.x), y(all.y), z(all.z), w(all.w) {}
    FRESHET_INLINE Simd(const Simd<T, N>& first, const Simd<T, N>& second, const Simd<T, N>& third,
                        const Simd<T, N>& fourth)
        : x(first), y(second), z(third), w(fourth) {}
};

template <int Which, typename T, int Width, int N>
FRESHET_INLINE const Simd<T, N>& component(const Simd<Vector<T, Width>, N>& vector) {
    if constexpr (Which == 0) return vector.x;
    if constexpr (Which == 1) return vector.y;
    if constexpr (Which == 2) return vector.z;
    if constexpr (Which == 3) return vector.w;
}

template <int Which, typename T, int Width>
FRESHET_INLINE T component(const Vector<T, Width>& vector) {
    if constexpr (Which == 0) return vector.x;
    if constexpr (Which == 1) return vector.y;
    if constexpr (Which == 2) return vector.z;
    if constexpr (Which == 3) return vector.w;
}

/// A scalar stands for each component.
template <int Which, typename T>
FRESHET_INLINE T component(const T& scalar) {
    return scalar;
}

template <typename T, int N, int... Which>
FRESHET_INLINE Simd<T, 2 * N> joined_each(const Simd<T, N>& low, const Simd<T, N>& high,
                                          Numbers<Which...> /*components*/) {
    if constexpr (std::is_arithmetic_v<T>) {
        return joined(low, high);
    } else {
        return {joined(component<Which>(low), component<Which>(high))...};
    }
}

/// A copy of a value that g++ keeps in memory, as it does a call's result or a part of a large
/// array. Its own copy would go in small pieces, for which the next load must wait.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> in_registers(const Simd<T, N>& all) {
    if constexpr (std::is_arithmetic_v<T>) {
        if constexpr (is_one_register<T, N>) {
            return of_raw<T, N>(all.raw);
        } else {
            return joined(in_registers(all.low), in_registers(all.high));
        }
    } else if constexpr (width_of<T> == 2) {
        return {in_registers(all.x), in_registers(all.y)};
    } else if constexpr (width_of<T> == 3) {
        return {in_registers(all.x), in_registers(all.y), in_registers(all.z)};
    } else {
        return {in_registers(all.x), in_registers(all.y), in_registers(all.z), in_registers(all.w)};
    }
}

/// What arithmetic on an A and a B gives, if it is a vector in lanes.
template <typename A, typename B>
struct Mixed {};
template <typename T, int Width, int N>
struct VectorIn : Is<Simd<Vector<T, Width>, N>> {
    using Components = NumbersBelow<Width>;
};
template <typename T, int Width, int N, typename B>
struct Mixed<Simd<Vector<T, Width>, N>, B> : VectorIn<T, Width, N> {};
template <typename T, int Width, int N>
struct Mixed<T, Simd<Vector<T, Width>, N>> : VectorIn<T, Width, N> {};
template <typename T, int Width, int N>
struct Mixed<Simd<T, N>, Simd<Vector<T, Width>, N>> : VectorIn<T, Width, N> {};
template <typename T, int Width, int N>
struct Mixed<Vector<T, Width>, Simd<Vector<T, Width>, N>> : VectorIn<T, Width, N> {};
template <typename T, int Width, int N>
struct Mixed<Vector<T, Width>, Simd<T, N>> : VectorIn<T, Width, N> {};
template <typename T, int Width, int N>
struct Mixed<Simd<T, N>, Vector<T, Width>> : VectorIn<T, Width, N> {};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are an operator and a name.
#define FRESHET_VECTOR_OPERATOR(op, name)                                                          \
    template <typename Result, typename A, typename B, int... Which>                               \
    FRESHET_INLINE Result name(const A& a, const B& b, Numbers<Which...> /*all*/) {                \
        return {(component<Which>(a) op component<Which>(b))...};                                  \
    }                                                                                              \
    template <typename A, typename B>                                                              \
    FRESHET_INLINE typename Mixed<A, B>::Type operator op(const A& a, const B& b) {                \
        return name<typename Mixed<A, B>::Type>(a, b, typename Mixed<A, B>::Components());         \
    }

// NOLINTEND(bugprone-macro-parentheses)

FRESHET_VECTOR_OPERATOR(+, sums)
FRESHET_VECTOR_OPERATOR(-, differences)
FRESHET_VECTOR_OPERATOR(*, products)
FRESHET_VECTOR_OPERATOR(/, quotients)

#undef FRESHET_VECTOR_OPERATOR

} // namespace freshet::cpu::FRESHET_COPY
