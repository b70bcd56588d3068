// For CPU kernels that share a file with host code, and so get an old makefile's flags. Between the
// two macros, floats compute exactly what is written, and g++ optimises even in a debug build.
#pragma once

#if __cplusplus < 201703L && !defined(_MSC_VER)
#error "what brcc writes needs C++17; remove the older -std option, or add -std=c++17"
#endif

// clang-format off
#if defined(__clang__)
#define FRESHET_BEGIN_KERNELS \
    _Pragma("float_control(precise, on, push)") \
    _Pragma("clang fp contract(off)")
#define FRESHET_END_KERNELS _Pragma("float_control(pop)")
#elif defined(__GNUC__)
#define FRESHET_BEGIN_KERNELS \
    _Pragma("GCC diagnostic push") \
    _Pragma("GCC diagnostic ignored \"-Wfloat-equal\"") \
    _Pragma("GCC push_options") \
    _Pragma("GCC optimize(\"O2\", \"inline\", \"tree-vectorize\", \"vect-cost-model=dynamic\", \"no-fast-math\")") \
    _Pragma("GCC optimize(\"fp-contract=off\", \"no-math-errno\", \"no-trapping-math\")")
#define FRESHET_END_KERNELS \
    _Pragma("GCC pop_options") \
    _Pragma("GCC diagnostic pop")
#elif defined(_MSC_VER)
#define FRESHET_BEGIN_KERNELS __pragma(float_control(precise, on, push)) __pragma(fp_contract(off))
#define FRESHET_END_KERNELS __pragma(float_control(pop))
#else
#define FRESHET_BEGIN_KERNELS
#define FRESHET_END_KERNELS
#endif
// clang-format on

// The inline functions of <cmath> take the options that hold where they are defined.
#define FRESHET_OWN_FLOAT_RULES
#if defined(__GNUC__) && !defined(__clang__)
#define FRESHET_OWN_OPTIMISATION
#endif
FRESHET_BEGIN_KERNELS
#include "freshet/cpu_support.h"
FRESHET_END_KERNELS
