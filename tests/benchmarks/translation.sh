#!/usr/bin/env bash
# The applications translate, and their host code and their baseline still compile.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

cp -R "$FRESHET_SOURCE_DIR"/benchmarks/{applications,assorted,everyday,fields,trades,crafts} .
exits 0 freshet ./*/*.br applications/probes/*.br -t opencl,cuda
exits 0 g++ -std=c++17 -fsyntax-only -fopenmp -I "$FRESHET_SOURCE_DIR/runtime/include" \
    -I applications -I applications/probes -I assorted -I everyday -I fields -I trades -I crafts \
    ./*.br.cpp ./*/baseline.cpp
