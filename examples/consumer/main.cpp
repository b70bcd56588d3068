#include "smooth.br.h"

#include <array>
#include <cstdio>

float smooth_peak(freshet::Stream<float> signal);

int main() {
    const std::array<float, 5> samples{0, 4, 16, 8, 0};
    const freshet::Stream<float> signal(samples.size());
    signal.read(samples.data());
    std::printf("%g\n", smooth_peak(signal));
}
