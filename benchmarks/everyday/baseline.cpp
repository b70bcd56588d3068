// The workloads of everyday.br in ordinary C++. They use OpenMP, `omp simd` and glibc's vector
// maths, but no intrinsics, and keep the same layouts. A model wrote them, as a competent
// programmer would in ten minutes each. They are the yardstick, so no change may make one slower.
//
// usage: baseline NAME
#include "../applications/plain.h"
#include "everyday.h"

#include <algorithm>
#include <cfloat>
#include <numeric>
#include <omp.h>
#include <string>
#include <vector>

// glibc's vector versions, which <math.h> declares only under -ffast-math.
#define VECTOR extern "C" __attribute__((simd("notinbranch")))
VECTOR float logf(float) noexcept;
VECTOR float powf(float, float) noexcept;
VECTOR double sin(double) noexcept;
VECTOR double cos(double) noexcept;

namespace {

// Every array has fewer than 2^31 elements. Wider indices would change how the loops vectorise.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

// Where a thread's share of n elements begins.
int share_start(long n, int thread) { return (int)(n * thread / omp_get_num_threads()); }

inline byte next_state(const byte* above, const byte* row, const byte* below, int left, int x,
                       int right, byte dryness) {
    auto count = [=](byte state) {
        auto in = [=](const byte* p) {
            return (byte)((p[left] == state) + (p[x] == state) + (p[right] == state));
        };
        return (byte)(in(above) + in(row) + in(below));
    };
    byte cell = row[x];
    byte from_bare = count(tree) >= 6 ? tree : bare;
    byte from_tree = (unsigned short)(count(burning) * dryness) >= FLASH_POINT ? burning : tree;
    byte from_other = cell == burning ? ash : bare;
    return cell == bare ? from_bare : cell == tree ? from_tree : from_other;
}

// Only the two ends of a row wrap, and the rest is a SIMD loop.
void wildfire(int h, int w) {
    byte *land = random_forest(h * w), *dryness = uniform_as<byte>(h * w, 2, 0, 256),
         *next = new_array<byte>(h * w);
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const byte *above = land + (y + h - 1) % h * w, *row = land + y * w,
                       *below = land + (y + 1) % h * w, *dry = dryness + y * w;
            byte* out = next + y * w;
            int last = w - 1;
            out[0] = next_state(above, row, below, last, 0, 1, dry[0]);
#pragma omp simd
            for (int x = 1; x < last; x++)
                out[x] = next_state(above, row, below, x - 1, x, x + 1, dry[x]);
            out[last] = next_state(above, row, below, last - 1, last, 0, dry[last]);
        }
    });
    report(next, h * w);
}

struct Position {
    double x, y, z;
};

constexpr int together = 8;

// Two loops, because GCC would join the calls in one into a scalar sincos.
struct Angles {
    double sines[together], cosines[together];

    explicit Angles(const double* angles) {
#pragma omp simd
        for (int i = 0; i < together; i++) sines[i] = sin(angles[i]);
#pragma omp simd
        for (int i = 0; i < together; i++) cosines[i] = cos(angles[i]);
    }
};

// Places `together` asteroids side by side, with Newton's steps until all have settled.
void locate(const Orbit* orbits, double years, Position* positions) {
    double a[together], e[together], mean[together], anomaly[together], inclinations[together],
        nodes[together], perihelia[together];
    for (int i = 0; i < together; i++) {
        const Orbit& orbit = orbits[i];
        a[i] = orbit.axis, e[i] = orbit.eccentricity, mean[i] = orbit.mean_anomaly;
        inclinations[i] = orbit.inclination, nodes[i] = orbit.node, perihelia[i] = orbit.perihelion;
    }
#pragma omp simd
    for (int i = 0; i < together; i++) {
        mean[i] += 2 * M_PI * years / (a[i] * sqrt(a[i]));
        mean[i] -= 2 * M_PI * floor(mean[i] / (2 * M_PI));
        anomaly[i] = mean[i] + e[i] * sin(mean[i]);
    }
    for (int turn = 0; turn < KEPLER_TURNS; turn++) {
        Angles guess(anomaly);
        double changes[together];
#pragma omp simd
        for (int i = 0; i < together; i++) {
            changes[i] =
                (anomaly[i] - e[i] * guess.sines[i] - mean[i]) / (1 - e[i] * guess.cosines[i]);
            anomaly[i] -= changes[i];
        }
        if (std::all_of(changes, changes + together,
                        [](double change) { return fabs(change) < KEPLER_TOLERANCE; }))
            break;
    }
    Angles solved(anomaly), inclination(inclinations), node(nodes), perihelion(perihelia);
#pragma omp simd
    for (int i = 0; i < together; i++) {
        double x = a[i] * (solved.cosines[i] - e[i]),
               y = a[i] * sqrt(1 - e[i] * e[i]) * solved.sines[i];
        double along = x * perihelion.cosines[i] - y * perihelion.sines[i];
        double across = x * perihelion.sines[i] + y * perihelion.cosines[i];
        double level = across * inclination.cosines[i];
        positions[i].x = along * node.cosines[i] - level * node.sines[i];
        positions[i].y = along * node.sines[i] + level * node.cosines[i];
        positions[i].z = across * inclination.sines[i];
    }
}

// The number of asteroids is a multiple of `together`.
void orbits(int n) {
    Orbit* belt = asteroid_belt(n);
    Position* positions = new_array<Position>(n);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += together)
            locate(belt + first, 12.5, positions + first);
    });
    report((double*)positions, 3 * n);
}

struct Float4 {
    float x, y, z, w;
};
inline Float4 operator+(Float4 a, Float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
inline Float4 operator*(Float4 a, float k) { return {a.x * k, a.y * k, a.z * k, a.w * k}; }

// A column is one SIMD vector. GCC sees that only if all four components are stored, so each blend
// is stored whole, and the next overwrites its last.
void skinning(int n) {
    float *rest = uniform(3L * n, 1, -1, 1), *weights = bone_weights(n),
          *posed = new_array<float>(3 * n);
    const Float4* poses = (Float4*)uniform(16 * BONES, 4, -1, 1);
    byte* bones = uniform_as<byte>(4L * n, 2, 0, BONES);
    timed([=] {
#pragma omp parallel
        {
            auto blend = [=](long i) {
                const float *p = rest + 3 * i, *w = weights + 4 * i;
                auto moved = [=](int k) {
                    const Float4* m = poses + 4 * bones[4 * i + k];
                    return m[0] * p[0] + m[1] * p[1] + m[2] * p[2] + m[3];
                };
                return moved(0) * w[0] + moved(1) * w[1] + moved(2) * w[2] + moved(3) * w[3];
            };
            int thread = omp_get_thread_num();
            long last = share_start(n, thread + 1) - 1;
            for (long i = share_start(n, thread); i < last; i++)
                *(Float4*)(posed + 3 * i) = blend(i);
            Float4 end = blend(last);
            memcpy(posed + 3 * last, &end, 3 * sizeof(float));
        }
    });
    report(posed, 3 * n);
}

// Visits every band, since a branch on the income would often be mispredicted.
inline long tax_on(long income) {
    long tax = 0;
    for (int band = 0; band < TAX_BANDS; band++) {
        long top = band + 1 < TAX_BANDS ? lesser(income, band_starts[band + 1]) : income;
        tax += greater(top - band_starts[band], 0L) * band_rates[band];
    }
    return (tax + 50) / 100;
}

// Scalar, since SIMD has no 64-bit division.
void payroll(int n) {
    Employee* staff = staff_list(n);
    Payslip* slips = new_array<Payslip>(n);
    timed([=] {
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            const Employee& employee = staff[i];
            long gross = employee.salary +
                         employee.salary * employee.overtime_minutes * 3 / (2 * MINUTES_A_YEAR);
            long pension = gross * employee.pension_rate / 10000;
            long taxable = gross - pension - employee.children * CHILD_ALLOWANCE;
            int halvings = employee.is_married;
            long tax = tax_on(taxable >> halvings) << halvings;
            slips[i] = {tax, gross - pension - tax};
        }
    });
    report((long*)slips, 2 * n);
}

// The taps are spread out with zeros between them, so that each part is a dense dot product.
void decimate(int n) {
    short *signal = uniform_as<short>(2L * (n * DECIMATION + TAPS), 1, -20000, 20000),
          *kept = new_array<short>(2 * n);
    short *real_taps = new_array<short>(2 * TAPS), *imaginary_taps = new_array<short>(2 * TAPS);
    for (int tap = 0; tap < TAPS; tap++)
        real_taps[2 * tap] = imaginary_taps[2 * tap + 1] = low_pass[tap];
    timed([=] {
#pragma omp parallel for
        for (long i = 0; i < n; i++) {
            const short* window = signal + 2 * DECIMATION * i;
            int real = 0, imaginary = 0;
            for (int j = 0; j < 2 * TAPS; j++) {
                real += real_taps[j] * window[j];
                imaginary += imaginary_taps[j] * window[j];
            }
            kept[2 * i] = (short)((real + 16384) >> 15);
            kept[2 * i + 1] = (short)((imaginary + 16384) >> 15);
        }
    });
    report(kept, 2 * n);
}

// Fits `together` sensors side by side.
void fit_cubics(const float* readings, int pitch, const float* pressures, float* cubics) {
    double matrix[TERMS][TERMS][together] = {}, right[TERMS][together] = {};
    for (int point = 0; point < TEST_POINTS; point++) {
        double powers[TERMS][together], pressure = pressures[point];
#pragma omp simd
        for (int s = 0; s < together; s++) {
            double x = readings[point * pitch + s];
            powers[0][s] = 1, powers[1][s] = x, powers[2][s] = x * x, powers[3][s] = x * x * x;
        }
        for (int i = 0; i < TERMS; i++) {
            for (int j = i; j < TERMS; j++) {
#pragma omp simd
                for (int s = 0; s < together; s++) matrix[i][j][s] += powers[i][s] * powers[j][s];
            }
#pragma omp simd
            for (int s = 0; s < together; s++) right[i][s] += powers[i][s] * pressure;
        }
    }
#pragma omp simd
    for (int s = 0; s < together; s++) {
#pragma GCC unroll 4
        for (int k = 0; k < TERMS; k++) {
#pragma GCC unroll 4
            for (int i = k + 1; i < TERMS; i++) {
                double factor = matrix[k][i][s] / matrix[k][k][s];
                for (int j = i; j < TERMS; j++) matrix[i][j][s] -= factor * matrix[k][j][s];
                right[i][s] -= factor * right[k][s];
            }
        }
#pragma GCC unroll 4
        for (int i = TERMS - 1; i >= 0; i--) {
            for (int j = i + 1; j < TERMS; j++) right[i][s] -= matrix[i][j][s] * right[j][s];
            right[i][s] /= matrix[i][i][s];
            cubics[TERMS * s + i] = (float)right[i][s];
        }
    }
}

// The number of sensors is a multiple of `together`.
void calibrate(int n) {
    float *readings = sensor_readings(n), *pressures = test_pressures(),
          *cubics = new_array<float>(TERMS * n);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += together)
            fit_cubics(readings + first, n, pressures, cubics + TERMS * first);
    });
    report(cubics, TERMS * n);
}

// Each day is a SIMD reduction.
void windfarm(int days) {
    int n = days * READINGS_A_DAY;
    float *lower = uniform(n, 1, 0.5f, 16), *upper = upper_speeds(lower, n),
          *daily = new_array<float>(days);
    timed([=] {
#pragma omp parallel for
        for (int day = 0; day < days; day++) {
            const float *low = lower + day * READINGS_A_DAY, *high = upper + day * READINGS_A_DAY;
            float total = 0;
#pragma omp simd reduction(+ : total)
            for (int i = 0; i < READINGS_A_DAY; i++) {
                float shear = logf(high[i] / low[i]) / logf(2);
                float speed = high[i] * powf(95.f / 60, shear);
                int whole = lesser((int)speed, CUT_OUT_SPEED - 1);
                float from = power_curve[whole], to = power_curve[whole + 1];
                float power = from + (to - from) * (speed - (float)whole);
                total += power * (speed < CUT_OUT_SPEED ? 24.f / READINGS_A_DAY : 0);
            }
            daily[day] = total;
        }
    });
    report(daily, days);
}

// Each thread takes a share of the gauges down all the rows.
void floods(int hours, int gauges) {
    short* readings = uniform_as<short>(hours * gauges, 1, -500, 9000);
    float* datums = uniform(gauges, 2, 0, 400);
    Crest* records = new_array<Crest>(gauges);
    timed([=] {
#pragma omp parallel
        {
            int thread = omp_get_thread_num(), first = share_start(gauges, thread),
                count = share_start(gauges, thread + 1) - first;
            std::vector<float> levels(count, -FLT_MAX);
            std::vector<int> times(count);
            for (int hour = 0; hour < hours; hour++) {
                const short* row = readings + hour * gauges + first;
                const float* datum = datums + first;
#pragma omp simd
                for (int i = 0; i < count; i++) {
                    float level = datum[i] + 0.001f * (float)row[i];
                    times[i] = level > levels[i] ? hour : times[i];
                    levels[i] = greater(level, levels[i]);
                }
            }
            for (int i = 0; i < count; i++) records[first + i] = {levels[i], times[i]};
        }
    });
    report(crest_values(records, gauges), 2 * gauges);
}

// Sums a row of plots down each column of pixels, and then across each plot.
void crops(int h, int w) {
    int rows = h / PLOT, columns = w / PLOT;
    unsigned short *red = uniform_as<unsigned short>(h * w, 1, 200, 2500),
                   *infrared = uniform_as<unsigned short>(h * w, 2, 1500, 6000);
    byte* clouds = cloud_mask(h, w);
    float* means = new_array<float>(rows * columns);
    timed([=] {
#pragma omp parallel
        {
            std::vector<float> sums(w), counts(w);
#pragma omp for
            for (int row = 0; row < rows; row++) {
                std::fill(sums.begin(), sums.end(), 0.f);
                std::fill(counts.begin(), counts.end(), 0.f);
                for (int y = row * PLOT; y < (row + 1) * PLOT; y++) {
                    const unsigned short *r = red + y * w, *ir = infrared + y * w;
                    const byte* cloud = clouds + y * w;
#pragma omp simd
                    for (int x = 0; x < w; x++) {
                        float clear = cloud[x] ? 0.f : 1.f;
                        sums[x] += clear * ((float)(ir[x] - r[x]) / (float)(ir[x] + r[x]));
                        counts[x] += clear;
                    }
                }
                float* mean = means + row * columns;
#pragma omp simd
                for (int column = 0; column < columns; column++) {
                    float sum = 0, count = 0;
                    for (int x = 0; x < PLOT; x++)
                        sum += sums[column * PLOT + x], count += counts[column * PLOT + x];
                    mean[column] = count > 0 ? sum / count : -1;
                }
            }
        }
    });
    report(means, rows * columns);
}

struct Point {
    float x, y;
};

constexpr int batch = 256;

// Not inlined, because GCC would then merge the loops of two edges into a scalar one.
__attribute__((noinline)) void cross_edge(Point a, Point b, const float* xs, const float* ys, int n,
                                          int* is_inside) {
    float slope = (b.x - a.x) / (b.y - a.y);
#pragma omp simd
    for (int i = 0; i < n; i++)
        is_inside[i] ^= ((a.y > ys[i]) != (b.y > ys[i])) & (xs[i] < a.x + slope * (ys[i] - a.y));
}

// Tests up to `batch` places against one edge after another, and gives how many it kept.
int keep_inside(const Point* places, int first, int n, const Point* fence, int corners, int* kept) {
    float xs[batch], ys[batch];
    int is_inside[batch] = {}, count = 0;
    for (int i = 0; i < n; i++) xs[i] = places[first + i].x, ys[i] = places[first + i].y;
    for (int i = 0; i < corners; i++)
        cross_edge(fence[i], fence[(i + 1) % corners], xs, ys, n, is_inside);
    for (int i = 0; i < n; i++) {
        kept[count] = first + i;
        count += is_inside[i];
    }
    return count;
}

// Each thread collects its own vehicles, and then copies them to their place in the result.
void geofence(int n, int corners) {
    const Point *places = (Point*)uniform(2L * n, 1, -10, 10),
                *fence = (Point*)fence_corners(corners);
    int *scratch = new_array<int>(n), *vehicles = new_array<int>(n);
    std::vector<int> counts(omp_get_max_threads());
    timed([=, &counts] {
#pragma omp parallel
        {
            int thread = omp_get_thread_num(), first = share_start(n, thread),
                end = share_start(n, thread + 1);
            int count = 0;
            for (int i = first; i < end; i += batch)
                count += keep_inside(places, i, lesser(batch, end - i), fence, corners,
                                     scratch + first + count);
            counts[thread] = count;
#pragma omp barrier
            std::copy_n(scratch + first, count,
                        vehicles + std::reduce(counts.begin(), counts.begin() + thread));
        }
    });
    report(vehicles, std::reduce(counts.begin(), counts.end()));
}

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

} // namespace

int main(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    if (name == "wildfire") wildfire(FOREST);
    if (name == "orbits") orbits(ASTEROIDS);
    if (name == "skinning") skinning(MESH);
    if (name == "payroll") payroll(EMPLOYEES);
    if (name == "decimate") decimate(RADIO);
    if (name == "calibrate") calibrate(SENSORS);
    if (name == "windfarm") windfarm(TURBINE_DAYS);
    if (name == "floods") floods(RIVERS);
    if (name == "crops") crops(SATELLITE);
    if (name == "geofence") geofence(FLEET);
}
