#!/usr/bin/env bash
# NVRTC, clang and nvcc take CUDA kernels with no runtime, and name them as the manifest does.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

has_back_end cuda || skip 'no nvcc'
toolkit=$(dirname "$(dirname "$(realpath "$(command -v nvcc)")")")
here=$FRESHET_SOURCE_DIR/tests/builds
exits 0 "${CXX:-c++}" "$here/nvrtc.cpp" -isystem "$toolkit/include" -L "$toolkit/lib64" -lnvrtc \
    -Wl,-rpath,"$toolkit/lib64" -o nvrtc

has_entries() {
    same "$(sed -n 's/^.visible .entry \(.*\)(.*/\1/p' "$1" | sort)" \
        "$(jq --raw-output '.files[0].entry_points[].name' "$name.json" | sort)"
}
echo 'kernel void limit(float4 a<>, out float4 b<>) { b = a.x > 0.0f ? a : float4(1.0f / 0.0f, 0.0f / 0.0f, 0, 0); }' >limit.br
for program in limit.br "$examples"/{edges,particle_grid}.br; do
    name=$(basename "$program")
    prints '' freshet "$program" -t cuda --manifest -w
    exits 0 ./nvrtc <"$name.cu"
    has_entries "$out"
    exits 0 clang++-19 -x cuda -std=c++17 -O2 -S --cuda-device-only --cuda-gpu-arch=sm_90 \
        --cuda-path=/nonexistent -nocudainc -nocudalib -Xclang -target-feature -Xclang +ptx78 \
        -Xclang -mlink-builtin-bitcode -Xclang "$toolkit/nvvm/libdevice/libdevice.10.bc" \
        -DFRESHET_NO_RUNTIME -include "$here/clang_prelude.cuh" "$name.cu" -o clang.ptx
    has_entries clang.ptx
    exits 0 ptxas -arch=sm_90 clang.ptx -o clang.cubin
done
name=limit.br
exits 0 nvcc -std=c++17 -DFRESHET_NO_RUNTIME -ptx limit.br.cu -o nvcc.ptx
has_entries nvcc.ptx

# A multiprocessor has 65,536 registers, and a group of 1,024 threads must fit them.
prints '' freshet "$FRESHET_SOURCE_DIR/tests/programs/language/largest_group.br" -t cuda --manifest
exits 0 nvcc -std=c++17 -DFRESHET_NO_RUNTIME -arch=sm_90 -cubin -Xptxas -v largest_group.br.cu
registers=$(sed -n 's/.*Used \([0-9]*\) registers.*/\1/p' "$err")
((registers > 0 && registers <= 64)) || fail "a thread takes '$registers' registers"
holds largest_group.br.cu '__launch_bounds__(1024)'
