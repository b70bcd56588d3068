#!/usr/bin/env bash
# The applications translate, and their host code and their baseline still compile.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

suite=$FRESHET_SOURCE_DIR/benchmarks/applications
assorted=$FRESHET_SOURCE_DIR/benchmarks/assorted
exits 0 freshet "$suite"/*.br "$suite"/probes/*.br "$assorted"/*.br -t opencl,cuda
exits 0 g++ -std=c++17 -fsyntax-only -fopenmp -I "$FRESHET_SOURCE_DIR/runtime/include" \
    -I "$suite" -I "$suite/probes" -I "$assorted" ./*.br.cpp {"$suite","$assorted"}/baseline.cpp
