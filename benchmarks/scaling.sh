#!/usr/bin/env bash
# usage: scaling.sh FRESHET [SHAPE...]
# Translates files of several shapes at 2,000 and 20,000 lines, and at 200,000 if LONGEST says so,
# for every target. Prints the CPU time and peak memory, each the least of three runs.
set -euo pipefail
freshet=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tests/inputs/repeat.sh"
lines() { repeat "$1" "$2\n"; }

step='kernel void step(float a<>, float k, out float b<>) { b = a * k + 1.0f; }'

many_kernels() {
    lines $(($1 / 8)) 'kernel void k@(float a<>, float g[], out float b<>) {\n  float t = a * @.0f;\n  if (t > 1.0f) t = sqrt(t);\n  b = t + g[indexof(b).x];\n}\nvoid run@(float a<>, float g<>, float b<>) {\n  k@(a, g, b);\n}'
}

many_reductions() {
    lines $(($1 / 6)) 'reduce void r@(float a<>, reduce float s<>) {\n  s = max(s, a);\n}\nfloat run@(float a<>) {\n  float s; r@(a, s); return s;\n}'
}

long_kernel() {
    echo 'kernel void k(float v0<>, float g[], out float b<>) {'
    lines $(($1 / 2)) 'float v@ = v^ * 0.5f + g[indexof(b).x + @];\nif (v@ > 1.0f) v@ -= 1.0f;'
    echo "b = v$(($1 / 2)); }"
}

long_host_code() {
    echo "$step"
    lines $(($1 / 5)) 'int f@(int x) {\n  std::vector<int> v(x);\n  for (int i = 0; i < x; ++i) v[i] = i * @;\n  return v[0];\n}'
}

# All in one run, where any two might fuse.
chain_of_calls() {
    echo "$step int main() { float s0<64>;"
    lines $(($1 / 2)) 'float s@<64>;'
    lines $(($1 / 2)) 'step(s^, 2.0f, s@);'
    echo "streamPrint(s$(($1 / 2))); }"
}

calls_on_two_streams() {
    echo "$step void run(float a<>, float b<>) {"
    lines $(($1 / 2)) 'step(a, @.0f, b);\nstep(b, 0.5f, a);'
    echo '}'
}

calls_between_statements() {
    echo "$step void run(float* h) {"
    lines $(($1 / 5)) 'float a@<64>, t@<64>;\nstreamRead(a@, h);\nstep(a@, 2.0f, t@);\nstep(t@, 3.0f, a@);\nstreamWrite(a@, h);'
    echo '}'
}

inlined_calls() {
    echo "$step void twice(float a<>, float k, float b<>) { float t<64>; step(a, k, t); step(t, k, b); }"
    lines $(($1 / 5)) 'void run@(float a<>, float b<>) {\n  float t<64>;\n  twice(a, @.0f * 2, t);\n  twice(t, 0.5f, b);\n}'
}

many_macros() {
    lines $(($1 / 2)) '#define M@(x) ((x) * @.0f + 1.0f)'
    echo 'kernel void k(float a<>, out float b<>) { b = a;'
    lines $(($1 / 2)) 'b = M@(b);'
    echo '}'
}

many_constants() {
    lines $(($1 / 2)) 'const float c@ = @.5f;'
    echo 'kernel void k(float a<>, out float b<>) { b = a;'
    lines $(($1 / 2)) 'b += c@;'
    echo '}'
}

many_structs() {
    lines $(($1 / 10)) 'typedef struct {\n  float3 p;\n  int n;\n} S@;\nkernel void k@(S@ a<>, out S@ b<>) {\n  b.p = a.p * 2.0f; b.n = a.n + @;\n}\nvoid run@(S@ a<>, S@ b<>) {\n  k@(a, b);\n}'
}

# Prints seconds and KiB.
measure() {
    for _ in 1 2 3; do
        rm -rf "$work/generated"
        /usr/bin/time -f '%U %S %M' -o "$work/cost" \
            "$freshet" "$1" -t opencl,cuda -o "$work/generated" >&2 || exit
        cat "$work/cost"
    done | awk 'NR == 1 || $1 + $2 < time { time = $1 + $2 } NR == 1 || $3 < peak { peak = $3 }
                END { print time, peak }'
}

shapes=("${@:2}")
((${#shapes[@]})) || shapes=(many_kernels many_reductions long_kernel long_host_code chain_of_calls
    calls_on_two_streams calls_between_statements inlined_calls many_macros many_constants many_structs)
printf '%-26s %8s %8s %6s %10s %10s\n' shape lines seconds MiB 'time grew' 'MiB grew'
for shape in "${shapes[@]}"; do
    before=''
    for ((lines = 2000; lines <= ${LONGEST:-20000}; lines *= 10)); do
        "$shape" "$lines" >"$work/$shape.br"
        cost=$(measure "$work/$shape.br")
        awk -v shape="$shape" -v lines="$lines" '{
            printf "%-26s %8d %8.2f %6d", shape, lines, $1, $2 / 1024
            if ($3 > 0) printf " %10.1f %10.1f", $1 / $3, $2 / $4
            print ""
        }' <<<"$cost $before"
        before=$cost
    done
done
