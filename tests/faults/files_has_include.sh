#!/usr/bin/env bash
# freshet run builds again when a header that __has_include looked for has appeared.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

got=$(freshet run main.br -t cpu)
[ "$got" = 0 ] || fail "without the header it printed '$got', not 0"
echo '#define LOCAL 5' >local.h
got=$(freshet run main.br -t cpu)
[ "$got" = 5 ] || fail "with the header it printed '$got', not 5"
