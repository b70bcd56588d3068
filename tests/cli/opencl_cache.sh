#!/usr/bin/env bash
# A second run compiles no OpenCL, and no state of the cache changes a result.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

has_device opencl || skip 'no OpenCL device'
cat >spy.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
typedef void* Create(void*, unsigned, void*, void*, void*);
void* clCreateProgramWithSource(void* context, unsigned count, void* texts, void* sizes, void* status) {
    fputs("compiling\n", stderr);
    return ((Create*)dlsym(RTLD_NEXT, "clCreateProgramWithSource"))(context, count, texts, sizes, status);
}
END
cc -shared -fPIC spy.c -o spy.so -ldl
unset FRESHET_OPENCL_CACHE
export FRESHET_DEVICE=opencl
cache=$XDG_CACHE_HOME/freshet/opencl

compiles() {
    prints "$1" env LD_PRELOAD="$PWD/spy.so" "${@:2}"
    holds "$err" compiling
}
loads() {
    prints "$1" env LD_PRELOAD="$PWD/spy.so" "${@:2}"
    lacks "$err" compiling
}

program 2 >a.br
exits 0 freshet build a.br -t opencl -o twice
program 3 >a.br
exits 0 freshet build a.br -t opencl -o thrice

compiles '2 4 6 8' ./twice
file=$(echo "$cache"/*)
loads '2 4 6 8' POCL_CACHE_DIR="$work/empty" ./twice
compiles '3 6 9 12' ./thrice
compiles '2 4 6 8' FRESHET_OPENCL_SCHEDULE=gpu ./twice
loads '2 4 6 8' ./twice

truncate --size=-100 "$file"
compiles '2 4 6 8' ./twice
printf damage | dd of="$file" bs=1 seek=$(($(wc -c <"$file") - 500)) conv=notrunc status=none
compiles '2 4 6 8' ./twice
loads '2 4 6 8' ./twice

compiles '2 4 6 8' FRESHET_OPENCL_CACHE=off ./twice
compiles '2 4 6 8' FRESHET_OPENCL_CACHE="$PWD/a.br/below-a-file" ./twice

mkdir shared
echo mine >shared/notes
truncate --size=300M shared/old.clbin
touch -d yesterday shared/*
for run in 1 2 3 4; do FRESHET_OPENCL_CACHE=shared ./twice >"result$run" & done
wait
same "$(cat result? | uniq -c | xargs)" '4 2 4 6 8'
same "$(listing shared)" "$(basename "$file") notes"
loads '2 4 6 8' FRESHET_OPENCL_CACHE=shared ./twice
