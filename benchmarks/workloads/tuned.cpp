// The workloads written by hand for this CPU. The file is built twice, with VARIANT as `exact` and,
// contracting, as `fast`. Arrays start on a cache line, and may be read a vector past their ends.
#include "../simd.h"
#include "elements.h"
#include "trials.h"

#include <algorithm>

namespace benchmark::workloads::VARIANT {
namespace {

using Index = std::ptrdiff_t;
constexpr Index width = lanes;
constexpr Index cache_bytes = 16 << 20;
constexpr Index worth_threads = 1 << 16;

Index whole_vectors(Index count) { return count / width * width; }

/// Gives each thread long ranges, which begin at multiples of `granule`.
template <typename Work>
void in_ranges(Index count, Index granule, bool has_threads, const Work& work) {
    if (!has_threads) return work(0, count);
    const Index span = (count / 64 / granule + 1) * granule;
#pragma omp parallel for schedule(dynamic)
    for (Index begin = 0; begin < count; begin += span) work(begin, std::min(begin + span, count));
}

template <bool Streams>
void put(float* to, Vector value) {
    Streams ? store_past_cache(to, value) : store(to, value);
}

template <bool Streams>
void chain(const Arrays& in) {
    in_ranges(in.n, width, in.n > worth_threads, [=](Index begin, Index end) {
        for (Index i = begin; i < end; i += width) {
            const Vector a = load(in.a + i);
            put<Streams>(in.result + i, (1.5F * a + load(in.b + i)) * a + 2.0F);
        }
        if (Streams) finish_stores();
    });
}

/// Independent sums hide the latency of addition.
template <Index Sums>
std::array<float, Sums> dots(const float* a, Index a_step, const float* b, Index b_step,
                             Index count) {
    std::array<Vector, Sums> partial{};
    for (Index i = 0; i < whole_vectors(count); i += width) {
        for (Index k = 0; k < Sums; ++k)
            partial[k] += load(a + (k * a_step) + i) * load(b + (k * b_step) + i);
    }
    std::array<float, Sums> sums{};
    for (Index k = 0; k < Sums; ++k) {
        const Mask is_left = lane_numbers() < static_cast<float>(count % width);
        const Index i = whole_vectors(count);
        sums[k] = folded(partial[k] +
                         (is_left ? load(a + (k * a_step) + i) * load(b + (k * b_step) + i) : 0));
    }
    return sums;
}

void dot(const Arrays& in) {
    *in.result = 0;
    in_ranges(in.n, 4 * width, in.n > worth_threads, [=](Index begin, Index end) {
        const Index quarter = whole_vectors((end - begin) / 4);
        const Index rest = begin + (4 * quarter);
        float total = dots<1>(in.a + rest, 0, in.b + rest, 0, end - rest)[0];
        for (const float sum : dots<4>(in.a + begin, quarter, in.b + begin, quarter, quarter))
            total += sum;
#pragma omp atomic
        *in.result += total;
    });
}

void matrix_vector(const Arrays& in) {
    const Index n = in.n;
    in_ranges(n, 4, n * n > worth_threads, [=](Index y, Index end) {
        for (; y + 4 <= end; y += 4)
            std::ranges::copy(dots<4>(in.a + (y * n), n, in.b, 0, n), in.result + y);
        for (; y < end; ++y) in.result[y] = dots<1>(in.a + (y * n), 0, in.b, 0, n)[0];
    });
}

template <Index Rows>
void add_rows(const float* rows, Index n, float* sums) {
    for (Index x = 0; x < n; x += width) {
        Vector sum = load(sums + x);
        for (Index k = 0; k < Rows; ++k) sum += load(rows + (k * n) + x);
        store(sums + x, sum);
    }
}

void column_sums(const Arrays& in) {
    constexpr Index together = 8;
    const Index n = in.n;
    std::fill_n(in.result, n, 0.0F);
#pragma omp parallel if (n * n > 2 * worth_threads)
    {
        std::vector<float> own(n + width);
#pragma omp for schedule(dynamic, 16) nowait
        for (Index y = 0; y < n; y += together) {
            if (y + together <= n) add_rows<together>(in.a + (y * n), n, own.data());
            for (Index k = y; y + together > n && k < n; ++k)
                add_rows<1>(in.a + (k * n), n, own.data());
        }
#pragma omp critical
        for (Index x = 0; x < n; ++x) in.result[x] += own[x];
    }
}

struct Rows {
    const float* above;
    const float* own;
    const float* below;
};

/// `vector(rows, x)` gives a vector of the interior, and `single(x, y)` any one result. The vectors
/// at a row's ends overlap the aligned ones between them.
template <bool Streams, typename Whole, typename Single>
void stencil_rows(const Arrays& in, Index begin, Index end, const Whole& vector,
                  const Single& single) {
    const Index n = in.n;
    for (Index y = begin; y < end; ++y) {
        const Rows rows{in.a + (std::max<Index>(y - 1, 0) * n), in.a + (y * n),
                        in.a + (std::min(y + 1, n - 1) * n)};
        float* const to = in.result + (y * n);
        Index x = width - (y * n % width);
        std::array<float, 2 * width> edge{};
        edge[0] = single(0, y);
        store(edge.data() + 1, vector(rows, 1));
        std::copy_n(edge.data(), x, to);
        const float* const ahead = in.a + (std::min(y + 2, n - 1) * n);
        for (; x + width < n; x += width) {
            if (Streams) __builtin_prefetch(ahead + x, 0, 2);
            put<Streams>(to + x, vector(rows, x));
        }
        store(edge.data(), vector(rows, n - 1 - width));
        edge[width] = single(n - 1, y);
        std::copy_n(edge.data() + width + 1 - (n - x), n - x, to + x);
    }
    if (Streams) finish_stores();
}

template <bool Streams>
void blur(const Arrays& in) {
    const auto across = [](const float* at) {
        return (load(at - 1) + load(at) + load(at + 1)) * third;
    };
    in_ranges(in.n, 1, Index{in.n} * in.n > worth_threads / 2, [=](Index begin, Index end) {
        stencil_rows<Streams>(
            in, begin, end,
            [=](const Rows& rows, Index x) {
                return (across(rows.above + x) + across(rows.own + x) + across(rows.below + x)) *
                       third;
            },
            [=](Index x, Index y) {
                return Elements<float>{in}.blurred(static_cast<int>(x), static_cast<int>(y));
            });
    });
}

template <bool Streams>
void jacobi(const Arrays& in) {
    const Index n = in.n;
    float& residual = in.result[n * n];
    residual = 0;
    in_ranges(n, 1, n * n > worth_threads / 2,
              [&](Index begin, Index end) __attribute__((flatten)) {
                  Vector most{};
                  float most_single = 0;
                  const auto vector = [&](const Rows& rows, Index x) {
                      const Vector next = 0.25F * (load(rows.above + x) + load(rows.below + x) +
                                                   load(rows.own + x - 1) + load(rows.own + x + 1));
                      most = larger(most, magnitude(next - load(rows.own + x)));
                      return next;
                  };
                  const auto single = [&](Index x, Index y) {
                      const float next =
                          Elements<float>{in}.relaxed(static_cast<int>(x), static_cast<int>(y));
                      most_single = std::max(most_single, std::abs(next - in.a[(y * n) + x]));
                      return next;
                  };
                  stencil_rows<Streams>(in, begin, end, vector, single);
                  for (Index lane = 0; lane < width; ++lane)
                      most_single = std::max(most_single, most[lane]);
#pragma omp critical
                  residual = std::max(residual, most_single);
              });
}

// Neither of these two minds NaN, infinities or denormals.
Vector exponential(Vector x) {
    constexpr float rounder = 0x1.8p23F;
    const Vector shifted = larger(x, Vector{} - 87) * 1.44269504F + rounder;
    const Vector n = shifted - rounder;
    const Vector r = larger(x, Vector{} - 87) - n * 0x1.62e4p-1F - n * 1.42860682e-6F;
    const Vector series =
        1 + (r + r * r *
                     (0.5F + r * (0.166665767F + r * (0.0416665542F +
                                                      r * (0.00836323288F + r * 0.00139262508F)))));
    return Vector(Mask(series) + (Mask(shifted) << 23));
}

Vector logarithm(Vector x) {
    constexpr int root_of_half = 0x3f3504f3;
    const Mask moved = Mask(x) - root_of_half;
    const Vector f = Vector((moved & 0x7fffff) + root_of_half) - 1;
    const Vector s = f / (2 + f);
    const Vector z = s * s;
    const Vector rest = z * (0.666666851F + z * (0.399887577F + z * 0.295809859F));
    return __builtin_convertvector(moved >> 23, Vector) * 0.693147181F + (f - s * (f - rest));
}

Vector normal_cdf(Vector d) {
    const Vector k = 1 / (1 + 0.2316419F * magnitude(d));
    const Vector series =
        k * (0.31938153F +
             k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
    const Vector tail = 0.39894228F * exponential(-0.5F * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

[[gnu::flatten]] void price_calls(const Arrays in, Index begin, Index end) {
    for (Index i = begin; i < end; i += width) {
        const Vector spot = load(in.a + i);
        const Vector strike = load(in.b + i);
        const Vector years = load(in.c + i);
        const Vector spread = volatility * root(years);
        const Vector d1 =
            (logarithm(spot / strike) + (rate + 0.5F * volatility * volatility) * years) / spread;
        store(in.result + i, spot * normal_cdf(d1) -
                                 strike * exponential(-rate * years) * normal_cdf(d1 - spread));
    }
}

void black_scholes(const Arrays& in) {
    in_ranges(in.n, width, true, std::bind_front(price_calls, in));
}

/// A point that has escaped never comes back, so only its count needs a mask.
template <Index Vectors>
void escape_times(float pixel, Index left, Index row, float* to) {
    const float cy = (static_cast<float>(row) * pixel) - 1.5F;
    std::array<Vector, Vectors> cx{};
    std::array<Vector, Vectors> x{};
    std::array<Vector, Vectors> y{};
    std::array<Vector, Vectors> turns{};
    for (Index k = 0; k < Vectors; ++k)
        cx[k] = (lane_numbers() + static_cast<float>(left + (k * width))) * pixel - 2;
    unsigned inside = 1;
    for (int turn = 0; turn < most_turns && inside != 0; ++turn) {
        inside = 0;
        for (Index k = 0; k < Vectors; ++k) {
            const Vector xx = x[k] * x[k];
            const Vector yy = y[k] * y[k];
            inside |= count_if_at_most(turns[k], xx + yy, 4);
            y[k] = 2 * x[k] * y[k] + cy;
            x[k] = xx - yy + cx[k];
        }
    }
    for (Index k = 0; k < Vectors; ++k) store(to + left + (k * width), turns[k]);
}

void mandelbrot(const Arrays& in) {
    constexpr Index vectors = width == 16 ? 2 : 4;
    const Index n = in.n;
#pragma omp parallel for schedule(dynamic, 4)
    for (Index row = 0; row < n; ++row) {
        for (Index x = 0; x < n; x += vectors * width)
            escape_times<vectors>(3.0F / static_cast<float>(n), std::min(x, n - (vectors * width)),
                                  row, in.result + (row * n));
    }
}

void n_body(const Arrays& in) {
    constexpr Index vectors = 2;
    constexpr Index block = vectors * width;
    using Triples = std::array<std::array<Vector, 3>, vectors>;
    const Index n = in.n;
#pragma omp parallel for schedule(dynamic)
    for (Index first = 0; first < n; first += block) {
        const Index count = std::min(block, n - first);
        Triples own{};
        for (Index i = 0; i < 3 * count; ++i)
            own[i / 3 / width][i % 3][i / 3 % width] = in.a[(4 * (first + i / 3)) + (i % 3)];
        Triples pull{};
        for (const float* other = in.a; other < in.a + (4 * n); other += 4) {
            for (Index k = 0; k < vectors; ++k) {
                const Vector dx = other[0] - own[k][0];
                const Vector dy = other[1] - own[k][1];
                const Vector dz = other[2] - own[k][2];
                const Vector nearness = inverse_root(dx * dx + dy * dy + dz * dz + softening);
                const Vector strength = other[3] * nearness * nearness * nearness;
                pull[k][0] += dx * strength;
                pull[k][1] += dy * strength;
                pull[k][2] += dz * strength;
            }
        }
        const Triples found = pull;
        for (Index i = 0; i < 3 * count; ++i)
            in.result[(3 * first) + i] = found[i / 3 / width][i % 3][i / 3 % width];
    }
}

template <auto Streaming, auto Cached>
void by_size(const Arrays& in, Index words) {
    (words * Index{sizeof(float)} > cache_bytes ? Streaming : Cached)(in);
}

} // namespace

Code tuned_code(Workload workload) {
    switch (workload) {
    case Workload::chain:
        return [](const Arrays& in) { by_size<chain<true>, chain<false>>(in, in.n); };
    case Workload::dot: return dot;
    case Workload::matrix_vector: return matrix_vector;
    case Workload::column_sums: return column_sums;
    case Workload::blur:
        return [](const Arrays& in) { by_size<blur<true>, blur<false>>(in, Index{in.n} * in.n); };
    case Workload::jacobi:
        return
            [](const Arrays& in) { by_size<jacobi<true>, jacobi<false>>(in, Index{in.n} * in.n); };
    case Workload::black_scholes: return black_scholes;
    case Workload::mandelbrot: return mandelbrot;
    case Workload::n_body: return n_body;
    default: return {};
    }
}

} // namespace benchmark::workloads::VARIANT
