// What trades.br and its baseline share beyond the harness: the sizes, the records and the data.
// A model wrote the programs from the manual alone.
#pragma once

#include "../applications/harness.h"

#define SENSOR sized(1600, 6400), sized(2400, 9600) // rows, columns
#define POLICIES sized(100000, 1600000)
#define CONTAINERS sized(1000000, 16000000)
#define READS sized(30000, 480000)
#define SYMBOLS sized(1 << 20, 1 << 24)
#define POSES sized(1 << 18, 1 << 22)
#define TRACKS sized(150000, 2400000)
#define MOLECULES sized(400000, 3200000)
#define FUNDS sized(1000, 16000), sized(2520)     // funds, trading days
#define SHEET sized(600, 2400), sized(1024, 4096) // rows, columns

#define BLACK_LEVEL 64
#define WHITE_LEVEL 4095
#define OLDEST 120
#define INTEREST 0.03
#define CODE_LENGTH 11 // four letters, six digits and a check digit
#define READ_LENGTH 150
#define KMER 8
#define KMERS (1 << (2 * KMER))
#define QAM_UNIT 0.15430335f // half the distance between levels
#define NOISE_POWER 0.01f
#define JOINTS 6
#define SWEEP_SECONDS 4.0f
#define PROCESS_NOISE 2.0f
#define PLOT_VARIANCE 2500.0f // in square metres
#define GATE 9.21f
#define PRINT_WORDS 16
#define LEAST_SIMILARITY 0.7f
#define NODES 17 // along each edge of a colour profile
#define INK_LIMIT 3.0f
#define INK_ZONES 32

// NOLINTNEXTLINE(performance-enum-size): the size of a Policy is part of the workload
enum Product { term_assurance, endowment, whole_life, annuity };

struct Policy {
    double benefit, premium;
    int age, years_left, smoker;
    Product product;
};

struct Symbol {
    float re, im, gain_re, gain_im;
};

struct SoftBits {
    signed char bit[6];
};

/// A link of an arm is given by its Denavit-Hartenberg parameters.
struct Link {
    float length, offset, cos_twist, sin_twist;
};

/// The state is x, y and the speed along each.
struct Track {
    float state[4];
    float covariance[4][4];
};

static const Link arm[JOINTS] = {{0, 0.089f, 0, 1}, {-0.425f, 0, 1, 0}, {-0.392f, 0, 1, 0},
                                 {0, 0.109f, 0, 1}, {0, 0.095f, 0, -1}, {0, 0.082f, 1, 0}};

struct Dice {
    unsigned long state;

    unsigned int roll() {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        return (unsigned int)(state >> 32);
    }
    int below(int n) { return (int)(roll() % n); }
    float between(float low, float high) {
        return low + (high - low) * ((float)(roll() >> 8) / 16777216.0f);
    }
};

/// Gives a smooth picture with some grain, from 0 to 1.
static float scene(int y, int x, int channel, Dice& dice) {
    int wave = abs((x * (channel + 1) + y * (3 - channel)) % 1400 - 700);
    return (float)wave / 800 + dice.between(0.02f, 0.1f);
}

static unsigned short* raw_photo(int rows, int columns) {
    auto* p = new_array<unsigned short>((long)rows * columns);
    Dice dice{1};
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            p[(long)y * columns + x] =
                (unsigned short)(WHITE_LEVEL * scene(y, x, y % 2 + x % 2, dice));
    return p;
}

static Policy* policy_book(int n) {
    auto* p = new_array<Policy>(n);
    Dice dice{2};
    for (int i = 0; i < n; i++) {
        p[i].product = (Product)dice.below(4);
        p[i].age = p[i].product == annuity ? 60 + dice.below(30) : 20 + dice.below(45);
        p[i].years_left = 1 + dice.below(30);
        p[i].smoker = dice.below(5) == 0;
        p[i].benefit = 1000.0 * (10 + dice.below(200));
        p[i].premium = p[i].benefit * 0.0005 * (1 + dice.below(10));
    }
    return p;
}

/// Gives the chance of dying within a year at each age, for non-smokers and then for smokers.
static double* life_table() {
    auto* p = new_array<double>(2L * OLDEST);
    for (int smoker = 0; smoker < 2; smoker++)
        for (int age = 0; age < OLDEST; age++)
            p[smoker * OLDEST + age] = 1 - exp(-(1 + smoker) * (0.0002 + 2e-5 * pow(1.1, age)));
    return p;
}

/// About one code in fifty has a character that was misread.
static unsigned char* container_codes(int n) {
    auto* p = new_array<unsigned char>((long)n * CODE_LENGTH);
    Dice dice{3};
    for (long i = 0; i < n; i++) {
        unsigned char* code = p + i * CODE_LENGTH;
        int sum = 0;
        for (int k = 0; k < 10; k++) {
            int value = k == 3 ? 'U' - 'A' : dice.below(k < 3 ? 26 : 10);
            code[k] = (unsigned char)((k < 4 ? 'A' : '0') + value);
            sum += (k < 4 ? value + 10 + (value + 9) / 10 : value) << k;
        }
        code[10] = (unsigned char)('0' + sum % 11 % 10);
        if (dice.below(50) == 0) code[dice.below(CODE_LENGTH)] = "0158OISB"[dice.below(8)];
    }
    return p;
}

static unsigned char* sequenced_reads(int n) {
    auto* p = new_array<unsigned char>((long)n * READ_LENGTH);
    Dice dice{4};
    for (long i = 0; i < (long)n * READ_LENGTH; i++)
        p[i] = dice.below(500) == 0 ? 'N' : "ACGT"[dice.below(4)];
    return p;
}
static int* trimmed_lengths(int n) { return uniform_as<int>(n, 5, 100, READ_LENGTH); }

static Symbol* received_symbols(int n) {
    auto* p = new_array<Symbol>(n);
    Dice dice{6};
    for (int i = 0; i < n; i++) {
        float re = QAM_UNIT * (float)(2 * dice.below(8) - 7);
        float im = QAM_UNIT * (float)(2 * dice.below(8) - 7);
        float a = dice.between(0.4f, 1.2f), b = dice.between(-0.8f, 0.8f);
        p[i] = {re * a - im * b + dice.between(-0.1f, 0.1f),
                re * b + im * a + dice.between(-0.1f, 0.1f), a, b};
    }
    return p;
}

static float* joint_angles(int n) { return uniform((long)n * JOINTS, 7, -3.14f, 3.14f); }

static Track* radar_tracks(int n) {
    auto* p = new_array<Track>(n);
    Dice dice{8};
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 2; k++) {
            p[i].state[k] = dice.between(-1e5f, 1e5f);
            p[i].state[k + 2] = dice.between(-250, 250);
            p[i].covariance[k][k] = dice.between(1000, 3000);
            p[i].covariance[k + 2][k + 2] = dice.between(20, 80);
            p[i].covariance[k][k + 2] = p[i].covariance[k + 2][k] = dice.between(0, 80);
        }
        p[i].covariance[0][1] = p[i].covariance[1][0] = dice.between(-300, 300);
    }
    return p;
}
static float* radar_plots(const Track* tracks, int n) {
    auto* p = new_array<float>(2L * n);
    Dice dice{9};
    for (long i = 0; i < n; i++)
        for (int k = 0; k < 2; k++)
            p[2 * i + k] = tracks[i].state[k] + SWEEP_SECONDS * tracks[i].state[k + 2] +
                           dice.between(-200, 200);
    return p;
}

static unsigned long sparse_bits(Dice& dice, int halvings) {
    unsigned long bits = ~0ul;
    for (int k = 0; k < halvings; k++) {
        unsigned long high = dice.roll();
        bits &= high << 32 | dice.roll();
    }
    return bits;
}

/// The first molecule is the query, and about one in a hundred is related to it.
static unsigned long* fingerprints(int n) {
    auto* p = new_array<unsigned long>((long)n * PRINT_WORDS);
    Dice dice{10};
    for (long i = 0; i < n; i++) {
        bool related = i > 0 && dice.below(100) == 0;
        for (int k = 0; k < PRINT_WORDS; k++)
            p[i * PRINT_WORDS + k] = related ? p[k] ^ sparse_bits(dice, 4) : sparse_bits(dice, 2);
    }
    return p;
}
static int* catalogue_numbers(int n) {
    auto* p = new_array<int>(n);
    for (int i = 0; i < n; i++) p[i] = 1000 + 3 * i;
    return p;
}

static double* fund_prices(int funds, int days) {
    auto* p = new_array<double>((long)funds * days);
    Dice dice{11};
    for (long i = 0; i < (long)funds * days; i++)
        p[i] = i % days == 0 ? 100 : p[i - 1] * (1 + dice.between(-0.02f, 0.0206f));
    return p;
}

static unsigned char* artwork(int rows, int columns) {
    auto* p = new_array<unsigned char>(3L * rows * columns);
    Dice dice{12};
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < columns; x++)
            for (int c = 0; c < 3; c++)
                p[((long)y * columns + x) * 3 + c] = (unsigned char)(255 * scene(y, x, c, dice));
    return p;
}

/// Gives the cyan, magenta, yellow and black at each node of a cube of red, green and blue.
static float* press_profile() {
    auto* p = new_array<float>(4L * NODES * NODES * NODES);
    for (int i = 0; i < NODES * NODES * NODES; i++) {
        int node[3] = {i / (NODES * NODES), i / NODES % NODES, i % NODES};
        float* inks = p + 4L * i;
        for (int c = 0; c < 3; c++) inks[c] = powf(1 - (float)node[c] / (NODES - 1), 0.8f);
        float grey = fminf(inks[0], fminf(inks[1], inks[2]));
        inks[3] = grey * grey;
        for (int c = 0; c < 3; c++) inks[c] -= 0.2f * inks[3];
    }
    return p;
}
