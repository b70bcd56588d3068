#!/usr/bin/env bash
# A Meson project uses an installed Freshet.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

install_and_move
enter_consumer
exits 0 "$MESON" setup build --wrap-mode=nofallback -Doptimization=0
follows_edits build/smooth ninja -C build
