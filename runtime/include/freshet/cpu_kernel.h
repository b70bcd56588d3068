// Support for generated CPU kernels. Define FRESHET_PORTABLE to use standard C++ alone.
#pragma once

#include "freshet/entry.h"
#include "freshet/vector.h"

#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#if defined(__GNUC__) && !defined(FRESHET_PORTABLE)
#define FRESHET_INLINE inline __attribute__((always_inline))
#else
#define FRESHET_INLINE inline
#endif

// Stands before a loop whose iterations are independent.
#if defined(FRESHET_PORTABLE) || defined(__clang__) || !defined(__GNUC__)
#define FRESHET_SIMD
#elif defined(_OPENMP)
#define FRESHET_SIMD _Pragma("omp simd")
#else
#define FRESHET_SIMD _Pragma("GCC ivdep")
#endif

#if defined(__GNUC__) && defined(__SSE2__) && !defined(FRESHET_PORTABLE)
#define FRESHET_STREAMING_STORES
#endif

#if !defined(FRESHET_PORTABLE) && (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 12))
#define FRESHET_SHUFFLES
#endif

namespace freshet::cpu {

#ifdef FRESHET_STREAMING_STORES
// Compiler built-ins, because <immintrin.h> takes longer to compile than most kernel files.
#if defined(__AVX__)
using Register = float __attribute__((vector_size(32)));
#else
using Register = float __attribute__((vector_size(16)));
#endif

FRESHET_INLINE void store_past_cache(void* to, Register value) {
#if defined(__clang__)
    __builtin_nontemporal_store(value, static_cast<Register*>(to));
#elif defined(__AVX__)
    __builtin_ia32_movntps256(static_cast<float*>(to), value);
#else
    __builtin_ia32_movntps(static_cast<float*>(to), value);
#endif
}
#endif

/// Stores whole, aligned cache lines. A streaming store does not read the line first.
template <typename T, std::size_t Lanes>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): kernels hold their lanes in plain arrays
FRESHET_INLINE void store_lanes(T* to, const T (&lanes)[Lanes], [[maybe_unused]] bool streaming) {
#ifdef FRESHET_STREAMING_STORES
    if (streaming) {
        for (std::size_t at = 0; at < sizeof lanes; at += sizeof(Register)) {
            Register value;
            std::memcpy(&value, reinterpret_cast<const char*>(lanes) + at, sizeof value);
            store_past_cache(reinterpret_cast<char*>(to) + at, value);
        }
        return;
    }
#endif
    FRESHET_SIMD
    for (std::size_t lane = 0; lane < Lanes; ++lane) to[lane] = lanes[lane];
}

/// Orders this thread's streaming stores before whatever it does next.
FRESHET_INLINE void finish_stores() {
#ifdef FRESHET_STREAMING_STORES
    __builtin_ia32_sfence();
#endif
}

template <typename Bits, typename T>
FRESHET_INLINE Bits bits_of(T value) {
    Bits bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

/// Replaces eight values by their running sums after `carry`, and gives the last.
template <typename T>
FRESHET_INLINE T prefix_sums(T* lanes, T carry) {
    // Unsigned, because a partial sum may overflow where no running sum does.
    using Number = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                               std::common_type<T>>::type;
#ifdef FRESHET_SHUFFLES
    using Lanes [[gnu::vector_size(8 * sizeof(T))]] = Number;
    const Lanes nothing = -Lanes{}; // adding -0 changes no real, not even -0
    Lanes sums;
    std::memcpy(&sums, lanes, sizeof sums);
    sums += __builtin_shufflevector(sums, nothing, 8, 0, 8, 2, 8, 4, 8, 6);
    sums += __builtin_shufflevector(sums, nothing, 8, 8, 1, 1, 8, 8, 5, 5);
    sums += __builtin_shufflevector(sums, nothing, 8, 8, 8, 8, 3, 3, 3, 3);
    const Lanes results = static_cast<Number>(carry) + sums;
    std::memcpy(lanes, &results, sizeof results);
#else
    std::array<Number, 8> sums;
    std::memcpy(sums.data(), lanes, sizeof sums);
    for (unsigned gap = 1; gap < 8; gap *= 2) {
        for (unsigned lane = 0; lane < 8; ++lane) {
            if ((lane & gap) != 0) sums[lane] += sums[(lane / gap * gap) - 1];
        }
    }
    for (unsigned lane = 0; lane < 8; ++lane)
        lanes[lane] = static_cast<T>(static_cast<Number>(carry) + sums[lane]);
#endif
    return static_cast<T>(static_cast<Number>(carry) + sums[7]);
}

template <typename T>
T unpack(const void* argument) {
    T value;
    std::memcpy(static_cast<void*>(&value), argument, sizeof(T));
    return value;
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
