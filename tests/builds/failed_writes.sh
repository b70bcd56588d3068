#!/usr/bin/env bash
# Whatever stops a write, the earlier files stay whole.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

program 2 >a.br
prints '' freshet a.br -o gen
cp -r gen before
program 3 >a.br

# A limit on the size of files fails a write as a full disk does, unless its signal kills.
# shellcheck disable=SC2064 # the argument is the action
limited() { (trap "$1" XFSZ && ulimit -c 0 -f 2 && exec "$FRESHET" a.br -o gen); }
refuses 1 "cannot write 'gen/a.br.cpp': File too large" limited ''
diff -r before gen
exits $((128 + $(kill -l XFSZ))) limited -
diff -r -x '.freshet-*' before gen

chmod a-w gen
unprivileged=()
((EUID != 0)) || unprivileged=(setpriv --bounding-set=-dac_override)
refuses 1 'Permission denied' "${unprivileged[@]}" "$FRESHET" a.br -o gen
diff -r -x '.freshet-*' before gen
chmod u+w gen

touch -d yesterday gen/.freshet-*
for _ in 1 2 3 4; do freshet a.br -o gen & done
wait
prints '' freshet a.br -o gen --check
same "$(listing gen)" "$(listing before)"
