#!/usr/bin/env bash
# --check names a generated file that the source and options no longer give, and is silent once it is gone.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

{ freshet smooth.br -t opencl -o gen && cp gen/smooth.br.cl old.cl; } || fail "it does not translate for opencl"
{ freshet smooth.br -t cpu -o gen && cp old.cl gen/smooth.br.cl; } || fail "it does not translate for cpu"
freshet smooth.br -t cpu -o gen --check >said 2>&1
status=$?
[ $status -le 1 ] || fail "--check ended with status $status"
grep -qF smooth.br.cl said || fail "--check says nothing of smooth.br.cl"
rm gen/smooth.br.cl || fail "--check removed a file"
{ said=$(freshet smooth.br -t cpu -o gen --check 2>&1) && [ -z "$said" ]; } || fail "--check objects to a clean folder"
