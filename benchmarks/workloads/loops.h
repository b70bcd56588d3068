// Each workload as a direct loop on OpenMP's threads.
#pragma once

#include "elements.h"

#include <algorithm>

namespace benchmark::workloads {

template <typename Real, typename Element>
void for_each_element(int n, Real* result, const Element& element) {
#pragma omp parallel for simd
    for (int i = 0; i < n; ++i) result[i] = element(i);
}

template <typename Real, typename Element>
void for_each_pixel(int n, Real* result, const Element& element) {
#pragma omp parallel for schedule(dynamic, 8)
    for (int y = 0; y < n; ++y) {
#pragma omp simd
        for (int x = 0; x < n; ++x) result[(y * n) + x] = element(x, y);
    }
}

template <typename Real>
Real dot_by_loop(const Elements<Real>& each) {
    Real total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int i = 0; i < each.in.n; ++i) total += each.product(i);
    return total;
}

template <typename Real>
Real jacobi_by_loop(const Elements<Real>& each, Real* next) {
    const int n = each.in.n;
    Real most = 0;
#pragma omp parallel for reduction(max : most)
    for (int y = 0; y < n; ++y) {
#pragma omp simd reduction(max : most)
        for (int x = 0; x < n; ++x) {
            const Real value = next[(y * n) + x] = each.relaxed(x, y);
            most = std::max(most, std::abs(value - each.in.a[(y * n) + x]));
        }
    }
    return most;
}

template <typename Real>
void run_loops(Workload workload, const Arrays& in, Real* result) {
    const Elements<Real> each{in};
    const int n = in.n;
    switch (workload) {
    case Workload::chain: return for_each_element(n, result, [=](int i) { return each.chain(i); });
    case Workload::dot: *result = dot_by_loop(each); return;
    case Workload::matrix_vector:
        return for_each_element(n, result, [=](int y) { return each.row_sum(y); });
    case Workload::column_sums:
        return for_each_element(n, result, [=](int x) { return each.column_sum(x); });
    case Workload::blur:
        return for_each_pixel(n, result, [=](int x, int y) { return each.blurred(x, y); });
    case Workload::jacobi: result[std::ptrdiff_t{n} * n] = jacobi_by_loop(each, result); return;
    case Workload::black_scholes:
        return for_each_element(n, result, [=](int i) { return each.call(i); });
    case Workload::mandelbrot:
        return for_each_pixel(n, result, [=](int x, int y) { return each.turns(x, y); });
    default: break;
    }
#pragma omp parallel for
    for (int i = 0; i < n; ++i)
        workload == Workload::n_body ? each.pull(i, result) : each.product_row(i, result);
}

} // namespace benchmark::workloads
