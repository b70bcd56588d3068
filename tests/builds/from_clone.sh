#!/usr/bin/env bash
# A clone builds with clang and conda-forge's ANTLR, and serves each build system.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

[[ -e $FRESHET_SOURCE_DIR/.git ]] || skip 'this is no git checkout'
command -v micromamba >/dev/null || skip 'no micromamba'
exits 0 micromamba create -y -p "$work/antlr" -c conda-forge antlr=4.13.1 antlr-cpp-runtime=4.13.1
exits 0 git clone "file://$FRESHET_SOURCE_DIR" 'a clone'
exits 0 env CXX=clang++-19 "$MESON" setup 'a clone/build' 'a clone' --prefix "$work/clean prefix" \
    -Doptimization=0 -Dtests=disabled -Dopenmp=disabled -Dantlr_prefix="$work/antlr"
exits 0 "$MESON" install -C 'a clone/build'
holds 'a clone/build/grammar/BrookParser.h' 'ANTLR 4.13.1'
use_tree "$work/clean prefix"

enter_consumer
exits 0 cmake -B build -G Ninja
follows_edits build/smooth cmake --build build
enter_consumer
exits 0 "$MESON" setup build --wrap-mode=nofallback
follows_edits build/smooth ninja -C build
enter_consumer
follows_edits ./smooth make -j4
