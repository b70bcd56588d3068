// Support for generated CPU kernels, in each instruction set that they are compiled for. Define
// FRESHET_PORTABLE to use standard C++ alone.
#pragma once

// Floats compute exactly what is written, unless the kernel file sees to its own rules.
#if defined(FRESHET_OWN_FLOAT_RULES)
#elif defined(__FAST_MATH__)
#error "translate with --fast-math to compile with -ffast-math"
#elif defined(__clang__)
#pragma clang fp contract(off)
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#include "freshet/cpu_entry.h"

#include <cmath>
#include <cstring>
#include <type_traits>
#ifndef FRESHET_REGISTERS
#include <atomic>
#endif

// Both stand before a loop whose iterations are independent, but which Freshet has left scalar.
// OpenMP would keep a loop's own structs in memory.
#if defined(FRESHET_PORTABLE) || defined(__clang__) || !defined(__GNUC__)
#define FRESHET_SIMD_STRUCTS
#else
#define FRESHET_SIMD_STRUCTS _Pragma("GCC ivdep")
#endif
#if defined(_OPENMP) && defined(__GNUC__) && !defined(__clang__) && !defined(FRESHET_PORTABLE)
#define FRESHET_SIMD _Pragma("omp simd")
#else
#define FRESHET_SIMD FRESHET_SIMD_STRUCTS
#endif

#if !defined(FRESHET_REGISTERS) || !defined(__SSE2__)
#define FRESHET_X86 0
#elif defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__) &&                   \
    defined(__AVX512VBMI__)
#define FRESHET_X86 5
#elif defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
#define FRESHET_X86 4
#elif defined(__AVX2__) && defined(__FMA__)
#define FRESHET_X86 3
#elif defined(__SSE4_1__)
#define FRESHET_X86 2
#else
#define FRESHET_X86 1
#endif
#define FRESHET_COPY freshet_plain
#include "freshet/lanes/all.h"

#ifdef FRESHET_WIDER_COPIES
FRESHET_BEGIN_AVX2
#define FRESHET_X86 3
#define FRESHET_COPY freshet_avx2
#include "freshet/lanes/all.h"
FRESHET_END_COPY

FRESHET_BEGIN_AVX512
#define FRESHET_X86 5
#define FRESHET_COPY freshet_avx512
#include "freshet/lanes/all.h"
FRESHET_END_COPY
#endif

namespace freshet::cpu {

/// Gives what was there before.
template <typename T>
T atomic_add(T* place, std::common_type_t<T> value) {
#ifdef FRESHET_REGISTERS
    return __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
#else
    return reinterpret_cast<std::atomic<T>*>(place)->fetch_add(value);
#endif
}

template <typename T>
T atomic_read(T* place) {
#ifdef FRESHET_REGISTERS
    T value;
    __atomic_load(place, &value, __ATOMIC_RELAXED);
    return value;
#else
    return reinterpret_cast<std::atomic<T>*>(place)->load();
#endif
}

/// Stores `wanted` if the place still has the bits of `seen`. Otherwise `seen` gets what it has.
template <typename T>
bool atomic_replace(T* place, T* seen, std::common_type_t<T> wanted) {
#ifdef FRESHET_REGISTERS
    return __atomic_compare_exchange(place, seen, &wanted, true, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
#else
    return reinterpret_cast<std::atomic<T>*>(place)->compare_exchange_weak(*seen, wanted);
#endif
}

/// Keeps a product out of an instruction that would multiply and add without rounding between.
/// g++ 12.1 and 12.2 use one for a subtraction beside an addition, whatever their options say.
template <typename T>
FRESHET_INLINE T rounded(T product) {
#if !defined(__clang__) && defined(__GNUC__) && __GNUC__ == 12 && __GNUC_MINOR__ < 3
    return __builtin_assoc_barrier(product);
#else
    return product;
#endif
}

} // namespace freshet::cpu
