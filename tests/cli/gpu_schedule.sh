#!/usr/bin/env bash
# The benchmarks' kernels have the shapes that a GPU needs, and fit in its registers.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

has_back_end cuda || skip 'no nvcc'
for name in workloads collectives; do
    prints '' freshet "$FRESHET_SOURCE_DIR/benchmarks/$name.br" -DVARIANT=exact -t cuda
    exits 0 nvcc -std=c++17 -O3 -arch=sm_90 -I "$FRESHET_SOURCE_DIR/runtime/include" \
        -cubin -Xptxas -v "$name.br.cu"
    same "$(grep -o '[0-9]* bytes spill [a-z]*' "$err" | sort -u | xargs)" \
        '0 bytes spill loads 0 bytes spill stores'
done

exits 0 nvcc -std=c++17 -O3 -I "$FRESHET_SOURCE_DIR/runtime/include" -ptx workloads.br.cu
sed -n '/entry.*scale_add_multiply_offset_dense/,/^}/p' workloads.br.ptx >chain.ptx
holds chain.ptx 'ld.global.v4'
holds chain.ptx 'st.global.v4'

for kernel in blur_across_blur_down attract row_times_column; do
    holds workloads.br.cu "${kernel}_tiles("
done
# The cache serves a few neighbours as well as a tile would.
for kernel in blur_across blur_down relax; do
    lacks workloads.br.cu " ${kernel}_tiles("
done
