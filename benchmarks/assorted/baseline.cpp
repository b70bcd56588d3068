// The workloads of assorted.br in ordinary C++. They use OpenMP and `omp simd` but no intrinsics,
// and keep the same layouts. A model wrote them, as a competent programmer would in a few minutes
// each. They are the yardstick, so no change may make one slower.
//
// usage: baseline NAME
#include "../applications/plain.h"
#include "assorted.h"

#include <algorithm>
#include <cfloat>
#include <climits>
#include <numeric>
#include <omp.h>
#include <string>
#include <vector>

namespace {

// Every array has fewer than 2^31 elements. Wider indices would change how the loops vectorise.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

// Where a thread's share of n elements begins.
int share_start(long n, int thread) { return (int)(n * thread / omp_get_num_threads()); }

// Each thread decodes whole blocks.
void adpcm(int blocks) {
    byte *codes = adpcm_codes(blocks * BLOCK_BYTES),
         *first_indices = uniform_as<byte>(blocks, 3, 10, 60);
    short* first_samples = uniform_as<short>(blocks, 2, -8000, 8000);
    short* samples = new_array<short>(blocks * 2 * BLOCK_BYTES);
    timed([=] {
#pragma omp parallel for
        for (int block = 0; block < blocks; block++) {
            const byte* in = codes + block * BLOCK_BYTES;
            short* out = samples + block * 2 * BLOCK_BYTES;
            int sample = first_samples[block], index = first_indices[block];
            auto decode = [&](int code) {
                int change = (2 * (code & 7) + 1) * adpcm_steps[index] >> 3, sign = -(code >> 3);
                sample = lesser(greater(sample + ((change ^ sign) - sign), -32768), 32767);
                index = lesser(greater(index + adpcm_index_changes[code & 7], 0), 88);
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
double price_american(const Option& option, double rate) {
    double dt = option.years / TREE_STEPS;
    double up = exp(option.volatility * sqrt(dt)), growth = exp(rate * dt);
    double chance = (growth - 1 / up) / (up - 1 / up);
    double up_weight = chance / growth, down_weight = (1 - chance) / growth;
    double side = option.is_call ? 1 : -1, strike = option.strike;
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
            values[i] = greater(down_weight * values[i] + up_weight * values[i + 1],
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
        for (int i = 0; i < n; i++) prices[i] = price_american(options[i], 0.03);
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
            int row[REFERENCE_LENGTH + 1] = {}, from_above[REFERENCE_LENGTH], best = 0;
            for (int i = 0; i < READ_LENGTH; i++) {
                char base = reads[read * READ_LENGTH + i];
#pragma omp simd
                for (int j = 0; j < REFERENCE_LENGTH; j++)
                    from_above[j] = greater(greater(row[j] + (base == reference[j] ? 2 : -1), 0),
                                            row[j + 1] - 2);
                for (int j = 0, left = 0; j < REFERENCE_LENGTH; j++) {
                    row[j + 1] = left = greater(from_above[j], left - 2);
                    best = greater(best, left);
                }
            }
            scores[read] = (short)best;
        }
    });
    report(scores, n);
}

// The sum of absolute differences between two macroblocks, cut short once it reaches `limit`.
int block_cost(const byte* a, const byte* b, int pitch, int limit) {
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
            int last_y = lesser(top + SEARCH_RANGE, h - MACROBLOCK),
                last_x = lesser(left + SEARCH_RANGE, w - MACROBLOCK);
            for (int y = greater(top - SEARCH_RANGE, 0); y <= last_y; y++) {
                for (int x = greater(left - SEARCH_RANGE, 0); x <= last_x; x++) {
                    int cost = block_cost(current + top * w + left, previous + y * w + x, w, least);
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

inline float distance_to(const Sphere& sphere, Vector origin, Vector direction) {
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
        float t = distance_to(spheres[i], {0, 0, 0}, ray);
        if (t < nearest) nearest = t, hit = i;
    }
    if (hit < 0) return {0.5f, 0.7f, 1};
    Vector point = ray * nearest;
    float light = greater(dot(point - spheres[hit].centre, sun) / spheres[hit].radius, 0.f);
    for (int i = 0; i < count && light > 0; i++)
        if (i != hit && distance_to(spheres[i], point, sun) < FLT_MAX) light = 0;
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
                Vector ray = {(float)x - 0.5f * (float)w, 0.5f * (float)h - (float)y, (float)w};
                image[y * w + x] =
                    trace(spheres, count, ray / sqrtf(dot(ray, ray)), {0.48f, 0.64f, -0.6f});
            }
        }
    });
    report((float*)image, 3 * h * w);
}

constexpr int together = 16;

inline unsigned rotate_left(unsigned v, int bits) { return (v << bits) | (v >> (32 - bits)); }

inline void quarter_round(unsigned* a, unsigned* b, unsigned* c, unsigned* d) {
#pragma omp simd
    for (int i = 0; i < together; i++) {
        a[i] += b[i], d[i] = rotate_left(d[i] ^ a[i], 16);
        c[i] += d[i], b[i] = rotate_left(b[i] ^ c[i], 12);
        a[i] += b[i], d[i] = rotate_left(d[i] ^ a[i], 8);
        c[i] += d[i], b[i] = rotate_left(b[i] ^ c[i], 7);
    }
}

// Enciphers together blocks side by side. Their number is a multiple of that.
void chacha(int blocks) {
    CipherBlock *plain = (CipherBlock*)random_bytes(64L * blocks, 1),
                *cipher = new_array<CipherBlock>(blocks);
    const CipherBlock first = chacha_start();
    timed([=] {
#pragma omp parallel for
        for (int block = 0; block < blocks; block += together) {
            unsigned state[16][together], x[16][together];
            for (int i = 0; i < 16; i++) std::fill_n(state[i], together, first.words[i]);
            for (int lane = 0; lane < together; lane++) state[12][lane] += block + lane;
            memcpy(x, state, sizeof x);
            for (int pass = 0; pass < 10; pass++) {
                quarter_round(x[0], x[4], x[8], x[12]);
                quarter_round(x[1], x[5], x[9], x[13]);
                quarter_round(x[2], x[6], x[10], x[14]);
                quarter_round(x[3], x[7], x[11], x[15]);
                quarter_round(x[0], x[5], x[10], x[15]);
                quarter_round(x[1], x[6], x[11], x[12]);
                quarter_round(x[2], x[7], x[8], x[13]);
                quarter_round(x[3], x[4], x[9], x[14]);
            }
#pragma omp simd
            for (int lane = 0; lane < together; lane++)
                for (int i = 0; i < 16; i++)
                    cipher[block + lane].words[i] =
                        plain[block + lane].words[i] ^ (x[i][lane] + state[i][lane]);
        }
    });
    report((byte*)cipher, 64L * blocks);
}

inline int months_since_2015(long time) {
    int days = (int)(time / 86400) + 719468;
    int era = days / 146097, day_of_era = days % 146097;
    int year = (day_of_era - day_of_era / 1460 + day_of_era / 36524 - day_of_era / 146096) / 365;
    int day_of_year = day_of_era - (365 * year + year / 4 - year / 100);
    return (400 * era + year - 2015) * 12 + (5 * day_of_year + 2) / 153 + 2;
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
            totals[sale.region * MONTHS + months_since_2015(sale.time)] += net;
        }
        std::copy_n(totals, REGIONS * MONTHS, result);
    });
    report(result, REGIONS * MONTHS);
}

inline const Customer* find_customer(const Customer* customers, int slots, unsigned id) {
    unsigned hash = id * 0x85ebca6bu;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
    for (int slot = (int)(hash ^ (hash >> 16)) & (slots - 1);; slot = (slot + 1) & (slots - 1)) {
        if (customers[slot].id == id) return &customers[slot];
        if (customers[slot].id == NO_CUSTOMER) return nullptr;
    }
}

// Each thread collects its own rows, and then copies them to their place in the result.
void join(int n, int slots) {
    struct Flagged {
        int row, excess;
    };
    unsigned* buyers = uniform_as<unsigned>(n, 1, 1, 0.6f * (float)slots);
    int* amounts = uniform_as<int>(n, 2, 1, 10000);
    Customer* customers = customer_table(slots);
    Flagged *scratch = new_array<Flagged>(n), *flagged = new_array<Flagged>(n);
    std::vector<int> counts(omp_get_max_threads());
    timed([=, &counts] {
#pragma omp parallel
        {
            int thread = omp_get_thread_num(), first = share_start(n, thread),
                end = share_start(n, thread + 1);
            int count = 0;
            for (int i = first; i < end; i++) {
                const Customer* customer = find_customer(customers, slots, buyers[i]);
                if (customer && amounts[i] > customer->credit_limit)
                    scratch[first + count++] = {i, amounts[i] - customer->credit_limit};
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
    std::copy_n(model_to_world, 12, m);
    Box* boxes = new_array<Box>(meshlets);
    timed([=] {
#pragma omp parallel for
        for (int meshlet = 0; meshlet < meshlets; meshlet++) {
            const float* own = vertices + 3L * meshlet * MESHLET_VERTICES;
            float low_x = FLT_MAX, low_y = FLT_MAX, low_z = FLT_MAX, high_x = -FLT_MAX,
                  high_y = -FLT_MAX, high_z = -FLT_MAX;
#pragma omp simd reduction(min : low_x, low_y, low_z) reduction(max : high_x, high_y, high_z)
            for (int i = 0; i < MESHLET_VERTICES; i++) {
                const float* v = own + 3 * i;
                float x = m[0] * v[0] + m[1] * v[1] + m[2] * v[2] + m[3];
                float y = m[4] * v[0] + m[5] * v[1] + m[6] * v[2] + m[7];
                float z = m[8] * v[0] + m[9] * v[1] + m[10] * v[2] + m[11];
                low_x = lesser(low_x, x), low_y = lesser(low_y, y), low_z = lesser(low_z, z);
                high_x = greater(high_x, x), high_y = greater(high_y, y),
                high_z = greater(high_z, z);
            }
            boxes[meshlet] = {{low_x, low_y, low_z}, {high_x, high_y, high_z}};
        }
    });
    report((float*)boxes, 6 * meshlets);
}

inline int depth_change(char c) { return ((c == '{') | (c == '[')) - ((c == '}') | (c == ']')); }

// Each thread sums its share, and then scans it from the sum of those before.
void nesting(int n) {
    char* text = random_text(n, 1, JSON_ALPHABET);
    int* depths = new_array<int>(n);
    std::vector<int> sums(omp_get_max_threads());
    timed([=, &sums] {
#pragma omp parallel
        {
            int thread = omp_get_thread_num(), first = share_start(n, thread),
                end = share_start(n, thread + 1);
            int sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int i = first; i < end; i++) sum += depth_change(text[i]);
            sums[thread] = sum;
#pragma omp barrier
            int depth = std::reduce(sums.begin(), sums.begin() + thread);
            for (int i = first; i < end; i++) depths[i] = depth += depth_change(text[i]);
        }
    });
    report(depths, n);
}

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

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
