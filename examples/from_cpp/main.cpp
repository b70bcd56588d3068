#include "vectors.br.h"

#include <array>
#include <cstdio>

int main() {
    const std::array<float, 4> values{1, 2, 3, 4};
    const freshet::Stream<float> x(values.size());
    const freshet::Stream<float> y(values.size());
    x.read(values.data());
    vectors_br::saxpy(2, x, x, y);
    std::printf("%g\n", squared_length(y));
}
