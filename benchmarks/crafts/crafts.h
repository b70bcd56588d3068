// What crafts.br and its baseline share beyond the harness: the sizes, the records and the data.
#pragma once

#include "../applications/harness.h"

#define PAGE sized(2480, 14032), sized(1748, 4960) // rows and columns of dots
#define READINGS sized(1 << 19, 1 << 24)
#define INTERVALS sized(20000, 640000)
#define PHOTO sized(2000, 8000), sized(3008, 6016) // rows and columns, in whole blocks
#define LATTICE sized(1024, 4096), sized(4)        // side, sweeps
#define DISK_WORDS sized(1 << 20, 1 << 23)
#define BALLOTS sized(1000000, 16000000)
#define SURNAMES sized(200000, 6400000)
#define MESH sized(800, 3200), sized(600, 2400) // rings, vertices in a ring
#define LEDGER sized(8000, 128000), sized(730)  // products, days

#define INK_LIMIT 400 // of the 1,020 that four solid inks make
#define NEWTON_STEPS 4
#define TARGET_SECONDS 20.0
#define SERVICE_LEVEL 0.8
#define ODDS_OF_4 754510191u // 2^32 exp(-4 / T), where T is 2.3
#define ODDS_OF_8 132547139u // 2^32 exp(-8 / T)
#define DATA_DISKS 8
#define DISTRICTS 150
#define RANKS 6
#define CANDIDATES 12          // numbered from 1, so that 0 is a blank
#define STILL_STANDING 0x0a52u // a bit for each candidate
#define NAME_LENGTH 16
#define BACKORDER_CENTS 45 // for a unit and a day

struct Demand {
    double calls_per_hour, handling_seconds;
};

struct Ballot {
    unsigned char choices[RANKS];
    unsigned short district;
};

struct Surname {
    char letters[NAME_LENGTH]; // capitals, padded with zeros
};

struct Solid {
    double area, volume;
};

static unsigned next_random(unsigned* seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return *seed >> 8;
}

/// Smooth shades with a little grain.
static unsigned char* picture(int rows, int columns, int channels) {
    unsigned char* p = new_array<unsigned char>((long)rows * columns * channels);
    unsigned seed = 1;
    long at = 0;
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            for (int c = 0; c < channels; c++) {
                int ramp = (x * (c + 2) + y * (5 - 2 * c)) / 16 % 480;
                p[at++] = (unsigned char)(abs(ramp - 240) + next_random(&seed) % 16);
            }
    return p;
}

/// Bayer's 16 by 16 thresholds, from 0 to 254.
static unsigned char* bayer_screen() {
    unsigned char* p = new_array<unsigned char>(256);
    for (int y = 0; y < 16; y++)
        for (int x = 0; x < 16; x++) {
            int rank = 0;
            for (int bit = 0; bit < 4; bit++)
                rank = rank * 4 + ((x ^ y) >> bit & 1) * 2 + (y >> bit & 1);
            p[y * 16 + x] = (unsigned char)(rank * 255 / 256);
        }
    return p;
}

static Demand* call_forecast(int n) {
    Demand* p = new_array<Demand>(n);
    unsigned seed = 2;
    for (int i = 0; i < n; i++) {
        p[i].calls_per_hour = 20.5 + next_random(&seed) % 1500;
        p[i].handling_seconds = 120.0 + next_random(&seed) % 300;
    }
    return p;
}

/// The orthonormal cosine basis of eight points, with a frequency to a row.
static float* cosine_basis() {
    float* p = new_array<float>(64);
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++)
            p[u * 8 + x] = (float)((u == 0 ? sqrt(0.125) : 0.5) * cos((2 * x + 1) * u * M_PI / 16));
    return p;
}

/// The reciprocals of quantiser steps that grow with frequency.
static float* quantiser_scales() {
    float* p = new_array<float>(64);
    for (int v = 0; v < 8; v++)
        for (int u = 0; u < 8; u++) p[v * 8 + u] = 1.0f / (float)(3 + 2 * (u + v));
    return p;
}

static signed char* random_spins(int n) {
    signed char* p = new_array<signed char>(n);
    unsigned seed = 3;
    for (int i = 0; i < n; i++) p[i] = next_random(&seed) % 1000 < 600 ? 1 : -1;
    return p;
}

/// Gives 1 for each spin that is up and 0 for the others, since a checksum ignores signs.
static unsigned char* spins_up(const signed char* spins, int n) {
    unsigned char* p = new_array<unsigned char>(n);
    for (int i = 0; i < n; i++) p[i] = spins[i] > 0 ? 1 : 0;
    return p;
}

static unsigned long* disk_contents(int words) {
    long n = (long)words * DATA_DISKS;
    unsigned long *p = new_array<unsigned long>(n), state = 4;
    for (long i = 0; i < n; i++) {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        p[i] = state ^ state >> 32;
    }
    return p;
}

/// Each voter ranks from one to RANKS candidates. The ballots come district by district.
static Ballot* cast_ballots(int n) {
    Ballot* p = new_array<Ballot>(n);
    unsigned seed = 5;
    for (int i = 0; i < n; i++) {
        unsigned ranked = 1 + next_random(&seed) % RANKS, used = 0;
        for (unsigned rank = 0; rank < ranked;) {
            unsigned candidate = 1 + next_random(&seed) / 256 % CANDIDATES;
            if (used >> candidate & 1) continue;
            used |= 1u << candidate;
            p[i].choices[rank++] = (unsigned char)candidate;
        }
        p[i].district = (unsigned short)((long)i * DISTRICTS / n);
    }
    return p;
}

/// Made-up names of 4 to 12 letters, in which most consonants are followed by a vowel.
static Surname* census_names(int n) {
    Surname* p = new_array<Surname>(n);
    unsigned seed = 6;
    for (int i = 0; i < n; i++) {
        unsigned length = 4 + next_random(&seed) % 9;
        bool vowel = false;
        for (unsigned k = 0; k < length; k++) {
            vowel = !vowel && next_random(&seed) % 100 < 70;
            unsigned pick = next_random(&seed);
            p[i].letters[k] =
                (vowel ? "AAAEEEEIIOOUY" : "BCDDFGHHJKLLMMNNPRRSSTTVWZ")[pick % (vowel ? 13 : 26)];
        }
    }
    return p;
}

/// The vertices of a ribbed ring, in millimetres.
static float* ring_vertices(int rings, int around) {
    float* p = new_array<float>(3L * rings * around);
    long at = 0;
    for (int i = 0; i < rings; i++) {
        double u = 2 * M_PI * i / rings, tube = 30 + 3 * cos(12 * u), cos_u = cos(u),
               sin_u = sin(u);
        for (int j = 0; j < around; j++) {
            double v = 2 * M_PI * j / around, radius = 100 + tube * cos(v);
            p[at++] = (float)(radius * cos_u);
            p[at++] = (float)(radius * sin_u);
            p[at++] = (float)(tube * sin(v));
        }
    }
    return p;
}

/// Two triangles for each vertex, which face outwards.
static int* ring_triangles(int rings, int around) {
    int* p = new_array<int>(6L * rings * around);
    long at = 0;
    for (int i = 0; i < rings; i++)
        for (int j = 0; j < around; j++) {
            int here = i * around, there = (i + 1) % rings * around, k = (j + 1) % around;
            const int corners[6] = {here + j, there + j, there + k, here + j, there + k, here + k};
            for (int corner : corners) p[at++] = corner;
        }
    return p;
}

/// Units received each day. A product is delivered once a fortnight.
static unsigned short* deliveries(int products, int days) {
    unsigned short* p = new_array<unsigned short>((long)products * days);
    unsigned seed = 7;
    for (long i = 0; i < products; i++)
        for (long day = i % 14; day < days; day += 14)
            p[i * days + day] = (unsigned short)(230 + next_random(&seed) % 100);
    return p;
}

/// Units ordered each day.
static unsigned short* customer_orders(int products, int days) {
    return uniform_as<unsigned short>((long)products * days, 8, 0, 40);
}
