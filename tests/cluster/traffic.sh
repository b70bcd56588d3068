#!/usr/bin/env bash
# Ranks send what the access pattern needs, and explain and the profile say so.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

build_for_ranks traffic.br
prints "$(<"$here/traffic.printed")" on 4

FRESHET_PROFILE=1 exits 0 on 4
same "$(grep -c '^Profile' "$err")" 1
same "$(sed -n '/communication/,$p' "$err" | awk '/relax \+ apart \+ most/ { print $2, $3 }')" '10 20520'

exits 0 freshet explain --mpi "$here/traffic.br"
holds "$out" 'exchanges: nothing, if its streams have one shape'
holds "$out" 'exchanges: a halo of grid: 1 row before and 1 after'
holds "$out" 'exchanges: a periodic halo of grid'
holds "$out" 'exchanges: all of links if it is small, or else the pages that are needed'
holds "$out" 'warning: all-to-all traffic, because grid is transposed'
holds "$out" 'because with --mpi, streamScatter passes its operands between ranks'
exits 0 freshet explain "$here/traffic.br"
lacks "$out" exchanges
