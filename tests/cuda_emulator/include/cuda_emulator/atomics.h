// CUDA's atomic functions, for the types that it has them for. Each returns the old value.
// A thread gives way only at a barrier or a shuffle, so plain arithmetic is indivisible.
#pragma once

// NOLINTBEGIN: CUDA's names and types

#define CUDA_EMULATOR_ATOMIC(T, name, result)                                                      \
    inline T name(T* address, T value) {                                                           \
        const T old = *address;                                                                    \
        *address = result;                                                                         \
        return old;                                                                                \
    }

#define CUDA_EMULATOR_ORDER_AND_BITS(T)                                                            \
    CUDA_EMULATOR_ATOMIC(T, atomicMin, (value < old ? value : old))                                \
    CUDA_EMULATOR_ATOMIC(T, atomicMax, (old < value ? value : old))                                \
    CUDA_EMULATOR_ATOMIC(T, atomicAnd, (old & value))                                              \
    CUDA_EMULATOR_ATOMIC(T, atomicOr, (old | value))                                               \
    CUDA_EMULATOR_ATOMIC(T, atomicXor, (old ^ value))

CUDA_EMULATOR_ORDER_AND_BITS(int)
CUDA_EMULATOR_ORDER_AND_BITS(unsigned)
CUDA_EMULATOR_ORDER_AND_BITS(long long)
CUDA_EMULATOR_ORDER_AND_BITS(unsigned long long)

CUDA_EMULATOR_ATOMIC(int, atomicAdd, int(unsigned(old) + unsigned(value)))
CUDA_EMULATOR_ATOMIC(unsigned, atomicAdd, old + value)
CUDA_EMULATOR_ATOMIC(unsigned long long, atomicAdd, old + value)
CUDA_EMULATOR_ATOMIC(float, atomicAdd, old + value)
CUDA_EMULATOR_ATOMIC(double, atomicAdd, old + value)

#define CUDA_EMULATOR_COMPARE_AND_SWAP(T)                                                          \
    inline T atomicCAS(T* address, T expected, T value) {                                          \
        const T old = *address;                                                                    \
        if (old == expected) *address = value;                                                     \
        return old;                                                                                \
    }

CUDA_EMULATOR_COMPARE_AND_SWAP(unsigned)
CUDA_EMULATOR_COMPARE_AND_SWAP(unsigned long long)

#undef CUDA_EMULATOR_COMPARE_AND_SWAP
#undef CUDA_EMULATOR_ATOMIC
#undef CUDA_EMULATOR_ORDER_AND_BITS

inline void __threadfence() {}

// NOLINTEND
