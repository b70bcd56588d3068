// What holds in some lanes and not in others. A comparison gives a mask whose lanes are as wide as
// its operands, so that a choice between such values needs no conversion.

namespace freshet::cpu::FRESHET_COPY {

/// A mask's lanes, in another width. x86 narrows with saturation in half the steps of truncating.
template <typename To, typename Bits, int N>
FRESHET_INLINE Simd<To, N> resized_mask(const Simd<Bits, N>& bits) {
#if FRESHET_X86 >= 1 && FRESHET_X86 <= 3
    if constexpr (sizeof(To) < sizeof(Bits) && sizeof bits >= 32) {
        using Half = typename Integer<sizeof(Bits) / 2>::Type;
        const auto low = half<0>(bits);
        const auto high = half<1>(bits);
        if constexpr (!is_one_register<Bits, N / 2>) {
            return resized_mask<To>(joined(resized_mask<Half>(low), resized_mask<Half>(high)));
#if FRESHET_X86 == 3
        } else if constexpr (sizeof low == 32) {
            const auto packed = Raw<long long, 4>(
                __builtin_ia32_packsswb256(Raw<short, 16>(low.raw), Raw<short, 16>(high.raw)));
            return resized_mask<To>(
                of_raw<Half, N>(Raw<Half, N>(FRESHET_SHUFFLE(packed, packed, 0, 2, 1, 3))));
#endif
        } else {
            return resized_mask<To>(of_raw<Half, N>(Raw<Half, N>(
                __builtin_ia32_packsswb128(Raw<short, 8>(low.raw), Raw<short, 8>(high.raw)))));
        }
    }
#endif
    return convert<To>(bits);
}

/// `Bits` is a signed integer, and is -1 where it holds.
template <typename Bits, int N>
struct Truths {
    Simd<Bits, N> bits;

    Truths() = default;
    FRESHET_INLINE Truths(bool holds) : bits(static_cast<Bits>(-int{holds})) {}
    FRESHET_INLINE explicit Truths(const Simd<Bits, N>& all) : bits(all) {}
    template <typename Other>
    FRESHET_INLINE Truths(const Truths<Other, N>& other) : bits(resized_mask<Bits>(other.bits)) {}

    FRESHET_INLINE bool operator[](int lane) const { return bits[lane] != 0; }
};

template <int K = 1>
using Mask = Truths<int, K * floats_in_register>;

#define FRESHET_COMPARISON(op)                                                                     \
    template <typename T, int N>                                                                   \
    FRESHET_INLINE Truths<Signed<T>, N> operator op(const Simd<T, N>& a, const Simd<T, N>& b) {    \
        using Result = Truths<Signed<T>, N>;                                                       \
        if constexpr (N == 1) {                                                                    \
            return a.raw op b.raw;                                                                 \
        } else if constexpr (is_one_register<T, N>) {                                              \
            return Result(of_raw<Signed<T>, N>(Raw<Signed<T>, N>(a.raw op b.raw)));                \
        } else {                                                                                   \
            return Result(joined((a.low op b.low).bits, (a.high op b.high).bits));                 \
        }                                                                                          \
    }                                                                                              \
    FRESHET_WITH_ONE_VALUE(op)

FRESHET_COMPARISON(<)
FRESHET_COMPARISON(>)
FRESHET_COMPARISON(<=)
FRESHET_COMPARISON(>=)
FRESHET_COMPARISON(==)
FRESHET_COMPARISON(!=)

#undef FRESHET_COMPARISON
#undef FRESHET_WITH_ONE_VALUE

#define FRESHET_LOGIC(op, bitwise)                                                                 \
    template <typename Bits, int N>                                                                \
    FRESHET_INLINE Truths<Bits, N> operator op(const Truths<Bits, N>& a,                           \
                                               const Same<Truths<Bits, N>>& b) {                   \
        return Truths<Bits, N>(a.bits bitwise b.bits);                                             \
    }                                                                                              \
    template <typename Bits, int N>                                                                \
    FRESHET_INLINE Truths<Bits, N> operator op(bool a, const Truths<Bits, N>& b) {                 \
        return b op a;                                                                             \
    }

FRESHET_LOGIC(&&, &)
FRESHET_LOGIC(||, |)
FRESHET_LOGIC(!=, ^)

#undef FRESHET_LOGIC

template <typename Bits, int N>
FRESHET_INLINE Truths<Bits, N> operator!(const Truths<Bits, N>& a) {
    return Truths<Bits, N>(~a.bits);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> blended(const Simd<Signed<T>, N>& bits, const Simd<T, N>& a,
                                  const Simd<T, N>& b) {
    if constexpr (!is_one_register<T, N>) {
        return joined(blended(bits.low, a.low, b.low), blended(bits.high, a.high, b.high));
    } else if constexpr (FRESHET_X86 == 3) {
        // Its blends look only at the sign, so this takes no comparison.
        return of_raw<T, N>(bits.raw < 0 ? a.raw : b.raw);
    } else {
        return of_raw<T, N>(bits.raw != 0 ? a.raw : b.raw);
    }
}

/// `test ? a : b` in each lane.
template <typename Bits, typename T, int N>
FRESHET_INLINE Simd<T, N> select(const Truths<Bits, N>& test, const Simd<T, N>& a,
                                 const Same<Simd<T, N>>& b) {
    return blended(resized_mask<Signed<T>>(test.bits), a, b);
}

template <typename Bits, typename T, int N>
FRESHET_INLINE Simd<T, N> select(const Truths<Bits, N>& test, Same<T> a, const Simd<T, N>& b) {
    return select(test, Simd<T, N>(a), b);
}

template <typename Bits, typename T, int Width, int N, int... Which>
FRESHET_INLINE Simd<Vector<T, Width>, N>
select_each(const Truths<Bits, N>& test, const Simd<Vector<T, Width>, N>& a,
            const Simd<Vector<T, Width>, N>& b, Numbers<Which...> /*all*/) {
    return {select(test, component<Which>(a), component<Which>(b))...};
}

template <typename Bits, typename T, int Width, int N>
FRESHET_INLINE Simd<Vector<T, Width>, N> select(const Truths<Bits, N>& test,
                                                const Simd<Vector<T, Width>, N>& a,
                                                const Simd<Vector<T, Width>, N>& b) {
    return select_each(test, a, b, NumbersBelow<Width>());
}

/// An integer, with 1 added where the test holds.
template <typename Bits, typename T, int N>
FRESHET_INLINE Simd<T, N> counted_where(const Truths<Bits, N>& test, const Simd<T, N>& count) {
    if constexpr (FRESHET_X86 >= 4) {
        return select(test, count + 1, count);
    } else {
        return count - convert<T>(test.bits);
    }
}

/// 1 where it holds, and otherwise 0.
template <typename To, typename Bits, int N>
FRESHET_INLINE Simd<To, N> convert(const Truths<Bits, N>& test) {
    return select(test, Simd<To, N>(1), 0);
}

template <typename Bits, int N>
FRESHET_INLINE bool any_bits(const Simd<Bits, N>& bits) {
    [[maybe_unused]] constexpr int bytes = sizeof bits;
    if constexpr (N == 1) {
        return bits.raw != 0;
    } else if constexpr (!is_one_register<Bits, N>) {
        return any_bits(bits.low | bits.high);
#if FRESHET_X86 >= 4
    } else if constexpr (bytes == 64) {
        constexpr int not_equal = 4;
        return __builtin_ia32_cmpd512_mask(Raw<int, 16>(bits.raw), Raw<int, 16>{}, not_equal,
                                           0xffff) != 0;
#endif
#if FRESHET_X86 >= 3
    } else if constexpr (bytes == 32) {
        return __builtin_ia32_pmovmskb256(Raw<char, 32>(bits.raw)) != 0;
#endif
#if FRESHET_X86 >= 1
    } else if constexpr (bytes == 16) {
        return __builtin_ia32_pmovmskb128(Raw<char, 16>(bits.raw)) != 0;
#endif
    } else if constexpr (bytes > 8) {
        return any_bits(half<0>(bits) | half<1>(bits));
    } else {
        return bits_of<typename Integer<bytes>::Type>(bits.raw) != 0;
    }
}

template <typename Bits, int N>
FRESHET_INLINE bool any(const Truths<Bits, N>& test) {
    return any_bits(test.bits);
}

template <typename T, int N>
FRESHET_INLINE bool any_is_not_zero(const Simd<T, N>& x) {
    if constexpr (!is_one_register<T, N>) {
        return any_is_not_zero(x.low | x.high);
    } else if constexpr (sizeof x == 64) {
        return any_bits(x);
#if FRESHET_X86 >= 3
    } else if constexpr (sizeof x == 32) {
        return __builtin_ia32_ptestz256(Raw<long long, 4>(x.raw), Raw<long long, 4>(x.raw)) == 0;
#endif
    } else {
        return any(x != 0);
    }
}

template <int K = 1>
constexpr int lane_count() {
    return K * floats_in_register;
}

/// The lanes that hold elements, if there are only `count`.
template <int K = 1>
FRESHET_INLINE Mask<K> first_lanes(int count) {
    return ramp<int, K>(0) < count;
}

/// How many lanes the next block fills.
template <int K = 1>
FRESHET_INLINE int lanes_for(Index elements) {
    constexpr int n = Lanes<int, K>::count;
    return FRESHET_LIKELY(elements >= n) ? n : static_cast<int>(elements);
}

} // namespace freshet::cpu::FRESHET_COPY
