#!/usr/bin/env bash
# A CMake project uses an installed Freshet, with either generator.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

install_and_move
enter_consumer
exits 0 cmake -B build -G Ninja
follows_edits build/smooth cmake --build build
prints 13.5 env FRESHET_DEVICE=opencl build/smooth

# With a library, and with the target's own macros and headers.
enter_consumer
mkdir 'my headers'
echo '#define SIDE WEIGHT' >'my headers/weights.h'
rm weights.h
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(smooth CXX)
find_package(Freshet 0.1 REQUIRED)
add_library(kernels STATIC)
freshet_add_sources(kernels FILES smooth.br TARGETS ${KIND} OPTIONS --no-fuse)
target_include_directories(kernels PRIVATE "my headers")
target_compile_definitions(kernels PRIVATE WEIGHT=0.25f)
add_executable(smooth main.cpp)
target_link_libraries(smooth kernels)
END
exits 1 cmake -B build -DKIND=metal
holds "$err" "'metal' is not a target"
exits 0 cmake -B build -DKIND=cpu
exits 0 cmake --build build --parallel 4
prints 11 build/smooth
exits 0 cmake --build build
lacks "$out" Translating
echo '#define SIDE 0.125f' >'my headers/weights.h'
exits 0 cmake --build build --parallel 4
prints 13.5 build/smooth
