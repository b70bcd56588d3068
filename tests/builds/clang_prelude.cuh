// What kernels use of CUDA's headers, whose newer versions clang cannot read.
#include <math.h>
#include <limits.h>
#include <string.h>

#define CUDA_VERSION 12000
#define __device__ __attribute__((device))
#define __forceinline__ inline
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))

struct uint3;
struct dim3;
#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>

#define VECTORS(name, T)                                                                           \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                             \
    struct name##3 { T x, y, z; };                                                                 \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };                                       \
    __device__ inline name##2 make_##name##2(T x, T y) { return {x, y}; }                          \
    __device__ inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                  \
    __device__ inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
VECTORS(float, float)
VECTORS(int, int)
VECTORS(uint, unsigned)

#define SHUFFLE(direction, clamp)                                                                  \
    template <typename T>                                                                          \
    __device__ T __shfl_##direction##_sync(unsigned mask, T value, int distance) {                 \
        int words[sizeof value / sizeof(int)];                                                     \
        __builtin_memcpy(words, &value, sizeof value);                                             \
        for (int& word : words) word = __nvvm_shfl_sync_##direction##_i32(mask, word, distance, clamp); \
        __builtin_memcpy(&value, words, sizeof value);                                             \
        return value;                                                                              \
    }
SHUFFLE(up, 0)
SHUFFLE(down, 31)

template <typename T>
__device__ T atomicAdd(T* place, T value) { return __atomic_fetch_add(place, value, __ATOMIC_RELAXED); }
template <typename T>
__device__ T atomicAnd(T* place, T value) { return __atomic_fetch_and(place, value, __ATOMIC_RELAXED); }
template <typename T>
__device__ T atomicOr(T* place, T value) { return __atomic_fetch_or(place, value, __ATOMIC_RELAXED); }
template <typename T>
__device__ T atomicXor(T* place, T value) { return __atomic_fetch_xor(place, value, __ATOMIC_RELAXED); }
template <typename T>
__device__ T atomicCAS(T* place, T expected, T value) { return __sync_val_compare_and_swap(place, expected, value); }
template <typename T>
__device__ T atomicMax(T* place, T value) { return __atomic_fetch_max(place, value, __ATOMIC_RELAXED); }
template <typename T>
__device__ T atomicMin(T* place, T value) { return __atomic_fetch_min(place, value, __ATOMIC_RELAXED); }
