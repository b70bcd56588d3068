// What everyday.br and its baseline share beyond the harness: the sizes, the records and the data.
#pragma once

#include "../applications/harness.h"

#define FOREST sized(4000, 10000), sized(5000, 12000) // rows, columns
#define ASTEROIDS sized(200000, 3200000)
#define MESH sized(1000000, 16000000) // vertices
#define EMPLOYEES sized(1000000, 16000000)
#define RADIO sized(1 << 21, 1 << 25) // samples that are kept
#define SENSORS sized(200000, 3200000)
#define TURBINE_DAYS sized(20000, 320000)
#define RIVERS sized(8760), sized(3000, 24000) // hours, gauges
#define SATELLITE sized(4000, 10976), sized(4000, 10976)
#define FLEET sized(2000000, 32000000), sized(14) // vehicles, corners of the fence

#define FLASH_POINT 200
#define KEPLER_TOLERANCE 1e-12
#define KEPLER_TURNS 20
#define BONES 60
#define TAX_BANDS 6
#define CHILD_ALLOWANCE 250000 // cents a year
#define MINUTES_A_YEAR 124800  // of 40-hour weeks
#define TAPS 32
#define DECIMATION 4
#define TEST_POINTS 12
#define TERMS 4            // of a cubic
#define READINGS_A_DAY 144 // one in ten minutes
#define CUT_OUT_SPEED 25   // in metres a second
#define PLOT 8             // pixels on a side

enum Land : unsigned char { bare, tree, burning, ash };

struct Orbit {
    double axis, eccentricity; // the axis is in astronomical units
    double inclination, node, perihelion, mean_anomaly;
};

struct Employee {
    long salary; // in cents a year
    int overtime_minutes;
    short pension_rate; // in hundredths of a percent
    unsigned char children;
    bool is_married;
};

struct Payslip {
    long tax, net;
};

struct Crest {
    float level;
    int hour;
};

/// Where each band of income starts, in cents, and its rate in percent.
static const long band_starts[TAX_BANDS] = {0, 1100000, 4472500, 9537500, 18210000, 23125000};
static const int band_rates[TAX_BANDS] = {10, 12, 22, 24, 32, 35};

/// A Hamming-windowed low-pass filter, with 15 bits after the point.
static const short low_pass[TAPS] = {-21,  -60,  -84,   -52,  78,   273,   387,  221,
                                     -301, -974, -1305, -731, 1017, 3642,  6306, 7987,
                                     7987, 6306, 3642,  1017, -731, -1305, -974, -301,
                                     221,  387,  273,   78,   -52,  -84,   -60,  -21};

/// A turbine's output in kilowatts, at each whole wind speed.
static const float power_curve[CUT_OUT_SPEED + 1] = {
    0,    0,    0,    0,    66,   154,  282,  460,  696,  996,  1341, 1661, 1866,
    1958, 1988, 1997, 1999, 2000, 2000, 2000, 2000, 2000, 2000, 2000, 2000, 2000};

/// Mostly trees and bare ground, with some fires and some ash.
static unsigned char* random_forest(long n) {
    unsigned char* p = uniform_as<unsigned char>(n, 1, 0, 100);
    for (long i = 0; i < n; i++)
        p[i] = p[i] < 55 ? tree : p[i] < 85 ? bare : p[i] < 93 ? burning : ash;
    return p;
}

/// Most orbits are nearly round, and a few are long.
static Orbit* asteroid_belt(int n) {
    float* draws = uniform(6L * n, 1, 0, 1);
    Orbit* p = new_array<Orbit>(n);
    for (long i = 0; i < n; i++) {
        const float* d = draws + 6 * i;
        p[i] = {2 + 1.5 * d[0],  0.02 + 0.8 * d[1] * d[1] * d[1],
                0.5 * d[2],      2 * M_PI * d[3],
                2 * M_PI * d[4], 2 * M_PI * d[5]};
    }
    return p;
}

/// Four weights for each vertex, which sum to one.
static float* bone_weights(int n) {
    float* p = uniform(4L * n, 3, 0.01f, 1);
    for (float* w = p; w < p + 4L * n; w += 4) {
        float sum = w[0] + w[1] + w[2] + w[3];
        for (int i = 0; i < 4; i++) w[i] /= sum;
    }
    return p;
}

/// Most salaries are modest, and a few reach the top band.
static Employee* staff_list(int n) {
    float *ranks = uniform(n, 1, 0, 1), *statuses = uniform(n, 2, 0, 1);
    int* overtime = uniform_as<int>(n, 3, -12000, 12000);
    short* pension_rates = uniform_as<short>(n, 4, 0, 1000);
    unsigned char* children = uniform_as<unsigned char>(n, 5, 0, 4);
    Employee* p = new_array<Employee>(n);
    for (int i = 0; i < n; i++)
        p[i] = {(long)(2000000 / (1.05f - ranks[i])), overtime[i] > 0 ? overtime[i] : 0,
                pension_rates[i], children[i], statuses[i] < 0.45f};
    return p;
}

/// What each sensor reads at each test point, with a row for each point. They span -1 to 1.
static float* sensor_readings(int n) {
    float* p = uniform((long)TEST_POINTS * n, 1, -0.05f, 0.05f);
    for (long point = 0; point < TEST_POINTS; point++)
        for (int i = 0; i < n; i++) p[point * n + i] += 2 * (float)point / (TEST_POINTS - 1) - 1;
    return p;
}

/// The true pressure at each test point, in kilopascals.
static float* test_pressures() {
    float* p = new_array<float>(TEST_POINTS);
    for (int point = 0; point < TEST_POINTS; point++) p[point] = 50 + 10 * (float)point;
    return p;
}

/// The wind at the top of a mast, which is somewhat faster than that halfway up.
static float* upper_speeds(const float* lower, long n) {
    float* p = uniform(n, 2, 1.02f, 1.25f);
    for (long i = 0; i < n; i++) p[i] *= lower[i];
    return p;
}

/// The level and the hour of each crest, as floats to report.
static float* crest_values(const Crest* crests, int n) {
    float* p = new_array<float>(2L * n);
    for (long i = 0; i < n; i++) {
        p[2 * i] = crests[i].level;
        p[2 * i + 1] = (float)crests[i].hour;
    }
    return p;
}

/// 1 under a cloud. The clouds are round, and hide about a quarter of the ground.
static unsigned char* cloud_mask(int h, int w) {
    unsigned char* p = new_array<unsigned char>((long)h * w);
    for (int y = 0; y < h; y++) {
        for (int x = 0; x < w; x++) {
            int dx = x % 101 - 50, dy = y % 77 - 38;
            p[y * w + x] = dx * dx + dy * dy < 620;
        }
    }
    return p;
}

/// The corners of a ragged polygon around the origin, as pairs.
static float* fence_corners(int n) {
    float *radii = uniform(n, 2, 3, 9), *p = new_array<float>(2L * n);
    for (long i = 0; i < n; i++) {
        p[2 * i] = radii[i] * (float)cos(2 * M_PI * (double)i / n);
        p[2 * i + 1] = radii[i] * (float)sin(2 * M_PI * (double)i / n);
    }
    return p;
}
