// Each kernel's results, over all shapes, go into one checksum.
#include <cstdio>
#include <map>
#include <string>
#include <vector>
static std::map<std::string, unsigned> sums;
static unsigned seed = 1;
inline unsigned rnd() {
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 16) ^ (seed << 13);
}
inline void note(const char* name, const void* data, size_t bytes) {
    unsigned& sum = sums[name];
    for (size_t i = 0; i < bytes; ++i)
        sum = (sum ^ ((const unsigned char*)data)[i]) * 16777619u + 1;
}
inline void report() {
    for (auto& each : sums) printf("%s %08x\n", each.first.c_str(), each.second);
}
template <typename S>
void take(const char* name, S& s, int h, int w, size_t size) {
    std::vector<unsigned char> v(size * h * w);
    streamWrite(s, (void*)v.data());
    note(name, v.data(), v.size());
}
template <typename T, typename S, typename F>
void fill(S& s, size_t n, F f) {
    std::vector<T> v(n);
    for (size_t i = 0; i < n; ++i) v[i] = (T)f();
    streamRead(s, (void*)v.data());
}
static const int shapes[][2] = {{1, 1},    {5, 1},    {2, 3},   {3, 15},  {1, 16},
                                {4, 17},   {7, 33},   {5, 67},  {9, 130}, {70, 67},
                                {1, 5003}, {37, 256}, {1500, 3}};
