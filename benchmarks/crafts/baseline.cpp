// The workloads of crafts.br in ordinary C++. They use OpenMP and `omp simd` but no intrinsics, and
// keep the same layouts. A model wrote them, as a competent programmer would in a few minutes each.
// They are the yardstick, so no change may make one slower.
//
// usage: baseline NAME
#include "../applications/plain.h"
#include "crafts.h"

#include <algorithm>
#include <string>
#include <vector>

// glibc has a vector expf and logf, but declares them only under -ffast-math.
extern "C" {
#pragma omp declare simd notinbranch
float expf(float) noexcept;
#pragma omp declare simd notinbranch
float logf(float) noexcept;
}

namespace {

// Every array has fewer than 2^31 elements. Wider indices would change how the loops vectorise.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

// The screen is first repeated across the page, so that a row is a plain SIMD loop.
void halftone(int rows, int columns) {
    const byte* page = picture(rows, columns, 3);
    const byte* screen = bayer_screen();
    byte* wide = new_array<byte>(16 * columns);
    byte* dots = new_array<byte>(rows * columns);
    timed([=] {
        for (int y = 0; y < 16; y++)
            for (int x = 0; x < columns; x += 16)
                memcpy(wide + y * columns + x, screen + y * 16, lesser(16, columns - x));
#pragma omp parallel for
        for (int y = 0; y < rows; y++) {
            const byte *rgb = page + 3 * y * columns, *thresholds = wide + y % 16 * columns;
            byte* row = dots + y * columns;
            long width = columns;
#pragma omp simd
            for (long x = 0; x < width; x++) {
                int c = 255 - rgb[3 * x], m = 255 - rgb[3 * x + 1], ye = 255 - rgb[3 * x + 2];
                int k = greater(lesser(c, lesser(m, ye)) - 64, 0);
                int cut = k + greater(c + m + ye - 2 * k - INK_LIMIT, 0) / 3;
                int threshold = thresholds[x];
                row[x] =
                    (byte)((c - cut > threshold ? 1 : 0) | (m - cut > 254 - threshold ? 2 : 0) |
                           (ye - cut > (threshold + 128) % 256 ? 4 : 0) | (k > threshold ? 8 : 0));
            }
        }
    });
    report(dots, rows * columns);
}

inline float saturation(float celsius) {
    return 6.112f * expf(17.62f * celsius / (243.12f + celsius));
}

void wetbulb(int n) {
    const float *celsius = uniform(n, 1, 5, 45), *humidity = uniform(n, 2, 15, 100);
    const float* pressure = uniform(n, 3, 850, 1040);
    float *dews = new_array<float>(n), *wets = new_array<float>(n);
    timed([=] {
#pragma omp parallel for simd
        for (int i = 0; i < n; i++) {
            float dry = celsius[i], vapour = 0.01f * humidity[i] * saturation(dry);
            float g = logf(vapour / 6.112f), dew = 243.12f * g / (17.62f - g);
            float gamma = 0.000662f * pressure[i], t = dry - (dry - dew) / 3;
#pragma GCC unroll 4
            for (int step = 0; step < NEWTON_STEPS; step++) {
                float e = saturation(t);
                float slope = e * 17.62f * 243.12f / ((243.12f + t) * (243.12f + t)) + gamma;
                t -= (e - gamma * (dry - t) - vapour) / slope;
            }
            dews[i] = dew;
            wets[i] = t;
        }
    });
    report(dews, n);
    report(wets, n);
}

// Each interval takes its own number of steps, so the loop is scalar.
void staffing(int intervals) {
    const Demand* demand = call_forecast(intervals);
    int* agents = new_array<int>(intervals);
    double* waits = new_array<double>(intervals);
    timed([=] {
#pragma omp parallel for
        for (int i = 0; i < intervals; i++) {
            double handling = demand[i].handling_seconds;
            double load = demand[i].calls_per_hour * handling / 3600;
            double blocked = 1, queued = 1, level = 0;
            int n = 0;
            while (level < SERVICE_LEVEL) {
                n++;
                blocked = load * blocked / (n + load * blocked);
                if (n > load) {
                    queued = n * blocked / (n - load * (1 - blocked));
                    level = 1 - queued * exp((load - n) * TARGET_SECONDS / handling);
                }
            }
            agents[i] = n;
            waits[i] = queued * handling / (n - load);
        }
    });
    report(agents, intervals);
    report(waits, intervals);
}

// Each row of the product is a SIMD loop.
inline void multiply_blocks(const float* a, const float* b, float* product) {
    for (int i = 0; i < 8; i++) {
#pragma omp simd
        for (int j = 0; j < 8; j++) {
            float sum = 0;
#pragma GCC unroll 8
            for (int k = 0; k < 8; k++) sum += a[i * 8 + k] * b[k * 8 + j];
            product[i * 8 + j] = sum;
        }
    }
}

void jpeg(int rows, int columns) {
    const byte* photo = picture(rows, columns, 1);
    const float *basis = cosine_basis(), *scales = quantiser_scales();
    short* coefficients = new_array<short>(rows * columns);
    timed([=] {
        float transposed[64];
        for (int i = 0; i < 64; i++) transposed[i] = basis[i % 8 * 8 + i / 8];
#pragma omp parallel for
        for (int top = 0; top < rows; top += 8)
            for (int left = 0; left < columns; left += 8) {
                byte pixels[64];
                float block[64], across[64];
                for (int y = 0; y < 8; y++)
                    memcpy(pixels + y * 8, photo + (top + y) * columns + left, 8);
#pragma omp simd
                for (int i = 0; i < 64; i++) block[i] = (float)pixels[i] - 128;
                multiply_blocks(block, transposed, across);
                multiply_blocks(basis, across, block);
                short* out = coefficients + top * columns + left * 8;
#pragma omp simd
                for (int i = 0; i < 64; i++) out[i] = (short)floorf(block[i] * scales[i] + 0.5f);
            }
    });
    report(coefficients, rows * columns);
}

inline unsigned scramble(unsigned h) {
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    return h ^ (h >> 16);
}

inline signed char metropolis(signed char spin, int neighbours, int colour, unsigned site) {
    int cost = 2 * spin * neighbours;
    bool lucky = scramble(site) < (cost == 4 ? ODDS_OF_4 : ODDS_OF_8);
    int flip = (cost <= 0 ? 1 : 0) | (lucky ? 1 : 0);
    return (signed char)((flip & ~colour) != 0 ? -spin : spin);
}

// The two ends of a row wrap round, and the rest is a SIMD loop.
void half_sweep(const signed char* spins, signed char* next, int side, int turn) {
#pragma omp parallel for
    for (int y = 0; y < side; y++) {
        const signed char *row = spins + y * side, *above = spins + (y + side - 1) % side * side;
        const signed char* below = spins + (y + 1) % side * side;
        signed char* out = next + y * side;
        int last = side - 1, first_site = (turn * side + y) * side, colour = y + turn;
        auto update = [=](int x, int left, int right) {
            out[x] = metropolis(row[x], above[x] + below[x] + row[left] + row[right], x + colour,
                                first_site + x);
        };
        update(0, last, 1);
#pragma omp simd
        for (int x = 1; x < last; x++) update(x, x - 1, x + 1);
        update(last, last - 1, 0);
    }
}

void ising(int side, int sweeps) {
    int n = side * side;
    const signed char* first = random_spins(n);
    signed char *spins = new_array<signed char>(n), *next = new_array<signed char>(n);
    timed([=] { memcpy(spins, first, n); },
          [=] {
              for (int sweep = 0; sweep < sweeps; sweep++) {
                  half_sweep(spins, next, side, 2 * sweep);
                  half_sweep(next, spins, side, 2 * sweep + 1);
              }
          });
    report(spins_up(spins, n), n);
}

inline unsigned long times_two(unsigned long v) {
    unsigned long high = v & 0x8080808080808080ul;
    return ((v << 1) & 0xfefefefefefefefeul) ^ (((high << 1) - (high >> 7)) & 0x1d1d1d1d1d1d1d1dul);
}

void raid(int words) {
    const unsigned long* disks = disk_contents(words);
    unsigned long *ps = new_array<unsigned long>(words), *qs = new_array<unsigned long>(words);
    timed([=] {
#pragma omp parallel for simd firstprivate(disks, ps, qs, words)
        for (int word = 0; word < words; word++) {
            unsigned long p = 0, q = 0;
#pragma GCC unroll 8
            for (int disk = DATA_DISKS - 1; disk >= 0; disk--) {
                unsigned long data = disks[disk * words + word];
                p ^= data;
                q = times_two(q) ^ data;
            }
            ps[word] = p;
            qs[word] = q;
        }
    });
    report((const byte*)ps, 8L * words);
    report((const byte*)qs, 8L * words);
}

// Each thread counts into a table of its own. The ranks are read from last to first, which needs no
// early exit.
void runoff(int n) {
    constexpr int cells = DISTRICTS * (CANDIDATES + 1);
    const Ballot* ballots = cast_ballots(n);
    unsigned standing = sized(STILL_STANDING);
    int* totals = new_array<int>(cells);
    timed([=] {
        int votes[cells] = {};
#pragma omp parallel for reduction(+ : votes)
        for (int i = 0; i < n; i++) {
            int choice = 0;
            for (int rank = RANKS - 1; rank >= 0; rank--) {
                int candidate = ballots[i].choices[rank];
                choice = (standing >> candidate & 1) != 0 ? candidate : choice;
            }
            votes[ballots[i].district * (CANDIDATES + 1) + choice]++;
        }
        std::copy_n(votes, cells, totals);
    });
    report(totals, cells);
}

inline char sound_of(char letter) { return "01230120022455012623010202"[letter - 'A']; }

void soundex(int n) {
    const Surname* names = census_names(n);
    char* codes = new_array<char>(4 * n);
    timed([=] {
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            const char* letters = names[i].letters;
            char* code = codes + 4 * i;
            code[0] = letters[0];
            code[1] = code[2] = code[3] = '0';
            char last = sound_of(letters[0]);
            for (int k = 1, length = 1; k < NAME_LENGTH && letters[k] != 0 && length < 4; k++) {
                if (letters[k] == 'H' || letters[k] == 'W') continue;
                char sound = sound_of(letters[k]);
                if (sound != '0' && sound != last) code[length++] = sound;
                last = sound;
            }
        }
    });
    report(codes, 4 * n);
}

void casting(int rings, int around) {
    int n = 2 * rings * around;
    const float* vertices = ring_vertices(rings, around);
    const int* triangles = ring_triangles(rings, around);
    Solid whole = {0, 0};
    timed([=, &whole] {
        double area = 0, volume = 0;
#pragma omp parallel for simd reduction(+ : area, volume)
        for (int i = 0; i < n; i++) {
            int a = 3 * triangles[3 * i], b = 3 * triangles[3 * i + 1],
                c = 3 * triangles[3 * i + 2];
            float x = vertices[a], y = vertices[a + 1], z = vertices[a + 2];
            float ux = vertices[b] - x, uy = vertices[b + 1] - y, uz = vertices[b + 2] - z;
            float vx = vertices[c] - x, vy = vertices[c + 1] - y, vz = vertices[c + 2] - z;
            float nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
            area += 0.5f * sqrtf(nx * nx + ny * ny + nz * nz);
            volume += (x * nx + y * ny + z * nz) / 6;
        }
        whole = {area, volume};
    });
    report(&whole.area, 1);
    report(&whole.volume, 1);
}

// A product's running stock goes into a line buffer, and its costs are then a SIMD loop.
void warehouse(int products, int days) {
    const unsigned short *received = deliveries(products, days),
                         *ordered = customer_orders(products, days);
    const int* holding = uniform_as<int>(products, 9, 1, 12);
    long* totals = new_array<long>(products);
    timed([=] {
#pragma omp parallel
        {
            std::vector<int> line(days);
            int *stocks = line.data(), count = days;
#pragma omp for
            for (int i = 0; i < products; i++) {
                const unsigned short *in = received + i * count, *out = ordered + i * count;
                int stock = 0, holding_cents = holding[i];
                for (int day = 0; day < count; day++) {
                    stock += in[day] - out[day];
                    stocks[day] = stock;
                }
                long cents = 0;
#pragma omp simd reduction(+ : cents)
                for (int day = 0; day < count; day++)
                    cents +=
                        (long)stocks[day] * (stocks[day] >= 0 ? holding_cents : -BACKORDER_CENTS);
                totals[i] = cents;
            }
        }
    });
    report(totals, products);
}

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

} // namespace

int main(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    if (name == "halftone") halftone(PAGE);
    if (name == "wetbulb") wetbulb(READINGS);
    if (name == "staffing") staffing(INTERVALS);
    if (name == "jpeg") jpeg(PHOTO);
    if (name == "ising") ising(LATTICE);
    if (name == "raid") raid(DISK_WORDS);
    if (name == "runoff") runoff(BALLOTS);
    if (name == "soundex") soundex(SURNAMES);
    if (name == "casting") casting(MESH);
    if (name == "warehouse") warehouse(LEDGER);
}
