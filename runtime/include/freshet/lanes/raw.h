// What the lanes of every instruction set are made of. They use compilers' vector extensions and
// built-ins, because <immintrin.h> takes longer to compile than most kernels.
#pragma once

#include "freshet/geometry.h"
#include "freshet/vector.h"

#include <cmath>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#if !defined(FRESHET_PORTABLE) &&                                                                  \
    ((defined(__clang__) && __clang_major__ >= 11) || (defined(__GNUC__) && __GNUC__ >= 12))
#define FRESHET_REGISTERS
#define FRESHET_SHUFFLE __builtin_shufflevector
#else
#define FRESHET_SHUFFLE(a, b, ...) (a + b) // of which no template makes any use
#endif

#if defined(__SANITIZE_ADDRESS__)
#define FRESHET_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define FRESHET_SANITIZED
#endif
#endif

// Without optimisation, or under a sanitizer, inlining would give every temporary a place on the
// stack.
#if defined(FRESHET_REGISTERS) && !defined(FRESHET_SANITIZED) &&                                   \
    (defined(__OPTIMIZE__) || defined(FRESHET_OWN_OPTIMISATION))
#define FRESHET_INLINE inline __attribute__((always_inline))
#define FRESHET_APART inline __attribute__((noinline))
#define FRESHET_UNROLL _Pragma("GCC unroll 16")
// So likely that it stays a branch, which the next block need not wait for.
#define FRESHET_LIKELY(test) __builtin_expect_with_probability(test, true, 0.995)
#else
#define FRESHET_INLINE inline
#define FRESHET_APART inline
#define FRESHET_UNROLL
#define FRESHET_LIKELY(test) (test)
#endif

namespace freshet::cpu {

template <typename Bits, typename T>
FRESHET_INLINE Bits bits_of(T value) {
    Bits bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

/// The rounding that an AVX-512 built-in is asked for.
constexpr int as_usual = 4;

template <int... Each>
using Numbers = std::integer_sequence<int, Each...>;
template <int End>
using NumbersBelow = std::make_integer_sequence<int, End>;

template <typename T>
struct Is {
    using Type = T;
};

/// A parameter of this type takes no part in deducing T.
template <typename T>
using Same = typename Is<T>::Type;

template <typename T>
using IfScalar = std::enable_if_t<std::is_arithmetic_v<T>, int>;

template <int Bytes>
struct Integer : Is<std::int64_t> {};
template <>
struct Integer<1> : Is<signed char> {};
template <>
struct Integer<2> : Is<short> {};
template <>
struct Integer<4> : Is<int> {};

template <typename T>
using Signed = typename Integer<sizeof(T)>::Type;

template <typename T, int N>
struct RawOf {
#ifdef FRESHET_REGISTERS
    using Type [[gnu::vector_size(N * sizeof(T))]] = T;
    struct [[gnu::packed, gnu::may_alias]] Anywhere {
        Type raw;
    };
#endif
};

template <typename T>
struct RawOf<T, 1> {
    using Type = T;
    struct Anywhere {
        T raw;
    };
};

/// The compiler's own vector of N values.
template <typename T, int N>
using Raw = typename RawOf<T, N>::Type;

/// The same, at any address. g++ does a memcpy in small pieces, which a wide load must wait for.
template <typename T, int N>
using Anywhere = typename RawOf<T, N>::Anywhere;

/// The type in which sums and products of such values cannot overflow.
template <typename T, int N>
using Wrapping =
    Raw<std::conditional_t<std::is_floating_point_v<T>, T,
                           std::conditional_t<N == 1 && sizeof(T) < sizeof(int), unsigned,
                                              std::make_unsigned_t<Signed<T>>>>,
        N>;

} // namespace freshet::cpu
