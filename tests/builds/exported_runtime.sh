#!/usr/bin/env bash
# Checked-in files build with no Freshet. The argument says for what.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

prints '' freshet runtime -o gen
prints '' freshet runtime -o gen --check
translate() { prints '' freshet "$examples/tone_map.br" -o gen -t "$1"; }
expected=$(<"$examples/tone_map.expected")
strict=(-std=c++17 -Wall -Wextra -Werror -I gen)

case $1 in
cpu)
    same "$(find gen -type f | wc -l)" 14
    translate cpu
    exits 0 g++ "${strict[@]}" gen/*.cpp
    prints "$expected" ./a.out
    ;;
opencl)
    prints '' freshet runtime -o gen --api brookgpu
    prints '' freshet "$examples/tone_map.br" -o gen --api brookgpu
    exits 0 clang++-19 "${strict[@]}" -Wno-deprecated-declarations gen/*.cpp -DFRESHET_OPENCL -lOpenCL
    prints "$expected" env FRESHET_DEVICE=opencl ./a.out
    ;;
cuda)
    has_back_end cuda || skip 'no nvcc'
    translate cuda
    exits 0 nvcc -std=c++17 -I gen gen/*.cpp gen/*.cu -DFRESHET_CUDA
    prints "$expected" ./a.out
    ;;
hip)
    translate hip
    exits 0 hipcc -std=c++17 --offload-arch=gfx90a -I gen -c gen/*.hip -o kernels.o
    exits 0 g++ "${strict[@]}" gen/*.cpp kernels.o -DFRESHET_HIP -D__HIP_PLATFORM_AMD__ -lamdhip64
    prints "$expected" ./a.out
    ;;
mpi)
    # shellcheck source=../cluster/local_ranks.sh
    source "$FRESHET_SOURCE_DIR/tests/cluster/local_ranks.sh"
    prints '' freshet "$examples/tone_map.br" -o gen -t cpu --mpi
    exits 0 mpicxx "${strict[@]}" -DOMPI_SKIP_MPICXX gen/*.cpp -DFRESHET_MPI
    prints "$expected" mpirun -n 2 ./a.out
    ;;
arm)
    translate cpu
    exits 0 aarch64-linux-gnu-g++ "${strict[@]}" -c -O3 -fno-math-errno -fno-trapping-math -fopenmp gen/*.cpu.cpp -o kernels.o
    rm gen/*.cpu.cpp
    exits 0 aarch64-linux-gnu-g++ "${strict[@]}" -fopenmp gen/*.cpp kernels.o
    prints "$expected" qemu-aarch64 -L /usr/aarch64-linux-gnu ./a.out
    ;;
windows)
    translate cpu
    exits 0 x86_64-w64-mingw32-g++-posix "${strict[@]}" -fopenmp gen/*.cpp -o program.exe
    same "$(head -c 2 program.exe)" MZ
    ;;
esac
