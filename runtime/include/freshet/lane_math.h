// Functions of floats with no branch or table, which compilers can therefore put in SIMD lanes.
// Each is within 3 ulp, and right for NaN, infinities and denormals.
//
// The translator copies what a file needs into OpenCL C, so those paragraphs are in both languages.
#pragma once

#include "freshet/cpu_lanes.h"

#include <cmath>
#include <cstdint>

// An OpenCL driver's own rint is slow, so the translator defines these otherwise.
#define FRESHET_RINT std::rint
#define FRESHET_RINTF std::rint

namespace freshet::cpu {

using std::copysign;
using std::fabs;
using std::sqrt;
using uint = std::uint32_t;
using ulong = std::uint64_t;

FRESHET_INLINE uint as_uint(float x) { return bits_of<uint>(x); }
FRESHET_INLINE ulong as_ulong(double x) { return bits_of<ulong>(x); }
FRESHET_INLINE float as_float(uint bits) { return bits_of<float>(bits); }
FRESHET_INLINE double as_double(ulong bits) { return bits_of<double>(bits); }

// Compilers would make a branch of ?: and then copy what follows it.
FRESHET_INLINE float simd_pick(bool test, float if_true, float if_false) {
    const uint mask = 0U - (uint)test;
    return as_float(as_uint(if_false) ^ ((as_uint(if_true) ^ as_uint(if_false)) & mask));
}

FRESHET_INLINE float simd_limit(float x, float most) {
    return fabs(x) > most ? copysign(most, x) : x;
}

// For a whole n from -126 to 127. The sum leaves n in the lowest bits.
FRESHET_INLINE float simd_two_to(float n) {
    return as_float(as_uint(n + (0x1.8p23F + 127.0F)) << 23);
}

// What e^x / 2^n exceeds 1 by, for the n that brings it nearest.
FRESHET_INLINE float simd_exp_excess(float x, float n) {
    const float r = x - n * 0x1.62e4p-1F - n * 1.42860682e-6F;
    const float high = 0.0416665542F + r * (0.00836323288F + r * 0.00139262508F);
    return r + r * r * (0.5F + r * (0.166665767F + r * high));
}

FRESHET_INLINE float simd_exp(float x) {
    const float near = simd_limit(x, 128.0F);
    const float n = FRESHET_RINTF(near * 1.44269504F);
    // In two steps, since 2^n itself may be out of range. The sum leaves n in the lowest bits.
    const uint both = as_uint(n + (0x1.8p23F + 254.0F));
    const uint lower = both / 2 << 23;
    return (1.0F + simd_exp_excess(near, n)) * as_float(lower) * as_float((both << 23) - lower);
}

// It works from e^x - 1, which keeps its digits near 0. Past 2^64, only the scale matters.
FRESHET_INLINE float simd_sinh(float x) {
    const float size = fabs(simd_limit(x, 128.0F));
    const float n = FRESHET_RINTF(size * 1.44269504F);
    const float early = simd_pick(n > 64.0F, 64.0F, n);
    const float scale = simd_two_to(early);
    const float e = scale * simd_exp_excess(size, n) + (scale - 1.0F);
    return copysign((e + e / (e + 1.0F)) * simd_two_to(n - early - 1.0F), x);
}

FRESHET_INLINE float simd_cosh(float x) {
    const float size = fabs(simd_limit(x, 128.0F));
    const float n = FRESHET_RINTF(size * 1.44269504F);
    const float early = simd_pick(n > 64.0F, 64.0F, n);
    const float e = (1.0F + simd_exp_excess(size, n)) * simd_two_to(early);
    return (e + 1.0F / e) * simd_two_to(n - early - 1.0F);
}

FRESHET_INLINE float simd_tanh(float x) {
    const float twice = 2.0F * fabs(simd_limit(x, 10.0F));
    const float n = FRESHET_RINTF(twice * 1.44269504F);
    const float scale = simd_two_to(n);
    const float e = scale * simd_exp_excess(twice, n) + (scale - 1.0F);
    return copysign(e / (e + 2.0F), x);
}

// What a logarithm gives unless x is positive and finite.
FRESHET_INLINE float simd_log_edges(float x, float usual) {
    const float unusual = simd_pick(x == 0.0F, -INFINITY, simd_pick(x < 0.0F, NAN, x));
    return simd_pick(as_uint(x) - 1U < 0x7f7fffffU, usual, unusual);
}

FRESHET_INLINE float simd_log(float x) {
    const bool is_denormal = x < 0x1p-126F;
    const uint bits = as_uint(x * simd_pick(is_denormal, 0x1p24F, 1.0F));
    // x is 2^n (1 + f), with 1 + f within a factor of the root of 2 from 1.
    const uint moved = bits + (0x3f800000U - 0x3f3504f3U);
    const float n = (float)(int)(moved >> 23) - simd_pick(is_denormal, 151.0F, 127.0F);
    const float f = as_float((moved & 0x7fffffU) + 0x3f3504f3U) - 1.0F;
    const float s = f / (2.0F + f);
    const float z = s * s;
    const float rest = z * (0.666666851F + z * (0.399887577F + z * 0.295809859F));
    return simd_log_edges(x, n * 0x1.62e4p-1F + (f + (n * 1.42860682e-6F - s * (f - rest))));
}

// Of a positive float. It is exact enough for a power to be worked out from.
FRESHET_INLINE double simd_wide_log2(float x) {
    const ulong moved = as_ulong((double)x) + (0x3ff0000000000000U - 0x3fe6a09e667f3bcdU);
    const double n = as_double(moved >> 52 | 0x4330000000000000U) - (0x1p52 + 1023.0);
    const double m = as_double((moved & 0xfffffffffffffU) + 0x3fe6a09e667f3bcdU);
    const double s = (m - 1.0) / (m + 1.0);
    const double z = s * s;
    const double high = 0.577083583007009 + z * (0.411672687343769 + z * 0.340732993242456);
    return n + s * (2.88539008179005 + z * (0.961796673368231 + z * high));
}

// For a whole n from -1022 to 1023. The sum leaves n in the lowest bits.
FRESHET_INLINE double simd_two_to_double(double n) {
    return as_double(as_ulong(n + (0x1p52 + 1023.0)) << 52);
}

// For a magnitude of at most 1000.
FRESHET_INLINE float simd_wide_exp2(double x) {
    const double n = FRESHET_RINT(x);
    const double r = x - n;
    const double top = 0.00133335023861628 + r * (0.000154614446985691 + r * 1.52973237607011e-5);
    const double high = 0.0555041088390962 + r * (0.00961805667852464 + r * top);
    const double series = 1.0 + r * (0.693147180559945 + r * (0.240226509222888 + r * high));
    return (float)(series * simd_two_to_double(n));
}

FRESHET_INLINE float simd_log2(float x) { return simd_log_edges(x, (float)simd_wide_log2(x)); }

FRESHET_INLINE float simd_log10(float x) {
    return simd_log_edges(x, (float)(simd_wide_log2(x) * 0.3010299956639812));
}

FRESHET_INLINE float simd_logb(float x) {
    const float size = fabs(x);
    const bool is_denormal = size < 0x1p-126F;
    const uint bits = as_uint(size * simd_pick(is_denormal, 0x1p24F, 1.0F));
    return simd_log_edges(size, (float)(int)(bits >> 23) - simd_pick(is_denormal, 151.0F, 127.0F));
}

FRESHET_INLINE float simd_ldexp(float x, int exponent) {
    return (float)(x * simd_two_to_double(simd_limit((float)exponent, 400.0F)));
}

FRESHET_INLINE float simd_exp2(float x) { return simd_wide_exp2(simd_limit(x, 200.0F)); }

FRESHET_INLINE float simd_pow(float x, float y) {
    const float size = fabs(x);
    // The largest exponents are limited, which keeps the product finite.
    const double product = simd_wide_log2(size) * simd_limit(y, 0x1p40F);
    const bool is_usual =
        (int)(as_uint(size) - 1U < 0x7f7fffffU) & (int)(fabs((float)product) < 200.0F);
    const float extreme = simd_pick((size > 1.0F) == (y > 0.0F), INFINITY, 0.0F);
    const float power = simd_pick(is_usual, simd_wide_exp2(product), extreme);
    const bool is_whole = FRESHET_RINTF(y) == y;
    const bool is_odd = (int)is_whole & (int)(FRESHET_RINTF(0.5F * y) != 0.5F * y);
    const float result = as_float(as_uint(power) | (as_uint(x) & (uint)is_odd << 31));
    const bool has_no_root = (int)(x < 0.0F) & (int)(x > -INFINITY) & (int)!is_whole;
    const bool is_nan = (int)has_no_root | (int)(x != x) | (int)(y != y);
    return simd_pick((int)(x == 1.0F) | (int)(y == 0.0F), 1.0F, simd_pick(is_nan, NAN, result));
}

FRESHET_INLINE double simd_fraction(double x) { return x - FRESHET_RINT(x); }

// The sine of x and a part of a turn. 1 / (2 pi) comes in pieces whose products with x are exact.
FRESHET_INLINE float simd_turned_sine(double x, double turn) {
    const double a = simd_fraction(x * 0x145f306dp-31);
    const double b = simd_fraction(x * 0x19391054p-60);
    const double c = simd_fraction(x * 0x14fe13abp-89);
    const double d = simd_fraction(x * 0x1d1f534dp-118);
    const double e = simd_fraction(x * 0x1b81b6c5p-147);
    const double halves = FRESHET_RINT(2.0 * (turn + a + b + c + d + e));
    const double t = turn - 0.5 * halves + a + b + c + d + e + x * 0x5664f10.e4107f9p-176;
    const double z = t * t;
    const double high = -76.7042798760426 + z * (42.0097793031539 - z * 14.3939662954559);
    const double sine =
        t * (6.28318530707226 + z * (-41.341702116744 + z * (81.6052261740297 + z * high)));
    return (float)as_double(as_ulong(sine) ^ as_ulong(halves + 0x1.8p52) << 63);
}

FRESHET_INLINE float simd_sin(float x) {
    return as_float(as_uint(simd_turned_sine(fabs(x), 0.0)) ^ (as_uint(x) & 0x80000000U));
}

FRESHET_INLINE float simd_cos(float x) { return simd_turned_sine(x, 0.25); }

FRESHET_INLINE float simd_tan(float x) { return simd_sin(x) / simd_cos(fabs(x)); }

// An angle plus so many eighths of a turn. Four times the first part of pi / 4 is still exact.
FRESHET_INLINE float simd_turned(float angle, float eighths) {
    return eighths * 0x1.921fb8p-1F + (angle - eighths * 8.14603398e-8F);
}

// The arc sine of a size up to a half, and the arc cosine of a larger one.
FRESHET_INLINE float simd_nearer_arc(float size) {
    const bool is_large = size > 0.5F;
    const float z = simd_pick(is_large, 0.5F - 0.5F * size, size * size);
    const float chord = simd_pick(is_large, 2.0F * sqrt(z), size);
    const float high = 0.0450013801F + z * (0.0265545422F + z * 0.0380850236F);
    return chord + chord * z * (0.166666724F + z * (0.0749885507F + z * high));
}

FRESHET_INLINE float simd_asin(float x) {
    const float arc = simd_nearer_arc(fabs(x));
    return copysign(simd_pick(fabs(x) > 0.5F, simd_turned(-arc, 2.0F), arc), x);
}

FRESHET_INLINE float simd_acos(float x) {
    const float arc = copysign(simd_nearer_arc(fabs(x)), x);
    const bool is_large = fabs(x) > 0.5F;
    return simd_turned(simd_pick(is_large, arc, -arc),
                       simd_pick(is_large, 2.0F - copysign(2.0F, x), 2.0F));
}

// It measures the angle from the nearest axis or diagonal.
FRESHET_INLINE float simd_atan2(float y, float x) {
    const bool is_steep = fabs(y) > fabs(x);
    // Scaled, so that their sum cannot overflow and denormals compare well.
    const float larger = fabs(simd_pick(is_steep, y, x));
    const float scale = simd_pick(larger > 0x1p60F, 0x1p-30F, 0x1p30F);
    const float less = fabs(simd_pick(is_steep, x, y)) * scale;
    const float more = larger * scale;
    const bool is_diagonal = 2.41421356F * less > more;
    const float ratio =
        simd_pick(is_diagonal, less - more, less) / simd_pick(is_diagonal, less + more, more);
    const float t = simd_pick(less == more, 0.0F, ratio);
    const float z = t * t;
    const float high = -0.142638971F + z * (0.107430997F - z * 0.0644983522F);
    const float angle = t + t * z * (-0.333333318F + z * (0.199995388F + z * high));
    const float eighths = simd_pick((int)is_diagonal | (int)(less == INFINITY), 1.0F, 0.0F);
    // Mirrored in the diagonal if it is steep, and in the y axis if x is negative.
    const float side = copysign(1.0F, x);
    const float way = simd_pick(is_steep, -side, side);
    const float axis = simd_pick(is_steep, 2.0F, 2.0F - 2.0F * side);
    return copysign(simd_turned(way * angle, axis + way * eighths), y);
}

FRESHET_INLINE float simd_atan(float x) { return simd_atan2(x, 1.0F); }

// Of whole numbers, with either sign. It is exact up to 2^52.
FRESHET_INLINE double simd_residue(double value, double modulus, double inverse) {
    return value - modulus * FRESHET_RINT(value * inverse);
}

// In units of y's last place, x is a whole number times 2^gap. Squaring finds that power's residue.
FRESHET_INLINE float simd_fmod(float x, float y) {
    const int x_place = (int)(as_uint(x) >> 23 & 255U);
    const int y_place = (int)(as_uint(y) >> 23 & 255U);
    const int unit = y_place > 1 ? y_place : 1; // denormals have the places of the least normals
    const int sixths = (x_place > unit ? x_place - unit : 0) / 6;
    const double modulus = fabs(y) * simd_two_to_double(150 - unit);
    const double inverse = 1.0 / modulus;
    const double root = simd_residue(simd_two_to_double(sixths), modulus, inverse);
    const double square = simd_residue(root * root, modulus, inverse);
    const double cube = simd_residue(square * root, modulus, inverse);
    const double power = simd_residue(cube * cube, modulus, inverse);
    const double whole = fabs(x) * simd_two_to_double(150 - unit - 6 * sixths);
    const double residue = simd_residue(whole * power, modulus, inverse);
    const float rest = (float)(residue * simd_two_to_double(unit - 150));
    const float size = simd_pick(rest < 0.0F, rest + fabs(y), rest);
    return simd_pick(fabs(x) < fabs(y), x, copysign(size, x));
}

} // namespace freshet::cpu
