#!/usr/bin/env bash
# The output depends on neither the locale nor the heap's addresses, and no literal in it is too
# long for MSVC.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source-path=SCRIPTDIR source=../../cli/common.sh
source "$here/../../cli/common.sh"

{
    echo 'kernel void nudge(float a<>, out float o<>) { o = a * 1.00000012f + 0.5f; }'
    echo 'kernel void lengthy(float a<>, out float o<>) {'
    for step in {1..700}; do echo "    o = o * a + $step.25f;"; done
    echo '}'
    cat "$here/hazard_fusion.br"
} >all.br
translate() { exits 0 env "${@:2}" "$FRESHET" all.br --export -t opencl,cuda --opencl-schedule both -o "$1"; }

translate plain LC_ALL=C
holds plain/all.br.cl '1.0000001f'
holds plain/all.br.cl '700.25f'

exits 0 localedef -i de_DE -f ISO-8859-1 "$work/de_DE"
german=(LOCPATH="$work" LC_ALL=de_DE)
prints 0,5 env "${german[@]}" printf %.1f 0.5
translate german "${german[@]}"
exits 0 diff -r plain german

# Without its caches of small blocks, glibc hands out addresses in another order.
translate shuffled GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0
exits 0 diff -r plain shuffled

(($(wc -c <plain/all.br.cl) > 20000)) || fail "the kernels are too short to need several literals"
longest=$(LC_ALL=C awk '
    /R"[a-z]*\(/ { size = 0 }
    { size += length + 1; if (size > longest) longest = size }
    END { print longest + 0 }' plain/all.br.cl)
((longest > 0 && longest < 16000)) || fail "the longest literal has $longest bytes"
