// What fields.br and its baseline share beyond the harness: the sizes, the records and the data.
#pragma once

#include "../applications/harness.h"

#define CRYSTAL sized(32, 100)                    // atoms along an edge
#define SLICE sized(256, 1024), sized(120, 360)   // side, angles
#define TRAFFIC sized(500000, 8000000), sized(48) // packets, rules
#define POSITIONS sized(1 << 20, 1 << 24)
#define COLLISIONS sized(1000000, 16000000)
#define TERRAIN sized(1800, 7200), sized(2400, 9600)
#define NEURONS sized(8192, 262144), sized(80)   // cells, steps
#define PLATE sized(400, 1600), sized(600, 2400) // rows and columns of squares
#define SEISMOGRAMS sized(60, 960), sized(36000) // stations, samples
#define OCEAN sized(50000, 800000)               // columns of water

#define MOST_NEIGHBOURS 96
#define CUTOFF 2.5f // in atomic diameters
#define ANY_PROTOCOL 0
#define MUON_MASS 0.10566f // in GeV
#define MASS_BINS 240      // of half a GeV
#define CELL_METRES 30.0f
#define STEP_MS 0.025
#define SHORT_WINDOW 50 // in samples
#define LONG_WINDOW 1000
#define TRIGGER_RATIO 4
#define LEVELS 40

enum Verdict : unsigned char { dropped, accepted, rejected, logged };

struct Packet {
    unsigned int source, destination;
    unsigned short port;
    unsigned char protocol;
};

struct Rule {
    unsigned int source, source_mask, destination, destination_mask;
    unsigned short first_port, last_port;
    unsigned char protocol;
    Verdict verdict;
};

struct Muon {
    float px, py, pz; // in GeV
    int charge;
};

struct Neuron {
    double voltage; // in millivolts
    double m, h, n; // the gates of the sodium and potassium channels
};

enum Criterion : unsigned char { von_mises, tresca, rankine };

struct Material {
    double stiffness, poisson, strength; // in megapascals, but for Poisson's ratio
    Criterion criterion;
};

#define MATERIALS 3
static const Material steel_aluminium_glass[MATERIALS] = {
    {210000, 0.3, 355, von_mises}, {70000, 0.33, 240, tresca}, {72000, 0.22, 45, rankine}};

/// Three coordinates for each atom of a warm cubic crystal.
static float* crystal(int edge) {
    long n = (long)edge * edge * edge;
    float* p = uniform(3 * n, 1, -0.08f, 0.08f);
    for (long i = 0; i < n; i++) {
        long site[3] = {i % edge, i / edge % edge, i / edge / edge};
        for (int axis = 0; axis < 3; axis++) p[3 * i + axis] += 1.1f * (float)site[axis];
    }
    return p;
}

struct NeighbourLists {
    int *counts, *atoms;
};

/// For each atom of the crystal, those whose sites are within the cutoff or a little beyond it.
static NeighbourLists neighbour_lists(int edge) {
    int n = edge * edge * edge;
    NeighbourLists lists = {new_array<int>(n), new_array<int>((long)n * MOST_NEIGHBOURS)};
    for (int i = 0; i < n; i++) {
        for (int near = 0; near < 125; near++) {
            int dx = near % 5 - 2, dy = near / 5 % 5 - 2, dz = near / 25 - 2;
            int x = i % edge + dx, y = i / edge % edge + dy, z = i / edge / edge + dz;
            int squared = dx * dx + dy * dy + dz * dz;
            if (squared == 0 || squared > 6) continue;
            if (x < 0 || x >= edge || y < 0 || y >= edge || z < 0 || z >= edge) continue;
            lists.atoms[i * MOST_NEIGHBOURS + lists.counts[i]++] = (z * edge + y) * edge + x;
        }
    }
    return lists;
}

/// Enough detectors to span the diagonal of a slice.
static int detectors_for(int side) { return side * 3 / 2; }

/// The cosine and sine of each angle in half a turn.
static float* view_directions(int angles) {
    float* p = new_array<float>(2L * angles);
    for (long i = 0; i < angles; i++) {
        p[2 * i] = (float)cos(M_PI * (double)i / angles);
        p[2 * i + 1] = (float)sin(M_PI * (double)i / angles);
    }
    return p;
}

/// TCP and UDP packets from 10.0.0.0/12 to 192.168.0.0/20.
static Packet* captured_packets(int n) {
    unsigned* sources = uniform_as<unsigned>(n, 1, 0, 1 << 20);
    unsigned* destinations = uniform_as<unsigned>(n, 22, 0, 1 << 12);
    unsigned short* ports = uniform_as<unsigned short>(n, 333, 0, 1024);
    Packet* p = new_array<Packet>(n);
    for (int i = 0; i < n; i++)
        p[i] = {0x0a000000 | sources[i], 0xc0a80000 | destinations[i], ports[i],
                (unsigned char)(i % 5 ? 6 : 17)};
    return p;
}

/// Each rule is a sample packet, widened to two subnets and a range of ports.
static Rule* firewall_rules(int n) {
    Packet* samples = captured_packets(n);
    Rule* p = new_array<Rule>(n);
    for (int i = 0; i < n; i++) {
        Rule& rule = p[i];
        rule.source_mask = ~0u << (17 + i % 4);
        rule.source = samples[i].source & rule.source_mask;
        rule.destination_mask = ~0u << (10 + i % 3);
        rule.destination = samples[i].destination & rule.destination_mask;
        rule.first_port = samples[i].port / 2;
        rule.last_port = rule.first_port + 300;
        rule.protocol = i % 2 ? samples[i].protocol : ANY_PROTOCOL;
        rule.verdict = (Verdict)(i % 4);
    }
    return p;
}

/// One player's discs on each Othello board, a bit to a square. Half the squares are empty.
static unsigned long* discs_of(int player, int boards) {
    auto* occupied = (unsigned long*)uniform_as<unsigned char>(8L * boards, 1, 0, 256);
    auto* p = (unsigned long*)uniform_as<unsigned char>(8L * boards, 22, 0, 256);
    for (int i = 0; i < boards; i++) p[i] = occupied[i] & (player ? p[i] : ~p[i]);
    return p;
}

static Muon* detected_muons(int n, unsigned seed) {
    float* draws = uniform(4L * n, seed, -1, 1);
    Muon* p = new_array<Muon>(n);
    for (int i = 0; i < n; i++, draws += 4)
        p[i] = {45 * draws[0], 45 * draws[1], 90 * draws[2], draws[3] < 0 ? -1 : 1};
    return p;
}

/// Rough hills, in decimetres.
static short* elevations(int h, int w) {
    short* p = uniform_as<short>((long)h * w, 1, 0, 40);
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++)
            p[y * w + x] = (short)(p[y * w + x] + 5000 + 2000 * sin(x / 70.0) * cos(y / 90.0));
    return p;
}

static Neuron* resting_neurons(int n) {
    float* voltages = uniform(n, 1, -70, -60);
    Neuron* p = new_array<Neuron>(n);
    for (int i = 0; i < n; i++) p[i] = {voltages[i], 0.053, 0.596, 0.318};
    return p;
}

/// Two coordinates, in millimetres, for each node of a slightly irregular grid.
static double* plate_nodes(int rows, int columns) {
    double *p = uniform_as<double>(2L * (rows + 1) * (columns + 1), 1, -2, 2), *node = p;
    for (int y = 0; y <= rows; y++) {
        for (int x = 0; x <= columns; x++, node += 2) {
            node[0] += 10 * x;
            node[1] += 10 * y;
        }
    }
    return p;
}

/// Three nodes for each triangle. Each square of the grid is cut in two.
static int* plate_triangles(int rows, int columns) {
    int* p = new_array<int>(6L * rows * columns);
    for (int square = 0; square < rows * columns; square++) {
        int low = square + square / columns, high = low + columns + 1;
        int corners[6] = {low, low + 1, high, low + 1, high + 1, high};
        memcpy(p + 6L * square, corners, sizeof corners);
    }
    return p;
}

/// The material of each triangle. They lie in panels.
static unsigned char* plate_materials(int triangles) {
    unsigned char* p = new_array<unsigned char>(triangles);
    for (int i = 0; i < triangles; i++) p[i] = i / 100 % MATERIALS;
    return p;
}

/// Noise in the counts of a 24-bit digitiser, with a burst now and then.
static int* seismograms(int stations, int samples) {
    int* p = uniform_as<int>((long)stations * samples, 1, -20000, 20000);
    for (int i = 0; i < stations * samples; i++)
        if (i % 7919 < 300) p[i] *= 2 + i / 7919 % 40;
    return p;
}

/// Columns of water that cool with depth, though not at every level.
static float* sea_temperatures(int columns) {
    float* p = uniform((long)columns * LEVELS, 1, -0.4f, 0.4f);
    for (int i = 0; i < columns * LEVELS; i++) p[i] += 22 - 0.45f * (float)(i % LEVELS);
    return p;
}
