// The widest float vector of the machine that compiles this.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace benchmark {

#if defined(__AVX512F__)
constexpr std::size_t lanes = 16;
#elif defined(__AVX__)
constexpr std::size_t lanes = 8;
#else
constexpr std::size_t lanes = 4;
#endif

using Vector = float __attribute__((vector_size(lanes * sizeof(float))));
using Mask = int __attribute__((vector_size(sizeof(Vector))));

inline Vector load(const float* from) {
    Vector value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

inline void store(float* to, Vector value) { std::memcpy(to, &value, sizeof value); }

/// Saves reading the cache line that is about to be overwritten. `to` must be aligned.
inline void store_past_cache(float* to, Vector value) {
#if defined(__AVX512F__)
    _mm512_stream_ps(to, value);
#elif defined(__AVX__)
    _mm256_stream_ps(to, value);
#elif defined(__SSE2__)
    _mm_stream_ps(to, value);
#else
    store(to, value);
#endif
}

/// Each thread calls this after its last store_past_cache.
inline void finish_stores() {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

inline double sum_of_lanes(Vector value) {
    double total = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) total += value[lane];
    return total;
}

/// Faster, and less exact.
inline float folded(Vector value) {
#if defined(__AVX512F__)
    value +=
        __builtin_shufflevector(value, value, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
#endif
#if defined(__AVX__)
    const auto four = __builtin_shufflevector(value, value, 0, 1, 2, 3) +
                      __builtin_shufflevector(value, value, 4, 5, 6, 7);
#else
    const Vector four = value;
#endif
    return (four[0] + four[2]) + (four[1] + four[3]);
}

inline Vector lane_numbers() {
    Vector numbers{};
    for (std::size_t lane = 0; lane < lanes; ++lane) numbers[lane] = static_cast<float>(lane);
    return numbers;
}

inline Vector larger(Vector a, Vector b) { return a > b ? a : b; }
inline Vector magnitude(Vector value) { return Vector(Mask(value) & 0x7fffffff); }

inline Vector root(Vector value) {
#if defined(__AVX512F__)
    return _mm512_maskz_sqrt_ps(0xffff, value);
#elif defined(__AVX__)
    return _mm256_sqrt_ps(value);
#else
    for (std::size_t lane = 0; lane < lanes; ++lane) value[lane] = std::sqrt(value[lane]);
    return value;
#endif
}

/// The CPU's estimate, and one step of Newton's method.
inline Vector inverse_root(Vector value) {
#if defined(__AVX512F__)
    const Vector estimate = _mm512_maskz_rsqrt14_ps(0xffff, value);
#elif defined(__AVX__)
    const Vector estimate = _mm256_rsqrt_ps(value);
#else
    const Vector estimate = 1 / root(value);
#endif
    return estimate * (1.5F - 0.5F * value * estimate * estimate);
}

/// Adds 1 to the counts of the lanes that are within the limit. Gives 0 if none is.
inline unsigned count_if_at_most(Vector& counts, Vector values, float limit) {
#if defined(__AVX512F__)
    const __mmask16 within = _mm512_cmple_ps_mask(values, Vector{} + limit);
    counts = _mm512_mask_add_ps(counts, within, counts, Vector{} + 1);
    return within;
#else
    const Mask within = values <= limit;
    counts += Vector(within & Mask(Vector{} + 1));
#if defined(__AVX__)
    return _mm256_movemask_ps(Vector(within));
#else
    return within[0] | within[1] | within[2] | within[3];
#endif
#endif
}

} // namespace benchmark
