#!/usr/bin/env bash
# CMake and pkg-config link the MPI layer.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../builds/common.sh"
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/local_ranks.sh"

[[ -n $MPI_LIBS ]] || skip 'no MPI'
export FRESHET_MPI_SPREAD=0
install_and_move
enter_consumer
sed -i 's/TARGETS cpu opencl/TARGETS cpu OPTIONS --mpi/' CMakeLists.txt
exits 0 cmake -B build -G Ninja
exits 0 cmake --build build
prints 11 mpirun -n 2 build/smooth

sed -i 's/ freshet)/ freshet-mpi)/; s/-o gen /-o gen -t cpu --mpi /' Makefile
exits 0 make
prints 11 mpirun -n 2 ./smooth
