// What a kernel can use.
#pragma once

#include "cuda_emulator/atomics.h"
#include "cuda_emulator/vector_types.h"

// NOLINTBEGIN: CUDA's names and types

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// Blocks run one at a time, so one copy serves them all.
#define __shared__ static

extern const uint3& threadIdx;
extern const uint3& blockIdx;
extern const dim3& blockDim;
extern const dim3& gridDim;
constexpr int warpSize = 32;

/// Every thread of the block must reach the same call. Recent GPUs excuse threads that have
/// returned; OpenCL, which shares the GPU schedule, does not.
void __syncthreads(int line = __builtin_LINE());

namespace cuda_emulator {

using Mask = unsigned long long;
enum class Shuffle : unsigned char { indexed, up, down };

/// `operand` is the source lane of an indexed shuffle, and otherwise the distance to it.
unsigned long long shuffle_bits(Shuffle kind, Mask mask, unsigned long long bits, unsigned operand,
                                int width, int line);

template <typename T>
T shuffle_value(Shuffle kind, Mask mask, T value, unsigned operand, int width, int line) {
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = shuffle_bits(kind, mask, bits, operand, width, line);
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <typename To, typename From>
To same_bits(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

} // namespace cuda_emulator

// Every thread that `mask` names must take part, even one that would rather have returned.
// A value from a lane that takes no part is poison.
#define CUDA_EMULATOR_SHUFFLE(T, name, kind, Operand)                                              \
    inline T name(unsigned mask, T value, Operand operand, int width = warpSize,                   \
                  int line = __builtin_LINE()) {                                                   \
        return cuda_emulator::shuffle_value(cuda_emulator::Shuffle::kind, mask, value,             \
                                            static_cast<unsigned>(operand), width, line);          \
    }

#define CUDA_EMULATOR_SHUFFLES(T)                                                                  \
    CUDA_EMULATOR_SHUFFLE(T, __shfl_sync, indexed, int)                                            \
    CUDA_EMULATOR_SHUFFLE(T, __shfl_up_sync, up, unsigned)                                         \
    CUDA_EMULATOR_SHUFFLE(T, __shfl_down_sync, down, unsigned)

#define CUDA_EMULATOR_INTEGER(T)                                                                   \
    CUDA_EMULATOR_SHUFFLES(T)                                                                      \
    inline T min(T a, T b) { return b < a ? b : a; }                                               \
    inline T max(T a, T b) { return a < b ? b : a; }

#define CUDA_EMULATOR_FLOAT(T)                                                                     \
    CUDA_EMULATOR_SHUFFLES(T)                                                                      \
    inline T min(T a, T b) { return fmin(a, b); }                                                  \
    inline T max(T a, T b) { return fmax(a, b); }                                                  \
    inline T rsqrt(T x) { return 1 / sqrt(x); }

CUDA_EMULATOR_INTEGER(int)
CUDA_EMULATOR_INTEGER(unsigned)
CUDA_EMULATOR_INTEGER(long)
CUDA_EMULATOR_INTEGER(unsigned long)
CUDA_EMULATOR_INTEGER(long long)
CUDA_EMULATOR_INTEGER(unsigned long long)
CUDA_EMULATOR_FLOAT(float)
CUDA_EMULATOR_FLOAT(double)

#undef CUDA_EMULATOR_SHUFFLE
#undef CUDA_EMULATOR_SHUFFLES
#undef CUDA_EMULATOR_INTEGER
#undef CUDA_EMULATOR_FLOAT

inline float rsqrtf(float x) { return rsqrt(x); }

inline unsigned __float_as_uint(float x) { return cuda_emulator::same_bits<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return cuda_emulator::same_bits<float>(x); }
inline long long __double_as_longlong(double x) { return cuda_emulator::same_bits<long long>(x); }
inline double __longlong_as_double(long long x) { return cuda_emulator::same_bits<double>(x); }

// Volatile keeps the product out of a fused multiply-add.
inline float __fmul_rn(float a, float b) {
    const volatile float product = a * b;
    return product;
}
inline double __dmul_rn(double a, double b) {
    const volatile double product = a * b;
    return product;
}

// NOLINTEND
