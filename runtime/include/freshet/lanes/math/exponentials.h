// Brook's library functions, with no tables. Each is within 3 ulp, and right for NaN, infinities
// and denormals. A lane's result never depends on its neighbours.

namespace freshet::cpu::FRESHET_COPY {

template <typename T>
constexpr bool is_float = sizeof(T) == 4;

template <typename T>
using Bits = std::make_unsigned_t<Signed<T>>;

template <typename T>
constexpr int fraction_bits = is_float<T> ? 23 : 52;
template <typename T>
constexpr T exponent_bias = is_float<T> ? 127 : 1023;
/// Adding it to a whole number leaves that in the lowest bits.
template <typename T>
constexpr T whole_shift = is_float<T> ? T(0x1.8p23) : T(0x1.8p52);
template <typename T>
constexpr T log2_of_e = T(1.4426950408889634);
// The first part's products with an exponent are exact.
template <typename T>
constexpr T log_2_head = is_float<T> ? T(0x1.62e4p-1) : T(0x1.62e42fefa4p-1);
template <typename T>
constexpr T log_2_tail = is_float<T> ? T(1.42860682e-6) : T(-1.7239444525614835e-13);

/// NaN stays NaN.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> limited(const Simd<T, N>& x, Same<T> most) {
    return simd_min(Simd<T, N>(most), simd_max(Simd<T, N>(-most), x));
}

/// Long polynomials are made of these, which do not wait for each other.
template <int N>
FRESHET_INLINE Simd<double, N> cubic(const Simd<double, N>& x, double c0, double c1, double c2,
                                     double c3) {
    return c0 + x * c1 + x * x * (c2 + x * c3);
}

/// For a whole n whose power is a normal number.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> two_to(const Simd<T, N>& n) {
    return bits_as<T>(bits_as<Bits<T>>(n + (whole_shift<T> + exponent_bias<T>))
                      << fraction_bits<T>);
}

/// x 2^n, for a whole n. It takes two steps, since 2^n itself may be out of range.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> scaled(const Simd<T, N>& x, const Simd<T, N>& n) {
    const auto both = bits_as<Bits<T>>(n + (whole_shift<T> + 2 * exponent_bias<T>));
    const auto lower = both >> 1 << fraction_bits<T>;
    return x * bits_as<T>(lower) * bits_as<T>((both << fraction_bits<T>)-lower);
}

/// What e^r exceeds 1 + r by, within half of log 2 from 0.
template <int N>
FRESHET_INLINE Simd<float, N> exp_curve(const Simd<float, N>& r) {
    const auto high = 0.0416665542F + r * (0.00836323288F + r * 0.00139262508F);
    return r * r * (0.5F + r * (0.166665767F + r * high));
}

template <int N>
FRESHET_INLINE Simd<double, N> exp_curve(const Simd<double, N>& r) {
    const auto low = cubic(r, 0.16666666666666666, 0.04166666666666668, 8.333333333333333e-3,
                           1.3888888888879004e-3);
    const auto middle = cubic(r, 1.9841269841263252e-4, 2.480158733663095e-5, 2.7557319247344507e-6,
                              2.755726307730941e-7);
    const auto high =
        2.5052070959803662e-8 + r * (2.091821231913398e-9 + r * 1.6086677666787362e-10);
    const auto z = r * r;
    return z * (0.5 + r * (low + z * z * (middle + z * z * high)));
}

/// What e^x / 2^n exceeds 1 by, for the n that brings it nearest.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> exp_excess(const Simd<T, N>& x, const Simd<T, N>& n) {
    const auto r = x - n * log_2_head<T> - n * log_2_tail<T>;
    return r + exp_curve(r);
}

/// It adds back what rounding takes from the sum and from 1 + that, so it is usually the nearest.
template <int N>
FRESHET_INLINE Simd<double, N> exp_of_sum(const Simd<double, N>& head,
                                          const Simd<double, N>& tail) {
    const auto line = 1 + head;
    return line + (1 - line + head + tail + exp_curve(head + tail));
}

/// Past this, e^x is out of range either way.
template <typename T>
constexpr T largest_power = is_float<T> ? 128 : 750;

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_exp(const Simd<T, N>& x) {
    const auto near = limited(x, largest_power<T>);
    const auto n = simd_rint(near * log2_of_e<T>);
    if constexpr (is_float<T>) {
        return scaled(1 + exp_excess(near, n), n);
    } else {
        return scaled(exp_of_sum(near - n * log_2_head<T>, n * -log_2_tail<T>), n);
    }
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_exp2(const Simd<T, N>& x) {
    const auto near = limited(x, is_float<T> ? 200 : 1100);
    const auto n = simd_rint(near);
    const auto r = (near - n) * T(0.6931471805599453);
    return scaled(1 + (r + exp_curve(r)), n);
}

/// It works from e^x - 1, which keeps its digits near 0. Past 2^64, only the scale matters.
template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_sinh(const Simd<T, N>& x) {
    const auto size = simd_abs(limited(x, largest_power<T>));
    const auto n = simd_rint(size * log2_of_e<T>);
    const auto early = simd_min(Simd<T, N>(64), n);
    const auto scale = two_to(early);
    const auto e = scale * exp_excess(size, n) + (scale - 1);
    return signed_by((e + e / (e + 1)) * two_to(n - early - 1), x);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_cosh(const Simd<T, N>& x) {
    const auto size = simd_abs(limited(x, largest_power<T>));
    const auto n = simd_rint(size * log2_of_e<T>);
    const auto early = simd_min(Simd<T, N>(64), n);
    const auto e = (1 + exp_excess(size, n)) * two_to(early);
    return (e + 1 / e) * two_to(n - early - 1);
}

template <typename T, int N>
FRESHET_INLINE Simd<T, N> simd_tanh(const Simd<T, N>& x) {
    const auto twice = 2 * simd_min(Simd<T, N>(is_float<T> ? 10 : 20), simd_abs(x));
    const auto n = simd_rint(twice * log2_of_e<T>);
    const auto scale = two_to(n);
    const auto e = scale * exp_excess(twice, n) + (scale - 1);
    return signed_by(e / (e + 2), x);
}

template <int N>
FRESHET_INLINE Simd<float, N> simd_ldexp(const Simd<float, N>& x, const Simd<int, N>& exponent) {
    return convert<float>(convert<double>(x) * two_to(limited(convert<double>(exponent), 400)));
}

/// One step towards 2^n. Going down, it leaves 53 places for the last, so that only that one
/// rounds.
template <int N>
FRESHET_INLINE Simd<double, N> scale_step(const Simd<double, N>& n) {
    return select(n > 1023, 1023, select(n < -1022, Simd<double, N>(-969), 0));
}

template <int N>
FRESHET_INLINE Simd<double, N> simd_ldexp(const Simd<double, N>& x, const Simd<int, N>& exponent) {
    const auto n = limited(convert<double>(exponent), 2200);
    const auto first = scale_step(n);
    const auto second = scale_step(n - first);
    return x * two_to(first) * two_to(second) * two_to(n - first - second);
}

} // namespace freshet::cpu::FRESHET_COPY
