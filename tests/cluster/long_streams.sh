#!/usr/bin/env bash
# It needs 9 GB of memory.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

build_for_ranks long_streams.br
prints $'7.00 \n2147487756 1 7' on 2
