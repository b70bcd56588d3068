// The values of neighbouring elements, side by side, with C's operators on them.
//
// g++ keeps a vector that is wider than a register in memory, and compares it a lane at a time. So
// a value is either one register or two halves, and each operation is a recursion. In standard C++
// the recursion ends at single values.

namespace freshet::cpu::FRESHET_COPY {

constexpr int register_bytes = FRESHET_REGISTER_BYTES;
constexpr int floats_in_register = register_bytes > 0 ? register_bytes / 4 : 1;

template <typename T, int N>
constexpr bool is_one_register = N == 1 || N * sizeof(T) <= register_bytes;

template <typename T, int N, bool IsOneRegister = is_one_register<T, N>>
struct Registers {
    Raw<T, N> raw;
};

template <typename T, int N>
struct Simd : Registers<T, N> {
    static constexpr int count = N;

    Simd() = default;
    FRESHET_INLINE Simd(T value) {
        if constexpr (is_one_register<T, N>) {
            // Taking 0 away changes no real, not even -0.
            this->raw = Raw<T, N>(value - Raw<T, N>{});
        } else {
            this->low = this->high = value;
        }
    }

    FRESHET_INLINE T& operator[](int lane) { return reinterpret_cast<T*>(this)[lane]; }
    FRESHET_INLINE T operator[](int lane) const { return reinterpret_cast<const T*>(this)[lane]; }
};

template <typename T, int N>
struct Registers<T, N, false> {
    Simd<T, N / 2> low, high;
};

/// A value for each of as many elements as K registers hold floats.
template <typename T, int K = 1>
using Lanes = Simd<T, K * floats_in_register>;

template <typename T, int N>
FRESHET_INLINE Simd<T, N> of_raw(Raw<T, N> raw) {
    Simd<T, N> all;
    all.raw = raw;
    return all;
}

template <int First, typename T, int N, int... Lane>
FRESHET_INLINE auto some_lanes(const Simd<T, N>& a, const Simd<T, N>& b, Numbers<Lane...> /*all*/) {
    return of_raw<T, sizeof...(Lane)>(FRESHET_SHUFFLE(a.raw, b.raw, (First + Lane)...));
}

template <int Which, typename T, int N>
FRESHET_INLINE Simd<T, N / 2> half(const Simd<T, N>& all) {
    if constexpr (!is_one_register<T, N>) {
        return Which == 0 ? all.low : all.high;
#if FRESHET_X86 >= 3 && !defined(__clang__)
    } else if constexpr (Which == 1 && sizeof all == 32) {
        // g++ would permute the whole register, which takes twice as long on AMD's processors.
        return of_raw<T, N / 2>(
            Raw<T, N / 2>(__builtin_ia32_extract128i256(Raw<long long, 4>(all.raw), 1)));
#endif
    } else {
        return some_lanes<Which * N / 2>(all, all, NumbersBelow<N / 2>());
    }
}

template <typename T, int N>
FRESHET_INLINE Simd<T, 2 * N> joined(const Simd<T, N>& low, const Simd<T, N>& high) {
    if constexpr (is_one_register<T, 2 * N>) {
        return some_lanes<0>(low, high, NumbersBelow<2 * N>());
    } else {
        Simd<T, 2 * N> all;
        all.low = low;
        all.high = high;
        return all;
    }
}

template <int Lane = 0, typename T, int N>
FRESHET_INLINE T one_lane(const Simd<T, N>& all) {
    if constexpr (N == 1) {
        return all.raw;
    } else if constexpr (is_one_register<T, N>) {
        return all.raw[Lane];
    } else {
        return one_lane<Lane % (N / 2)>(Lane < N / 2 ? all.low : all.high);
    }
}

/// Makes g++ work a value out where it is written. It would put off each register's part of a long
/// sum until that is used, and keep on the stack all that the parts share.
template <typename T, int N>
FRESHET_INLINE void settle([[maybe_unused]] Simd<T, N>& all) {
#if FRESHET_X86 >= 1 && !defined(__clang__)
    if constexpr (!is_one_register<T, N> && std::is_floating_point_v<T>) {
        if constexpr (is_one_register<T, N / 2>) {
            __asm__("" : : "v"(all.low.raw), "v"(all.high.raw));
        } else {
            settle(all.low);
            settle(all.high);
        }
    }
#endif
}

// Integers wrap, as Brook's do. A division of them is by a constant, or one that cannot trap.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are an operator and a template.
#define FRESHET_OPERATOR(op, Operand)                                                              \
    template <typename T, int N, IfScalar<T> = 0>                                                  \
    FRESHET_INLINE Simd<T, N> operator op(const Simd<T, N>& a, const Simd<T, N>& b) {              \
        if constexpr (is_one_register<T, N>) {                                                     \
            return of_raw<T, N>(Raw<T, N>(Operand<T, N>(a.raw) op Operand<T, N>(b.raw)));          \
        } else {                                                                                   \
            return joined(a.low op b.low, a.high op b.high);                                       \
        }                                                                                          \
    }                                                                                              \
    FRESHET_WITH_ONE_VALUE(op)                                                                     \
    template <typename T, int N, typename Other>                                                   \
    FRESHET_INLINE void operator op##=(Simd<T, N>& a, const Other& b) {                            \
        a = a op b;                                                                                \
        settle(a);                                                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define FRESHET_WITH_ONE_VALUE(op)                                                                 \
    template <typename T, int N, IfScalar<T> = 0>                                                  \
    FRESHET_INLINE auto operator op(const Simd<T, N>& a, Same<T> b) {                              \
        return a op Simd<T, N>(b);                                                                 \
    }                                                                                              \
    template <typename T, int N, IfScalar<T> = 0>                                                  \
    FRESHET_INLINE auto operator op(Same<T> a, const Simd<T, N>& b) {                              \
        return Simd<T, N>(a) op b;                                                                 \
    }

FRESHET_OPERATOR(+, Wrapping)
FRESHET_OPERATOR(-, Wrapping)
FRESHET_OPERATOR(*, Wrapping)
FRESHET_OPERATOR(<<, Wrapping)
FRESHET_OPERATOR(/, Raw)
FRESHET_OPERATOR(%, Raw)
FRESHET_OPERATOR(>>, Raw)
FRESHET_OPERATOR(&, Raw)
FRESHET_OPERATOR(|, Raw)
FRESHET_OPERATOR(^, Raw)

#undef FRESHET_OPERATOR

template <typename T, int N, IfScalar<T> = 0>
FRESHET_INLINE Simd<T, N> operator-(const Simd<T, N>& a) {
    if constexpr (is_one_register<T, N>) {
        return of_raw<T, N>(Raw<T, N>(-Wrapping<T, N>(a.raw)));
    } else {
        return joined(-a.low, -a.high);
    }
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> operator~(const Simd<T, N>& a) {
    return a ^ static_cast<T>(-1);
}

/// The same bits, as another type of the same size.
template <typename To, typename T, int N>
FRESHET_INLINE Simd<To, N> bits_as(const Simd<T, N>& a) {
    if constexpr (N == 1) {
        return bits_of<To>(a.raw);
    } else if constexpr (is_one_register<T, N>) {
        return of_raw<To, N>(Raw<To, N>(a.raw));
    } else {
        return joined(bits_as<To>(a.low), bits_as<To>(a.high));
    }
}

template <typename T, int First, int... Lane>
FRESHET_INLINE Simd<T, sizeof...(Lane)> numbered(Numbers<Lane...> /*all*/) {
    constexpr int n = sizeof...(Lane);
    if constexpr (is_one_register<T, n>) {
        return of_raw<T, n>(Raw<T, n>{static_cast<T>(First + Lane)...});
    } else {
        return joined(numbered<T, First>(NumbersBelow<n / 2>()),
                      numbered<T, First + (n / 2)>(NumbersBelow<n / 2>()));
    }
}

/// 0, 1, 2 and so on.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> lane_numbers() {
    return numbered<T, 0>(NumbersBelow<N>());
}

/// Integers that start at `first` and go up in steps.
template <typename T, int K = 1>
FRESHET_INLINE Lanes<T, K> ramp(Same<T> first, Same<T> step = 1) {
    return first + (step * lane_numbers<T, Lanes<T, K>::count>());
}

} // namespace freshet::cpu::FRESHET_COPY
