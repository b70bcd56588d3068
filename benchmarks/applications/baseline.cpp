// The workloads of images.br, science.br and data.br in ordinary C++. They use OpenMP, `omp simd`,
// line buffers and glibc's vector maths, but no intrinsics and no streaming stores, and keep the
// same layouts. A model wrote them, as a competent programmer would in ten minutes each. They are
// the yardstick, so no change may make one slower.
//
// usage: baseline NAME
#include "plain.h"

#include <algorithm>
#include <cfloat>
#include <omp.h>
#include <string>
#include <vector>

// glibc's vector versions, which <math.h> declares only under -ffast-math.
#define VECTOR extern "C" __attribute__((simd("notinbranch")))
VECTOR float expf(float) noexcept;
VECTOR float tanhf(float) noexcept;
VECTOR double sin(double) noexcept;
VECTOR double cos(double) noexcept;
VECTOR double asin(double) noexcept;

namespace {

// Every array has fewer than 2^31 elements. Wider indices would change how the loops vectorise.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

#define INLINE __attribute__((always_inline))
inline int inside(int i, int n) { return lesser(greater(i, 0), n - 1); }

// Calls point(x, at) along a row. at(i) is edge(i) within `reach` of the ends, and just i in the
// SIMD interior.
template <class E, class F>
INLINE inline void along(int w, int reach, E edge, F point) {
    for (int x = 0; x < reach; x++) point(x, edge);
#pragma GCC ivdep
    for (int x = reach; x < w - reach; x++) point(x, [](int i) { return i; });
    for (int x = w - reach; x < w; x++) point(x, edge);
}
template <class F>
INLINE inline void along(int w, int reach, F point) {
    along(w, reach, [w](int i) { return inside(i, w); }, point);
}

// Calls band(first, end) once on each thread.
template <class F>
void bands(int h, F band) {
#pragma omp parallel
    band(h * omp_get_thread_num() / omp_get_num_threads(),
         h * (omp_get_thread_num() + 1) / omp_get_num_threads());
}

void harris(int h, int w) {
    float *in = uniform(h * w, 1, 0, 1), *out = new_array<float>(h * w);
    timed([=] {
        bands(h, [=](int first, int end) {
            int pitch = w + 48;
            std::vector<float> ring(9 * pitch);
            auto line = [&](int y) { return &ring[(y + 3) % 3 * 3 * pitch]; };
            for (int y = first - 1; y <= end; y++) {
                int row = inside(y, h);
                const float *u = in + inside(row - 1, h) * w, *m = in + row * w,
                            *d = in + inside(row + 1, h) * w;
                float* p = line(y);
                along(w, 1, [=](int x, auto at) INLINE {
                    int l = at(x - 1), r = at(x + 1);
                    float ix = (u[r] - u[l] + 2.f * (m[r] - m[l]) + d[r] - d[l]) * .125f;
                    float iy = (d[l] - u[l] + 2.f * (d[x] - u[x]) + d[r] - u[r]) * .125f;
                    p[x] = ix * ix;
                    p[pitch + x] = iy * iy;
                    p[2 * pitch + x] = ix * iy;
                });
                if (y <= first) continue;
                const float *a = line(y - 2), *b = line(y - 1);
                float* o = out + (y - 1) * w;
                along(w, 1, [=](int x, auto at) INLINE {
                    auto box = [=](long k) INLINE {
                        long l = k + at(x - 1), c = k + x, r = k + at(x + 1);
                        return a[l] + a[c] + a[r] + b[l] + b[c] + b[r] + p[l] + p[c] + p[r];
                    };
                    float xx = box(0), yy = box(pitch), xy = box(2 * pitch), trace = xx + yy;
                    o[x] = xx * yy - xy * xy - .04f * trace * trace;
                });
            }
        });
    });
    report(out, h * w);
}

void unsharp(int h, int w) {
    int n = 3 * w;
    byte *in = uniform_as<byte>(h * n, 1, 0, 256), *out = new_array<byte>(h * n);
    timed([=] {
        bands(h, [=](int first, int end) {
            std::vector<float> ring(5 * n), wide(n + 12);
            auto line = [&](int y) { return &ring[(y + 5) % 5 * n]; };
            const int count = n;
            for (int y = first - 2; y < end + 2; y++) {
                const byte* row = in + inside(y, h) * n;
                float *c = &wide[6], *e = line(y);
#pragma omp simd
                for (int i = 0; i < count; i++) c[i] = row[i];
                for (int i = 0; i < 6; i++) c[i - 6] = c[i % 3], c[n + i] = c[n - 3 + i % 3];
#pragma omp simd
                for (int i = 0; i < count; i++)
                    e[i] = (c[i - 6] + 4.f * c[i - 3] + 6.f * c[i] + 4.f * c[i + 3] + c[i + 6]) *
                           .0625f;
                if (y < first + 2) continue;
                const float *a = line(y - 4), *b = line(y - 3), *m = line(y - 2), *d = line(y - 1);
                const byte* own = in + (y - 2) * n;
                byte* o = out + (y - 2) * n;
#pragma omp simd
                for (int i = 0; i < count; i++) {
                    float v = own[i],
                          blurred = (a[i] + 4.f * b[i] + 6.f * m[i] + 4.f * d[i] + e[i]) * .0625f;
                    // NOLINTNEXTLINE(bugprone-incorrect-roundings): as the Brook kernel rounds
                    o[i] = (int)(lesser(greater(v + .5f * (v - blurred), 0.f), 255.f) + .5f);
                }
            }
        });
    });
    report(out, h * n);
}

void conv7(int h, int w) { // w is a multiple of 64
    float *in = uniform(h * w, 1, 0, 1), *weights = uniform(49, 2, 0, 1),
          *out = new_array<float>(h * w);
    using V __attribute__((vector_size(32), aligned(4))) = float;
    timed([=] {
        bands(h, [=](int first, int end) {
            int pitch = w + 16;
            std::vector<float> ring(7 * pitch);
            auto line = [&](int y) { return &ring[(y + 7) % 7 * pitch + 3]; };
            for (int y = first - 3; y < end + 3; y++) {
                float* p = line(y);
                memcpy(p, in + inside(y, h) * w, w * sizeof(float));
                for (int i = 1; i <= 3; i++) p[-i] = p[0], p[w - 1 + i] = p[w - 1];
                if (y < first + 3) continue;
                const float* rows[7];
                for (int j = 0; j < 7; j++) rows[j] = line(y - 6 + j);
                for (int x = 0; x < w; x += 64) {
                    V sum[8] = {};
#pragma GCC unroll 1
                    for (int j = 0; j < 7; j++)
#pragma GCC unroll 7
                        for (int i = 0; i < 7; i++)
                            for (int k = 0; k < 8; k++)
                                sum[k] +=
                                    weights[7 * j + i] * *(const V*)(rows[j] + x + i - 3 + 8 * k);
                    for (int k = 0; k < 8; k++) *(V*)(out + (y - 3) * w + x + 8 * k) = sum[k];
                }
            }
        });
    });
    report(out, h * w);
}

#define ORDER(i, j) t = lesser(v##i, v##j), v##j = greater(v##i, v##j), v##i = t
void median(int h, int w) {
    byte *in = uniform_as<byte>(h * w, 1, 0, 256), *out = new_array<byte>(h * w);
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const byte *u = in + inside(y - 1, h) * w, *m = in + y * w,
                       *d = in + inside(y + 1, h) * w;
            byte* o = out + y * w;
            along(w, 1, [=](int x, auto at) INLINE {
                int l = at(x - 1), r = at(x + 1);
                byte v0 = u[l], v1 = u[x], v2 = u[r], v3 = m[l], v4 = m[x], v5 = m[r], v6 = d[l],
                     v7 = d[x], v8 = d[r], t;
                ORDER(1, 2), ORDER(4, 5), ORDER(7, 8), ORDER(0, 1), ORDER(3, 4), ORDER(6, 7),
                    ORDER(1, 2), ORDER(4, 5), ORDER(7, 8), ORDER(0, 3);
                ORDER(5, 8), ORDER(4, 7), ORDER(3, 6), ORDER(1, 4), ORDER(2, 5), ORDER(4, 7),
                    ORDER(4, 2), ORDER(6, 4), ORDER(4, 2);
                o[x] = v4;
            });
        }
    });
    report(out, h * w);
}

void rotate(int h, int w) { // tiles were tried, and lost
    float *in = uniform(h * w, 1, 0, 1), *out = new_array<float>(h * w);
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const int width = w, height = h;
            const float cx = .5f * (float)w, cy = .5f * (float)h, dy = (float)y - cy, *g = in;
            float* o = out + y * w;
#pragma omp simd
            for (int x = 0; x < width; x++) {
                float dx = (float)x - cx, px = .96f * dx + .28f * dy + cx,
                      py = .96f * dy - .28f * dx + cy;
                float bx = floorf(px), by = floorf(py), fx = px - bx, fy = py - by;
                int l = inside((int)bx, width), r = inside((int)bx + 1, width);
                int u = inside((int)by, height) * width, d = inside((int)by + 1, height) * width;
                float a = g[u + l] + fx * (g[u + r] - g[u + l]),
                      b = g[d + l] + fx * (g[d + r] - g[d + l]);
                o[x] = a + fy * (b - a);
            }
        }
    });
    report(out, h * w);
}

void pyramid(int h, int w) {
    float *in = uniform(h * w, 1, 0, 1), *small = new_array<float>(h * w / 4),
          *detail = new_array<float>(h * w);
    timed([=] {
        bands(h / 2, [=](int first, int end) {
            std::vector<float> ring(3 * w), padded(w + 2), spare(w / 2);
            auto line = [&](int y) { return &ring[(y + 3) % 3 * w]; };
            for (int y = first - 1; y <= end; y++) {
                int row = inside(y, h / 2);
                const float *a = in + inside(2 * row - 1, h) * w, *b = in + 2 * row * w, *c = b + w,
                            *d = in + inside(2 * row + 2, h) * w;
                float *low = &padded[1],
                      *s = y >= first && y < end ? small + y * (w / 2) : &spare[0], *wide = line(y);
#pragma omp simd
                for (int x = 0; x < w; x++) low[x] = (a[x] + 3.f * (b[x] + c[x]) + d[x]) * .125f;
                low[-1] = low[0], low[w] = low[w - 1];
#pragma omp simd
                for (int x = 0; x < w / 2; x++)
                    s[x] = (low[2 * x - 1] + 3.f * (low[2 * x] + low[2 * x + 1]) + low[2 * x + 2]) *
                           .125f;
                along(w / 2, 1, [=](int x, auto at) INLINE {
                    wide[2 * x] = .25f * s[at(x - 1)] + .75f * s[x];
                    wide[2 * x + 1] = .25f * s[at(x + 1)] + .75f * s[x];
                });
                if (y <= first) continue;
                const float *above = line(y - 2), *middle = line(y - 1),
                            *own = in + 2 * (y - 1) * w;
                float* o = detail + 2 * (y - 1) * w;
#pragma omp simd
                for (int x = 0; x < w; x++) {
                    o[x] = own[x] - (.25f * above[x] + .75f * middle[x]);
                    o[w + x] = own[w + x] - (.25f * wide[x] + .75f * middle[x]);
                }
            }
        });
    });
    report(detail, h * w);
    report(small, h * w / 4);
}

void iir(int h, int w) { // h is a multiple of 4
    float *in = uniform(h * w, 1, 0, 1), *out = new_array<float>(h * w),
          keep = (float)sized(1) * .5f;
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < h; y += 4) { // four rows at once hide the latency
            const float k = keep, *from = in + y * w;
            float s[4] = {}, *to = out + y * w;
            for (long x = 0; x < w; x++)
                for (long j = 0; j < 4; j++)
                    to[j * w + x] = s[j] = s[j] * k + (1.f - k) * from[j * w + x];
        }
        bands(w, [=](int first, int end) {
            const float k = keep;
            for (int x = first; x < end; x++) out[x] *= 1.f - k;
            for (int y = 1; y < h; y++) {
                float *o = out + y * w, *above = o - w;
#pragma omp simd
                for (int x = first; x < end; x++) o[x] = above[x] * k + (1.f - k) * o[x];
            }
        });
    });
    report(out, h * w);
}

void transpose(int h, int w) { // h is a multiple of 16, and w of 256
    float *in = uniform(h * w, 1, 0, 1), *out = new_array<float>(h * w);
    timed([=] {
#pragma omp parallel for collapse(2)
        for (long left = 0; left < w; left += 256)
            for (long top = 0; top < h; top += 16)
                for (long x = left; x < left + 256; x++)
#pragma omp simd
                    for (long y = top; y < top + 16; y++) out[x * h + y] = in[y * w + x];
    });
    report(out, h * w);
}

void heat3d(int n, int steps) {
    float *first = uniform(n * n * n, 1, 0, 1), *grid = new_array<float>(n * n * n),
          *next = new_array<float>(n * n * n);
    timed([&] { memcpy(grid, first, sizeof(float) * n * n * n); },
          [&] {
              for (int t = 0; t < steps; t++, std::swap(grid, next))
#pragma omp parallel for
                  for (int z = 0; z < n; z++)
                      for (int y = 0; y < n; y++) {
                          auto row = [&](int k, int j) {
                              return grid + (inside(k, n) * n + inside(j, n)) * n;
                          };
                          const float *m = row(z, y), *u = row(z, y - 1), *d = row(z, y + 1),
                                      *f = row(z - 1, y), *b = row(z + 1, y);
                          float* o = next + (z * n + y) * n;
                          along(n, 1, [=](int x, auto at) INLINE {
                              o[x] = .25f * m[x] + .125f * (m[at(x - 1)] + m[at(x + 1)] + u[x] +
                                                            d[x] + f[x] + b[x]);
                          });
                      }
          });
    report(grid, n * n * n);
}

void fdtd(int h, int w, int steps) {
    float *first[3], *field[3];
    for (int i = 0; i < 3; i++)
        first[i] = uniform(h * w, i + 1, 0, 1), field[i] = new_array<float>(h * w);
    float *ex = field[0], *ey = field[1], *hz = field[2];
    auto step_ey = [=](int y) {
        float *e = ey + y * w, *m = hz + y * w, *u = hz + inside(y - 1, h) * w;
#pragma omp simd
        for (int x = 0; x < w; x++) e[x] -= .5f * (m[x] - u[x]);
    };
    timed(
        [&] {
            for (int i = 0; i < 3; i++) memcpy(field[i], first[i], sizeof(float) * h * w);
        },
        [=] {
            for (int t = 0; t < steps; t++)
                bands(h, [=](int top, int end) { // one pass: ey runs a row ahead of hz
                    step_ey(top);
#pragma omp barrier
                    for (int y = top; y < end; y++) {
                        if (y + 1 < end) step_ey(y + 1);
                        float *e = ex + y * w, *m = hz + y * w, *own = ey + y * w,
                              *below = ey + inside(y + 1, h) * w;
                        along(w, 1,
                              [=](int x, auto at) INLINE { e[x] -= .5f * (m[x] - m[at(x - 1)]); });
                        along(w, 1, [=](int x, auto at) INLINE {
                            m[x] -= .7f * (e[at(x + 1)] - e[x] + below[x] - own[x]);
                        });
                    }
                });
        });
    report(hz, h * w);
}

void lbm(int h, int w, int steps) {
    long n = h * w;
    float *first = uniform(9 * n, 1, .1f, .12f), *a = new_array<float>(9 * n),
          *b = new_array<float>(9 * n);
    timed([&] { memcpy(a, first, sizeof(float) * 9 * n); },
          [&] {
              for (int t = 0; t < steps; t++, std::swap(a, b))
#pragma omp parallel for
                  for (int y = 0; y < h; y++) {
                      const float *m = a + y * w, *s = a + (y + h - 1) % h * w,
                                  *t = a + (y + 1) % h * w;
                      float* o = b + y * w;
                      along(
                          w, 1, [w](int i) { return (i + w) % w; },
                          [=](int x, auto at) INLINE {
                              int l = at(x - 1), r = at(x + 1);
                              float f0 = m[x], f1 = m[n + l], f2 = s[2 * n + x], f3 = m[3 * n + r],
                                    f4 = t[4 * n + x];
                              float f5 = s[5 * n + l], f6 = s[6 * n + r], f7 = t[7 * n + r],
                                    f8 = t[8 * n + l];
                              float rho = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8;
                              float u = (f1 + f5 + f8 - f3 - f6 - f7) / rho,
                                    v = (f2 + f5 + f6 - f4 - f7 - f8) / rho;
                              float base = 1.f - 1.5f * (u * u + v * v), axis = rho * (1.f / 9),
                                    corner = rho * (1.f / 36);
                              auto relaxed = [=](float f, float weight, float c) {
                                  return f + 1.2f * (weight * (base + c * (3.f + 4.5f * c)) - f);
                              };
                              o[x] = relaxed(f0, 4.f * axis, 0);
                              o[n + x] = relaxed(f1, axis, u);
                              o[2 * n + x] = relaxed(f2, axis, v);
                              o[3 * n + x] = relaxed(f3, axis, -u);
                              o[4 * n + x] = relaxed(f4, axis, -v);
                              o[5 * n + x] = relaxed(f5, corner, u + v);
                              o[6 * n + x] = relaxed(f6, corner, v - u);
                              o[7 * n + x] = relaxed(f7, corner, -u - v);
                              o[8 * n + x] = relaxed(f8, corner, u - v);
                          });
                  }
          });
    report(a + n, n);
    report(a + 6 * n, n);
}

// The sum of term(i) for i below n, a multiple of 32, in four registers.
template <class F>
INLINE inline float sum_of(int n, F term) {
    float lanes[32] = {}, sum = 0;
    for (int i = 0; i < n; i += 32) {
#pragma omp simd
        for (int j = 0; j < 32; j++) lanes[j] += term(i + j);
    }
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < 32; j++) sum += lanes[j]; // NOLINT(modernize-loop-convert)
    return sum;
}

void cg(int n, int steps) {
    float *b = uniform(n * n, 1, -1, 1), *x = new_array<float>(n * n), *r = new_array<float>(n * n),
          *p = new_array<float>(n * n), *ap = new_array<float>(n * n);
    size_t bytes = sizeof(float) * n * n;
    timed([=] { memset(x, 0, bytes), memcpy(r, b, bytes), memcpy(p, b, bytes); },
          [=] {
              float rr = sum_of(n * n, [=](int i) { return r[i] * r[i]; });
              for (int t = 0; t < steps; t++) {
                  float pap = 0, next = 0;
#pragma omp parallel
                  {
#pragma omp for reduction(+ : pap)
                      for (int y = 0; y < n; y++) {
                          float *m = p + y * n, *u = p + inside(y - 1, n) * n,
                                *d = p + inside(y + 1, n) * n, *o = ap + y * n;
                          along(n, 1, [=](int i, auto at) INLINE {
                              o[i] = 4.05f * m[i] - (m[at(i - 1)] + m[at(i + 1)] + u[i] + d[i]);
                          });
                          pap += sum_of(n, [=](int i) { return m[i] * o[i]; });
                      }
                      float alpha = rr / pap;
#pragma omp for reduction(+ : next)
                      for (int y = 0; y < n; y++) {
                          float *xs = x + y * n, *rs = r + y * n, *ps = p + y * n,
                                *aps = ap + y * n;
                          next += sum_of(n, [=](int i) {
                              xs[i] += alpha * ps[i];
                              rs[i] -= alpha * aps[i];
                              return rs[i] * rs[i];
                          });
                      }
                      float beta = next / rr;
#pragma omp for simd nowait
                      for (int i = 0; i < n * n; i++) p[i] = beta * p[i] + r[i];
                  }
                  rr = next;
              }
          });
    report(x, n * n);
}

void floyd(int n) {
    int *first = uniform_as<int>(n * n, 1, 1, 1000), *d = new_array<int>(n * n);
    timed([=] { memcpy(d, first, sizeof(int) * n * n); },
          [=] {
#pragma omp parallel
              for (int k = 0; k < n; k++)
#pragma omp for
                  for (int y = 0; y < n; y++) {
                      if (y == k) continue;
                      int *row = d + y * n, *via = d + k * n, to = row[k], count = n;
#pragma omp simd
                      for (int x = 0; x < count; x++) row[x] = lesser(row[x], to + via[x]);
                  }
          });
    report(d, n * n);
}

void particles(int n) {
    float *p0 = uniform(3 * n, 1, -1, 1), *v0 = uniform(3 * n, 2, -1, 1),
          *ps = new_array<float>(3 * n), *vs = new_array<float>(3 * n);
    timed([=] { memcpy(ps, p0, 12L * n), memcpy(vs, v0, 12L * n); },
          [=] {
              bands(n, [=](long first, long end) {
                  float* __restrict p = ps, * __restrict v = vs;
#pragma omp simd
                  for (long i = first; i < end; i++) {
                      float x = p[3 * i], y = p[3 * i + 1], z = p[3 * i + 2],
                            r2 = x * x + y * y + z * z + .01f, pull = .01f / (r2 * sqrtf(r2));
                      float a = .999f * v[3 * i] - x * pull, b = .999f * v[3 * i + 1] - y * pull,
                            c = .999f * v[3 * i + 2] - z * pull;
                      y += .01f * b;
                      p[3 * i] = x + .01f * a;
                      p[3 * i + 1] = y < -.9f ? -.9f : y;
                      p[3 * i + 2] = z + .01f * c;
                      v[3 * i] = a;
                      v[3 * i + 1] = y < -.9f ? -.5f * b : b;
                      v[3 * i + 2] = c;
                  }
              });
          });
    report(ps, 3 * n);
    report(vs, 3 * n);
}

// The same radix-2 passes, on planes of real and imaginary parts. Short spans are constants, so
// that they vectorise.
template <int Known>
void fft_pass(long n, long given, const float* __restrict g, const float* __restrict w,
              float* __restrict o) {
    const long span = Known ? Known : given;
#pragma GCC ivdep
    for (long from = 0; from < n / 2; from += span)
#pragma GCC ivdep
        for (long k = 0; k < span; k++) {
            float ar = g[from + k], ai = g[n + from + k], br = g[n / 2 + from + k],
                  bi = g[n + n / 2 + from + k];
            float wr = w[span + k], wi = w[n + span + k], tr = wr * br - wi * bi,
                  ti = wr * bi + wi * br;
            o[2 * from + k] = ar + tr;
            o[n + 2 * from + k] = ai + ti;
            o[2 * from + span + k] = ar - tr;
            o[n + 2 * from + span + k] = ai - ti;
        }
}

void fft(int rows, int n) {
    float *first = uniform(2 * rows * n, 1, -1, 1), *data = new_array<float>(2 * rows * n),
          *pairs = twiddles(n), *w = new_array<float>(2 * n);
    for (int span = 1; span < n; span *= 2)
        for (int k = 0; k < span; k++)
            w[span + k] = pairs[k * (n / span)], w[n + span + k] = pairs[k * (n / span) + 1];
    timed([=] { memcpy(data, first, 8L * rows * n); },
          [=] {
              bands(rows, [=](int top, int end) {
                  std::vector<float> scratch(4 * n + 80);
                  for (int y = top; y < end; y++) {
                      float *row = data + 2 * y * n, *a = &scratch[0], *b = &scratch[2 * n + 80];
#pragma omp simd
                      for (int i = 0; i < n; i++) a[i] = row[2 * i], a[n + i] = row[2 * i + 1];
                      for (int span = 1; span < n; span *= 2, std::swap(a, b))
                          (span == 1   ? fft_pass<1>
                           : span == 2 ? fft_pass<2>
                           : span == 4 ? fft_pass<4>
                           : span == 8 ? fft_pass<8>
                                       : fft_pass<0>)(n, span, a, w, b);
#pragma omp simd
                      for (int i = 0; i < n; i++) row[2 * i] = a[i], row[2 * i + 1] = a[n + i];
                  }
              });
          });
    report(data, 2 * rows * n);
}

void softmax(int rows, int n) {
    float *in = uniform(rows * n, 1, -5, 5), *out = new_array<float>(rows * n);
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < rows; y++) {
            float *x = in + y * n, *o = out + y * n, top = -FLT_MAX;
#pragma omp simd reduction(max : top)
            for (int i = 0; i < n; i++) top = greater(top, x[i]);
#pragma omp simd
            for (int i = 0; i < n; i++) o[i] = expf(x[i] - top);
            float sum = sum_of(n, [=](int i) { return o[i]; });
#pragma omp simd
            for (int i = 0; i < n; i++) o[i] /= sum;
        }
    });
    report(out, rows * n);
}

void layernorm(int rows, int n) {
    float *in = uniform(rows * n, 1, -3, 5), *gain = uniform(n, 2, .5f, 1.5f),
          *bias = uniform(n, 3, -1, 1), *out = new_array<float>(rows * n);
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < rows; y++) {
            float *x = in + y * n, *o = out + y * n,
                  mean = sum_of(n, [=](int i) { return x[i]; }) / (float)n;
            float scale =
                1.f /
                sqrtf(sum_of(n, [=](int i) { return (x[i] - mean) * (x[i] - mean); }) / (float)n +
                      1e-5f);
#pragma omp simd
            for (int i = 0; i < n; i++) o[i] = (x[i] - mean) * scale * gain[i] + bias[i];
        }
    });
    report(out, rows * n);
}

void gelu(int n) {
    float *in = uniform(n, 1, -4, 4), *out = new_array<float>(n);
    timed([=] {
        bands(n, [=](int first, int end) {
            float *x = in, *o = out;
#pragma omp simd
            for (int i = first; i < end; i++)
                o[i] =
                    .5f * x[i] * (1.f + tanhf(.7978846f * (x[i] + .044715f * x[i] * x[i] * x[i])));
        });
    });
    report(out, n);
}

void kmeans(int n, int features, int k) { // k is a multiple of 32
    float *points = uniform(n * features, 1, 0, 1), *centres = uniform(k * features, 2, 0, 1),
          *turned = new_array<float>(k * features);
    int* labels = new_array<int>(n);
    timed([=] {
        for (int c = 0; c < k; c++)
            for (int f = 0; f < features; f++) turned[f * k + c] = centres[c * features + f];
#pragma omp parallel for
        for (long i = 0; i < n; i++) {
            float least = FLT_MAX;
            int label = 0;
            for (long c = 0; c < k; c += 32) { // centres go in the lanes
                float sum[32] = {};
                for (long f = 0; f < features; f++) {
                    float own = points[i * features + f], *t = turned + f * k + c;
#pragma omp simd
                    for (int j = 0; j < 32; j++) sum[j] += (own - t[j]) * (own - t[j]);
                }
                for (int j = 0; j < 32; j++)
                    label = sum[j] < least ? (int)(c + j) : label, least = lesser(sum[j], least);
            }
            labels[i] = label;
        }
    });
    report(labels, n);
}

void spmv(int n) {
    int *starts = row_starts(n), *columns = entry_columns(n, starts);
    float *values = uniform(starts[n], 1, 0, 1), *x = uniform(n, 2, 0, 1), *y = new_array<float>(n);
    timed([=] {
#pragma omp parallel for
        for (int row = 0; row < n; row++) {
            float sum = 0;
            for (int j = starts[row]; j < starts[row + 1]; j++) {
                sum += values[j] * x[columns[j]];
                asm("" : "+x"(sum)); // stays scalar: g++'s gathers lose on rows this short
            }
            y[row] = sum;
        }
    });
    report(y, n);
}

inline unsigned hashed(unsigned v) {
    unsigned state = v * 747796405u + 2891336453u,
             word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

void montecarlo(int n) {
    int answer;
    timed([&] {
        int hits = 0;
#pragma omp parallel for simd reduction(+ : hits)
        for (int i = 0; i < n; i++) {
            unsigned a = hashed(i + 12345u), b = hashed(a);
            float x = (float)(int)(a >> 8) * (1.f / 16777216),
                  y = (float)(int)(b >> 8) * (1.f / 16777216);
            hits += x * x + y * y < 1.f;
        }
        answer = hits;
    });
    report(&answer, 1);
}

void haversine(int n) {
    double *lat1 = uniform_as<double>(n, 1, -1.5f, 1.5f), *lon1 = uniform_as<double>(n, 2, -3, 3);
    double *lat2 = uniform_as<double>(n, 3, -1.5f, 1.5f), *lon2 = uniform_as<double>(n, 4, -3, 3),
           *km = new_array<double>(n);
    timed([=] {
        bands(n, [=](int first, int end) {
            double *p = lat1, *q = lat2, *u = lon1, *v = lon2, *o = km;
#pragma omp simd
            for (int i = first; i < end; i++) {
                double a = sin(.5 * (q[i] - p[i])), b = sin(.5 * (v[i] - u[i]));
                o[i] = 12742 * asin(sqrt(a * a + cos(p[i]) * cos(q[i]) * b * b));
            }
        });
    });
    report(km, n);
}

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

} // namespace

int main(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    if (name == "harris") harris(IMAGE);
    if (name == "unsharp") unsharp(IMAGE);
    if (name == "conv7") conv7(IMAGE);
    if (name == "median") median(IMAGE);
    if (name == "rotate") rotate(IMAGE);
    if (name == "pyramid") pyramid(IMAGE);
    if (name == "iir") iir(IMAGE);
    if (name == "transpose") transpose(IMAGE);
    if (name == "heat3d") heat3d(HEAT);
    if (name == "fdtd") fdtd(FDTD);
    if (name == "lbm") lbm(LBM);
    if (name == "cg") cg(CG);
    if (name == "floyd") floyd(FLOYD);
    if (name == "particles") particles(PARTICLES);
    if (name == "fft") fft(FFT);
    if (name == "softmax") softmax(SOFTMAX);
    if (name == "layernorm") layernorm(LAYERNORM);
    if (name == "gelu") gelu(GELU);
    if (name == "kmeans") kmeans(KMEANS);
    if (name == "spmv") spmv(SPMV);
    if (name == "montecarlo") montecarlo(DARTS);
    if (name == "haversine") haversine(PLACES);
}
