// What assorted.br and its baseline share beyond the harness: the sizes, the records and the data.
#pragma once

#include "../applications/harness.h"

#define ADPCM sized(8192, 131072) // blocks
#define OPTIONS sized(4000, 128000)
#define READS sized(2000, 64000)
#define FRAME sized(720, 2160), sized(1280, 3840)
#define SCENE sized(480, 2160), sized(640, 3840), sized(24) // rows, columns, spheres
#define CHACHA sized(1 << 18, 1 << 22)                      // blocks
#define SALES sized(2000000, 32000000)
#define JOIN sized(1000000, 16000000), sized(1 << 17, 1 << 21) // orders, slots (a power of two)
#define MESHLETS sized(24000, 240000)
#define TEXT sized(1 << 23, 1 << 27)

#define BLOCK_BYTES 252 // of ADPCM, with two samples in each
#define TREE_STEPS 96
#define READ_LENGTH 50
#define REFERENCE_LENGTH 80
#define MACROBLOCK 16
#define SEARCH_RANGE 4
#define REGIONS 25
#define MONTHS 120 // from January 2015
#define NO_CUSTOMER 0
#define MESHLET_VERTICES 126

struct Option {
    double spot, strike, years, volatility;
    int is_call;
};

struct CipherBlock {
    unsigned int words[16];
};

struct Sale {
    long time; // in seconds since 1970
    int cents;
    short quantity;
    unsigned char discount; // in percent
    unsigned char region;
};

struct Customer {
    unsigned int id;
    int credit_limit;
};

static const short adpcm_steps[89] = {
    7,     8,     9,     10,    11,    12,    13,    14,    16,    17,    19,   21,    23,
    25,    28,    31,    34,    37,    41,    45,    50,    55,    60,    66,   73,    80,
    88,    97,    107,   118,   130,   143,   157,   173,   190,   209,   230,  253,   279,
    307,   337,   371,   408,   449,   494,   544,   598,   658,   724,   796,  876,   963,
    1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,  2272,  2499,  2749, 3024,  3327,
    3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845,  8630,  9493, 10442, 11487,
    12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767};
static const int adpcm_index_changes[8] = {-1, -1, -1, -1, 2, 4, 6, 8};

static unsigned char* random_bytes(long n, unsigned seed) {
    return uniform_as<unsigned char>(n, seed, 0, 256);
}

/// Pairs of ADPCM codes. As in a recording, small ones are the commonest, so the step does not
/// stick at its limit.
static unsigned char* adpcm_codes(long bytes) {
    float* draws = uniform(2 * bytes, 1, -1, 1);
    unsigned char* p = new_array<unsigned char>(bytes);
    for (long i = 0; i < 2 * bytes; i++) {
        int code = (draws[i] < 0 ? 8 : 0) | (int)(5.9f * draws[i] * draws[i]);
        p[i / 2] |= code << i % 2 * 4;
    }
    return p;
}

static Option* option_book(int n) {
    float *spots = uniform(n, 1, 50, 150), *strikes = uniform(n, 2, 70, 130);
    float *years = uniform(n, 3, 0.1f, 3), *volatilities = uniform(n, 4, 0.1f, 0.6f);
    Option* p = new_array<Option>(n);
    for (int i = 0; i < n; i++)
        p[i] = {spots[i], strikes[i], years[i], volatilities[i], i % 3 == 0};
    return p;
}

static char* random_text(long n, unsigned seed, const char* alphabet) {
    char* p = uniform_as<char>(n, seed, 0, (float)strlen(alphabet));
    for (long i = 0; i < n; i++) p[i] = alphabet[(unsigned char)p[i]];
    return p;
}

/// A frame of noise in which each band of 64 rows has moved its own way, and gained a little more
/// noise.
static unsigned char* next_frame(const unsigned char* frame, int h, int w) {
    unsigned char* p = uniform_as<unsigned char>((long)h * w, 2, 0, 8);
    for (int y = 0; y < h; y++) {
        int dx = y / 64 % 7 - 3, dy = y / 64 % 5 - 2;
        for (int x = 0; x < w; x++) p[y * w + x] ^= frame[(y + dy + h) % h * w + (x + dx + w) % w];
    }
    return p;
}

/// Seven floats for each sphere: its centre, its radius and its colour.
static float* random_spheres(int n) {
    float* p = uniform(7L * n, 1, 0, 1);
    for (float* sphere = p; sphere < p + 7L * n; sphere += 7) {
        sphere[0] = 10 * sphere[0] - 5;
        sphere[1] = 8 * sphere[1] - 4;
        sphere[2] = 6 * sphere[2] + 8;
        sphere[3] = sphere[3] + 0.4f;
    }
    return p;
}

/// The cipher's state for block 0: its four constants, a key, the counter and a nonce.
static CipherBlock chacha_start() {
    CipherBlock state;
    memcpy(state.words, random_bytes(64, 2), 64);
    memcpy(state.words, "expand 32-byte k", 16);
    state.words[12] = 0;
    return state;
}

static Sale* sales_table(int n) {
    int *days = uniform_as<int>(n, 1, 16436, 20088), *cents = uniform_as<int>(n, 2, 99, 50000);
    unsigned char* regions = uniform_as<unsigned char>(n, 3, 0, REGIONS);
    Sale* p = new_array<Sale>(n);
    for (int i = 0; i < n; i++)
        p[i] = {days[i] * 86400L + i % 86400, cents[i], (short)(1 + i % 9), (unsigned char)(i % 31),
                regions[i]};
    return p;
}

/// A half-full hash table with linear probing. It holds the customers 1 to slots / 2.
static Customer* customer_table(int slots) {
    int* limits = uniform_as<int>(slots, 3, 6000, 12000);
    Customer* p = new_array<Customer>(slots);
    for (int id = 1; id <= slots / 2; id++) {
        unsigned hash = id * 0x85ebca6bu;
        hash = (hash ^ (hash >> 13)) * 0xc2b2ae35u;
        int slot = (int)(hash ^ (hash >> 16)) & (slots - 1);
        while (p[slot].id != NO_CUSTOMER) slot = (slot + 1) & (slots - 1);
        p[slot] = {(unsigned)id, limits[id]};
    }
    return p;
}

/// The three rows of an affine transform.
static const float model_to_world[12] = {0.36f, 0.48f, -0.8f, 5,     -0.8f, 0.6f,
                                         0,     -2,    0.48f, 0.64f, 0.6f,  1};

#define JSON_ALPHABET "{}[],,::\"\"\"\"  0123456789abcdeeilmnorstu"
