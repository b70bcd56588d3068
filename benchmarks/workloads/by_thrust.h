// Each workload in Thrust's algorithms, for any of its back ends.
#pragma once

#include "elements.h"

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

namespace benchmark::workloads {

template <Workload workload>
struct Element {
    Elements<float> each;

    ANYWHERE float operator()(int i) const {
        const int n = each.in.n;
        if constexpr (workload == Workload::chain) return each.chain(i);
        if constexpr (workload == Workload::dot) return each.product(i);
        if constexpr (workload == Workload::matrix_vector) return each.row_sum(i);
        if constexpr (workload == Workload::column_sums) return each.column_sum(i);
        if constexpr (workload == Workload::blur) return each.blurred(i % n, i / n);
        if constexpr (workload == Workload::black_scholes) return each.call(i);
        if constexpr (workload == Workload::mandelbrot) return each.turns(i % n, i / n);
        if constexpr (workload == Workload::jacobi)
            return std::fabs((each.in.result[i] = each.relaxed(i % n, i / n)) - each.in.a[i]);
        if constexpr (workload == Workload::n_body) each.pull(i, each.in.result);
        return 0;
    }
};

struct Sum {
    ANYWHERE float operator()(float a, float b) const { return a + b; }
};

struct Larger {
    ANYWHERE float operator()(float a, float b) const { return a < b ? b : a; }
};

/// Gives the value of a workload that ends in a reduction. Not for a matrix product.
template <typename Policy>
float run_by_thrust(const Policy& policy, Workload workload, const Arrays& in) {
    const thrust::counting_iterator<int> first(0);
    const int n = in.n;
    const auto map = [&](int count, const auto& element) {
        thrust::transform(policy, first, first + count, in.result, element);
    };
    switch (workload) {
    case Workload::dot:
        return thrust::transform_reduce(policy, first, first + n, Element<Workload::dot>{{in}},
                                        0.0F, Sum{});
    case Workload::jacobi:
        return thrust::transform_reduce(policy, first, first + std::ptrdiff_t{n} * n,
                                        Element<Workload::jacobi>{{in}}, 0.0F, Larger{});
    case Workload::chain: map(n, Element<Workload::chain>{{in}}); break;
    case Workload::matrix_vector: map(n, Element<Workload::matrix_vector>{{in}}); break;
    case Workload::column_sums: map(n, Element<Workload::column_sums>{{in}}); break;
    case Workload::blur: map(n * n, Element<Workload::blur>{{in}}); break;
    case Workload::black_scholes: map(n, Element<Workload::black_scholes>{{in}}); break;
    case Workload::mandelbrot: map(n * n, Element<Workload::mandelbrot>{{in}}); break;
    default: thrust::for_each_n(policy, first, n, Element<Workload::n_body>{{in}}); break;
    }
    return 0;
}

/// Where that value belongs among the results, if the workload has one.
inline float* place_of_value(Workload workload, const Arrays& in) {
    if (workload == Workload::dot) return in.result;
    return workload == Workload::jacobi ? in.result + (std::ptrdiff_t{in.n} * in.n) : nullptr;
}

} // namespace benchmark::workloads
