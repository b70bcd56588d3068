// usage: bench-memory
// Prints the peak of stream memory for the chain of four maps, fused and then with --no-fuse.
#include "host_array.h"
#include "workloads/brook.h"

#include "freshet/devices.h"

#include <cstdio>

int main() {
    const Floats a(benchmark::elements);
    const Floats b(benchmark::elements);
    const Floats result(benchmark::elements);
    const auto peak = [] { return freshet::statistics().peak_bytes >> 20U; };
    exact::chain(a, b, result);
    std::printf("The chain's three streams and its scratch peak at %zu MiB fused", peak());
    unfused::chain(a, b, result);
    std::printf(", and at %zu MiB with --no-fuse.\n", peak());
}
