#!/usr/bin/env bash
# A program launches kernels from the manifest and the .cl file alone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

has_device opencl || skip 'no OpenCL device'
cat >a.br <<'END'
kernel void scale(float x<>, float3 weights, out float y<>) { y = weights.z * x + weights.x; }
kernel void above(float grid[][], out float y<>) { y = grid[indexof(y).xy - float2(0, 1)]; }
reduce void sum(int x<>, reduce int total<>) { total += x; }
kernel void odd(int x<>, vout[1] int kept<>) { if (x % 2) { kept = x; push(kept); } }
void scan_rows(int x<>, int y<>) { streamScan(y, x, sum); }
void tally(int bins<>, int at<>, int x<>) { streamScatter(bins, at, x, sum); }
void order(int keys<>) { streamSort(keys); }
END
prints '' freshet a.br --manifest --opencl-schedule both
prints '' freshet a.br --manifest --opencl-schedule both --no-fuse
rm a.br a.br.h a.br*.cpp
export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
prints '16 calls ran' /usr/bin/python3 "$FRESHET_SOURCE_DIR/tests/builds/launch_from_manifest.py" a.br.json
