// One element of each workload, as anyone would write it, for plain loops and for Thrust.
#pragma once

#include "problems.h"

#include <cmath>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

namespace benchmark::workloads {

template <typename Real>
struct Elements {
    Arrays in;

    [[nodiscard]] ANYWHERE Real chain(int i) const {
        return ((Real{1.5} * in.a[i] + in.b[i]) * in.a[i]) + 2;
    }
    [[nodiscard]] ANYWHERE Real product(int i) const { return Real{in.a[i]} * in.b[i]; }

    [[nodiscard]] ANYWHERE Real row_sum(int y) const {
        Real total = 0;
#ifndef __CUDACC__
#pragma omp simd reduction(+ : total)
#endif
        for (int x = 0; x < in.n; ++x) total += Real{in.a[(y * in.n) + x]} * in.b[x];
        return total;
    }

    [[nodiscard]] ANYWHERE Real column_sum(int x) const {
        Real total = 0;
        for (int y = 0; y < in.n; ++y) total += in.a[(y * in.n) + x];
        return total;
    }

    [[nodiscard]] ANYWHERE Real blurred(int x, int y) const {
        return (across(x, y - 1) + across(x, y) + across(x, y + 1)) * third;
    }

    [[nodiscard]] ANYWHERE Real relaxed(int x, int y) const {
        return Real{0.25} * (at(x, y - 1) + at(x, y + 1) + at(x - 1, y) + at(x + 1, y));
    }

    [[nodiscard]] ANYWHERE Real call(int i) const {
        const Real spot = in.a[i];
        const Real strike = in.b[i];
        const Real years = in.c[i];
        const Real spread = volatility * std::sqrt(years);
        const Real d1 =
            (std::log(spot / strike) + (rate + 0.5F * volatility * volatility) * years) / spread;
        return (spot * normal_cdf(d1)) -
               (strike * std::exp(-rate * years) * normal_cdf(d1 - spread));
    }

    [[nodiscard]] ANYWHERE Real turns(int column, int row) const {
        const float pixel = 3.0F / static_cast<float>(in.n);
        const Real cx = (static_cast<float>(column) * pixel) - 2;
        const Real cy = (static_cast<float>(row) * pixel) - 1.5F;
        int n = 0;
        for (Real x = 0, y = 0; n < most_turns && x * x + y * y <= 4; ++n) {
            const Real next = (x * x) - (y * y) + cx;
            y = 2 * x * y + cy;
            x = next;
        }
        return static_cast<Real>(n);
    }

    template <typename Result>
    ANYWHERE void pull(int i, Result* pulls) const {
        Real x = 0;
        Real y = 0;
        Real z = 0;
        const float* const own = in.a + (std::ptrdiff_t{4} * i);
#ifndef __CUDACC__
#pragma omp simd reduction(+ : x, y, z)
#endif
        for (int j = 0; j < 4 * in.n; j += 4) {
            const Real dx = in.a[j] - own[0];
            const Real dy = in.a[j + 1] - own[1];
            const Real dz = in.a[j + 2] - own[2];
            const Real nearness = 1 / std::sqrt((dx * dx) + (dy * dy) + (dz * dz) + softening);
            const Real strength = in.a[j + 3] * nearness * nearness * nearness;
            x += dx * strength;
            y += dy * strength;
            z += dz * strength;
        }
        Result* const result = pulls + (std::ptrdiff_t{3} * i);
        result[0] = x;
        result[1] = y;
        result[2] = z;
    }

    /// A whole row of a matrix product.
    void product_row(int y, Real* matrix) const {
        Real* const row = matrix + (std::ptrdiff_t{y} * in.n);
        for (int x = 0; x < in.n; ++x) row[x] = 0;
        for (int k = 0; k < in.n; ++k) {
            const Real factor = in.a[(y * in.n) + k];
            for (int x = 0; x < in.n; ++x) row[x] += factor * in.b[(k * in.n) + x];
        }
    }

private:
    [[nodiscard]] ANYWHERE int clamped(int i) const { return i < 0 ? 0 : i < in.n ? i : in.n - 1; }
    [[nodiscard]] ANYWHERE Real at(int x, int y) const {
        return in.a[(clamped(y) * in.n) + clamped(x)];
    }
    [[nodiscard]] ANYWHERE Real across(int x, int y) const {
        return (at(x - 1, y) + at(x, y) + at(x + 1, y)) * third;
    }

    ANYWHERE static Real normal_cdf(Real d) {
        const Real k = 1 / (1 + 0.2316419F * std::fabs(d));
        const Real series =
            k * (0.31938153F +
                 k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
        const Real tail = 0.39894228F * std::exp(-0.5F * d * d) * series;
        return d > 0 ? 1 - tail : tail;
    }
};

} // namespace benchmark::workloads
