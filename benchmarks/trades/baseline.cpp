// The workloads of trades.br in ordinary C++. They use OpenMP and `omp simd` but no intrinsics, and
// keep the same layouts. A model wrote the programs from the manual alone, and these as a competent
// programmer would in a few minutes each.
//
// usage: baseline NAME
#include "../applications/plain.h"
#include "trades.h"

#include <algorithm>
#include <cfloat>
#include <string>
#include <vector>

// glibc has a vector sine and cosine, but declares them only under -ffast-math.
extern "C" {
#pragma omp declare simd notinbranch
float sinf(float) noexcept;
#pragma omp declare simd notinbranch
float cosf(float) noexcept;
}

namespace {

// Every array has fewer than 2^31 elements. Wider indices would change how the loops vectorise.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

inline byte tone(int level, float balance) {
    float light = (float)(level - BLACK_LEVEL) * balance * (1.0f / (WHITE_LEVEL - BLACK_LEVEL));
    float shade = 255 * sqrtf(lesser(greater(light, 0.0f), 1.0f)) + 0.5f;
    return (byte)(int)shade;
}

inline void develop(const unsigned short* above, const unsigned short* row,
                    const unsigned short* below, int left, int x, int right, int odd_row,
                    byte* pixel) {
    int centre = row[x], across = (row[left] + row[right]) / 2, down = (above[x] + below[x]) / 2;
    int sides = (across + down) / 2;
    int corners = (above[left] + above[right] + below[left] + below[right]) / 4;
    bool green = (x & 1) != odd_row;
    int in_row = green ? across : centre, other = green ? down : corners;
    pixel[0] = tone(odd_row ? other : in_row, 1.9f);
    pixel[1] = tone(green ? centre : sides, 1.0f);
    pixel[2] = tone(odd_row ? in_row : other, 1.5f);
}

// The two ends of a row are done apart from the SIMD loop.
void demosaic(int rows, int columns) {
    const unsigned short* raw = raw_photo(rows, columns);
    byte* photo = new_array<byte>(3 * rows * columns);
    timed([=] {
#pragma omp parallel for
        for (int y = 0; y < rows; y++) {
            const unsigned short* above = raw + greater(y - 1, 0) * columns;
            const unsigned short* row = raw + y * columns;
            const unsigned short* below = raw + lesser(y + 1, rows - 1) * columns;
            byte* line = photo + 3 * y * columns;
            int last = columns - 1;
            develop(above, row, below, 0, 0, 1, y & 1, line);
#pragma omp simd
            for (int x = 1; x < last; x++)
                develop(above, row, below, x - 1, x, x + 1, y & 1, line + 3 * x);
            develop(above, row, below, last - 1, last, last, y & 1, line + 3 * last);
        }
    });
    report(photo, 3 * rows * columns);
}

// Policies run for different terms, so each is a scalar loop.
void reserves(int n) {
    const Policy* policies = policy_book(n);
    const double* mortality = life_table();
    auto* held = new_array<double>(n);
    double total = 0;
    timed([=, &total] {
        double sum = 0, discount = 1 / (1 + INTEREST);
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < n; i++) {
            const Policy& policy = policies[i];
            bool for_life = policy.product == whole_life || policy.product == annuity;
            int years = for_life ? OLDEST - policy.age : policy.years_left;
            const double* q = mortality + policy.smoker * OLDEST + policy.age;
            double alive = 1, factor = 1, on_death = 0, yearly = 0;
            for (int t = 0; t < years; t++) {
                yearly += alive * factor;
                factor *= discount;
                on_death += alive * q[t] * factor;
                alive *= 1 - q[t];
            }
            double cover = policy.product == endowment ? on_death + alive * factor : on_death;
            double value = policy.product == annuity
                               ? policy.benefit * yearly
                               : policy.benefit * cover - policy.premium * yearly;
            held[i] = greater(value, 0.0);
            sum += held[i];
        }
        total = sum;
    });
    report(held, n);
    report(&total, 1);
}

// GCC cannot vectorise a stride of 11, so a block of codes is first turned into line buffers.
void containers(int n) {
    constexpr int block = 256;
    const byte* codes = container_codes(n);
    byte* verdicts = new_array<byte>(n);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += block) {
            int count = lesser(block, n - first);
            const byte* from = codes + first * CODE_LENGTH;
            byte* to = verdicts + first;
            byte code[CODE_LENGTH][block];
            for (int i = 0; i < count; i++)
                for (int k = 0; k < CODE_LENGTH; k++) code[k][i] = from[i * CODE_LENGTH + k];
#pragma omp simd
            for (int i = 0; i < count; i++) {
                int malformed = code[3][i] != 'U' && code[3][i] != 'J' && code[3][i] != 'Z',
                    sum = 0;
#pragma GCC unroll 4
                for (int k = 0; k < 4; k++) {
                    unsigned int letter = code[k][i] - 'A';
                    malformed |= letter > 25;
                    sum += (int)((letter + 10 + (letter + 9) / 10) << k);
                }
#pragma GCC unroll 6
                for (int k = 4; k < 10; k++) {
                    unsigned int digit = code[k][i] - '0';
                    malformed |= digit > 9;
                    sum += (int)(digit << k);
                }
                int wrong = sum % 11 % 10 != code[10][i] - '0';
                to[i] = (byte)(malformed ? 2 : wrong);
            }
        }
    });
    report(verdicts, n);
}

// Each thread counts into a table of its own.
void kmers(int n) {
    const byte* reads = sequenced_reads(n);
    const int* lengths = trimmed_lengths(n);
    int* table = new_array<int>(KMERS);
    timed([=] {
        int* counts = table;
        std::fill_n(counts, KMERS, 0);
#pragma omp parallel for reduction(+ : counts[ : KMERS])
        for (int r = 0; r < n; r++) {
            const byte* read = reads + r * READ_LENGTH;
            int bases = lengths[r], word = 0, known = 0;
            for (int i = 0; i < bases; i++) {
                if (read[i] == 'N') {
                    known = 0;
                    continue;
                }
                word = (word << 2 | (read[i] >> 1 & 3)) & (KMERS - 1);
                if (++known >= KMER) counts[word]++;
            }
        }
    });
    report(table, KMERS);
}

inline signed char soft_bit(float x, int bit, float trust) {
    float zero = FLT_MAX, one = FLT_MAX;
#pragma GCC unroll 8
    for (int level = 0; level < 8; level++) {
        float miss = x - QAM_UNIT * (float)(2 * level - 7);
        if ((level ^ (level >> 1)) >> bit & 1)
            one = lesser(one, miss * miss);
        else
            zero = lesser(zero, miss * miss);
    }
    return (signed char)(int)lesser(greater((one - zero) * trust, -127.0f), 127.0f);
}

// A block of symbols is equalised into line buffers, and then each axis is one SIMD lane.
void qam(int n) {
    constexpr int block = 256;
    const Symbol* symbols = received_symbols(n);
    auto* soft = new_array<signed char>(6 * n);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += block) {
            int count = lesser(block, n - first);
            float re[block], im[block], axes[2 * block], trust[2 * block];
            const Symbol* from = symbols + first;
            signed char* bits = soft + 6 * first;
#pragma omp simd
            for (int i = 0; i < count; i++) {
                const Symbol& s = from[i];
                float power = s.gain_re * s.gain_re + s.gain_im * s.gain_im;
                re[i] = (s.re * s.gain_re + s.im * s.gain_im) / power;
                im[i] = (s.im * s.gain_re - s.re * s.gain_im) / power;
                trust[2 * i] = trust[2 * i + 1] = power / NOISE_POWER;
            }
            // In the loop above, GCC 12 would see a complex product and contract it.
            for (int i = 0; i < count; i++) axes[2 * i] = re[i], axes[2 * i + 1] = im[i];
#pragma omp simd
            for (int i = 0; i < 2 * count; i++) {
                bits[3 * i] = soft_bit(axes[i], 0, trust[i]);
                bits[3 * i + 1] = soft_bit(axes[i], 1, trust[i]);
                bits[3 * i + 2] = soft_bit(axes[i], 2, trust[i]);
            }
        }
    });
    report(soft, 6 * n);
}

// This gives one coordinate of the tool, from that coordinate of the base's three axes.
inline float reach(const float* c, const float* s, int stride, float x, float y, float z) {
    float place = 0;
#pragma GCC unroll 6
    for (int j = 0; j < JOINTS; j++) {
        float turned = c[j * stride] * y - s[j * stride] * x;
        x = c[j * stride] * x + s[j * stride] * y;
        place += arm[j].length * x + arm[j].offset * z;
        y = arm[j].cos_twist * turned + arm[j].sin_twist * z;
        z = arm[j].cos_twist * z - arm[j].sin_twist * turned;
    }
    return place;
}

// Sines and cosines have separate loops, since GCC would join them into a scalar sincos.
void robot(int n) {
    constexpr int block = 128;
    const float* angles = joint_angles(n);
    auto* tools = new_array<float>(3 * n);
    timed([=] {
#pragma omp parallel for
        for (int first = 0; first < n; first += block) {
            int count = lesser(block, n - first);
            float turn[JOINTS * block], c[JOINTS * block], s[JOINTS * block];
            for (int i = 0; i < count; i++)
                for (int j = 0; j < JOINTS; j++)
                    turn[j * block + i] = angles[(first + i) * JOINTS + j];
            for (int j = 0; j < JOINTS; j++) {
#pragma omp simd
                for (int i = 0; i < count; i++) c[j * block + i] = cosf(turn[j * block + i]);
#pragma omp simd
                for (int i = 0; i < count; i++) s[j * block + i] = sinf(turn[j * block + i]);
            }
            float* tool = tools + 3 * first;
#pragma omp simd
            for (int i = 0; i < count; i++) {
                tool[3 * i] = reach(c + i, s + i, block, 1, 0, 0);
                tool[3 * i + 1] = reach(c + i, s + i, block, 0, 1, 0);
                tool[3 * i + 2] = reach(c + i, s + i, block, 0, 0, 1);
            }
        }
    });
    report(tools, 3 * n);
}

inline Track predict(Track t, float dt) {
    for (int i = 0; i < 2; i++) {
        t.state[i] += dt * t.state[i + 2];
        for (int j = 0; j < 4; j++) t.covariance[i][j] += dt * t.covariance[i + 2][j];
    }
    for (auto& row : t.covariance)
        for (int j = 0; j < 2; j++) row[j] += dt * row[j + 2];
    for (int i = 2; i < 4; i++) t.covariance[i][i] += PROCESS_NOISE * dt;
    return t;
}

// Both steps are done in one pass, and a row of a covariance is a short vector.
void radar(int n) {
    const Track* tracks = radar_tracks(n);
    const float* plots = radar_plots(tracks, n);
    auto* updated = new_array<Track>(n);
    timed([=] {
#pragma omp parallel for
        for (int k = 0; k < n; k++) {
            const Track t = predict(tracks[k], SWEEP_SECONDS);
            const auto& p = t.covariance;
            float dx = plots[2 * k] - t.state[0], dy = plots[2 * k + 1] - t.state[1];
            float a = p[0][0] + PLOT_VARIANCE, b = p[0][1], d = p[1][1] + PLOT_VARIANCE;
            float scale = 1 / (a * d - b * b);
            Track& after = updated[k];
            if ((d * dx * dx - 2 * b * dx * dy + a * dy * dy) * scale > GATE) {
                after = t;
                continue;
            }
            for (int i = 0; i < 4; i++) {
                float gain_x = (p[i][0] * d - p[i][1] * b) * scale;
                float gain_y = (p[i][1] * a - p[i][0] * b) * scale;
                after.state[i] = t.state[i] + (gain_x * dx + gain_y * dy);
#pragma omp simd
                for (int j = 0; j < 4; j++)
                    after.covariance[i][j] = p[i][j] - (gain_x * p[0][j] + gain_y * p[1][j]);
            }
        }
    });
    report(reinterpret_cast<const float*>(updated), 20 * n);
}

// Each part of the library keeps its own hits, and the lists are joined in order.
void screening(int n) {
    constexpr int parts = 64;
    const unsigned long* prints = fingerprints(n);
    const unsigned long* query = prints;
    const int* numbers = catalogue_numbers(n);
    std::vector<std::vector<int>> found(parts);
    std::vector<int> hits;
    timed([=, &found, &hits] {
#pragma omp parallel for
        for (int part = 0; part < parts; part++) {
            found[part].clear();
            for (int i = n * part / parts; i < n * (part + 1) / parts; i++) {
                const unsigned long* print = prints + i * PRINT_WORDS;
                int both = 0, either = 0;
                for (int k = 0; k < PRINT_WORDS; k++) {
                    both += __builtin_popcountl(print[k] & query[k]);
                    either += __builtin_popcountl(print[k] | query[k]);
                }
                if ((float)both >= LEAST_SIMILARITY * (float)either)
                    found[part].push_back(numbers[i]);
            }
        }
        hits.clear();
        for (const auto& some : found) hits.insert(hits.end(), some.begin(), some.end());
    });
    report(hits.data(), (long)hits.size());
}

// One pass over a fund's prices keeps both the peak and the worst fall.
void drawdown(int funds, int days) {
    const double* prices = fund_prices(funds, days);
    auto* worst = new_array<double>(funds);
    timed([=] {
#pragma omp parallel for
        for (int fund = 0; fund < funds; fund++) {
            const double* price = prices + fund * days;
            double peak = price[0], fall = 0;
            for (int day = 0; day < days; day++) {
                peak = greater(peak, price[day]);
                fall = greater(fall, (peak - price[day]) / peak);
            }
            worst[fund] = fall;
        }
    });
    report(worst, funds);
}

inline float mix(float a, float b, float t) { return a + (b - a) * t; }

// The four inks of a pixel are a short vector.
inline void add_inks(const byte* rgb, const float* profile, int* total) {
    constexpr int green = 4 * NODES, red = green * NODES;
    constexpr float step = (NODES - 1) / 256.0f;
    float x = (float)rgb[0] * step, y = (float)rgb[1] * step, z = (float)rgb[2] * step;
    int r = (int)x, g = (int)y, b = (int)z;
    x -= (float)r, y -= (float)g, z -= (float)b;
    const float* p = profile + r * red + g * green + b * 4;
    float ink[4];
#pragma omp simd
    for (int c = 0; c < 4; c++) {
        const float *low = p + c, *high = low + red;
        ink[c] = mix(mix(mix(low[0], low[4], z), mix(low[green], low[green + 4], z), y),
                     mix(mix(high[0], high[4], z), mix(high[green], high[green + 4], z), y), x);
    }
    float colours = ink[0] + ink[1] + ink[2];
    if (colours + ink[3] > INK_LIMIT)
        for (int c = 0; c < 3; c++) ink[c] *= (INK_LIMIT - ink[3]) / colours;
#pragma omp simd
    for (int c = 0; c < 4; c++) {
        float dots = ink[c] * 255 + 0.5f;
        total[c] += (int)dots;
    }
}

void inking(int rows, int columns) {
    const byte* art = artwork(rows, columns);
    const float* profile = press_profile();
    int* totals = new_array<int>(4 * INK_ZONES);
    timed([=] {
        int* zones = totals;
        int width = columns / INK_ZONES;
        std::fill_n(zones, 4 * INK_ZONES, 0);
#pragma omp parallel for reduction(+ : zones[ : 4 * INK_ZONES])
        for (int y = 0; y < rows; y++) {
            for (int zone = 0; zone < INK_ZONES; zone++) {
                const byte* rgb = art + 3 * (y * columns + zone * width);
                int total[4] = {};
                for (int x = 0; x < width; x++) add_inks(rgb + 3 * x, profile, total);
                for (int c = 0; c < 4; c++) zones[4 * zone + c] += total[c];
            }
        }
    });
    report(totals, 4 * INK_ZONES);
}

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

} // namespace

int main(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "";
    if (name == "demosaic") demosaic(SENSOR);
    if (name == "reserves") reserves(POLICIES);
    if (name == "containers") containers(CONTAINERS);
    if (name == "kmers") kmers(READS);
    if (name == "qam") qam(SYMBOLS);
    if (name == "robot") robot(POSES);
    if (name == "radar") radar(TRACKS);
    if (name == "screening") screening(MOLECULES);
    if (name == "drawdown") drawdown(FUNDS);
    if (name == "inking") inking(SHEET);
}
