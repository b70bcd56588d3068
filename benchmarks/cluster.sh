#!/usr/bin/env bash
# usage: cluster.sh FRESHET
# Times Jacobi sweeps on ranks of this machine, beside the same program built without --mpi.
set -euo pipefail
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck source-path=SCRIPTDIR
source "$here/../tests/cluster/local_ranks.sh"

"$1" build "$here/cluster.br" -t cpu -o "$work/alone"
"$1" build "$here/cluster.br" -t cpu -o "$work/spread" --mpi
"$1" build "$here/cluster.br" -t cpu -o "$work/small" --mpi -D SIDE=128

for _ in 1 2 3 4 5; do
    OMP_NUM_THREADS=2 "$work/alone" >>"$work/without --mpi, 2 threads"
    OMP_NUM_THREADS=2 mpirun -n 1 "$work/spread" >>"$work/1 rank, 2 threads"
    for ranks in 2 4; do
        OMP_NUM_THREADS=1 mpirun -n "$ranks" "$work/spread" >>"$work/$ranks ranks, 1 thread"
    done
    OMP_NUM_THREADS=1 mpirun -n 2 "$work/small" >>"$work/128 x 128, 2 ranks"
done

printf '%-26s %9s %11s %12s %13s  %s\n' 'the median of 5' 'ms' 'bytes sent' 'stream MiB' 'resident MiB' residual
for way in "$work"/*,*; do
    read -ra figures < <(sort -n "$way" | sed -n 3p)
    printf '%-26s %9s %11s %12s %13s  %s\n' "${way##*/}" "${figures[@]}"
done
[[ $(cut -d ' ' -f 5 "$work"/*thread* | sort -u | wc -l) == 1 ]] || { echo 'the residuals differ' >&2 && exit 1; }
