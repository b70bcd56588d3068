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

/// A power, from that of x's size wherever that `is_usual`.
template <typename T, int N, typename Test>
FRESHET_INLINE Simd<T, N> pow_edges(const Simd<T, N>& x, const Simd<T, N>& y, const Test& is_usual,
                                    const Simd<T, N>& usual) {
    const auto size = simd_abs(x);
    const auto grows = (size > 1 && y > 0) || (!(size > 1) && !(y > 0));
    const auto power = select(size > 0 && size < T(INFINITY) && is_usual, usual,
                              select(grows, Simd<T, N>(INFINITY), 0));
    const auto is_whole = simd_rint(y) == y;
    const auto is_odd = is_whole && simd_rint(T(0.5) * y) != T(0.5) * y;
    const auto is_nan = (x < 0 && x > -T(INFINITY) && !is_whole) || simd_isnan(x) || simd_isnan(y);
    return select(x == 1 || y == 0, 1,
                  select(is_nan, T(NAN), select(is_odd, signed_by(power, x), power)));
}

template <int N>
FRESHET_INLINE Simd<float, N> simd_pow(const Simd<float, N>& x, const Simd<float, N>& y) {
    // The largest exponents are limited, which keeps the product finite.
    const auto product = wide_log2(simd_abs(x)) * convert<double>(limited(y, 0x1p40F));
    return pow_edges(x, y, simd_abs(convert<float>(product)) < 200, wide_exp2(product));
}

/// Its first bits. The product of two such is exact if they have at most 53 together.
template <int Count, int N>
FRESHET_INLINE Simd<double, N> leading(const Simd<double, N>& x) {
    return bits_as<double>(bits_as<std::int64_t>(x) & -(std::int64_t{1} << (53 - Count)));
}

/// A sum whose head has 26 bits.
template <int N>
struct Extended {
    Simd<double, N> head, tail;
};

/// Of a positive x, to about 63 bits. It sums 3s + s^3 + 3s^5/5 and so on, which is 3/2 log(1 + f).
template <int N>
FRESHET_INLINE Extended<N> extended_log2(const Simd<double, N>& x) {
    const auto [n, f] = octave_of(x);
    const auto inverse = 1 / (2 + f);
    const auto s = f * inverse;
    const auto h = leading<17>(s);
    const auto f_head = leading<26>(f);
    const auto l = (f - 2 * h - h * f_head - h * (f - f_head)) * inverse;
    const auto whole = h + l;
    const auto z = whole * whole;
    const auto z4 = z * z * (z * z);
    const auto series = cubic(z, 3.0 / 5, 3.0 / 7, 3.0 / 9, 3.0 / 11) +
                        z4 * (cubic(z, 3.0 / 13, 3.0 / 15, 3.0 / 17, 3.0 / 19) +
                              z4 * (3.0 / 21 + z * (3.0 / 23 + z * (3.0 / 25))));
    const auto cube = h * h * h;
    const auto sum = 3 * h + cube;
    const auto rest =
        (3 * h - sum + cube) + (l * (3 + (3 * h * whole + l * l)) + z * z * whole * series);
    const auto sum_head = leading<26>(sum + rest);
    // 2 / (3 log 2), in two parts.
    constexpr double scale_head = 0x1.ec709d8p-1;
    constexpr double scale_tail = 0x1.0e80ff5d27f05p-27;
    const auto large = scale_head * sum_head;
    const auto small = scale_tail * sum_head + (scale_head + scale_tail) * (sum - sum_head + rest);
    const auto head = leading<26>(n + large + small);
    return {head, n - head + large + small};
}

template <int N>
FRESHET_INLINE Simd<double, N> simd_pow(const Simd<double, N>& x, const Simd<double, N>& y) {
    const auto [head, tail] = extended_log2(simd_abs(x));
    const auto exponent = limited(y, 0x1p70);
    const auto y_head = leading<26>(exponent);
    const auto product = y_head * head;
    const auto n = simd_rint(product);
    // The head of log 2 has 39 bits.
    const auto coarse = leading<14>(product - n);
    const auto fine = product - n - coarse + ((exponent - y_head) * head + exponent * tail);
    const auto power = exp_of_sum(coarse * log_2_head<double>,
                                  coarse * log_2_tail<double> + fine * 0.6931471805599453);
    return pow_edges(x, y, simd_abs(product) < 1100, scaled(power, n));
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

template <int N>
FRESHET_APART Simd<double, N> fmod_of_each(Simd<double, N> x, Simd<double, N> y) {
    for (int lane = 0; lane < N; ++lane) x[lane] = std::fmod(x[lane], y[lane]);
    return x;
}

/// A quotient of up to 26 bits, times either half of y, is exact. Larger ones go a lane at a time.
template <int N>
FRESHET_INLINE Simd<double, N> simd_fmod(const Simd<double, N>& x, const Simd<double, N>& y) {
    const auto size = simd_abs(x);
    const auto modulus = simd_abs(y);
    const auto times = simd_trunc(size / modulus);
    if (!FRESHET_LIKELY(!any(!(times < 0x1p26 && size < 0x1p1023 && modulus < 0x1p1023))))
        return fmod_of_each(x, y);
    const auto head = leading<26>(modulus);
    const auto rest = size - times * head - times * (modulus - head);
    // Rounding may have made the quotient one too large.
    return signed_by(select(rest < 0, rest + modulus, rest), x);
}

} // namespace freshet::cpu::FRESHET_COPY
