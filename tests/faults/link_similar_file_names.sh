#!/usr/bin/env bash
# my-k.br and my_k.br work in one program, or Freshet refuses the pair in a message that names both.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

got=$(freshet run main.cpp my-k.br my_k.br -t cpu 2>errors)
status=$?
[ $status = 0 ] && [ "$got" = "1 2" ] && exit 0
grep -q 'multiple definition\|duplicate symbol' errors && fail "the linker found one name defined twice"
[ $status = 1 ] || [ $status = 2 ] || fail "status $status, printed '$got', not '1 2'"
grep -F my-k.br errors | grep -qF my_k.br || fail "no message names both files"
