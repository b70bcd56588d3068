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

#include "freshet/cpu_lanes.h"
#include "freshet/entry.h"
#include "freshet/lane_math_double.h"
#include "freshet/library/cpu.h"
#include "freshet/vector.h"

#include <cmath>
#include <cstring>
#include <utility>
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

template <typename... Parameters, std::size_t... Positions>
void call(void (*kernel)(Index, Parameters...), Index task, void* const* arguments,
          std::index_sequence<Positions...> /*positions*/) {
    kernel(task, unpack<Parameters>(arguments[Positions])...);
}

template <typename... Parameters>
constexpr auto positions_of(void (* /*kernel*/)(Index, Parameters...)) {
    return std::index_sequence_for<Parameters...>();
}

/// Adapts a kernel to CpuEntry::run.
template <auto Kernel>
void run(Index task, void* const* arguments) {
    call(Kernel, task, arguments, positions_of(Kernel));
}

} // namespace freshet::cpu

#define FRESHET_CPU_ENTRY(name) {#name, freshet::cpu::run<name>}
