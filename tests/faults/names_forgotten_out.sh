#!/usr/bin/env bash
# An assignment to an input that nothing reads afterwards draws a warning that speaks of 'out'.
# An input that is changed and then read draws none.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

freshet split.br -t cpu -o gen 2>errors || fail "split.br does not translate"
grep -E 'split\.br:[135]:.*warning' errors | grep -w low | grep -qw out || fail "no warning says that 'low' lacks 'out'"
freshet reused.br -t cpu -o gen -Werror || fail "reused.br draws a warning"
