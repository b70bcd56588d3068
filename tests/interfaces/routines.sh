#!/usr/bin/env bash
# Under both original interfaces, host functions are inlined. Under BrookGPU's, scalar results stay on
# the device.
# shellcheck source-path=SCRIPTDIR source=../cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

cat >a.br <<'END'
#include <stdio.h>
kernel void fill(out float4 o<>) { o = float4(indexof(o).x, 1, 2, 3); }
kernel void first(float4 a<>, out float o<>) { o = a.x; }
kernel void shift(float4 a<>, float4 k, out float4 o<>) { o = a - k; }
kernel void scale(float4 a<>, float k, out float4 o<>) { o = a * k; }
reduce void sum(float x<>, reduce float r<>) { r += x; }
reduce void sum4(float4 x<>, reduce float4 r<>) { r += x; }
void weigh(float4 a<>, float4 o<>) {
    float xs<4>, s;
    float4 copy<4>;
    first(a, xs);
    sum(xs, s);
    scale(a, 1, copy);
    scale(copy, s, o);
}
int main() {
    float4 a<4>, b<4>, o<4>;
    float4 all, host[4];
    fill(a);
    weigh(a, b);
    sum4(b, all);
    shift(b, all, o);
    streamWrite(o, host);
    printf("%g %g\n", host[3].x, host[3].w);
}
END
exits 0 freshet explain a.br --api brookgpu
holds "$out" 'takes in the calls of weigh()'
holds "$out" 'keeps weigh_s on the device'
prints '-18 -54' freshet run a.br -t cpu --api brookgpu
exits 0 freshet explain a.br --api brook+
holds "$out" 'takes in the calls of weigh()'
lacks "$out" 'on the device'
prints '-18 -54' freshet run a.br -t cpu --api brook+
