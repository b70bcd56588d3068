// Support for generated CPU kernels. Define FRESHET_PORTABLE to use standard C++ alone.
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
#include "freshet/cpu_lanes.h"
#include "freshet/lane_math_double.h"
#include "freshet/library/cpu.h"
#include "freshet/vector.h"

#include <cmath>
#include <cstring>
#include <type_traits>
#ifndef FRESHET_REGISTERS
#include <atomic>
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
