// What random programs include: data to read, and a way to print what they wrote.
#pragma once

#include <freshet/brook.h>

#include <cmath>
#include <string>
#include <type_traits>
#include <utility>

// It has padding after `tag`.
struct Cell {
    char tag;
    int scale;
    int shift;
    float weight;
};

struct Label {
    uchar code;
};

struct Packet {
    short parts[3];
    Label label;
};

constexpr int most_values = 65536 + 64;

inline int sample(int index, int lane, int range) {
    const unsigned mixed = static_cast<unsigned>(index * 4 + lane) * 2654435761U;
    return static_cast<int>(mixed >> 8U) % range - range / 2;
}

inline char chars[most_values];
inline uchar uchars[most_values];
inline short shorts[most_values];
inline ushort ushorts[most_values];
inline int ints[most_values];
inline float floats[most_values];
inline float2 float2s[most_values];
inline float3 float3s[most_values];
inline float4 float4s[most_values];
inline Cell cells[most_values];
inline Packet packets[most_values];

inline void make_samples() {
    for (int at = 0; at < most_values; ++at) {
        const auto real = [&](int lane) { return static_cast<float>(sample(at, lane, 41)); };
        const auto part = [&](int lane) { return static_cast<short>(sample(at, lane, 65521)); };
        ints[at] = sample(at, 0, 251);
        chars[at] = static_cast<char>(ints[at]);
        uchars[at] = static_cast<uchar>(ints[at]);
        shorts[at] = part(0);
        ushorts[at] = static_cast<ushort>(part(0));
        floats[at] = real(0);
        float2s[at] = float2(real(0), real(1));
        float3s[at] = float3(real(0), real(1), real(2));
        float4s[at] = float4(real(0), real(1), real(2), real(3));
        cells[at] = {chars[at], sample(at, 1, 251), sample(at, 2, 251), real(3)};
        packets[at] = {{part(0), part(1), part(2)}, {static_cast<uchar>(sample(at, 3, 251))}};
    }
}

/// Over the whole range of the type, with many ties, and some small enough to be an index.
template <typename T>
double raw_sample(int at) {
    const int coarse = sample(at, 0, 251);
    const int fine = sample(at, 1, 5);
    const bool is_rare = sample(at, 2, 3) == 0;
    if (std::is_floating_point_v<T>) {
        const float rare[] = {NAN, -NAN, INFINITY, -INFINITY, -0.0F, 0, 0.49999997F};
        if (is_rare) return rare[sample(at, 3, 7) + 3];
        return coarse % 24 * 0.5 + (sizeof(T) == 8 ? std::ldexp(fine, -26) : 0);
    }
    if (is_rare) return sample(at, 3, 17) + 8;
    const int spare = sizeof(T) * 8 - 8;
    return std::ldexp(coarse + (std::is_signed_v<T> ? 0 : 128), spare) +
           std::ldexp(fine, spare * 5 / 8);
}

template <typename T>
const T* raw_samples() {
    static std::vector<T> samples;
    for (int at = samples.size(); at < most_values; ++at) {
        samples.push_back(static_cast<T>(raw_sample<T>(at)));
    }
    return samples.data();
}

inline std::string line;

inline void append(double number) {
    char text[32];
    snprintf(text, sizeof text, " %.10g", number + 0.0);
    line += text;
}
inline void append(std::initializer_list<double> numbers) {
    for (const double number : numbers) append(number);
}
inline void append(char number) { append(static_cast<double>(static_cast<signed char>(number))); }
template <typename T, typename = std::enable_if_t<std::is_integral_v<T>>>
void append(T number) {
    append(static_cast<double>(number));
}
inline void append(float2 v) { append({v.x, v.y}); }
inline void append(float3 v) { append({v.x, v.y, v.z}); }
inline void append(float4 v) { append({v.x, v.y, v.z, v.w}); }
inline void append(Cell cell) {
    append(cell.tag);
    append(cell.scale);
    append(cell.shift);
    append(cell.weight);
}
inline void append(Packet packet) {
    for (const short part : packet.parts) append(part);
    append(packet.label.code);
}

/// Leaves out the zeros at the end.
inline std::string take_line() {
    while (line.size() >= 2 && line.compare(line.size() - 2, 2, " 0") == 0) {
        line.resize(line.size() - 2);
    }
    return std::exchange(line, {});
}

inline void print_line(const char* name) { printf("%s:%s\n", name, take_line().c_str()); }

template <typename T>
void show(const char* name, T value) {
    append(value);
    print_line(name);
}

/// Where streamWrite puts a stream. It is all zeros in between, so show_landed needs no size:
/// asking a stream for one would change what Freshet may assume about it.
alignas(16) inline char landing[most_values * 16];

inline size_t landed_bytes() {
    static const char zeros[1024] = {};
    size_t end = sizeof landing;
    while (end > 0 && memcmp(landing + end - sizeof zeros, zeros, sizeof zeros) == 0) {
        end -= sizeof zeros;
    }
    while (end > 0 && landing[end - 1] == 0) --end;
    return end;
}

template <typename T>
void append_landed() {
    const size_t bytes = landed_bytes();
    for (size_t at = 0; at < bytes; at += sizeof(T)) {
        T value;
        memcpy(static_cast<void*>(&value), landing + at, sizeof value);
        append(value);
    }
    memset(landing, 0, bytes);
}

template <typename T>
void show_landed(const char* name) {
    append_landed<T>();
    print_line(name);
}

template <typename T>
int digest_landed() {
    append_landed<T>();
    int digest = 0;
    for (const char each : take_line()) digest = (digest * 31 + each) % 997;
    return digest;
}

/// Runs the programs from the one that the command line numbers, or else from the first.
inline int run_programs(int count, char** words, const std::vector<void (*)()>& programs) {
    make_samples();
    for (size_t at = count > 1 ? strtoul(words[1], nullptr, 10) : 0; at < programs.size(); ++at) {
        printf("program %zu\n", at);
        fflush(stdout);
        try {
            programs[at]();
            freshet::finish();
        } catch (const std::exception& error) {
            printf("threw: %s\n", error.what());
        }
        printf("end\n");
    }
    fprintf(stderr, "sweeps %zu\n", freshet::statistics().sweeps);
    return 0;
}
