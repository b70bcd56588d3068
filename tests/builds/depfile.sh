#!/usr/bin/env bash
# Make and Ninja read a depfile whose names need escapes.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

folder="odd #1 \$HOME: é"
mkdir "$folder"
echo '#define FACTOR 2' >"$folder/my factor.h"
{ echo '#include "my factor.h"' && echo '#include "absent.h"' && program FACTOR; } >a.br
echo 'freshet-tuning 1' >sizes
export folder FRESHET
cat >translate <<'END'
echo translating
"$FRESHET" a.br -t cpu -I "$folder" --tuning sizes --depfile a.d --depfile-target stamp && touch stamp
END
printf 'stamp:\n\t@sh translate\n%%.br:\n-include a.d\n' >Makefile
printf 'rule t\n  command = sh translate\n  depfile = a.d\nbuild stamp: t\n' >build.ninja

for tool in make ninja; do
    for changed in a.br "$folder/my factor.h" sizes; do
        sleep 0.05
        touch "$changed"
        exits 0 "$tool"
        holds "$out" translating
        exits 0 "$tool"
        lacks "$out" translating
    done
done
rm "$folder/my factor.h"
program 2 >a.br
exits 0 make

prints '' freshet a.br -t cpu -o gen --depfile deps/a.d
same "$(<deps/a.d)" 'gen/a.br.h gen/a.br.cpp gen/a.br.cpu.cpp: \
  a.br'
refuses 2 'would overwrite the input' freshet a.br --depfile a.br
cp a.br 'a; touch ran.br'
refuses 1 'a depfile cannot name' freshet 'a; touch ran.br' -o refused --depfile b.d
absent refused
