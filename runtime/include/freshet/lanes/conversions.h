// g++ 12 converts between vectors of different sizes a lane at a time, or in halves. So on x86 it
// is told the instruction for filling a whole register, and elsewhere sizes change by one step at a
// time.

namespace freshet::cpu::FRESHET_COPY {

#if FRESHET_X86 >= 3 && !defined(__clang__)
#if FRESHET_X86 >= 4
#define FRESHET_WIDEN(name, x) __builtin_ia32_##name##512_mask(x, Result{}, -1)
#else
#define FRESHET_WIDEN(name, x) __builtin_ia32_##name##256(x)
#endif

template <typename To, typename T, int N>
constexpr bool widens_at_once =
    N * sizeof(To) == register_bytes && sizeof(T) < sizeof(To) &&
    (sizeof(To) <= 4 || sizeof(T) == 4) && std::is_integral_v<T> && std::is_integral_v<To>;

template <typename To, typename T, int N>
FRESHET_INLINE auto widened(const Simd<T, N>& a) {
    using Result = Raw<std::conditional_t<sizeof(To) == 8, long long, Signed<To>>, N>;
    using Part = std::conditional_t<sizeof(T) == 1, char, Signed<T>>;
    [[maybe_unused]] Result result;
    constexpr bool has_sign = std::is_signed_v<T>;
    if constexpr (sizeof a < 16) {
        const auto x = Raw<Part, 2 * N>(Raw<long long, 2>{bits_of<long long>(a.raw)});
        result = has_sign ? FRESHET_WIDEN(pmovsxbd, x) : FRESHET_WIDEN(pmovzxbd, x);
    } else {
        const auto x = Raw<Part, N>(a.raw);
        if constexpr (sizeof(T) == 4) {
            result = has_sign ? FRESHET_WIDEN(pmovsxdq, x) : FRESHET_WIDEN(pmovzxdq, x);
        } else if constexpr (sizeof(T) == 2) {
            result = has_sign ? FRESHET_WIDEN(pmovsxwd, x) : FRESHET_WIDEN(pmovzxwd, x);
        } else if constexpr (sizeof(To) == 2) {
            result = has_sign ? FRESHET_WIDEN(pmovsxbw, x) : FRESHET_WIDEN(pmovzxbw, x);
        } else {
            result = has_sign ? FRESHET_WIDEN(pmovsxbd, x) : FRESHET_WIDEN(pmovzxbd, x);
        }
    }
    return of_raw<To, N>(Raw<To, N>(result));
}

#undef FRESHET_WIDEN
#endif

template <int... Lane, typename T, int N>
FRESHET_INLINE auto lower_halves(const Simd<T, N>& a, const Simd<T, N>& b,
                                 Numbers<Lane...> /*all*/) {
    using Half = typename Integer<sizeof(T) / 2>::Type;
    return of_raw<Half, 2 * N>(
        FRESHET_SHUFFLE((Raw<Half, 2 * N>(a.raw)), (Raw<Half, 2 * N>(b.raw)), (2 * Lane)...));
}

/// Integers of half the size.
template <typename T, int N>
FRESHET_INLINE Simd<typename Integer<sizeof(T) / 2>::Type, N> narrowed(const Simd<T, N>& a) {
    if constexpr (is_one_register<T, N>) {
        return half<0>(lower_halves(a, a, NumbersBelow<2 * N>()));
    } else if constexpr (is_one_register<T, N / 2>) {
        return lower_halves(a.low, a.high, NumbersBelow<N>());
    } else {
        return joined(narrowed(a.low), narrowed(a.high));
    }
}

/// As C converts. A real must be within the range of the integer that it becomes.
template <typename To, typename T, int N>
FRESHET_INLINE Simd<To, N> convert(const Simd<T, N>& a) {
    constexpr bool are_whole = std::is_integral_v<T> && std::is_integral_v<To>;
    if constexpr (N == 1) {
        return static_cast<To>(a.raw);
    } else if constexpr (std::is_same_v<T, To> || (are_whole && sizeof(T) == sizeof(To))) {
        return bits_as<To>(a);
    } else if constexpr ((!are_whole && (sizeof(T) < 4 || sizeof(To) < 4)) ||
                         (sizeof(T) < 4 && sizeof(To) > 4)) {
        return convert<To>(convert<int>(a));
#if defined(FRESHET_REGISTERS) && !defined(__clang__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    } else if constexpr (are_whole && sizeof(To) < sizeof(T) &&
                         !(FRESHET_X86 >= 4 && is_one_register<T, N>)) {
        return convert<To>(narrowed(a));
#endif
    } else if constexpr (!is_one_register<To, N>) {
        return joined(convert<To>(half<0>(a)), convert<To>(half<1>(a)));
    } else if constexpr (!is_one_register<T, N>) {
        return joined(convert<To>(a.low), convert<To>(a.high));
#if FRESHET_X86 >= 3 && !defined(__clang__)
    } else if constexpr (widens_at_once<To, T, N>) {
        return widened<To>(a);
#endif
#if FRESHET_X86 >= 4 && !defined(__clang__)
    } else if constexpr (are_whole && sizeof(T) == 4 && sizeof(To) == 1 && N == 16) {
        return of_raw<To, N>(
            Raw<To, N>(__builtin_ia32_pmovdb512_mask(Raw<int, N>(a.raw), Raw<char, N>{}, -1)));
    } else if constexpr (std::is_same_v<To, double> && std::is_same_v<T, float> && N == 8) {
        return of_raw<To, N>(__builtin_ia32_cvtps2pd512_mask(a.raw, Raw<To, N>{}, -1, as_usual));
    } else if constexpr (std::is_same_v<To, float> && std::is_same_v<T, double> && N == 8) {
        return of_raw<To, N>(__builtin_ia32_cvtpd2ps512_mask(a.raw, Raw<To, N>{}, -1, as_usual));
#endif
    } else if constexpr (sizeof(T) == 1 && sizeof(To) == 4) {
        return convert<To>(convert<short>(a));
    } else {
#ifdef FRESHET_REGISTERS
        return of_raw<To, N>(__builtin_convertvector(a.raw, Raw<To, N>));
#endif
    }
}

/// Whether such a vector is loaded faster as one integer, which is then taken apart.
template <typename T>
constexpr bool is_one_word =
#if defined(FRESHET_REGISTERS) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    width_of<T> != 3 && sizeof(T) <= 8;
#else
    false;
#endif

template <typename T, typename Word, int N, int... Which>
FRESHET_INLINE Simd<T, N> from_words(const Simd<Word, N>& words, Numbers<Which...> /*all*/) {
    using Part = Component<T>;
    return {bits_as<Part>(convert<Signed<Part>>(words >> Word{sizeof(Part) * 8 * Which}))...};
}

/// A ramp of positions, as reals. SIMD units are quickest to convert 32 bits.
template <typename T, int K = 1>
FRESHET_INLINE Lanes<T, K> real_ramp(Index first, int step = 1) {
    constexpr Index most = 1 << 30;
    if (FRESHET_LIKELY(first > -most && first < most))
        return convert<T>(ramp<int, K>(static_cast<int>(first), step));
    return convert<T>(ramp<Index, K>(first, step));
}

} // namespace freshet::cpu::FRESHET_COPY
