// The workloads of assorted.br in ordinary C++. They use OpenMP and `omp simd` but no intrinsics,
// and keep the same layouts. A model wrote them, as a competent programmer would in a few minutes
// each. They are the yardstick, so no change may make one slower.
//
// usage: baseline NAME
#include "assorted.h"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <numeric>
#include <omp.h>
#include <string>
#include <vector>

namespace {

using byte = unsigned char;

template <class T>
inline T lesser(T a, T b) {
    return a < b ? a : b;
}
template <class T>
inline T greater(T a, T b) {
    return a > b ? a : b;
}

template <class Work>
void timed(Work work) {
    while (again()) {
        start();
        work();
        stop();
    }
}

// Where a thread's share of n elements begins.
int shareStart(long n, int thread) { return (int)(n * thread / omp_get_num_threads()); }

// Each thread decodes whole blocks.
void adpcm(int blocks) {
    byte *codes = adpcm_codes(blocks * BLOCK_BYTES),
         *firstIndices = uniform_as<byte>(blocks, 3, 10, 60);
    short* firstSamples = uniform_as<short>(blocks, 2, -8000, 8000);
    short* samples = new_array<short>(blocks * 2 * BLOCK_BYTES);
    timed([=] {
#pragma omp parallel for
        for (int block = 0; block < blocks; block++) {
            const byte* in = codes + block * BLOCK_BYTES;
            short* out = samples + block * 2 * BLOCK_BYTES;
            int sample = firstSamples[block], index = firstIndices[block];
            auto decode = [&](int code) {
                int change = (2 * (code & 7) + 1) * ADPCM_STEPS[index] >> 3, sign = -(code >> 3);
                sample = lesser(greater(sample + ((change ^ sign) - sign), -32768), 32767);
                index = lesser(greater(index + ADPCM_INDEX_CHANGES[code & 7], 0), 88);
                return (short)sample;
            };
            for (int i = 0; i < BLOCK_BYTES; i++) {
                out[2 * i] = decode(in[i] & 15);
                out[2 * i + 1] = decode(in[i] >> 4);
            }
        }
    });
    report(samples, blocks * 2 * BLOCK_BYTES);
}

// The nodes of one step of the tree are a SIMD loop.
double priceAmerican(const Option& option, double rate) {
    double dt = option.years / TREE_STEPS;
    double up = exp(option.volatility * sqrt(dt)), growth = exp(rate * dt);
    double chance = (growth - 1 / up) / (up - 1 / up);
    double upWeight = chance / growth, downWeight = (1 - chance) / growth;
    double side = option.isCall ? 1 : -1, strike = option.strike;
    double spots[TREE_STEPS + 1], values[TREE_STEPS + 1];
    double spot = option.spot * pow(up, -TREE_STEPS);
    for (int i = 0; i <= TREE_STEPS; i++) {
        spots[i] = spot;
        values[i] = greater(side * (spot - strike), 0.0);
        spot *= up * up;
    }
    for (int step = TREE_STEPS; step > 0; step--) {
#pragma omp simd
        for (int i = 0; i < step; i++) {
            spots[i] *= up;
            values[i] = greater(downWeight * values[i] + upWeight * values[i + 1],
                                side * (spots[i] - strike));
        }
    }
    return values[0];
}

void binomial(int n) {
    Option* options = option_book(n);
    double* prices = new_array<double>(n);
    timed([=] {
#pragma omp parallel for
        for (int i = 0; i < n; i++) prices[i] = priceAmerican(options[i], 0.03);
    });
    report(prices, n);
}

// Each cell needs the one to its left, so the threads take whole reads.
void align(int n) {
    char *reads = random_text(n * READ_LENGTH, 1, "ACGT"),
         *reference = random_text(REFERENCE_LENGTH, 2, "ACGT");
    short* scores = new_array<short>(n);
    timed([=] {
#pragma omp parallel for
        for (int read = 0; read < n; read++) {
            int row[REFERENCE_LENGTH + 1] = {}, fromAbove[REFERENCE_LENGTH], best = 0;
            for (int i = 0; i < READ_LENGTH; i++) {
                char base = reads[read * READ_LENGTH + i];
#pragma omp simd
                for (int j = 0; j < REFERENCE_LENGTH; j++)
                    fromAbove[j] = greater(greater(row[j] + (base == reference[j] ? 2 : -1), 0),
                                           row[j + 1] - 2);
                for (int j = 0, left = 0; j < REFERENCE_LENGTH; j++) {
                    row[j + 1] = left = greater(fromAbove[j], left - 2);
                    best = greater(best, left);
                }
            }
            scores[read] = (short)best;
        }
    });
    report(scores, n);
}

// The sum of absolute differences between two macroblocks, cut short once it reaches `limit`.
int blockCost(const byte* a, const byte* b, int pitch, int limit) {
    int cost = 0;
    for (int y = 0; y < MACROBLOCK && cost < limit; y++, a += pitch, b += pitch) {
#pragma GCC unroll 1 // GCC vectorises this loop only if it has not unrolled it first
        for (int x = 0; x < MACROBLOCK; x++) cost += abs(a[x] - b[x]);
    }
    return cost;
}

void motion(int h, int w) {
    int rows = h / MACROBLOCK, columns = w / MACROBLOCK;
    byte *previous = random_bytes(h * w, 1), *current = next_frame(previous, h, w);
    short* vectors = new_array<short>(2 * rows * columns);
    timed([=] {
#pragma omp parallel for
        for (int block = 0; block < rows * columns; block++) {
            int top = block / columns * MACROBLOCK, left = block % columns * MACROBLOCK,
                least = INT_MAX;
            int lastY = lesser(top + SEARCH_RANGE, h - MACROBLOCK),
                lastX = lesser(left + SEARCH_RANGE, w - MACROBLOCK);
            for (int y = greater(top - SEARCH_RANGE, 0); y <= lastY; y++) {
                for (int x = greater(left - SEARCH_RANGE, 0); x <= lastX; x++) {
                    int cost = blockCost(current + top * w + left, previous + y * w + x, w, least);
                    if (cost >= least) continue;
                    least = cost;
                    vectors[2 * block] = (short)(x - left);
                    vectors[2 * block + 1] = (short)(y - top);
                }
            }
        }
    });
    report(vectors, 2 * rows * columns);
}

struct Vector {
    float x, y, z;
};
inline Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vector operator*(Vector a, float k) { return {a.x * k, a.y * k, a.z * k}; }
inline Vector operator/(Vector a, float k) { return {a.x / k, a.y / k, a.z / k}; }
inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

struct Sphere {
    Vector centre;
    float radius;
    Vector colour;
};

inline float distanceTo(const Sphere& sphere, Vector origin, Vector direction) {
    Vector offset = sphere.centre - origin;
    float along = dot(offset, direction);
    float discriminant = along * along - dot(offset, offset) + sphere.radius * sphere.radius;
    if (discriminant < 0) return FLT_MAX;
    float t = along - sqrtf(discriminant);
    return t > 0.001f ? t : FLT_MAX;
}

inline Vector trace(const Sphere* spheres, int count, Vector ray, Vector sun) {
    float nearest = FLT_MAX;
    int hit = -1;
    for (int i = 0; i < count; i++) {
        float t = distanceTo(spheres[i], {0, 0, 0}, ray);
        if (t < nearest) nearest = t, hit = i;
    }
    if (hit < 0) return {0.5f, 0.7f, 1};
    Vector point = ray * nearest;
    float light = greater(dot(point - spheres[hit].centre, sun) / spheres[hit].radius, 0.f);
    for (int i = 0; i < count && light > 0; i++)
        if (i != hit && distanceTo(spheres[i], point, sun) < FLT_MAX) light = 0;
    return spheres[hit].colour * (0.1f + 0.9f * light);
}

// Rows differ in their cost, so they are handed out as threads come free.
void raytrace(int h, int w, int count) {
    const Sphere* spheres = (Sphere*)random_spheres(count);
    Vector* image = new_array<Vector>(h * w);
    timed([=] {
#pragma omp parallel for schedule(dynamic, 4)
        for (int y = 0; y < h; y++) {
            for (int x = 0; x < w; x++) {
                Vector ray = {x - 0.5f * w, 0.5f * h - y, (float)w};
                image[y * w + x] =
                    trace(spheres, count, ray / sqrtf(dot(ray, ray)), {0.48f, 0.64f, -0.6f});
            }
        }
    });
    report((float*)image, 3 * h * w);
}

constexpr int LANES = 16;

inline unsigned rotateLeft(unsigned v, int bits) { return (v << bits) | (v >> (32 - bits)); }

inline void quarterRound(unsigned* a, unsigned* b, unsigned* c, unsigned* d) {
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        a[i] += b[i], d[i] = rotateLeft(d[i] ^ a[i], 16);
        c[i] += d[i], b[i] = rotateLeft(b[i] ^ c[i], 12);
        a[i] += b[i], d[i] = rotateLeft(d[i] ^ a[i], 8);
        c[i] += d[i], b[i] = rotateLeft(b[i] ^ c[i], 7);
    }
}

// Enciphers LANES blocks side by side. Their number is a multiple of that.
void chacha(int blocks) {
    CipherBlock *plain = (CipherBlock*)random_bytes(64L * blocks, 1),
                *cipher = new_array<CipherBlock>(blocks);
    const CipherBlock first = chacha_start();
    timed([=] {
#pragma omp parallel for
        for (int block = 0; block < blocks; block += LANES) {
            unsigned state[16][LANES], x[16][LANES];
            for (int i = 0; i < 16; i++) std::fill_n(state[i], LANES, first.words[i]);
            for (int lane = 0; lane < LANES; lane++) state[12][lane] += block + lane;
            memcpy(x, state, sizeof x);
            for (int pass = 0; pass < 10; pass++) {
                quarterRound(x[0], x[4], x[8], x[12]);
                quarterRound(x[1], x[5], x[9], x[13]);
                quarterRound(x[2], x[6], x[10], x[14]);
                quarterRound(x[3], x[7], x[11], x[15]);
                quarterRound(x[0], x[5], x[10], x[15]);
                quarterRound(x[1], x[6], x[11], x[12]);
                quarterRound(x[2], x[7], x[8], x[13]);
                quarterRound(x[3], x[4], x[9], x[14]);
            }
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                for (int i = 0; i < 16; i++)
                    cipher[block + lane].words[i] =
                        plain[block + lane].words[i] ^ (x[i][lane] + state[i][lane]);
        }
    });
    report((byte*)cipher, 64L * blocks);
}

inline int monthsSince2015(long time) {
    int days = (int)(time / 86400) + 719468;
    int era = days / 146097, dayOfEra = days % 146097;
    int year = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36524 - dayOfEra / 146096) / 365;
    int dayOfYear = dayOfEra - (365 * year + year / 4 - year / 100);
    return (400 * era + year - 2015) * 12 + (5 * dayOfYear + 2) / 153 + 2;
}

// Each thread sums into a table of its own.
void revenue(int n) {
    Sale* sales = sales_table(n);
    long* result = new_array<long>(REGIONS * MONTHS);
    timed([=] {
        long totals[REGIONS * MONTHS] = {};
#pragma omp parallel for reduction(+ : totals)
        for (int i = 0; i < n; i++) {
            const Sale& sale = sales[i];
            long net = (long)sale.cents * sale.quantity * (100 - sale.discount) / 100;
            totals[sale.region * MONTHS + monthsSince2015(sale.time)] += net;
        }
        std::copy_n(totals, REGIONS * MONTHS, result);
    });
    report(result, REGIONS * MONTHS);
}

inline const Customer* findCustomer(const Customer* customers, int slots, unsigned id) {
    unsigned hash = id * 0x85ebca6bu;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
    for (int slot = (hash ^ (hash >> 16)) & (slots - 1);; slot = (slot + 1) & (slots - 1)) {
        if (customers[slot].id == id) return &customers[slot];
        if (customers[slot].id == NO_CUSTOMER) return nullptr;
    }
}

// Each thread collects its own rows, and then copies them to their place in the result.
void join(int n, int slots) {
    struct Flagged {
        int row, excess;
    };
    unsigned* buyers = uniform_as<unsigned>(n, 1, 1, 0.6f * slots);
    int* amounts = uniform_as<int>(n, 2, 1, 10000);
    Customer* customers = customer_table(slots);
    Flagged *scratch = new_array<Flagged>(n), *flagged = new_array<Flagged>(n);
    std::vector<int> counts(omp_get_max_threads());
    timed([=, &counts] {
#pragma omp parallel
        {
            int thread = omp_get_thread_num(), first = shareStart(n, thread),
                end = shareStart(n, thread + 1);
            int count = 0;
            for (int i = first; i < end; i++) {
                const Customer* customer = findCustomer(customers, slots, buyers[i]);
                if (customer && amounts[i] > customer->creditLimit)
                    scratch[first + count++] = {i, amounts[i] - customer->creditLimit};
            }
            counts[thread] = count;
#pragma omp barrier
            std::copy_n(scratch + first, count,
                        flagged + std::reduce(counts.begin(), counts.begin() + thread));
        }
    });
    report((int*)flagged, 2L * std::reduce(counts.begin(), counts.end()));
}

// One pass over the vertices, with six SIMD reductions.
void bounds(int meshlets) {
    struct Box {
        Vector low, high;
    };
    const float* vertices = uniform(3L * meshlets * MESHLET_VERTICES, 1, -10, 10);
    float* m = new_array<float>(12);
    std::copy_n(MODEL_TO_WORLD, 12, m);
    Box* boxes = new_array<Box>(meshlets);
    timed([=] {
#pragma omp parallel for
        for (int meshlet = 0; meshlet < meshlets; meshlet++) {
            const float* own = vertices + 3L * meshlet * MESHLET_VERTICES;
            float lowX = FLT_MAX, lowY = FLT_MAX, lowZ = FLT_MAX, highX = -FLT_MAX,
                  highY = -FLT_MAX, highZ = -FLT_MAX;
#pragma omp simd reduction(min : lowX, lowY, lowZ) reduction(max : highX, highY, highZ)
            for (int i = 0; i < MESHLET_VERTICES; i++) {
                const float* v = own + 3 * i;
                float x = m[0] * v[0] + m[1] * v[1] + m[2] * v[2] + m[3];
                float y = m[4] * v[0] + m[5] * v[1] + m[6] * v[2] + m[7];
                float z = m[8] * v[0] + m[9] * v[1] + m[10] * v[2] + m[11];
                lowX = lesser(lowX, x), lowY = lesser(lowY, y), lowZ = lesser(lowZ, z);
                highX = greater(highX, x), highY = greater(highY, y), highZ = greater(highZ, z);
            }
            boxes[meshlet] = {{lowX, lowY, lowZ}, {highX, highY, highZ}};
        }
    });
    report((float*)boxes, 6 * meshlets);
}

inline int depthChange(char c) { return ((c == '{') | (c == '[')) - ((c == '}') | (c == ']')); }

// Each thread sums its share, and then scans it from the sum of those before.
void nesting(int n) {
    char* text = random_text(n, 1, JSON_ALPHABET);
    int* depths = new_array<int>(n);
    std::vector<int> sums(omp_get_max_threads());
    timed([=, &sums] {
#pragma omp parallel
        {
            int thread = omp_get_thread_num(), first = shareStart(n, thread),
                end = shareStart(n, thread + 1);
            int sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int i = first; i < end; i++) sum += depthChange(text[i]);
            sums[thread] = sum;
#pragma omp barrier
            int depth = std::reduce(sums.begin(), sums.begin() + thread);
            for (int i = first; i < end; i++) depths[i] = depth += depthChange(text[i]);
        }
    });
    report(depths, n);
}

} // namespace

int main(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    if (name == "adpcm") adpcm(ADPCM);
    if (name == "binomial") binomial(OPTIONS);
    if (name == "align") align(READS);
    if (name == "motion") motion(FRAME);
    if (name == "raytrace") raytrace(SCENE);
    if (name == "chacha") chacha(CHACHA);
    if (name == "revenue") revenue(SALES);
    if (name == "join") join(JOIN);
    if (name == "bounds") bounds(MESHLETS);
    if (name == "nesting") nesting(TEXT);
}
