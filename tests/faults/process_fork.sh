#!/usr/bin/env bash
# A child that is forked after a large launch never hangs. On the CPU it gets its answer;
# on OpenCL it gets its answer or an error that names fork.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

export OMP_NUM_THREADS=2
want="parent 6300000 child 6300000"
for target in cpu opencl; do
    got=$(freshet run both.br -t $target 2>errors)
    status=$?
    [ $status = 0 ] && [ "$(xargs <<<"$got")" = "$want" ] && continue
    [ $status = 1 ] && [ $target = opencl ] && grep -qi 'error.*fork' errors && continue
    fail "$target: status $status, printed '$(xargs <<<"$got")', not '$want'"
done
