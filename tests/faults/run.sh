#!/usr/bin/env bash
# usage: run.sh CASE.br
#
# Runs a case with `freshet run`, on the CPU and on OpenCL. It must print CASE.expected, or else be
# refused with a message that names the line marked "// refused here". Its opening comment may have
# the lines "// options: ARGUMENTS" and "// environment: NAME=VALUE", and "// error: TEXT" for a
# case that the C++ compiler must refuse.
case=$1
name=$(basename "$case")
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"
cd "$(dirname "$case")"

read -ra options <<<"$(sed -n 's|^// options: ||p' "$name")"
read -ra settings <<<"$(sed -n 's|^// environment: ||p' "$name")"
run=(env "${settings[@]}" "$FRESHET" run "$name" -t opencl "${options[@]}")
line=$(sed -n '\|// refused here|=' "$name")
error=$(sed -n 's|^// error: ||p' "$name")

if [[ -n $line$error ]]; then
    if "${run[@]}" >"$out" 2>"$err"; then fail 'it was not refused'; fi
    [[ -z $line ]] || grep -qE "$name:$line\b" "$err" || fail "no message names line $line"
    holds "$err" "${error:-error}"
    exit 0
fi
for device in cpu opencl; do
    FRESHET_DEVICE=$device exits 0 "${run[@]}"
    diff -u "${name%.br}.expected" "$out"
done
