#!/usr/bin/env bash
# Ranks that disagree on a launch's constant, since only the first gets standard input,
# end with an error that names the launch and print no sum. Ranks that agree get the right one.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

source "$here/../cluster/local_ranks.sh"
freshet build --mpi -t cpu total.br -o total || fail "it does not build"
got=$(echo 2 | timeout 20 mpirun -n 3 ./total)
[ "$got" = 60000 ] || fail "ranks that agree printed '$got', not 60000"
got=$(echo 1 | timeout 20 mpirun -n 3 ./total 2>errors)
status=$?
[ -z "$got" ] || fail "ranks that disagree printed $got"
{ [ $status != 0 ] && [ $status -lt 124 ]; } || fail "ranks that disagree ended with status $status"
grep -q 'total\.br:[0-9]' errors || fail "the error names no line"
