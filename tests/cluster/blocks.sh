#!/usr/bin/env bash
# Local blocks, files, and a communicator of the program's own.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

build_for_ranks blocks.br
for ranks in 1 2 4; do
    { printf head && head -c 200000 /dev/zero; } >'a file'
    prints "freshet: error: read_file: cannot read 'a file': it ends before the stream does
$ranks ranks: 899970000 30" on "$ranks" 'a file'
    same "$(wc -c <'a file') $(head -c 4 'a file') $(tail -c 4 'a file' | od -An -td4 | xargs)" '120004 head 59998'
done
exits 1 on 2 missing/file
holds "$out" "write_file: cannot write 'missing/file'"

exits 0 on 4 half own
same "$(grep -c '^2 ranks: 899970000 30$' "$out")" 2
FRESHET_MPI_OUTPUT=all exits 0 on 3 'a file'
same "$(grep -c '^3 ranks' "$out")" 3

# Ranks share out the cores, unless they are told how many to take.
export SHOWS_CORES=1
unset OMP_NUM_THREADS
cores=$(($(nproc) / 2))
exits 0 on 2 'a file'
holds "$out" "on $((cores > 1 ? cores : 1)) thread"
OMP_NUM_THREADS=5 exits 0 on 2 'a file'
holds "$out" 'on 5 threads'
