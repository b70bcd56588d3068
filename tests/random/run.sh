#!/usr/bin/env bash
# usage: run.sh BUILD CXX FILE.br 'FRESHET OPTIONS' DEVICE...
#
# Builds a file of random programs as cheaply as it can, and runs it on each DEVICE: cpu, cpu-O3,
# opencl-cpu, opencl-gpu, cpu-mpi on three ranks, and either cuda, which is emulated, or cuda-real.
# DEVICE.out and DEVICE.err appear beside FILE.br. Fails only if the build does.
set -euo pipefail
build=$1 cxx=$2 file=$3
read -ra options <<<"$4"
devices=("${@:5}")
here=$(cd "$(dirname "$0")" && pwd)
# The headers must be those that the build's libraries were made from.
sources=$(sed -n 's/.*"source": "\([^"]*\)".*/\1/p' "$build/meson-info/meson-info.json")
folder=$(dirname "$file")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
generated=$work/$(basename "$file")

wants() { [[ " ${devices[*]} " == *" $1 "* ]]; }
compile() { "$1" -std=c++17 -w -pipe -I "$here" -I "$sources/runtime/include" -c "${@:2}"; }
link() { "$cxx" "$work"/*.o "$1" "${libraries[@]}" "$build/runtime/libfreshet.a" -fopenmp -o "$2"; }

targets=cpu libraries=()
if wants opencl-cpu || wants opencl-gpu; then
    targets+=,opencl libraries+=("$build/runtime/libfreshet-opencl.a" -lOpenCL)
    schedule=both
    wants opencl-cpu || schedule=gpu
    wants opencl-gpu || schedule=cpu
    options+=(--opencl-schedule "$schedule")
fi
if wants cuda; then
    targets+=,cuda libraries+=("$build/tests/cuda_emulator/libfreshet-cuda-emulated.a" -lboost_context)
elif wants cuda-real; then
    toolkit=$(dirname "$(realpath "$(command -v nvcc)")")/..
    targets+=,cuda libraries+=("$build/runtime/libfreshet-cuda.a" -L "$toolkit/lib64" -lcudart_static -ldl -lrt)
fi
if wants cpu-mpi; then
    # shellcheck source-path=SCRIPTDIR
    source "$here/../cluster/local_ranks.sh"
    read -ra mpi < <(pkg-config --libs mpi-c)
    options+=(--mpi) libraries=("$build/runtime/libfreshet-mpi.a" "${libraries[@]}" "${mpi[@]}")
fi

timeout 900 "$build/translator/cli/freshet" "$file" -w -I "$here" -t "$targets" -o "$work" "${options[@]}"
# Without optimisation, Clang takes half of GCC's time over kernels.
quick_cxx=$(command -v clang++-19 || command -v clang++ || echo "$cxx")
compile "$cxx" "$generated.cpp" -o "$work/host.o"
if wants cuda; then
    compile "$quick_cxx" -Wno-unknown-pragmas -x c++ -I "$sources/tests/cuda_emulator/include" -include cuda_runtime.h "$generated.cu" -o "$work/cuda.o"
elif wants cuda-real; then
    nvcc -std=c++17 -w -arch=native -I "$sources/runtime/include" -c "$generated.cu" -o "$work/cuda.o"
fi
if [[ ${devices[*]} != cpu-O3 ]]; then
    compile "$quick_cxx" "$generated.cpu.cpp" -o "$work/plain.obj"
    link "$work/plain.obj" "$work/plain"
fi
if wants cpu-O3; then
    compile "$cxx" -O3 -march=native -fno-math-errno -fno-trapping-math -fopenmp "$generated.cpu.cpp" -o "$work/fast.obj"
    link "$work/fast.obj" "$work/fast"
fi

export FRESHET_OPENCL_CACHE=off OMP_WAIT_POLICY=passive POCL_CACHE_DIR=$work/pocl
# Otherwise PoCL spends a third of its time on running a work-group in SIMD lanes.
export POCL_WORK_GROUP_METHOD=loops
for device in "${devices[@]}"; do
    program=$work/plain out=$folder/$device.out err=$folder/$device.err
    [[ $device == cpu-O3 ]] && program=$work/fast
    export FRESHET_DEVICE=${device%-*}
    [[ $device == opencl-* ]] && export FRESHET_OPENCL_SCHEDULE=${device#*-}
    # The CPU schedule's hints about SIMD lanes mean nothing unless the optimiser runs.
    export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
    [[ $device == opencl-cpu ]] && unset POCL_EXTRA_BUILD_FLAGS
    launcher=()
    [[ $device == cpu-mpi ]] && launcher=(env FRESHET_MPI_SPREAD="${FRESHET_MPI_SPREAD:-8}" FRESHET_MPI_COPY=0 mpirun -n "${RANKS:-3}")
    : >"$out"
    : >"$err"
    # After a crash, go on with the next program.
    first=0
    until timeout 1800 "${launcher[@]}" "$program" "$first" >>"$out" 2>>"$err"; do
        echo "stopped with status $?" | tee -a "$err" >>"$out"
        begun=$(grep -c '^program ' "$out") || true
        ((begun > first)) || break
        first=$begun
    done
done
