// Logarithms, and the powers and remainders that are worked out through exponents.

namespace freshet::cpu::FRESHET_COPY {

/// What a logarithm gives unless x is positive and finite.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> log_edges(const Simd<T, N>& x, const Simd<T, N>& usual) {
    const auto unusual = select(x == 0, -T(INFINITY), select(x < 0, T(NAN), x));
    return select(x > 0 && x < T(INFINITY), usual, unusual);
}

/// A positive x is 2^n (1 + f), with 1 + f within a factor of the root of 2 from 1.
template <typename T, int N>
struct Octave {
    Simd<T, N> n, f;
};

template <typename T, int N>
FRESHET_INLINE Octave<T, N> octave_of(const Simd<T, N>& x) {
    constexpr auto root = static_cast<Bits<T>>(is_float<T> ? 0x3f3504f3 : 0x3fe6a09e667f3bcd);
    constexpr Bits<T> fraction = (Bits<T>{1} << fraction_bits<T>)-1;
    constexpr T bias = whole_shift<T> + exponent_bias<T>;
    const auto is_denormal = x < (is_float<T> ? T(0x1p-126) : T(0x1p-1022));
    const auto moved =
        bits_as<Bits<T>>(select(is_denormal, x * T(0x1p54), x)) + (bits_of<Bits<T>>(T{1}) - root);
    const auto n = bits_as<T>(moved >> fraction_bits<T> | bits_of<Bits<T>>(whole_shift<T>));
    return {n - select(is_denormal, Simd<T, N>(bias + 54), bias),
            bits_as<T>((moved & fraction) + root) - 1};
}

/// What log(1 + f) falls short of f by.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> log_curve(const Simd<T, N>& f) {
    const auto s = f / (2 + f);
    const auto z = s * s;
    if constexpr (is_float<T>) {
        return s * (f - z * (0.666666851F + z * (0.399887577F + z * 0.295809859F)));
    } else {
        const auto low = cubic(z, 0.6666666666666666, 0.40000000000000885, 0.28571428570799784,
                               0.22222222392581045);
        const auto high = cubic(z, 0.18181795547521137, 0.15386244737621665, 0.13268638369266825,
                                0.13088034850927555);
        return s * (f - z * (low + z * z * (z * z) * high));
    }
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_log(const Simd<T, N>& x) {
    const auto [n, f] = octave_of(x);
    return log_edges(x, n * log_2_head<T> + (f + (n * log_2_tail<T> - log_curve(f))));
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_log2(const Simd<T, N>& x) {
    const auto [n, f] = octave_of(x);
    return log_edges(x, n + (f - log_curve(f)) * log2_of_e<T>);
}

/// Of a positive float. It is exact enough for a power to be worked out from.
template <int N>
FRESHET_INLINE Simd<double, N> wide_log2(const Simd<float, N>& x) {
    const auto [n, f] = octave_of(x);
    const auto wide = convert<double>(f);
    const auto s = wide / (wide + 2);
    const auto z = s * s;
    const auto high = 0.577083583007009 + z * (0.411672687343769 + z * 0.340732993242456);
    return convert<double>(n) + s * (2.88539008179005 + z * (0.961796673368231 + z * high));
}

template <int N>
FRESHET_INLINE Simd<float, N> simd_log10(const Simd<float, N>& x) {
    return log_edges(x, convert<float>(wide_log2(x) * 0.3010299956639812));
}

template <int N>
FRESHET_INLINE Simd<double, N> simd_log10(const Simd<double, N>& x) {
    const auto [n, f] = octave_of(x);
    const auto small = (f - log_curve(f)) * 0.4342944819032518 - n * 8.532344317057107e-14;
    return log_edges(x, n * 0x1.34413509f8p-2 + small);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_logb(const Simd<T, N>& x) {
    const auto size = simd_abs(x);
    const auto [n, f] = octave_of(size);
    return log_edges(size, select(f < 0, n - 1, n));
}

/// For a magnitude of at most 1000.
template <int N>
FRESHET_INLINE Simd<float, N> wide_exp2(const Simd<double, N>& x) {
    const auto n = simd_rint(x);
    const auto r = x - n;
    const auto top = 0.00133335023861628 + r * (0.000154614446985691 + r * 1.52973237607011e-5);
    const auto high = 0.0555041088390962 + r * (0.00961805667852464 + r * top);
    const auto series = 1 + r * (0.693147180559945 + r * (0.240226509222888 + r * high));
    return convert<float>(series * two_to(n));
}

template <int N>
FRESHET_INLINE Simd<float, N> simd_pow(const Simd<float, N>& x, const Simd<float, N>& y) {
    const auto size = simd_abs(x);
    // The largest exponents are limited, which keeps the product finite.
    const auto product = wide_log2(size) * convert<double>(limited(y, 0x1p40F));
    const auto is_usual = size > 0 && size < INFINITY && simd_abs(convert<float>(product)) < 200;
    const auto grows = (size > 1 && y > 0) || (!(size > 1) && !(y > 0));
    const auto power =
        select(is_usual, wide_exp2(product), select(grows, Simd<float, N>(INFINITY), 0));
    const auto is_whole = simd_rint(y) == y;
    const auto is_odd = is_whole && simd_rint(0.5F * y) != 0.5F * y;
    const auto is_nan = (x < 0 && x > -INFINITY && !is_whole) || simd_isnan(x) || simd_isnan(y);
    return select(x == 1 || y == 0, 1,
                  select(is_nan, NAN, select(is_odd, signed_by(power, x), power)));
}

/// Of whole numbers, with either sign. It is exact up to 2^52.
template <int N>
FRESHET_INLINE Simd<double, N> residue(const Simd<double, N>& value, const Simd<double, N>& modulus,
                                       const Simd<double, N>& inverse) {
    return value - modulus * simd_rint(value * inverse);
}

/// In units of y's last place, x is a whole number times 2^gap. Squaring finds that power's
/// residue.
template <int N>
FRESHET_INLINE Simd<float, N> simd_fmod(const Simd<float, N>& x, const Simd<float, N>& y) {
    // Denormals have the places of the least normals.
    const auto place = simd_max(bits_as<int>(y) >> 23 & 255, 1);
    const auto unit = convert<double>(place);
    const auto sixths =
        convert<double>(simd_max((bits_as<int>(x) >> 23 & 255) - place, 0) * 171 >> 10);
    const auto modulus = convert<double>(simd_abs(y)) * two_to(150 - unit);
    const auto inverse = 1 / modulus;
    const auto root = residue(two_to(sixths), modulus, inverse);
    const auto square = residue(root * root, modulus, inverse);
    const auto cube = residue(square * root, modulus, inverse);
    const auto power = residue(cube * cube, modulus, inverse);
    const auto whole = convert<double>(simd_abs(x)) * two_to(150 - unit - 6 * sixths);
    const auto rest = convert<float>(residue(whole * power, modulus, inverse) * two_to(unit - 150));
    const auto size = simd_abs(select(rest < 0, rest + simd_abs(y), rest));
    return select(simd_abs(x) < simd_abs(y), x, signed_by(size, x));
}

// These two of doubles go a lane at a time.

template <int N>
FRESHET_INLINE Simd<double, N> simd_pow(Simd<double, N> x, const Simd<double, N>& y) {
    for (int lane = 0; lane < N; ++lane) x[lane] = std::pow(x[lane], y[lane]);
    return x;
}

template <int N>
FRESHET_INLINE Simd<double, N> simd_fmod(Simd<double, N> x, const Simd<double, N>& y) {
    for (int lane = 0; lane < N; ++lane) x[lane] = std::fmod(x[lane], y[lane]);
    return x;
}

} // namespace freshet::cpu::FRESHET_COPY
