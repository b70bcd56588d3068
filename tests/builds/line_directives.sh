#!/usr/bin/env bash
# With #line, compilers and debuggers point at the Brook source, and otherwise at their own file.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

cat >'a b.br' <<'END'
kernel void root(float a<>, out float b<>) {
    float moved = a + 1.0f;

    // A comment.
    if (moved > 2.0f) moved = 9.0f;
    b = sqrt(moved);
}
int main() {
    float a<1>;
    root(a, a);
    return 0;
}
END
prints '' freshet 'a b.br' -t opencl,cuda -o plain
for file in plain/*; do lacks "$file" '#line'; done
prints '' freshet 'a b.br' -t opencl,cuda -o gen --line-directives
for suffix in cl cu cpu.cpp; do
    file="a b.br.$suffix"
    holds "gen/$file" '#line 1 "a b.br"'
    same "$(awk -v own="\"$file\"" '/^#line/ && index($0, own) { print $2 - NR }' "gen/$file" | sort -u)" 1
done
prints '' freshet 'a b.br' -t cpu -o cpu --line-directives
eval "exits 0 c++ -g $(freshet flags --cflags) -O0 cpu/*.cpp $(freshet flags --libs -t cpu) -o program"
exits 0 gdb -batch -ex 'info line "a b.br":6' -ex 'info line "a b.br":10' program
holds "$out" "Line 6 of \"$PWD/a b.br\" starts at address"
holds "$out" "Line 10 of \"$PWD/a b.br\" starts at address"
