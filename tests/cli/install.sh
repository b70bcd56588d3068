#!/usr/bin/env bash
# An installed tree works after it is moved, and needs nothing from the build.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

exits 0 "$MESON" install -C "$FRESHET_BUILD_DIR" --no-rebuild --destdir "$work/staged"
moved="$work/moved to \$here"
mv "$work/staged" "$moved"
installed=$(find "$moved" -type f -path '*/bin/freshet')
lacks "$installed" "$FRESHET_BUILD_DIR/runtime"
ln -s "$installed" "$work/link"
export FRESHET=$work/link
record_compiler_calls
program 2 >a.br

builds '2 4 6 8' freshet run a.br
holds "$calls" "-I$moved/"
lacks "$calls" "$FRESHET_BUILD_DIR/runtime"
reuses '2 4 6 8' freshet run a.br

echo '// a newer runtime' >>"$(find "$moved" -name cpu_kernel.h)"
builds '2 4 6 8' freshet run a.br
library=$(find "$moved" -name libfreshet.a)
echo 'a newer runtime' >news
ar q "$library" news
builds '2 4 6 8' freshet run a.br

prints '' freshet a.br -t cpu
exits 0 sh -c "$CXX a.br.cpp a.br.cpu.cpp $(freshet flags -t cpu) -o by-hand"
prints '2 4 6 8' ./by-hand

find "$moved" -name 'libfreshet-*.a' -delete
refuses 1 'no opencl back end' freshet build a.br -t opencl -o a
refuses 1 'no cuda back end' freshet flags -t cuda
prints '2 4 6 8' freshet run a.br

rm "$library"
refuses 1 'installation is incomplete' freshet run a.br
prints '' freshet a.br -t opencl,cuda
