#!/usr/bin/env bash
# Two shared libraries that are built from files of one name each run their own kernel.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

freshet build one/kernels.br -t opencl -o libone.so || fail "the first library does not build"
freshet build two/kernels.br -t opencl -o libtwo.so || fail "the second library does not build"
cc main.c "$work/libone.so" "$work/libtwo.so" -o main || fail "they do not link"
for device in cpu opencl; do
    got=$(FRESHET_DEVICE=$device ./main) || fail "$device: status $?"
    [ "$got" = "3 200" ] || fail "$device: printed '$got', not '3 200'"
done
