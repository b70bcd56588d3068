// The workloads of fields.br in ordinary C++. They use OpenMP and `omp simd` but no intrinsics, and
// keep the same layouts. A model wrote them, as a competent programmer would in a few minutes each.
// They are the yardstick, so no change may make one slower.
//
// usage: baseline NAME
#include "../applications/plain.h"
#include "fields.h"

#include <algorithm>
#include <string>
#include <vector>

// glibc has a vector exp, but declares it only under -ffast-math.
extern "C" {
#pragma omp declare simd notinbranch
double exp(double) noexcept;
}

namespace {

// Every array has fewer than 2^31 elements. Wider indices would change how the loops vectorise.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

// An atom's neighbours are a SIMD loop.
void lennard(int edge) {
    int n = edge * edge * edge;
    const float* atoms = crystal(edge);
    NeighbourLists lists = neighbour_lists(edge);
    float* forces = new_array<float>(3 * n);
    timed([=] {
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            const int* neighbours = lists.atoms + i * MOST_NEIGHBOURS;
            int count = lists.counts[i];
            float x = atoms[3 * i], y = atoms[3 * i + 1], z = atoms[3 * i + 2];
            float fx = 0, fy = 0, fz = 0;
#pragma omp simd reduction(+ : fx, fy, fz)
            for (int k = 0; k < count; k++) {
                int j = 3 * neighbours[k];
                float dx = x - atoms[j], dy = y - atoms[j + 1], dz = z - atoms[j + 2];
                float r2 = dx * dx + dy * dy + dz * dz;
                float inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
                float push = 48 * inverse2 * inverse6 * (inverse6 - 0.5f);
                push = r2 < CUTOFF * CUTOFF ? push : 0;
                fx += dx * push, fy += dy * push, fz += dz * push;
            }
            forces[3 * i] = fx, forces[3 * i + 1] = fy, forces[3 * i + 2] = fz;
        }
    });
    report(forces, 3 * n);
}

// Each projection is added to a whole row of pixels at once.
void tomography(int side, int angles) {
    int detectors = detectors_for(side);
    const float* sinogram = uniform(angles * detectors, 1, -4, 6);
    const float* directions = view_directions(angles);
    short* slice = new_array<short>(side * side);
    timed([=] {
        float middle = 0.5f * (float)side, axis = 0.5f * (float)detectors;
#pragma omp parallel for
        for (int y = 0; y < side; y++) {
            std::vector<float> row(side);
            float* sums = row.data();
            for (int angle = 0; angle < angles; angle++) {
                const float* projection = sinogram + angle * detectors;
                float cosine = directions[2 * angle];
                float offset = ((float)y - middle) * directions[2 * angle + 1];
#pragma omp simd
                for (int x = 0; x < side; x++) {
                    float t = ((float)x - middle) * cosine + offset + axis;
                    int detector = (int)t;
                    float weight = t - (float)detector;
                    sums[x] +=
                        (1 - weight) * projection[detector] + weight * projection[detector + 1];
                }
            }
            for (int x = 0; x < side; x++)
                slice[y * side + x] = (short)(1000 * (sums[x] / (float)angles - 1));
        }
    });
    report(slice, side * side);
}

// A batch of packets meets every rule without a branch. The rules go last to first, so that the
// first match is the one that stays.
void firewall(int n, int rule_count) {
    constexpr int batch = 256;
    const Packet* packets = captured_packets(n);
    const Rule* rules = firewall_rules(rule_count);
    byte* verdicts = new_array<byte>(n);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += batch) {
            int count = lesser(batch, n - first);
            unsigned source[batch], destination[batch];
            int port[batch], protocol[batch], verdict[batch];
            for (int i = 0; i < count; i++) {
                const Packet& packet = packets[first + i];
                source[i] = packet.source, destination[i] = packet.destination;
                port[i] = packet.port, protocol[i] = packet.protocol, verdict[i] = dropped;
            }
            for (int r = rule_count - 1; r >= 0; r--) {
                const Rule rule = rules[r];
                int protocol_mask = rule.protocol == ANY_PROTOCOL ? 0 : 255;
#pragma omp simd
                for (int i = 0; i < count; i++) {
                    bool matches = ((source[i] & rule.source_mask) == rule.source) &
                                   ((destination[i] & rule.destination_mask) == rule.destination) &
                                   (port[i] >= rule.first_port) & (port[i] <= rule.last_port) &
                                   ((protocol[i] & protocol_mask) == rule.protocol);
                    verdict[i] = matches ? (int)rule.verdict : verdict[i];
                }
            }
            for (int i = 0; i < count; i++) verdicts[first + i] = (byte)verdict[i];
        }
    });
    report(verdicts, n);
}

using Board = unsigned long;

inline Board past_runs(Board own, Board flippable, int step) {
    Board up = flippable & (own << step), down = flippable & (own >> step);
    for (int i = 0; i < 5; i++) {
        up |= flippable & (up << step);
        down |= flippable & (down >> step);
    }
    return (up << step) | (down >> step);
}

inline Board legal_moves(Board own, Board other) {
    Board inner = other & 0x7e7e7e7e7e7e7e7eUL;
    Board ends = past_runs(own, inner, 1) | past_runs(own, inner, 7) | past_runs(own, other, 8) |
                 past_runs(own, inner, 9);
    return ends & ~(own | other);
}

// The moves of a batch are found in a SIMD loop. AVX2 cannot count bits, so that has its own loop.
void othello(int n) {
    constexpr int batch = 256;
    const Board *black = discs_of(0, n), *white = discs_of(1, n);
    signed char* advantages = new_array<signed char>(n);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += batch) {
            int count = lesser(batch, n - first);
            Board ours[batch], theirs[batch];
#pragma omp simd
            for (int i = 0; i < count; i++) {
                ours[i] = legal_moves(black[first + i], white[first + i]);
                theirs[i] = legal_moves(white[first + i], black[first + i]);
            }
            for (int i = 0; i < count; i++)
                advantages[first + i] =
                    (signed char)(__builtin_popcountl(ours[i]) - __builtin_popcountl(theirs[i]));
        }
    });
    report(advantages, n);
}

inline bool is_well_measured(const Muon& muon) {
    float transverse = sqrtf(muon.px * muon.px + muon.py * muon.py);
    return (transverse > 15) & (fabsf(muon.pz) < 5.47f * transverse);
}

inline float energy_of(const Muon& muon) {
    return sqrtf(muon.px * muon.px + muon.py * muon.py + muon.pz * muon.pz + MUON_MASS * MUON_MASS);
}

inline float mass_of(const Muon& a, const Muon& b) {
    float px = a.px + b.px, py = a.py + b.py, pz = a.pz + b.pz;
    float energy = energy_of(a) + energy_of(b);
    // Rounding can take the square just below zero. GCC vectorises fabsf here, but not a maximum.
    return sqrtf(fabsf(energy * energy - (px * px + py * py + pz * pz)));
}

// A SIMD loop finds the bins of a batch, and each thread counts into a histogram of its own. A pair
// that fails a cut adds zero to a bin.
void dimuon(int n) {
    constexpr int batch = 256;
    const Muon *firsts = detected_muons(n, 1), *seconds = detected_muons(n, 22);
    unsigned* result = new_array<unsigned>(MASS_BINS);
    timed([=] {
        unsigned spectrum[MASS_BINS] = {};
#pragma omp parallel for reduction(+ : spectrum)
        for (int first = 0; first < n; first += batch) {
            int count = lesser(batch, n - first), bins[batch], passes[batch];
            const Muon *a = firsts + first, *b = seconds + first;
#pragma omp simd
            for (int i = 0; i < count; i++) {
                int bin = (int)(2 * mass_of(a[i], b[i]));
                bool is_kept =
                    (a[i].charge != b[i].charge) & is_well_measured(a[i]) & is_well_measured(b[i]);
                passes[i] = is_kept & (bin < MASS_BINS);
                bins[i] = bin < MASS_BINS ? bin : 0;
            }
            for (int i = 0; i < count; i++) spectrum[bins[i]] += passes[i];
        }
        std::copy_n(spectrum, MASS_BINS, result);
    });
    report(result, MASS_BINS);
}

inline byte steepest_descent(const short* north, const short* here, const short* south, int west,
                             int x, int east) {
    constexpr float straight = 0.1f / CELL_METRES, diagonal = 0.1f / (1.4142135f * CELL_METRES);
    float steepest = 0;
    int direction = 0, centre = here[x];
    auto consider = [&](int height, float scale, int code) {
        float slope = (float)(centre - height) * scale;
        direction = slope > steepest ? code : direction;
        steepest = greater(slope, steepest);
    };
    consider(north[west], diagonal, 32);
    consider(north[x], straight, 64);
    consider(north[east], diagonal, 128);
    consider(here[west], straight, 16);
    consider(here[east], straight, 1);
    consider(south[west], diagonal, 8);
    consider(south[x], straight, 4);
    consider(south[east], diagonal, 2);
    return (byte)direction;
}

// The two ends of each row are done apart, so the rest needs no clamping.
void drainage(int h, int w) {
    const short* terrain = elevations(h, w);
    byte* directions = new_array<byte>(h * w);
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const short *north = terrain + greater(y - 1, 0) * w, *here = terrain + y * w,
                        *south = terrain + lesser(y + 1, h - 1) * w;
            byte* out = directions + y * w;
            int last = w - 1;
            out[0] = steepest_descent(north, here, south, 0, 0, 1);
#pragma omp simd
            for (int x = 1; x < last; x++)
                out[x] = steepest_descent(north, here, south, x - 1, x, x + 1);
            out[last] = steepest_descent(north, here, south, last - 1, last, last);
        }
    });
    report(directions, h * w);
}

inline double next_gate(double open, double opening, double closing) {
    return open + STEP_MS * (opening * (1 - open) - closing * open);
}

// A batch of cells takes each step together. Their number is a multiple of the batch.
void neurons(int cells, int steps) {
    constexpr int batch = 64;
    const Neuron* before = resting_neurons(cells);
    const double* currents = uniform_as<double>(cells, 22, 0, 30);
    Neuron* after = new_array<Neuron>(cells);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < cells; first += batch) {
            double voltage[batch], m[batch], h[batch], n[batch];
            for (int i = 0; i < batch; i++) {
                const Neuron& cell = before[first + i];
                voltage[i] = cell.voltage, m[i] = cell.m, h[i] = cell.h, n[i] = cell.n;
            }
            for (int step = 0; step < steps; step++) {
#pragma omp simd
                for (int i = 0; i < batch; i++) {
                    double v = voltage[i];
                    double sodium = 120 * m[i] * m[i] * m[i] * h[i] * (v - 50);
                    double potassium = 36 * n[i] * n[i] * n[i] * n[i] * (v + 77);
                    double leak = 0.3 * (v + 54.387);
                    m[i] = next_gate(m[i], 0.1 * (v + 40) / (1 - exp(-(v + 40) / 10)),
                                     4 * exp(-(v + 65) / 18));
                    h[i] =
                        next_gate(h[i], 0.07 * exp(-(v + 65) / 20), 1 / (1 + exp(-(v + 35) / 10)));
                    n[i] = next_gate(n[i], 0.01 * (v + 55) / (1 - exp(-(v + 55) / 10)),
                                     0.125 * exp(-(v + 65) / 80));
                    voltage[i] = v + STEP_MS * (currents[first + i] - sodium - potassium - leak);
                }
            }
            for (int i = 0; i < batch; i++) after[first + i] = {voltage[i], m[i], h[i], n[i]};
        }
    });
    report((double*)after, 4 * cells);
}

struct Pair {
    double x, y;
};
inline Pair operator-(Pair a, Pair b) { return {a.x - b.x, a.y - b.y}; }
inline Pair operator*(Pair a, double k) { return {a.x * k, a.y * k}; }

inline double element_usage(const int* corners, const Pair* nodes, const Pair* displacements,
                            const Material& material) {
    Pair a = nodes[corners[1]] - nodes[corners[0]], b = nodes[corners[2]] - nodes[corners[0]];
    Pair along_a = displacements[corners[1]] - displacements[corners[0]];
    Pair along_b = displacements[corners[2]] - displacements[corners[0]];
    double per_area = 1 / (a.x * b.y - a.y * b.x);
    Pair by_x = (along_a * b.y - along_b * a.y) * per_area;
    Pair by_y = (along_b * a.x - along_a * b.x) * per_area;
    double modulus = material.stiffness / (1 - material.poisson * material.poisson);
    double sx = modulus * (by_x.x + material.poisson * by_y.y);
    double sy = modulus * (by_y.y + material.poisson * by_x.x);
    double shear = modulus * 0.5 * (1 - material.poisson) * (by_y.x + by_x.y);
    double centre = 0.5 * (sx + sy), radius = sqrt(0.25 * (sx - sy) * (sx - sy) + shear * shear);
    switch (material.criterion) {
    case von_mises: return sqrt(centre * centre + 3 * radius * radius) / material.strength;
    case tresca: return greater(2 * radius, fabs(centre) + radius) / material.strength;
    default: return greater(centre + radius, 0.0) / material.strength;
    }
}

// One pass over each strip, which stores no usage but the worst.
void stress(int rows, int columns) {
    const Pair* nodes = (Pair*)plate_nodes(rows, columns);
    const Pair* displacements =
        (Pair*)uniform_as<double>(2 * (rows + 1) * (columns + 1), 22, -0.002f, 0.002f);
    const int* triangles = plate_triangles(rows, columns);
    const byte* kinds = plate_materials(2 * rows * columns);
    double* strips = new_array<double>(rows);
    timed([=] {
#pragma omp parallel for
        for (int row = 0; row < rows; row++) {
            double worst = 0;
            for (int i = 2 * row * columns; i < 2 * (row + 1) * columns; i++)
                worst = greater(worst, element_usage(triangles + 3 * i, nodes, displacements,
                                                     steel_aluminium_glass[kinds[i]]));
            strips[row] = worst;
        }
    });
    report(strips, rows);
}

// Appends the station and the sample of each onset. The two windows slide along the trace.
void pick_onsets(const int* counts, int samples, int station, std::vector<int>& onsets) {
    auto energy = [=](int t) { return (long)counts[t] * counts[t]; };
    long recent = 0, background = 0;
    auto is_shaking = [&] {
        return recent * LONG_WINDOW > background * TRIGGER_RATIO * SHORT_WINDOW;
    };
    for (int t = 1; t <= LONG_WINDOW; t++) background += energy(t);
    for (int t = LONG_WINDOW - SHORT_WINDOW + 1; t <= LONG_WINDOW; t++) recent += energy(t);
    bool was_shaking = is_shaking();
    for (int t = LONG_WINDOW + 1; t < samples; t++) {
        recent += energy(t) - energy(t - SHORT_WINDOW);
        background += energy(t) - energy(t - LONG_WINDOW);
        if (is_shaking() && !was_shaking) onsets.insert(onsets.end(), {station, t});
        was_shaking = is_shaking();
    }
}

// Each thread takes whole stations, and their lists are joined at the end.
void quakes(int stations, int samples) {
    const int* counts = seismograms(stations, samples);
    std::vector<int> onsets;
    timed([=, &onsets] {
        std::vector<std::vector<int>> lists(stations);
#pragma omp parallel for
        for (int station = 0; station < stations; station++)
            pick_onsets(counts + station * samples, samples, station, lists[station]);
        onsets.clear();
        for (const auto& list : lists) onsets.insert(onsets.end(), list.begin(), list.end());
    });
    report(onsets.data(), (long)onsets.size());
}

// Each level needs the one before, so a batch of columns is transposed and solved side by side.
// Their number is a multiple of the batch.
void ocean(int n) {
    constexpr int batch = 16;
    const float *temperatures = sea_temperatures(n), *winds = uniform(n, 22, 0, 2);
    float* mixed = new_array<float>(n * LEVELS);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += batch) {
            // Row k + 1 of upper and right is for level k.
            float water[LEVELS + 1][batch], upper[LEVELS + 1][batch], right[LEVELS + 1][batch];
            float above[batch] = {};
            for (int i = 0; i < batch; i++) {
                for (int k = 0; k < LEVELS; k++)
                    water[k][i] = temperatures[(first + i) * LEVELS + k];
                water[LEVELS][i] = upper[0][i] = right[0][i] = 0;
            }
            for (int k = 0; k < LEVELS; k++) {
                float is_open = k < LEVELS - 1 ? 1 : 0;
#pragma omp simd
                for (int i = 0; i < batch; i++) {
                    float stirred = 0.01f + winds[first + i] / (float)(k + 1);
                    float below = is_open * (water[k][i] < water[k + 1][i] ? 5 : stirred);
                    float scale = 1 / (1 + above[i] + below - above[i] * upper[k][i]);
                    upper[k + 1][i] = below * scale;
                    right[k + 1][i] = (water[k][i] + above[i] * right[k][i]) * scale;
                    above[i] = below;
                }
            }
            for (int k = LEVELS - 1; k > 0; k--) {
#pragma omp simd
                for (int i = 0; i < batch; i++) right[k][i] += upper[k][i] * right[k + 1][i];
            }
            for (int i = 0; i < batch; i++)
                for (int k = 0; k < LEVELS; k++) mixed[(first + i) * LEVELS + k] = right[k + 1][i];
        }
    });
    report(mixed, n * LEVELS);
}

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

} // namespace

int main(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    if (name == "lennard") lennard(CRYSTAL);
    if (name == "tomography") tomography(SLICE);
    if (name == "firewall") firewall(TRAFFIC);
    if (name == "othello") othello(POSITIONS);
    if (name == "dimuon") dimuon(COLLISIONS);
    if (name == "drainage") drainage(TERRAIN);
    if (name == "neurons") neurons(NEURONS);
    if (name == "stress") stress(PLATE);
    if (name == "quakes") quakes(SEISMOGRAMS);
    if (name == "ocean") ocean(OCEAN);
}
