#!/usr/bin/env bash
# compare.py accepts a right answer, and fails for wrong ones, even those that a checksum misses.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

benchmarks=$FRESHET_SOURCE_DIR/benchmarks
compare() { "$benchmarks/compare.py" "$@" --suite . -t cpu; }

cp "$benchmarks/applications/harness.h" .
cat >baseline.cpp <<'END'
#include "harness.h"
int main() {
    const int n = 200000;
    float* values = uniform(n, 1, 1, 2);
    for (int i = 0; i < n; i++) values[i] *= 2;
    report(values, n);
}
END
cat >doubling.br <<'END'
#include "harness.h"
kernel void twice(float a<>, out float b<>) { b = 2 * a; }
int main(int argc, char** argv) {
    int n = 200000;
    float* values = uniform(n, 1, 1, 2);
    float a<n>, b<n>;
    streamRead(a, values);
    twice(a, b);
    streamWrite(b, values);
    if (!strcmp(argv[1], "rounded")) values[5] += 1e-6f; // within the tolerance
    if (!strcmp(argv[1], "slightly")) values[5] += 0.01f;
    if (!strcmp(argv[1], "negated")) values[5] = -values[5];
    if (!strcmp(argv[1], "nan")) values[5] = NAN;
    if (!strcmp(argv[1], "shorter")) n--;
    report(values, n);
    return 0;
}
END

exits 1 compare baseline -o results.json
same "$(sed -n 's/^cpu \(.*\): .* WRONG$/\1/p' "$out" | xargs)" 'slightly negated nan shorter'
absent results.json

exits 0 compare baseline rounded -o applications.json
exits 0 "$benchmarks/summarise.py" .
holds tables.md '| within the tolerance |'

refuses 1 'the suite has no workload missing' compare baseline rounded missing
