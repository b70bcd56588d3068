#!/usr/bin/env bash
# --check finds stale, edited and missing files, and this project's own are current.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

prints '' freshet "$examples/from_cpp/vectors.br" -o "$examples/from_cpp/generated" -t cpu --check

program 2 >a.br
exits 1 freshet a.br -o gen --check
holds "$out" 'gen/a.br.cl is missing'
absent gen
prints '' freshet a.br -o gen
prints '' freshet a.br -o gen --check --depfile a.d
absent a.d
sed -i 's/$/\r/' gen/a.br.h
prints '' freshet a.br -o gen --check

echo '// by hand' >>gen/a.br.cl
cp -r gen before
exits 1 freshet a.br -o gen --check
holds "$out" '-// by hand'
holds "$err" '1 file is stale, edited or missing'
program 3 >a.br
exits 1 freshet a.br -o gen --check
holds "$out" '--- gen/a.br.cpu.cpp'
holds "$out" '{ return 3.0f * a; }'
diff -r before gen
