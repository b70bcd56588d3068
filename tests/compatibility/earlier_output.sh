#!/usr/bin/env bash
# usage: earlier_output.sh VERSION
# What Freshet generated for that version of the runtime's interface still builds and runs. The
# archive stands for code that users have checked in, so it is never made again.
archive=$(realpath "$(dirname "$0")/interface-$1.tar.xz")
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"
# shellcheck source=tests/cluster/local_ranks.sh
source "$FRESHET_SOURCE_DIR/tests/cluster/local_ranks.sh"

[[ -n $EMULATOR && -n $MPI_LIBS ]] || skip 'needs the CUDA emulator and MPI'
has_device opencl || skip 'no OpenCL device'
read -ra mpi <<<"$MPI_LIBS"
tar -xf "$archive"
same "$(listing .)" 'brookgpu checked_c collectives fused mpi split'
for folder in *; do
    cuda=()
    compgen -G "$folder/*.cu" >/dev/null && cuda=(-x c++ "$folder"/*.cu -x none)
    exits 0 "$CXX" -std=c++17 -fopenmp -I "$RUNTIME_INCLUDE" -I "$EMULATOR_INCLUDE" "$folder"/*.cpp "${cuda[@]}" \
        "$EMULATOR" "$RUNTIME"/libfreshet{-mpi,-opencl,}.a "${mpi[@]}" -lOpenCL -lboost_context -o program
    while read -ra way; do
        prints "$(<"$folder/printed")" env "${way[@]}" ./program </dev/null
    done <"$folder/ways"
done
