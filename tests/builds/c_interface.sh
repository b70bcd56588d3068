#!/usr/bin/env bash
# C and Python call kernels and host functions, and get errors as codes.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

exits 0 freshet build "$examples/from_python/signals.br" --api c -t cpu -o libsignals.so
exits 0 /usr/bin/python3 "$examples/from_python/signals.py" ./libsignals.so
holds "$out" '4.0 [[0.5, 0.5], [0.5, 0.5]]'
holds "$out" 'has elements of 8 bytes, not 4'

cat >a.br <<'END'
typedef struct { float gain; int offset; } Line;
kernel void apply(float restrict<>, Line line, float2 more, out float y<>) {
    y = line.gain * restrict + line.offset + more.y;
}
kernel void positive(float x<>, vout[1] float kept<>) { if (x > 0.0f) { kept = x; push(kept); } }
reduce void sum(float x<>, reduce float total<>) { total += x; }
static void hidden(float x<>) { sum(x, x); }
void throws() { throw 1; }
long twice(long result) { return 2 * result; }
END
cat >main.c <<'END'
#include "a.br.c.h"
#include <stdio.h>
int main(void) {
    float x[3] = {-9, 1, 2}, more[2] = {0, 0.5f}, total = 0;
    struct { float gain; int offset; } line = {2, 1};
    int64_t three = 3, two = 2, one = 1, extents[4], doubled;
    int rank;
    freshet_stream *xs, *ys, *kept, *totals, *pair;
    int status = freshet_stream_wrap(x, sizeof *x, 1, &three, &xs);
    status |= freshet_stream_wrap(&total, sizeof total, 1, &one, &totals);
    status |= freshet_stream_create(sizeof *x, 0, NULL, &ys);
    status |= freshet_stream_create(sizeof *x, 1, &one, &kept);
    status |= freshet_stream_create(sizeof *x, 1, &two, &pair);
    status |= a_br_apply(xs, &line, more, ys);
    status |= a_br_positive(ys, kept);
    status |= a_br_sum(kept, totals);
    status |= a_br_twice(21, &doubled);
    status |= freshet_stream_shape(kept, &rank, extents);
    printf("%d %g %d %d\n", status, total, (int)extents[0], (int)doubled);
    printf("%d ", a_br_sum(NULL, totals));
    puts(freshet_last_error());
    printf("%d %d %d\n", a_br_sum(xs, pair), freshet_use_device("abacus"), a_br_throws());
    return 0;
}
END
prints '0 9 2 42
1 x is null
2 2 3' env CC='cc -std=c99 -Wall -Wextra -pedantic -Werror' "$FRESHET" run a.br main.c --api c -t cpu
prints '' freshet a.br --api c
lacks a.br.c.h hidden
