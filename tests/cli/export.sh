#!/usr/bin/env bash
# What other files can call, and how.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

cat >a.br <<'END'
#include <string>
#include <vector>
typedef float real;
struct Pair { float a, b; };
kernel void add(float a<>, float b<>, out float c<>) { c = a + b; }
kernel void unused(out float c<>) { c = 1; }
static kernel void hidden(out float c<>) { c = 2; }
reduce void sum(float a<>, reduce float r<>) { r += a; }

// Adds and then totals.
void add_up(float a<>, float b<>, float totals<>) {
    float c<>;
    puts("adding");
    add(a, b, c);
    sum(c, totals);
}
real first(const real* values, size_t at = 0) { return values[at]; }
namespace tools { long count(const std::vector<float2>& all, uint extra) noexcept { return all.size() + extra; } }
float left(Pair pair) { return pair.a; }
static int secret() { return 1; }
extern "C" int in_c(int x) { return x + secret(); }

void from_cpp();
int main() {
    float a<4, 2>, total<1>;
    add_up(a, a, total);
    from_cpp();
    return 0;
}
END
cat >other.cpp <<'END'
#include "a.br.h"
#include <cstdio>
void from_cpp() {
    const float numbers[6] = {1, 2, 3, 4, 5, 6};
    const freshet::Stream<float> grid(2, 3), row(2), totals(1, 2);
    grid.read(numbers);
    row.read(numbers);
    // A domain, a resized input and columns, none of which a.br has.
    add_up(grid.domain({1, 0}, {3, 2}), row, totals);
    float results[2];
    totals.write(results);
    std::printf("%g %g %g %ld\n", results[0], results[1], first(numbers, 2), tools::count({{1, 2}}, 5));
}
END
expected=$'adding\nadding\n9 13 3 6'

prints '' freshet a.br -t cpu
holds a.br.h '// Adds and then totals.'
holds a.br.h 'void add_up(freshet::Stream<float> a, freshet::Stream<float> b, freshet::Stream<float> totals);'
holds a.br.h 'cannot name: left.'
for name in 'add(' unused secret in_c main; do lacks a.br.h "$name"; done
lacks a.br.cpu.cpp unused
read -ra cflags < <(freshet flags -t cpu --cflags)
read -ra libs < <(freshet flags -t cpu --libs)
exits 0 "${CXX:-c++}" "${cflags[@]}" -O0 -Wall -Wextra -Werror a.br.cpp a.br.cpu.cpp other.cpp "${libs[@]}"
prints "$expected" env FRESHET_PROFILE=1 ./a.out
holds "$err" 'add + sum ran on copies of its streams in 1 call'

prints '' freshet a.br -t cpu --export
holds a.br.h 'with -t cpu --export'
holds a.br.h 'void unused('
lacks a.br.h hidden
lacks a.br.cpu.cpp hidden
prints "$expected" freshet run a.br other.cpp -t cpu --profile
lacks "$err" 'ran on copies'

# Release 0.1.0 began each file with this test.
cat >old.cpp <<'END'
#include <freshet/launch.h>
#if FRESHET_INTERFACE < 1
#error "this file needs version 1 of Freshet's runtime interface, or a later one"
#endif
END
refuses 1 'translate its Brook source again' "${CXX:-c++}" "${cflags[@]}" -E old.cpp -o old.i
