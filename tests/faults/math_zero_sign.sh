#!/usr/bin/env bash
# min, max, clamp and saturate order -0 below +0 on every device,
# or else one sentence of the manual says that the sign of a zero result is unspecified.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

for target in cpu opencl; do
    got=$(freshet run zeros.br -t $target) || fail "$target: status $?"
    [ "$got" = "++--++" ] || fail "$target: the signs are '$got', not '++--++'"
done
