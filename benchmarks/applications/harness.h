// What the Brook workloads and their baseline share: the sizes, the data, the clock and the report.
// Both sides include this one file, so that they cannot differ in anything but the timed code.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <sys/mman.h>

#define REPEATS 7

/// A GPU is through the usual sizes in microseconds, so SUITE_LARGE=1 picks larger ones. Both sides
/// learn a size at run time.
static int sized(int usual, int large) { return getenv("SUITE_LARGE") ? large : usual; }
static int sized(int n) {
    volatile int hidden = n;
    return hidden;
}
#define IMAGE sized(2160, 8640), sized(3840, 7680)
#define HEAT sized(192, 384), sized(20)                      // side, steps
#define FDTD sized(2000, 8000), sized(2600, 5200), sized(10) // rows, columns, steps
#define LBM sized(1000, 2000), sized(1000, 4000), sized(10)  // rows, columns, steps
#define CG sized(256, 4096), sized(100)                      // side, steps
#define FLOYD sized(640, 2048)
#define PARTICLES sized(4000000, 16000000)
#define FFT sized(2048, 32768), sized(1024) // rows, points
#define SOFTMAX sized(4096, 32768), sized(2048)
#define LAYERNORM sized(8192, 65536), sized(1024)
#define GELU sized(1 << 22, 1 << 26)
#define KMEANS sized(200000, 3200000), sized(16), sized(32) // points, features, centres
#define SPMV sized(500000, 4000000)
#define DARTS sized(1 << 25, 1 << 28)
#define PLACES sized(1 << 20, 1 << 24)

static double now_ms() {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e3 + (double)t.tv_nsec * 1e-6;
}

/// Zeros, in staggered huge pages as Freshet's streams are, so that the allocator favours neither
/// side.
static void* room(long bytes) {
    static long count = 0;
    long page = 2 << 20, whole = (bytes + 17 * 4352 + page) / page * page;
    char* p = (char*)aligned_alloc(page, whole);
    madvise(p, whole, MADV_HUGEPAGE);
    memset(p, 0, whole);
    return p + count++ % 16 * 4352;
}

template <class T>
static T* new_array(long n) {
    return (T*)room(n * (long)sizeof(T));
}

static float* uniform(long n, unsigned seed, float low, float high) {
    float* p = new_array<float>(n);
    for (long i = 0; i < n; i++) {
        seed = seed * 1664525u + 1013904223u;
        p[i] = low + (high - low) * ((float)(seed >> 8) / 16777216.0f);
    }
    return p;
}

template <class T>
static T* uniform_as(long n, unsigned seed, float low, float high) {
    float* from = uniform(n, seed, low, high);
    T* p = new_array<T>(n);
    for (long i = 0; i < n; i++) p[i] = (T)from[i];
    return p;
}

/// exp(-2 pi i k / n) for k below n / 2, as pairs.
static float* twiddles(int n) {
    float* p = new_array<float>(n);
    for (long k = 0; k < n / 2; k++) {
        p[2 * k] = (float)cos(-2 * M_PI * (double)k / n);
        p[2 * k + 1] = (float)sin(-2 * M_PI * (double)k / n);
    }
    return p;
}

/// A sparse matrix with 4 to 28 entries a row, within 2,000 columns of the diagonal.
static int* row_starts(int n) {
    int *lengths = uniform_as<int>(n, 5, 4, 29), *p = new_array<int>(n + 1);
    for (int i = 0; i < n; i++) p[i + 1] = p[i] + lengths[i];
    return p;
}
static int* entry_columns(int n, const int* starts) {
    int* p = uniform_as<int>(starts[n], 6, 0, 4000);
    for (int i = 0; i < n; i++)
        for (int j = starts[i]; j < starts[i + 1]; j++) p[j] = (i + p[j] + n - 2000) % n;
    return p;
}

static double best_ms = 1e30, started_ms, spent_ms;
static int turns;
/// REPEATS turns; or fewer, but at least three, once 0.6 s have gone. SUITE_ONCE=1 asks for one.
static int again() {
    return getenv("SUITE_ONCE") ? turns < 1 : turns < 3 || (turns < REPEATS && spent_ms < 600);
}
static void start() { started_ms = now_ms(); }
static void stop() {
    double ms = now_ms() - started_ms;
    if (ms < best_ms) best_ms = ms;
    spent_ms += ms;
    turns++;
}

/// Prints the best time and a position-weighted checksum. With SUITE_DUMP=FILE, appends the values
/// to it as floats.
template <class T>
static void report(const T* p, long n) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += fabs((double)p[i]) * (double)(1 + i % 7);
    printf("%.4f %.12g\n", best_ms, sum);
    if (!getenv("SUITE_DUMP")) return;
    float* copy = new_array<float>(n);
    for (long i = 0; i < n; i++) copy[i] = (float)p[i];
    FILE* file = fopen(getenv("SUITE_DUMP"), "ab");
    fwrite(copy, sizeof(float), n, file);
    fclose(file);
}
