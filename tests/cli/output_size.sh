#!/usr/bin/env bash
# People check the output in and read it, so it stays at a quarter of what release 0.1.0 wrote.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

released_lines=56559 released_bytes=2546000
prints '' freshet "$FRESHET_SOURCE_DIR"/tests/programs/acceptance/{app,view,collective}_*.br -t opencl,cuda
read -r lines bytes < <(cat ./* | wc -lc)
echo "$lines lines, $bytes bytes"
((4 * lines <= released_lines)) || fail "$lines lines are more than a quarter of $released_lines"
((4 * bytes <= released_bytes)) || fail "$bytes bytes are more than a quarter of $released_bytes"
lines=$(wc -l <view_jacobi.br.cu)
((lines <= 120)) || fail "the CUDA for view_jacobi.br has $lines lines"

# The OpenCL stands once, and CUDA takes what is not the user's from the library.
lacks view_jacobi.br.cpp __kernel
for word in __shfl 'struct Layout' 'Index min_index'; do
    for file in ./*.cu; do lacks "$file" "$word"; done
done
