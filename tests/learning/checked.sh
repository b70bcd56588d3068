#!/usr/bin/env bash
# A checked build reports the same mistakes on every device, and none in a sound program.
here=$(realpath "$(dirname "$0")")
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

[[ -n $EMULATOR ]] || skip 'needs the CUDA emulator'
has_device opencl || skip 'no OpenCL device'
export FRESHET_OPENCL_CACHE=off
prints '' freshet "$here/mistakes.br" --checked -w -t opencl,cuda --opencl-schedule both
exits 0 c++ -std=c++17 -fopenmp -I "$RUNTIME_INCLUDE" -I "$EMULATOR_INCLUDE" mistakes.br.cpp \
    mistakes.br.cpu.cpp -x c++ mistakes.br.cu -x none "$EMULATOR" "$RUNTIME/libfreshet-opencl.a" \
    "$RUNTIME/libfreshet.a" -lOpenCL -lboost_context -o mistakes
for device in cpu/cpu opencl/cpu opencl/gpu cuda/gpu; do
    exits 1 env FRESHET_DEVICE="${device%/*}" FRESHET_OPENCL_SCHEDULE="${device#*/}" ./mistakes
    cat "$out" "$err" | diff -u "$here/mistakes.reports" -
done
has_back_end cuda && exits 0 nvcc -std=c++17 -I "$RUNTIME_INCLUDE" --Werror all-warnings -ptx mistakes.br.cu
refuses 1 'only in a build with --checked' freshet "$here/mistakes.br"

cat >large.br <<'END'
kernel void shift(float values[], out float moved<>) {
    moved = values[instance().x + 100000];
    printf("%d\n", instance().x);
}
kernel void fill(out float x<>) {
    x = 1.0f;
    assert(x == 1.0f);
}
int main() {
    float a<1000000>, b<1000000>;
    fill(a);
    for (int turn = 0; turn < 2; turn++) shift(a, b);
    return 0;
}
END
exits 0 freshet run large.br --checked -t cpu
same "$(grep -c gather-clamped "$err")" 3
holds "$err" 'only 4096 of 1000000 lines were printed'
same "$(wc -l <"$out")" 8192

sed -i '/printf/d; s/x == 1.0f/x == 2.0f/' large.br
prints '' freshet run large.br -t cpu
same "$(<"$err")" ''

cat >groups.br <<'END'
Attribute[GroupSize(4)]
kernel void shift(float a<>, out float o[]) {
    shared float row[4];
    row[instanceInGroup().x] = a;
    syncGroup();
    o[instance().x + 1] = row[0];
}
int main() {
    float values[4] = {1, 2, 3, 4};
    float a<4>, o<4>;
    streamRead(a, values);
    shift(a, o);
}
END
exits 0 freshet run groups.br --checked -t cpu
holds "$err" "groups.br:6: warning: shift, element 3: the index 4 into 'o' is outside 0 to 3"
