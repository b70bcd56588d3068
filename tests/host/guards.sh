#!/usr/bin/env bash
# usage: guards.sh FRESHET CXX
#
# The C++ compiler refuses host code whose kernels were translated under other definitions.
set -euo pipefail
freshet=$1 cxx=$2
include=$(dirname "$0")/../../runtime/include
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/guarded.br" <<'END'
#ifndef GAIN
#define GAIN 2
#endif
kernel void amplify(float a<>, out float o<>) {
    o = a * GAIN;
#ifndef PLAIN
    o += 1.0f;
#endif
}
END
"$freshet" "$work/guarded.br" -t cpu -o "$work"

compile() { "$cxx" -std=c++17 -fsyntax-only -I "$include" "$work/guarded.br.cpp" "$@"; }

refuses() {
    if compile "$1" 2>"$work/errors"; then
        echo "compiled with $1"
        exit 1
    fi
    grep -F "$2" "$work/errors"
}

compile -DGAIN=2 -DUNRELATED
refuses -DGAIN=3 'GAIN had another value'
refuses -DPLAIN 'translated without this branch'

# A declaration in a macro is written out, with the size that Freshet saw.
cat >"$work/guarded.br" <<'END'
#ifdef LARGE
#define SIZE 1000
#else
#define SIZE 10
#endif
#define DECLARE(name) float name<SIZE>
void run() { DECLARE(a); }
END
"$freshet" "$work/guarded.br" -t cpu -o "$work"
compile
refuses -DLARGE 'written out without this branch'
