#!/usr/bin/env bash
# A failure on any rank ends the job, with one message.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# ends WAY MESSAGE
ends() {
    exits 1 on 4 "$1"
    holds "$err" "$2"
    same "$(grep -c ': error: ' "$err")" 1
}

build_for_ranks failures.br
prints 99999 on 4 none
prints $'caught\n99999' on 4 caught
exits 3 on 4 status
ends all 'failures.br:20: error: fill: its outputs differ in shape'
ends some 'failures.br:21: error: fill: its outputs differ in shape'
ends leaves 'rank 1 ended while others were still making stream calls'
ends memory 'cannot allocate'
exits 134 on 4 crashes
FRESHET_MPI_SPREAD=lots ends none 'FRESHET_MPI_SPREAD must be a whole number'

build_for_ranks failures.br --checked -D PRINTS
prints $'0\n25000\n50000\n75000\n99999' on 3 none
ends asserts 'check, element 99999: the assertion failed, on rank 3'
ends differs 'rank 0 is at check over <100000> at failures.br:36, and rank 1 is at fill over <100000> at failures.br:24'
