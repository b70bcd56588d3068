// The functions that processors have an instruction for. Those in math/ are written from these.

namespace freshet::cpu::FRESHET_COPY {

/// `a > b ? a : b` for the larger, or `a < b ? a : b`. g++ misses the instruction if one is a
/// literal.
template <bool IsLarger, typename T, int N>
FRESHET_INLINE Simd<T, N> extreme(const Simd<T, N>& a, const Simd<T, N>& b) {
    [[maybe_unused]] constexpr bool are_floats = std::is_same_v<T, float> && N > 1;
    if constexpr (!is_one_register<T, N>) {
        return joined(extreme<IsLarger>(a.low, b.low), extreme<IsLarger>(a.high, b.high));
#if FRESHET_X86 >= 4 && !defined(__clang__)
    } else if constexpr (are_floats && N == 16) {
        return of_raw<T, N>(IsLarger
                                ? __builtin_ia32_maxps512_mask(a.raw, b.raw, a.raw, -1, as_usual)
                                : __builtin_ia32_minps512_mask(a.raw, b.raw, a.raw, -1, as_usual));
    } else if constexpr (std::is_same_v<T, double> && N == 8) {
        return of_raw<T, N>(IsLarger
                                ? __builtin_ia32_maxpd512_mask(a.raw, b.raw, a.raw, -1, as_usual)
                                : __builtin_ia32_minpd512_mask(a.raw, b.raw, a.raw, -1, as_usual));
#endif
#if FRESHET_X86 >= 3 && !defined(__clang__)
    } else if constexpr (are_floats && N == 8) {
        return of_raw<T, N>(IsLarger ? __builtin_ia32_maxps256(a.raw, b.raw)
                                     : __builtin_ia32_minps256(a.raw, b.raw));
    } else if constexpr (std::is_same_v<T, double> && N == 4) {
        return of_raw<T, N>(IsLarger ? __builtin_ia32_maxpd256(a.raw, b.raw)
                                     : __builtin_ia32_minpd256(a.raw, b.raw));
#endif
    } else if constexpr (IsLarger) {
        return of_raw<T, N>(a.raw > b.raw ? a.raw : b.raw);
    } else {
        return of_raw<T, N>(a.raw < b.raw ? a.raw : b.raw);
    }
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_min(const Simd<T, N>& a, const Same<Simd<T, N>>& b) {
    return extreme<false>(a, b);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_max(const Simd<T, N>& a, const Same<Simd<T, N>>& b) {
    return extreme<true>(a, b);
}

/// Brook's max or min of reals, which passes over NaN and puts -0 below +0.
template <bool IsLarger, typename T, int N>
FRESHET_INLINE Simd<T, N> real_extreme(const Simd<T, N>& a, const Simd<T, N>& b) {
    if constexpr (!is_one_register<T, N>) {
        return joined(real_extreme<IsLarger>(a.low, b.low), real_extreme<IsLarger>(a.high, b.high));
    } else {
#if FRESHET_X86 >= 4
        // This instruction does the same for quiet NaNs, and makes a signalling one quiet.
        if constexpr (std::is_same_v<T, float> && N == 16) {
            constexpr int way = 4 + IsLarger; // with the sign of what it picks
            const auto x =
                __builtin_ia32_rangeps512_mask(a.raw, a.raw, way, a.raw, 0xffff, as_usual);
            const auto y =
                __builtin_ia32_rangeps512_mask(b.raw, b.raw, way, b.raw, 0xffff, as_usual);
            return of_raw<T, N>(__builtin_ia32_rangeps512_mask(y, x, way, x, 0xffff, as_usual));
        }
#endif
        const Simd<T, N> first = select(a != a, b, a);
        const auto better = bits_as<Signed<T>>(extreme<IsLarger>(b, first));
        // Equal numbers have equal bits, but for the signs of zeros.
        const auto of_b = bits_as<Signed<T>>(b);
        return bits_as<T>(IsLarger ? better & (of_b | (b != first).bits)
                                   : better | (of_b & (b == first).bits));
    }
}

/// The same of many. Plain comparisons pass over any NaN but a first one, which is rare.
template <bool IsLarger, typename T, int N, typename... Others>
FRESHET_INLINE Simd<T, N> real_extreme_of(const Simd<T, N>& first, const Others&... others) {
    Simd<T, N> best = first;
    if constexpr (sizeof...(Others) >= 3 && sizeof(T) == 4) {
        if (FRESHET_LIKELY(!any(first != first))) {
            // As these integers, the zero that wins is the least of all.
            using Bits = std::conditional_t<IsLarger, unsigned, int>;
            Simd<Bits, N> least = bits_as<Bits>(first);
            ((best = extreme<IsLarger>(others, best),
              least = simd_min(least, bits_as<Bits>(others))),
             ...);
            const Simd<int, N> sign = (least == bits_of<Bits>(IsLarger ? 0.0F : -0.0F)).bits << 31;
            return bits_as<T>(IsLarger ? bits_as<int>(best) & ~sign : bits_as<int>(best) | sign);
        }
    }
    ((best = real_extreme<IsLarger>(best, others)), ...);
    return best;
}

template <typename T, int N, typename... Others>
FRESHET_INLINE Simd<T, N> simd_fmin(const Simd<T, N>& first, const Others&... others) {
    return real_extreme_of<false>(first, others...);
}

template <typename T, int N, typename... Others>
FRESHET_INLINE Simd<T, N> simd_fmax(const Simd<T, N>& first, const Others&... others) {
    return real_extreme_of<true>(first, others...);
}

template <typename T, int N>
FRESHET_INLINE Simd<Signed<T>, N> sign_bit(const Simd<T, N>& x) {
    return bits_as<Signed<T>>(x) & bits_of<Signed<T>>(-T{});
}

/// Changes the sign where `x` is negative.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> signed_by(const Same<Simd<T, N>>& size, const Simd<T, N>& x) {
    return bits_as<T>(bits_as<Signed<T>>(size) ^ sign_bit(x));
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_abs(const Simd<T, N>& x) {
    if constexpr (std::is_integral_v<T>) {
        return simd_max(x, -x);
    } else {
        return bits_as<T>(bits_as<Signed<T>>(x) & ~bits_of<Signed<T>>(-T{}));
    }
}

/// Numbered as x86 numbers the ways of rounding.
enum class Unary : std::uint8_t { sqrt, rint = 8, floor, ceil, trunc };

template <Unary Which, typename T, int N>
FRESHET_INLINE Simd<T, N> of_each_lane(Simd<T, N> x) {
    for (int lane = 0; lane < N; ++lane) {
        if constexpr (Which == Unary::sqrt) x[lane] = std::sqrt(x[lane]);
        if constexpr (Which == Unary::rint) x[lane] = std::rint(x[lane]);
        if constexpr (Which == Unary::floor) x[lane] = std::floor(x[lane]);
        if constexpr (Which == Unary::ceil) x[lane] = std::ceil(x[lane]);
        if constexpr (Which == Unary::trunc) x[lane] = std::trunc(x[lane]);
    }
    return x;
}

#if defined(FRESHET_REGISTERS) && defined(__clang__) && __clang_major__ >= 18
template <Unary Which, typename T, int N>
FRESHET_INLINE Raw<T, N> of_register(Raw<T, N> x) {
    if constexpr (Which == Unary::sqrt) return __builtin_elementwise_sqrt(x);
    if constexpr (Which == Unary::rint) return __builtin_elementwise_rint(x);
    if constexpr (Which == Unary::floor) return __builtin_elementwise_floor(x);
    if constexpr (Which == Unary::ceil) return __builtin_elementwise_ceil(x);
    if constexpr (Which == Unary::trunc) return __builtin_elementwise_trunc(x);
}
#elif FRESHET_X86 >= 1 && !defined(__clang__)
template <Unary Which, typename T, int N>
FRESHET_INLINE Raw<T, N> of_register(Raw<T, N> x) {
    constexpr bool are_floats = sizeof(T) == 4;
    constexpr bool is_root = Which == Unary::sqrt;
    [[maybe_unused]] constexpr int way = static_cast<int>(Which);
#if FRESHET_X86 >= 4
    if constexpr (is_root && are_floats) return __builtin_ia32_sqrtps512_mask(x, x, -1, as_usual);
    if constexpr (is_root && !are_floats) return __builtin_ia32_sqrtpd512_mask(x, x, 255, as_usual);
    if constexpr (are_floats) return __builtin_ia32_rndscaleps_mask(x, way, x, -1, as_usual);
    if constexpr (!are_floats) return __builtin_ia32_rndscalepd_mask(x, way, x, 255, as_usual);
#elif FRESHET_X86 == 3
    if constexpr (is_root && are_floats) return __builtin_ia32_sqrtps256(x);
    if constexpr (is_root && !are_floats) return __builtin_ia32_sqrtpd256(x);
    if constexpr (are_floats) return __builtin_ia32_roundps256(x, way);
    if constexpr (!are_floats) return __builtin_ia32_roundpd256(x, way);
#else
    if constexpr (is_root && are_floats) return __builtin_ia32_sqrtps(x);
    if constexpr (is_root && !are_floats) return __builtin_ia32_sqrtpd(x);
#if FRESHET_X86 == 2
    if constexpr (are_floats) return __builtin_ia32_roundps(x, way);
    if constexpr (!are_floats) return __builtin_ia32_roundpd(x, way);
#else
    return of_each_lane<Which>(of_raw<T, N>(x)).raw;
#endif
#endif
}
#else
template <Unary Which, typename T, int N>
FRESHET_INLINE Raw<T, N> of_register(Raw<T, N> x) {
    return of_each_lane<Which>(of_raw<T, N>(x)).raw;
}
#endif

#define FRESHET_FUNCTION(name)                                                                     \
    template <typename T, int N>                                                                   \
    FRESHET_INLINE Simd<T, N> simd_##name(const Simd<T, N>& x) {                                   \
        if constexpr (N == 1) {                                                                    \
            return of_each_lane<Unary::name>(x);                                                   \
        } else if constexpr (is_one_register<T, N>) {                                              \
            return of_raw<T, N>(of_register<Unary::name, T, N>(x.raw));                            \
        } else {                                                                                   \
            return joined(simd_##name(x.low), simd_##name(x.high));                                \
        }                                                                                          \
    }

FRESHET_FUNCTION(sqrt)
FRESHET_FUNCTION(rint)
FRESHET_FUNCTION(floor)
FRESHET_FUNCTION(ceil)
FRESHET_FUNCTION(trunc)

#undef FRESHET_FUNCTION

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_fma(Simd<T, N> x, const Simd<T, N>& y, const Simd<T, N>& z) {
    if constexpr (!is_one_register<T, N>) {
        return joined(simd_fma(x.low, y.low, z.low), simd_fma(x.high, y.high, z.high));
#if defined(FRESHET_REGISTERS) && defined(__clang__) && __clang_major__ >= 18
    } else if constexpr (N > 1) {
        return of_raw<T, N>(__builtin_elementwise_fma(x.raw, y.raw, z.raw));
#elif FRESHET_X86 >= 4 && !defined(__clang__)
    } else if constexpr (sizeof(T) == 4) {
        return of_raw<T, N>(__builtin_ia32_vfmaddps512_mask(x.raw, y.raw, z.raw, -1, as_usual));
    } else if constexpr (sizeof(T) == 8) {
        return of_raw<T, N>(__builtin_ia32_vfmaddpd512_mask(x.raw, y.raw, z.raw, 255, as_usual));
#elif FRESHET_X86 == 3 && !defined(__clang__)
    } else if constexpr (sizeof(T) == 4) {
        return of_raw<T, N>(__builtin_ia32_vfmaddps256(x.raw, y.raw, z.raw));
    } else if constexpr (sizeof(T) == 8) {
        return of_raw<T, N>(__builtin_ia32_vfmaddpd256(x.raw, y.raw, z.raw));
#endif
    } else {
        for (int lane = 0; lane < N; ++lane) x[lane] = std::fma(x[lane], y[lane], z[lane]);
        return x;
    }
}

/// Adding this rounds a sum up to a whole number just where adding a half would reach one exactly.
template <typename T>
constexpr T below_half = sizeof(T) == 4 ? T(0x1.fffffep-2) : T(0x1.fffffffffffffp-2);

/// Halves go away from zero.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_round(const Simd<T, N>& x) {
    return simd_trunc(x + signed_by(below_half<T>, x));
}

template <typename T, int N>
FRESHET_INLINE auto simd_isnan(const Simd<T, N>& x) {
    return x != x;
}

template <typename T, int N>
FRESHET_INLINE auto simd_isinf(const Simd<T, N>& x) {
    return simd_abs(x) == T(INFINITY);
}

template <typename T, int N>
FRESHET_INLINE auto simd_isfinite(const Simd<T, N>& x) {
    return simd_abs(x) < T(INFINITY);
}

} // namespace freshet::cpu::FRESHET_COPY
