#!/usr/bin/env bash
# A lesson's program prints what it should, and the solution passes the exercise's check.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../cli/common.sh"

cd "$FRESHET_SOURCE_DIR/docs/course" || exit
prints "$(<"programs/$1.expected")" freshet run "programs/$1.br" -t cpu
exits 0 freshet run "solutions/$1.br" -t cpu
holds "$out" 'Correct.'

if [[ $1 == divergence ]]; then
    exits 0 freshet explain "exercises/$1.br"
    holds "$out" Remarks
    exits 0 freshet explain "solutions/$1.br"
    lacks "$out" Remarks
fi
