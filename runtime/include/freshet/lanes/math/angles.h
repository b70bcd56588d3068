// The circular functions and their inverses.

namespace freshet::cpu::FRESHET_COPY {

template <int N>
FRESHET_INLINE Simd<double, N> fraction_of(const Simd<double, N>& x) {
    return x - simd_rint(x);
}

/// Changes the sign where a whole number is odd.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> signed_by_parity(const Simd<T, N>& x, const Simd<T, N>& n) {
    return bits_as<T>(bits_as<Bits<T>>(x) ^ bits_as<Bits<T>>(n + whole_shift<T>)
                                                << (8 * sizeof(T) - 1));
}

/// The sine of x and a part of a turn. 1 / (2 pi) comes in pieces whose products with x are exact.
template <int N>
FRESHET_APART Simd<float, N> far_sine(Simd<float, N> size, double turn) {
    const auto x = convert<double>(size);
    const auto a = fraction_of(x * 0x145f306dp-31);
    const auto b = fraction_of(x * 0x19391054p-60);
    const auto c = fraction_of(x * 0x14fe13abp-89);
    const auto d = fraction_of(x * 0x1d1f534dp-118);
    const auto e = fraction_of(x * 0x1b81b6c5p-147);
    const auto halves = simd_rint(2 * (turn + a + b + c + d + e));
    const auto t = turn - 0.5 * halves + a + b + c + d + e + x * 0x5664f10.e4107f9p-176;
    const auto z = t * t;
    const auto high = -76.7042798760426 + z * (42.0097793031539 - z * 14.3939662954559);
    const auto sine =
        t * (6.28318530707226 + z * (-41.341702116744 + z * (81.6052261740297 + z * high)));
    return convert<float>(signed_by_parity(sine, halves));
}

template <int N>
FRESHET_APART Simd<double, N> far_sine(Simd<double, N> size, double turn) {
    for (int lane = 0; lane < N; ++lane)
        size[lane] = turn == 0 ? std::sin(size[lane]) : std::cos(size[lane]);
    return size;
}

/// The sine of a size and 0 or 1 quarters of a turn. Pi / 2 comes in pieces whose products are
/// exact.
template <int Quarters, typename T, int N>
FRESHET_INLINE Simd<T, N> turned_sine(const Simd<T, N>& size) {
    const auto halves = simd_rint(size * T(0.3183098861837907) + T(0.5 * Quarters));
    const auto n = 2 * halves - Quarters;
    Simd<T, N> sine;
    if constexpr (is_float<T>) {
        const auto wide = convert<double>(n);
        const auto r = convert<float>(convert<double>(size) - wide * 0x1.921fb544p0 -
                                      wide * 0x1.0b4611a626331p-34);
        const auto z = r * r;
        const auto high = -0.000198410728F + z * (2.75354384e-06F - z * 2.40567462e-08F);
        sine = r + r * z * (-0.166666667F + z * (0.00833333271F + z * high));
    } else {
        const auto r = size - n * 0x1.921fb544p0 - n * 0x1.0b4611a6p-34 - n * 0x1.3198a2ep-69 -
                       n * 0x1.b839a252049c1p-104;
        const auto z = r * r;
        const auto low = cubic(z, 1 / 120.0, -1 / 5040.0, 1 / 362880.0, -1 / 39916800.0);
        const auto high = cubic(z, 1 / 6227020800.0, -1 / 1307674368000.0, 1 / 355687428096000.0,
                                -1 / 121645100408832000.0);
        const auto z4 = z * z * (z * z);
        sine = r + r * z * (-1 / 6.0 + z * (low + z4 * (high + z4 * (1 / 51090942171709440000.0))));
    }
    sine = signed_by_parity(sine, halves);
    const auto is_near = size < (is_float<T> ? T(0x1p15) : T(0x1p20));
    if (FRESHET_LIKELY(!any(!is_near))) return sine;
    return select(is_near, sine, far_sine(size, 0.25 * Quarters));
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_sin(const Simd<T, N>& x) {
    return signed_by(turned_sine<0>(simd_abs(x)), x);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_cos(const Simd<T, N>& x) {
    return turned_sine<1>(simd_abs(x));
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_tan(const Simd<T, N>& x) {
    return simd_sin(x) / simd_cos(x);
}

/// An angle plus so many eighths of a turn. Four times the first part of pi / 4 is still exact.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> turned(const Simd<T, N>& angle, const Same<Simd<T, N>>& eighths) {
    return eighths * (is_float<T> ? T(0x1.921fb8p-1) : T(0x1.921fb54442d18p-1)) +
           (angle + eighths * (is_float<T> ? T(-8.14603398e-8) : T(3.061616997868383e-17)));
}

/// What the arc sine of the root of z, over that root, exceeds 1 by, over z.
template <int N>
FRESHET_INLINE Simd<float, N> arc_curve(const Simd<float, N>& z) {
    const auto high = 0.0450013801F + z * (0.0265545422F + z * 0.0380850236F);
    return 0.166666724F + z * (0.0749885507F + z * high);
}

template <int N>
FRESHET_INLINE Simd<double, N> arc_curve(const Simd<double, N>& z) {
    const auto low = cubic(z, 0.07499999999998433, 0.04464285714635543, 0.030381944138531247,
                           0.02237217294214989);
    const auto middle = cubic(z, 0.017352392720869973, 0.013971212973552933, 0.011479177415184906,
                              0.01032281435018578);
    const auto high = cubic(z, 0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
                            0.028757851367421566);
    const auto z4 = z * z * (z * z);
    return 0.16666666666666669 + z * (low + z4 * (middle + z4 * high));
}

/// The arc sine of a size up to a half, and the arc cosine of a larger one.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> nearer_arc(const Simd<T, N>& size) {
    const auto is_large = size > T(0.5);
    const auto z = select(is_large, T(0.5) - T(0.5) * size, size * size);
    const auto chord = select(is_large, 2 * simd_sqrt(z), size);
    return chord + chord * z * arc_curve(z);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_asin(const Simd<T, N>& x) {
    const auto arc = nearer_arc(simd_abs(x));
    return signed_by(select(simd_abs(x) > T(0.5), turned(-arc, 2), arc), x);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_acos(const Simd<T, N>& x) {
    const auto arc = signed_by(nearer_arc(simd_abs(x)), x);
    const auto is_large = simd_abs(x) > T(0.5);
    return turned(select(is_large, arc, -arc), select(is_large, 2 - signed_by(2, x), 2));
}

/// Of a tangent of at most tan(pi / 8).
template <typename T, int N>
FRESHET_INLINE Simd<T, N> small_atan(const Simd<T, N>& t) {
    const auto z = t * t;
    if constexpr (is_float<T>) {
        const auto high = -0.142638971F + z * (0.107430997F - z * 0.0644983522F);
        return t + t * z * (-0.333333318F + z * (0.199995388F + z * high));
    } else {
        const auto low = cubic(z, -0.3333333333333333, 0.199999999999998, -0.14285714285659326,
                               0.11111111105106705);
        const auto middle = cubic(z, -0.09090908751076636, 0.0769229630497447, -0.06666423628069258,
                                  0.058789145444006215);
        const auto high = cubic(z, -0.052303478730160745, 0.04551108126325172,
                                -0.034558092551413795, 0.01627194475162406);
        const auto z4 = z * z * (z * z);
        return t + t * z * (low + z4 * (middle + z4 * high));
    }
}

/// It measures the angle from the nearest axis or diagonal.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_atan2(const Simd<T, N>& y, const Simd<T, N>& x) {
    const auto is_steep = simd_abs(y) > simd_abs(x);
    // Scaled, so that their sum cannot overflow and denormals compare well.
    const auto larger = simd_abs(select(is_steep, y, x));
    constexpr T step = is_float<T> ? T(0x1p30) : T(0x1p60);
    const auto scale = select(larger > step * step, Simd<T, N>(1 / step), step);
    const auto less = simd_abs(select(is_steep, x, y)) * scale;
    const auto more = larger * scale;
    const auto is_diagonal = T(2.414213562373095) * less > more;
    const auto ratio =
        select(is_diagonal, less - more, less) / select(is_diagonal, less + more, more);
    const auto angle = small_atan(select(less == more, 0, ratio));
    const auto eighths = convert<T>(is_diagonal || less == T(INFINITY));
    // Mirrored in the diagonal if it is steep, and in the y axis if x is negative.
    const auto side = signed_by(1, x);
    const auto way = select(is_steep, -side, side);
    const auto axis = select(is_steep, 2, 2 - 2 * side);
    return signed_by(simd_abs(turned(way * angle, axis + way * eighths)), y);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_atan(const Simd<T, N>& x) {
    return simd_atan2(x, Simd<T, N>(1));
}

} // namespace freshet::cpu::FRESHET_COPY
