#!/usr/bin/env bash
# A build with no -march runs on any x86-64, in the widest registers that it has, with the same result.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

[[ $(uname -m) == x86_64 ]] || skip 'not an x86-64'
cat >a.br <<'END'
kernel void wave(out float2 o<>) {
    float2 z = float2(tanh(indexof(o).x * 0.01f), 0.3f);
    o = float2(z.x * z.x - z.y * z.y, z.x * z.y + z.y);
}
reduce void sum(float2 a<>, reduce float2 r<>) { r += a; }
int main() {
    float2 values<1000>, total;
    wave(values);
    sum(values, total);
    printf("%a %a\n", total.x, total.y);
}
END
prints '' freshet runtime -o gen
prints '' freshet a.br -t cpu -o gen
flags=(-std=c++17 -Wall -Wextra -Werror -I gen)
mv gen/a.br.cpu.cpp kernels.cpp
exits 0 g++ "${flags[@]}" -c gen/*.cpp
exits 0 g++ "${flags[@]}" ./*.o kernels.cpp
exits 0 ./a.out
unoptimised=$(<"$out")

# takes COPY PROCESSOR: the emulator's log names the functions that ran, and so any wider copy.
takes() {
    prints "$unoptimised" qemu-x86_64 -cpu "$2" -d in_asm -D ran ./a.out
    same "$(grep -E '^IN: .*(wave|sum)[a-z_]*_cpu' ran | grep -v 'run_widest' | grep -oE 'freshet_avx(2|512)' | sort -u)" "$1"
}

for compiler in g++ clang++-19; do
    exits 0 "$compiler" "${flags[@]}" -O3 -fno-math-errno -fno-trapping-math ./*.o kernels.cpp
    prints "$unoptimised" ./a.out
    takes '' Nehalem
    takes freshet_avx2 Haswell
done
exits 0 g++ "${flags[@]}" -O1 -DFRESHET_ONE_INSTRUCTION_SET ./*.o kernels.cpp
takes '' Haswell
