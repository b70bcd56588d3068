#!/usr/bin/env bash
# Each call takes the entry point that was written for it. Any other would give the same values.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

has_device opencl || skip 'no OpenCL device'
cat >a.br <<'END'
kernel void twice(float a<>, out float b<>) { b = 2 * a; }
kernel void flip(float a[][], out float b<>) { b = a[indexof(b).yx]; }
kernel void positive(float a<>, vout[1] float kept<>) { if (a > 0) { kept = a; push(kept); } }
reduce void sum(float a<>, reduce float r<>) { r += a; }
reduce void count(int a<>, reduce int r<>) { r += a; }

// Each call is alone on its line, and other files could give these any shapes.
void map(float a<>, float b<>) { twice(a, b); }
void transpose(float a<>, float b<>) { flip(a, b); }
void total(float a<>, float r<>) { sum(a, r); }
void scan(float a<>, float b<>) { streamScan(b, a, sum); }
void tally(int bins<>, int at<>) { streamScatter(bins, at, at, count); }
void place(float to<>, int at<>, float a<>) { streamScatter(to, at, a); }
void keep(float a<>) { float kept<1>; positive(a, kept); }

void (*const calls[])(float a<>, float b<>) = {map, transpose, total, scan};
int main(int, char** arguments) {
    const char* which = arguments[1];
    float a<atoi(arguments[2]), atoi(arguments[3])>, b<atoi(arguments[4]), atoi(arguments[5])>;
    int at<atoi(arguments[2]), atoi(arguments[3])>, bins<atoi(arguments[5])>;
    const char* names[] = {"map", "transpose", "total", "scan"};
    for (int each = 0; each < 4; each++) if (!strcmp(which, names[each])) calls[each](a, b);
    if (!strcmp(which, "tally")) tally(bins, at);
    if (!strcmp(which, "place")) place(b, at, a);
    if (!strcmp(which, "keep")) keep(a);
    return 0;
}
END
prints '' freshet a.br --export --opencl-schedule both
read -ra cflags < <(freshet flags --cflags)
read -ra libs < <(freshet flags --libs)
exits 0 "${CXX:-c++}" "${cflags[@]}" -O0 a.br.cpp a.br.cpu.cpp "${libs[@]}"
export FRESHET_TRACE=trace.json FRESHET_OPENCL_CACHE=off POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable

# takes 'CALL ROWS COLUMNS ROWS COLUMNS' 'THE CPU SCHEDULE' 'THE GPU SCHEDULE'
takes() {
    local call
    read -ra call <<<"$1"
    launched() { jq -r '[.traceEvents[].args.entry | select(.) | rtrimstr("_cpu")] | join(" ")' trace.json; }
    prints '' env FRESHET_DEVICE=cpu ./a.out "${call[@]}"
    same "$(launched)" "$2"
    prints '' env FRESHET_DEVICE=opencl FRESHET_OPENCL_SCHEDULE=gpu ./a.out "${call[@]}"
    same "$(launched)" "$3"
}
takes 'map 9 9 9 9' twice_dense twice_dense
takes 'map 1 9 9 9' twice_general twice_general
takes 'transpose 9 9 9 9' flip_general flip_general
takes 'transpose 64 64 64 64' flip_general flip_tiles
takes 'total 9 9 9 1' sum_dense sum_dense
takes 'total 300 300 1 1' 'sum_dense sum_partials' 'sum_dense sum_partials'
takes 'total 9 9 1 9' sum_columns sum_columns
takes 'total 4 128 2 2' sum_general 'sum_rows sum_partials'
takes 'total 4 8 2 2' sum_general sum_general
takes 'scan 9 9 9 9' scan_dense_prefixes scan_dense_prefixes
# A relay is one launch, which has the name of its last step.
takes 'scan 1 99999 1 99999' scan_dense_prefixes 'scan_dense_totals scan_dense_prefixes'
takes 'tally 9 9 1 9' scatter_dense_ranges scatter_dense
takes 'tally 300 300 1 9' 'scatter_dense_tables scatter_merge' scatter_dense
takes 'place 1 9 1 9' scatter_in_place_dense_ranges 'scatter_in_place_dense_claims scatter_in_place_dense_store'
takes 'keep 9 9 1 1' 'positive_dense_counts carry_counts positive_dense_kept' \
    'positive_dense_counts scan_offsets_prefixes positive_dense_kept'
