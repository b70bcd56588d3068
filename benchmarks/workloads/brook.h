// The host functions of workloads.br, in each of its translations.
#pragma once

#include "freshet/stream.h"
#include "freshet/vector.h"

using Floats = freshet::Stream<float>;

#define DECLARE_WORKLOADS(variant)                                                                 \
    namespace variant {                                                                            \
    void chain(Floats a, Floats b, Floats result);                                                 \
    float dot_product(Floats a, Floats b);                                                         \
    void matrix_vector(Floats matrix, Floats vector, Floats result);                               \
    void column_sums(Floats matrix, Floats sums);                                                  \
    void blur(Floats image, Floats result, int n);                                                 \
    float jacobi(Floats grid, Floats next);                                                        \
    void black_scholes(Floats spot, Floats strike, Floats years, float rate, float volatility,     \
                       Floats call);                                                               \
    void mandelbrot(float pixel, int limit, Floats turns);                                         \
    void n_body(freshet::Stream<freshet::float4> bodies, int count, float softening,               \
                freshet::Stream<freshet::float3> pulls);                                           \
    void matrix_product(Floats a, Floats b, int n, Floats c);                                      \
    }

DECLARE_WORKLOADS(exact)
DECLARE_WORKLOADS(fast)
DECLARE_WORKLOADS(unfused)
