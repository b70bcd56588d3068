#!/usr/bin/env bash
# The kit for a GPU builds and runs in the emulator, and reports a wrong answer as one.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

exits 0 "$FRESHET_SOURCE_DIR/tools/gpu-kit/write" "$FRESHET_BUILD_DIR" 'the kit' --random 1 \
    "$FRESHET_SOURCE_DIR/examples/equalise/equalise.br"
cd 'the kit'

exits 0 ./run --emulate tests
holds report.md 'cuda: 2 of 2 programs passed'
exits 0 ./run --emulate sanitizer
holds report.md 'Skipped, since it needs CUDA on a real GPU'
exits 0 ./run --emulate applications gelu
grep -qE '^\| .gelu. \| [0-9.]+ \| [0-9.]+ \| - \|$' report.md || fail 'gelu has no figures'
holds report.md 'cuda: 2 of 2 programs passed'

echo more >>tests/equalise/expected
exits 1 ./run --emulate tests
holds report.md 'failed equalise'
refuses 2 'usage: ./run' ./run --emulate nothing

printf '%s\n' 'baseline gelu 1 100' 'brook gelu 1 100.01' >times.txt
exits 1 awk -f applications.awk times.txt
holds "$out" WRONG
