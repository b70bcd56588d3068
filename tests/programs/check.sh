#!/usr/bin/env bash
# usage: check.sh CHECK PROGRAM.br
#
# Builds a Brook program and compares what it prints with PROGRAM.expected. CHECK is one of:
#   fused, unfused  on the CPU, on OpenCL under both schedules, and on emulated CUDA
#   sample          fused, on the CPU and on one of the other three, which the program's name picks
#   split           the same, with kernels cut into passes, each of which must fit or draw a warning
#   checked         the same, with --checked
#   mpi             spread over 1 to 4 ranks, however small its streams, and on 2 or 3 on each device
#   portable        on the CPU, with standard C++ alone
#   vendors         nvcc and clang's OpenCL front end accept the kernels without a warning
#   hip             hipcc accepts the kernels, and they run in emulated wavefronts of 64 lanes
#   oclgrind        the GPU schedule has no race and stays within bounds
#   gpu             on a real CUDA device, under compute-sanitizer too, and on an OpenCL GPU
#
# A line "// explain: TEXT" in the program says that `freshet explain` prints TEXT.
# "// split: TEXT" says the same for the check split, whose limit "// limit: LIMIT" replaces.
# "// always check: CHECK" puts a check among those that run without --all.
# "// counts its sweeps" leaves out unfused, checked, split and mpi.
# "// not for oclgrind: REASON" leaves out oclgrind.
#
# Optimising takes five times as long as all the rest. So only fused optimises everything, as a
# user's build does. sample and gpu optimise the kernels that run in SIMD lanes or on a GPU.
# meson.build sets the variables in capitals.
set -euo pipefail
check=$1 program=$2
name=$(basename "$program")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
generated=$work/$name
mpi_libraries=()
# Filling the cache takes several times as long as building each file whole.
export FRESHET_OPENCL_CACHE=${FRESHET_OPENCL_CACHE:-off}

skip() {
    echo "skipped: $1"
    exit 77
}

fail_with() {
    grep -m 100 '^=====' "$1"
    exit 1
}

translate() { "$FRESHET" "$program" -o "$work" "$@"; }

compile() {
    "$CXX" -std=c++17 -Wall -Wextra -Werror -I "$RUNTIME_INCLUDE" -iquote "$(dirname "$program")" "$@"
}

# Without optimisation, Clang takes a third of GCC's time over kernels.
compile_quickly() { CXX=$(command -v clang++-19 || echo "$CXX") compile "$@"; }

is_optimised=false
optimise() {
    is_optimised=true
    unset POCL_EXTRA_BUILD_FLAGS
}
export POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable

# Host code is the user's, and old programs do not compile without warnings.
compile_host() {
    local headers=(-include "$HOST_HEADERS")
    if $is_optimised; then headers=(); fi
    compile -Wno-error "${headers[@]}" -c "$generated.cpp" -o "$work/host.o"
}

compile_cpu() {
    if $is_optimised; then
        compile -O3 -march=native -fno-math-errno -fno-trapping-math -fopenmp -c "$generated.cpu.cpp" -o "$work/cpu.o"
    else
        compile_quickly -march=native -c "$generated.cpu.cpp" -o "$work/cpu.o"
    fi
}

compile_emulated() {
    local compiler=(compile_quickly)
    if $is_optimised; then compiler=(compile -O1); fi
    "${compiler[@]}" -Wno-unknown-pragmas -x c++ -I "$EMULATOR_INCLUDE" -include cuda_runtime.h -c "$generated.cu" -o "$work/cuda.o"
}

link() { "$CXX" -fuse-ld=gold "$work"/*.o "$@" "$RUNTIME/libfreshet.a" -fopenmp -o "$work/program"; }

expect_output() {
    echo "running with $*"
    env "$@" "$work/program" >"$work/output"
    diff -u "${program%.br}.expected" "$work/output"
}

check_explanation() {
    local label=$1 explanation wanted
    shift
    explanation=$("$FRESHET" explain "$program" "$@" | tee "$work/explanation")
    if grep -B 2 'edit: none is known' <<<"$explanation"; then exit 1; fi
    while IFS= read -r wanted; do
        grep -qF -- "$wanted" <<<"$explanation" && continue
        printf 'the explanation lacks "%s":\n%s\n' "$wanted" "$explanation"
        exit 1
    done < <(sed -n "s|^ *// $label: ||p" "$program")
}

# A pass may be over the limit only if the explanation says that it is.
check_passes_fit() {
    awk -v limit="$1" '
        BEGIN { for (n = split(limit, word, /[=,]/); n > 0; n -= 2) most[word[n - 1]] = word[n] }
        $1 == "over" { over = "" }
        $1 == "pass" && !over {
            for (at = 3; at <= NF; at++) {
                split($at, word, "=")
                if (word[1] in most && word[2] + 0 > most[word[1]] + 0) over = $0
            }
            next
        }
        over && !/^    / { exit }
        END { if (over) { print "over the limit:" over; exit 1 } }' "$work/explanation"
}

build_for_every_device() {
    [[ ,$BACK_ENDS, == *,opencl,* && -n $EMULATOR ]] || skip "needs OpenCL and the CUDA emulator"
    translate -t opencl,cuda --opencl-schedule both "$@"
    compile_host
    compile_cpu
    compile_emulated
    link "${mpi_libraries[@]}" "$EMULATOR" "$RUNTIME/libfreshet-opencl.a" -lOpenCL -lboost_context
}

on_every_device() {
    build_for_every_device "$@"
    expect_output FRESHET_DEVICE=cpu
    expect_output FRESHET_DEVICE=opencl FRESHET_OPENCL_SCHEDULE=cpu
    expect_output FRESHET_DEVICE=opencl FRESHET_OPENCL_SCHEDULE=gpu
    expect_output FRESHET_DEVICE=cuda
}

on_two_devices() {
    [[ ,$BACK_ENDS, == *,opencl,* && -n $EMULATOR ]] || skip "needs OpenCL and the CUDA emulator"
    local others=(cpu gpu cuda) other
    other=${others[$(cksum <<<"$name" | cut -d ' ' -f 1) % 3]}
    if [[ $other == cuda ]]; then
        translate -t cuda
        compile_emulated
    else
        translate -t opencl --opencl-schedule "$other"
        [[ $other == gpu ]] || unset POCL_EXTRA_BUILD_FLAGS
        other=opencl
    fi
    compile_host
    compile_cpu
    link "$EMULATOR" "$RUNTIME/libfreshet-opencl.a" -lOpenCL -lboost_context
    expect_output FRESHET_DEVICE=cpu
    expect_output FRESHET_DEVICE="$other"
}

on_ranks() {
    [[ -n $MPI_LIBS ]] || skip "no MPI"
    # shellcheck source-path=SCRIPTDIR
    source "$(dirname "$0")/../cluster/local_ranks.sh"
    read -ra mpi_libraries <<<"$MPI_LIBS"
    mpi_libraries=("$RUNTIME/libfreshet-mpi.a" "${mpi_libraries[@]}")
    build_for_every_device --mpi
    expect_output FRESHET_DEVICE=cpu mpirun -n 2
    export FRESHET_MPI_SPREAD=0
    for ranks in 1 2 3; do expect_output FRESHET_DEVICE=cpu mpirun -n "$ranks"; done
    export FRESHET_MPI_COPY=0
    expect_output FRESHET_DEVICE=cpu mpirun -n 4
    expect_output FRESHET_DEVICE=opencl mpirun -n 2
    expect_output FRESHET_DEVICE=cuda mpirun -n 3
}

on_gpu() {
    [[ ,$BACK_ENDS, == *,cuda,* ]] || skip "no nvcc"
    nvidia-smi -L >/dev/null 2>&1 || skip "no CUDA device"
    local targets=cuda libraries=()
    if [[ ,$BACK_ENDS, == *,opencl,* ]]; then
        targets=opencl,cuda libraries=("$RUNTIME/libfreshet-opencl.a" -lOpenCL)
    fi
    translate -t "$targets"
    compile_host
    compile_cpu
    "$NVCC" -std=c++17 -arch=native -I "$RUNTIME_INCLUDE" -c "$generated.cu" -o "$work/cuda.o"
    link "$RUNTIME/libfreshet-cuda.a" "${libraries[@]}" -L "$CUDA_LIBDIR" -lcudart_static -ldl -lrt
    expect_output FRESHET_DEVICE=cuda
    [[ $targets == cuda ]] || expect_output FRESHET_DEVICE=opencl
    for tool in memcheck synccheck racecheck; do
        echo "running under $tool"
        FRESHET_DEVICE=cuda compute-sanitizer --tool "$tool" --error-exitcode 1 "$work/program" \
            >"$work/log" || fail_with "$work/log"
    done
}

case $check in
fused)
    check_explanation explain
    optimise
    on_every_device
    ;;
sample)
    check_explanation explain
    on_two_devices
    ;;
unfused) on_every_device --no-fuse ;;
mpi) on_ranks ;;
checked) on_every_device --checked ;;
split)
    limit=$(sed -n 's|^// limit: ||p' "$program")
    limit=${limit:-instructions=96,registers=32,inputs=16,outputs=4}
    check_explanation split --limit "$limit"
    check_passes_fit "$limit"
    on_every_device --limit "$limit"
    ;;
portable)
    translate -t cpu
    compile_host
    compile -DFRESHET_PORTABLE -pedantic -c "$generated.cpu.cpp" -o "$work/cpu.o"
    link
    expect_output FRESHET_DEVICE=cpu
    ;;
vendors)
    [[ -n $NVCC ]] || skip "no nvcc"
    command -v clang >/dev/null || skip "no clang"
    translate -t opencl,cuda --opencl-schedule both
    clang -cl-std=CL1.2 -target spir64 -Wall -Wextra -Werror -fsyntax-only "$generated.cl"
    # Only there are some lanes wider than sixteen.
    clang -cl-std=CL1.2 -target x86_64 -march=skylake-avx512 -Wall -Wextra -Werror -fsyntax-only "$generated.cl"
    clang -x c++ -std=c++17 -Wall -Wextra -Werror -I "$RUNTIME_INCLUDE" -fsyntax-only "$generated.cpu.cpp"
    "$NVCC" -std=c++17 --Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -I "$RUNTIME_INCLUDE" \
        -c "$generated.cu" -o "$work/cuda.o"
    ;;
hip)
    [[ -n $EMULATOR ]] || skip "needs the CUDA emulator"
    command -v hipcc >/dev/null || skip "no hipcc"
    translate -t hip
    hipcc -std=c++17 -Wall -Wextra -Werror -Wno-unused-command-line-argument --offload-arch=gfx90a \
        --cuda-device-only -I "$RUNTIME_INCLUDE" -S "$generated.hip" -o "$work/kernels.s"
    compile_host
    compile_cpu
    compile_quickly -Wno-unknown-pragmas -x c++ -I "$EMULATOR_INCLUDE" -c "$generated.hip" -o "$work/hip.o"
    link "${EMULATOR/%cuda-emulated.a/hip-emulated.a}" "$EMULATOR" -lboost_context
    expect_output FRESHET_DEVICE=hip
    ;;
oclgrind)
    [[ ,$BACK_ENDS, == *,opencl,* ]] || skip "no OpenCL"
    command -v oclgrind >/dev/null || skip "no oclgrind"
    translate -t opencl --opencl-schedule gpu
    compile_host
    compile_cpu
    link "$RUNTIME/libfreshet-opencl.a" -lOpenCL
    # Oclgrind cannot interpret all that its optimiser makes.
    expect_output FRESHET_DEVICE=opencl oclgrind --data-races --build-options -cl-opt-disable --log "$work/log"
    # Oclgrind's status is 0 whatever it finds.
    diff /dev/null "$work/log"
    ;;
gpu) on_gpu ;;
*)
    echo "unknown check: $check" >&2
    exit 2
    ;;
esac
