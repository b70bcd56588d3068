#!/usr/bin/env bash
# --trace, --depfile and explain -o refuse to replace a source file, and leave it as it was.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

mkdir kept && cp main.br other.br kernels.brh kept
{ freshet run main.br -t cpu --trace trace.json >/dev/null && [ -s trace.json ]; } || fail "--trace does not work"
refuses() {
    local file=$1
    shift
    freshet "$@" "$file" >/dev/null 2>errors
    local status=$?
    cmp -s "$file" "kept/$file" || fail "freshet $* replaced $file"
    [ $status = 1 ] || [ $status = 2 ] || fail "freshet $* $file ended with status $status"
    grep -qF "$file" errors || fail "freshet $* gave no message that names $file"
}
refuses kernels.brh run main.br -t cpu --trace
refuses other.br run main.br -t cpu --trace
refuses other.br main.br -t cpu -o gen --depfile
refuses other.br explain main.br -o
