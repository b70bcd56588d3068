#!/usr/bin/env bash
# --checked reports a resize in which neither extent divides the other, and no other. The values stay Brook's.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

for target in cpu opencl; do
    got=$(freshet run resize.br --checked -t $target 2>errors) || fail "$target: status $?"
    [ "$(xargs <<<"$got")" = "0 0 1 1 2 0 0 1 1 2 2" ] || fail "$target: printed '$(xargs <<<"$got")'"
    grep -qE '(resize\.br:|line )5\b' errors || fail "$target: the resize from 3 to 5 is not reported"
    grep -qE '(resize\.br:|line )8\b' errors && fail "$target: the resize from 3 to 6 is reported"
done
exit 0
