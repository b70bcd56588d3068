#!/usr/bin/env bash
# Through the C interface, a stream of floats is refused for a parameter of ints, though their sizes agree.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

freshet build numbers.br --api c -t cpu -o libnumbers.so || fail "the library does not build"
{ freshet numbers.br --api c -t cpu -o gen && freshet runtime --api c -o gen; } || fail "no headers"
cc -I gen main.c "$work/libnumbers.so" -o main || fail "the caller does not build"
got=$(./main) || fail "the caller failed: $got"
[ "$got" = "1.5 refused" ] || fail "printed '$got', not '1.5 refused'"
