#!/usr/bin/env bash
# A makefile uses an installed Freshet through pkg-config.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

install_and_move
enter_consumer
follows_edits ./smooth make -j4
