// Functions of doubles for SIMD lanes, written as those of floats in lane_math.h are, and as exact.
#pragma once

#include "freshet/lane_math.h"

namespace freshet::cpu {

FRESHET_INLINE double simd_pick_double(bool test, double if_true, double if_false) {
    const ulong mask = 0U - (ulong)test;
    return as_double(as_ulong(if_false) ^ ((as_ulong(if_true) ^ as_ulong(if_false)) & mask));
}

FRESHET_INLINE double simd_limit_double(double x, double most) {
    return fabs(x) > most ? copysign(most, x) : x;
}

// Long polynomials are made of these, which do not wait for each other.
FRESHET_INLINE double simd_cubic(double x, double c0, double c1, double c2, double c3) {
    return c0 + x * c1 + x * x * (c2 + x * c3);
}

// For a whole n of up to 2000 either way. It takes two steps, since 2^n itself may be out of range.
FRESHET_INLINE double simd_scaled(double x, double n) {
    const ulong both = as_ulong(n + (0x1p52 + 2046.0));
    const ulong lower = both / 2 << 52;
    return x * as_double(lower) * as_double((both << 52) - lower);
}

// What e^r exceeds 1 + r by, within half of log 2 from 0.
FRESHET_INLINE double simd_exp_curve(double r) {
    const double low = simd_cubic(r, 0.16666666666666666, 0.04166666666666668, 8.333333333333333e-3,
                                  1.3888888888879004e-3);
    const double middle = simd_cubic(r, 1.9841269841263252e-4, 2.480158733663095e-5,
                                     2.7557319247344507e-6, 2.755726307730941e-7);
    const double high =
        2.5052070959803662e-8 + r * (2.091821231913398e-9 + r * 1.6086677666787362e-10);
    const double z = r * r;
    return z * (0.5 + r * (low + z * z * (middle + z * z * high)));
}

// What e^x / 2^n exceeds 1 by, for the n that brings it nearest.
FRESHET_INLINE double simd_exp_excess_double(double x, double n) {
    const double r = x - n * 0x1.62e42fefa4p-1 + n * 1.7239444525614835e-13;
    return r + simd_exp_curve(r);
}

// It adds back what rounding takes from r and from 1 + r, so the result is usually the nearest.
FRESHET_INLINE double simd_exp_double(double x) {
    const double near = simd_limit_double(x, 750.0);
    const double n = FRESHET_RINT(near * 1.4426950408889634);
    const double head = near - n * 0x1.62e42fefa4p-1;
    const double tail = n * 1.7239444525614835e-13;
    const double line = 1.0 + head;
    return simd_scaled(line + (1.0 - line + head + tail + simd_exp_curve(head + tail)), n);
}

FRESHET_INLINE double simd_exp2_double(double x) {
    const double near = simd_limit_double(x, 1100.0);
    const double n = FRESHET_RINT(near);
    const double r = (near - n) * 0.6931471805599453;
    return simd_scaled(1.0 + (r + simd_exp_curve(r)), n);
}

FRESHET_INLINE double simd_sinh_double(double x) {
    const double size = fabs(simd_limit_double(x, 750.0));
    const double n = FRESHET_RINT(size * 1.4426950408889634);
    const double early = simd_pick_double(n > 64.0, 64.0, n);
    const double scale = simd_two_to_double(early);
    const double e = scale * simd_exp_excess_double(size, n) + (scale - 1.0);
    return copysign((e + e / (e + 1.0)) * simd_two_to_double(n - early - 1.0), x);
}

FRESHET_INLINE double simd_cosh_double(double x) {
    const double size = fabs(simd_limit_double(x, 750.0));
    const double n = FRESHET_RINT(size * 1.4426950408889634);
    const double early = simd_pick_double(n > 64.0, 64.0, n);
    const double e = (1.0 + simd_exp_excess_double(size, n)) * simd_two_to_double(early);
    return (e + 1.0 / e) * simd_two_to_double(n - early - 1.0);
}

FRESHET_INLINE double simd_tanh_double(double x) {
    const double twice = 2.0 * fabs(simd_limit_double(x, 20.0));
    const double n = FRESHET_RINT(twice * 1.4426950408889634);
    const double scale = simd_two_to_double(n);
    const double e = scale * simd_exp_excess_double(twice, n) + (scale - 1.0);
    return copysign(e / (e + 2.0), x);
}

// What a logarithm gives unless x is positive and finite.
FRESHET_INLINE double simd_log_edges_double(double x, double usual) {
    const double unusual =
        simd_pick_double(x == 0.0, -(double)INFINITY, simd_pick_double(x < 0.0, NAN, x));
    return simd_pick_double((int)(x > 0.0) & (int)(x < INFINITY), usual, unusual);
}

// The bits of a positive x, made normal, and moved so that its exponent steps at the root of 2.
FRESHET_INLINE ulong simd_moved_bits(double x) {
    const double normal = x * simd_pick_double(x < 0x1p-1022, 0x1p54, 1.0);
    return as_ulong(normal) + (0x3ff0000000000000U - 0x3fe6a09e667f3bcdU);
}

// The n for which x is 2^n (1 + f), with 1 + f within a factor of the root of 2 from 1.
FRESHET_INLINE double simd_octave(double x) {
    return as_double(simd_moved_bits(x) >> 52 | 0x4330000000000000U) -
           simd_pick_double(x < 0x1p-1022, 0x1p52 + 1077.0, 0x1p52 + 1023.0);
}

// The f for which x is 2^n (1 + f), with 1 + f within a factor of the root of 2 from 1.
FRESHET_INLINE double simd_within_octave(double x) {
    return as_double((simd_moved_bits(x) & 0xfffffffffffffU) + 0x3fe6a09e667f3bcdU) - 1.0;
}

// What log(1 + f) falls short of f by.
FRESHET_INLINE double simd_log_curve(double f) {
    const double s = f / (2.0 + f);
    const double z = s * s;
    const double low = simd_cubic(z, 0.6666666666666666, 0.40000000000000885, 0.28571428570799784,
                                  0.22222222392581045);
    const double high = simd_cubic(z, 0.18181795547521137, 0.15386244737621665, 0.13268638369266825,
                                   0.13088034850927555);
    return s * (f - z * (low + z * z * (z * z) * high));
}

FRESHET_INLINE double simd_log_double(double x) {
    const double n = simd_octave(x);
    const double f = simd_within_octave(x);
    const double small = n * 1.7239444525614835e-13 + simd_log_curve(f);
    return simd_log_edges_double(x, n * 0x1.62e42fefa4p-1 + (f - small));
}

FRESHET_INLINE double simd_log2_double(double x) {
    const double f = simd_within_octave(x);
    return simd_log_edges_double(x, simd_octave(x) + (f - simd_log_curve(f)) * 1.4426950408889634);
}

FRESHET_INLINE double simd_log10_double(double x) {
    const double n = simd_octave(x);
    const double f = simd_within_octave(x);
    const double small = (f - simd_log_curve(f)) * 0.4342944819032518 - n * 8.532344317057107e-14;
    return simd_log_edges_double(x, n * 0x1.34413509f8p-2 + small);
}

FRESHET_INLINE double simd_logb_double(double x) {
    const double size = fabs(x);
    const double below = simd_pick_double(simd_within_octave(size) < 0.0, 1.0, 0.0);
    return simd_log_edges_double(size, simd_octave(size) - below);
}

// One step towards 2^n. Going down, it leaves 53 places for the last, so that only that one rounds.
FRESHET_INLINE double simd_scale_step(double n) {
    return simd_pick_double(n > 1023.0, 1023.0, simd_pick_double(n < -1022.0, -969.0, 0.0));
}

FRESHET_INLINE double simd_ldexp_double(double x, int exponent) {
    const double n = simd_limit_double(exponent, 2200.0);
    const double first = simd_scale_step(n);
    const double second = simd_scale_step(n - first);
    return x * simd_two_to_double(first) * simd_two_to_double(second) *
           simd_two_to_double(n - first - second);
}

// An angle plus so many eighths of a turn. Four times the first part of pi / 4 is still exact.
FRESHET_INLINE double simd_turned_double(double angle, double eighths) {
    return eighths * 0x1.921fb54442d18p-1 + (angle + eighths * 3.061616997868383e-17);
}

// The arc sine of a size up to a half, and the arc cosine of a larger one.
FRESHET_INLINE double simd_nearer_arc_double(double size) {
    const bool is_large = size > 0.5;
    const double z = simd_pick_double(is_large, 0.5 - 0.5 * size, size * size);
    const double chord = simd_pick_double(is_large, 2.0 * sqrt(z), size);
    const double low = simd_cubic(z, 0.07499999999998433, 0.04464285714635543, 0.030381944138531247,
                                  0.02237217294214989);
    const double middle = simd_cubic(z, 0.017352392720869973, 0.013971212973552933,
                                     0.011479177415184906, 0.01032281435018578);
    const double high = simd_cubic(z, 0.005457506718640358, 0.01740087944269402,
                                   -0.014851887071247204, 0.028757851367421566);
    const double z4 = z * z * (z * z);
    return chord + chord * z * (0.16666666666666669 + z * (low + z4 * (middle + z4 * high)));
}

FRESHET_INLINE double simd_asin_double(double x) {
    const double arc = simd_nearer_arc_double(fabs(x));
    return copysign(simd_pick_double(fabs(x) > 0.5, simd_turned_double(-arc, 2.0), arc), x);
}

FRESHET_INLINE double simd_acos_double(double x) {
    const double arc = copysign(simd_nearer_arc_double(fabs(x)), x);
    const bool is_large = fabs(x) > 0.5;
    return simd_turned_double(simd_pick_double(is_large, arc, -arc),
                              simd_pick_double(is_large, 2.0 - copysign(2.0, x), 2.0));
}

// Of a tangent of at most tan(pi / 8).
FRESHET_INLINE double simd_small_atan(double t) {
    const double z = t * t;
    const double low = simd_cubic(z, -0.3333333333333333, 0.199999999999998, -0.14285714285659326,
                                  0.11111111105106705);
    const double middle = simd_cubic(z, -0.09090908751076636, 0.0769229630497447,
                                     -0.06666423628069258, 0.058789145444006215);
    const double high = simd_cubic(z, -0.052303478730160745, 0.04551108126325172,
                                   -0.034558092551413795, 0.01627194475162406);
    const double z4 = z * z * (z * z);
    return t + t * z * (low + z4 * (middle + z4 * high));
}

FRESHET_INLINE double simd_atan2_double(double y, double x) {
    const bool is_steep = fabs(y) > fabs(x);
    const double larger = fabs(simd_pick_double(is_steep, y, x));
    const double scale = simd_pick_double(larger > 0x1p500, 0x1p-60, 0x1p60);
    const double less = fabs(simd_pick_double(is_steep, x, y)) * scale;
    const double more = larger * scale;
    const bool is_diagonal = 2.414213562373095 * less > more;
    const double ratio = simd_pick_double(is_diagonal, less - more, less) /
                         simd_pick_double(is_diagonal, less + more, more);
    const double angle = simd_small_atan(simd_pick_double(less == more, 0.0, ratio));
    const double eighths = simd_pick_double((int)is_diagonal | (int)(less == INFINITY), 1.0, 0.0);
    const double side = copysign(1.0, x);
    const double way = simd_pick_double(is_steep, -side, side);
    const double axis = simd_pick_double(is_steep, 2.0, 2.0 - 2.0 * side);
    return copysign(simd_turned_double(way * angle, axis + way * eighths), y);
}

FRESHET_INLINE double simd_atan_double(double x) { return simd_atan2_double(x, 1.0); }

} // namespace freshet::cpu
