// No SIMD unit divides integers of 64 bits. But AVX-512 converts them to doubles at once, and the
// quotient of doubles truncates to the right integer if the dividend is below 2^52.

#if FRESHET_X86 >= 4
namespace freshet::cpu::FRESHET_COPY {

template <typename T>
FRESHET_APART Raw<T, 8> large_quotients(Raw<T, 8> a, Raw<T, 8> b) {
    return a / b;
}

template <typename T>
FRESHET_INLINE Simd<T, 8> quotients_of(const Simd<T, 8>& a, const Simd<T, 8>& b) {
    // A compiler shifts for a power of two.
    const auto first = static_cast<std::uint64_t>(b.raw[0]);
    if (__builtin_constant_p(first) && (first & (first - 1)) == 0)
        return of_raw<T, 8>(a.raw / b.raw);
    constexpr T limit = T{1} << 52;
    if (!FRESHET_LIKELY(!any_is_not_zero((std::is_signed_v<T> ? a + limit : a) >>
                                         T{std::is_signed_v<T> ? 53 : 52})))
        return of_raw<T, 8>(large_quotients<T>(a.raw, b.raw));
    return convert<T>(convert<double>(a) / convert<double>(b));
}

#define FRESHET_DIVISION(T)                                                                        \
    FRESHET_INLINE Simd<T, 8> operator/(const Simd<T, 8>& a, const Simd<T, 8>& b) {                \
        return quotients_of(a, b);                                                                 \
    }                                                                                              \
    FRESHET_INLINE Simd<T, 8> operator%(const Simd<T, 8>& a, const Simd<T, 8>& b) {                \
        return a - (quotients_of(a, b) * b);                                                       \
    }

FRESHET_DIVISION(std::int64_t)
FRESHET_DIVISION(std::uint64_t)

#undef FRESHET_DIVISION

} // namespace freshet::cpu::FRESHET_COPY
#endif
