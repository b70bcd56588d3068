#!/usr/bin/env bash
# The Debian package holds a whole installation, with a manual page and completion.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

exits 0 "$FRESHET_SOURCE_DIR/tools/package" "$FRESHET_BUILD_DIR" dist
exits 0 dpkg-deb --field dist/freshet_"$FRESHET_VERSION"_*.deb Depends
holds "$out" libantlr4-runtime
if [[ -e $FRESHET_SOURCE_DIR/.git ]]; then
    exits 0 tar -tf "dist/freshet-$FRESHET_VERSION.tar.gz"
    holds "$out" "freshet-$FRESHET_VERSION/meson.build"
fi
dpkg-deb --extract dist/*.deb "$work/clean prefix"
use_tree "$work/clean prefix"
prints 11 freshet run "$examples/consumer/smooth.br" "$examples/consumer/main.cpp" -t cpu
prints '' freshet runtime -o exported

exits 0 env MANWIDTH=200 LC_ALL=C man --warnings -l "$CMAKE_PREFIX_PATH/share/man/man1/freshet.1.gz"
same "$(<"$err")" ''
cp "$out" manual

# shellcheck source=/dev/null
source "$CMAKE_PREFIX_PATH/share/bash-completion/completions/freshet"
completions() {
    COMP_WORDS=(freshet "$@") COMP_CWORD=$#
    _freshet freshet || true
    echo "${COMPREPLY[*]}"
}
touch blur.br blur.txt
same "$(completions b)" 'build blur.br'
same "$(completions run -t o)" opencl
same "$(completions flags --c)" --cflags
same "$(completions blur.br --dep)" '--depfile --depfile-target'
for command in '' $(freshet --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    holds manual " $command"
    for option in $(completions "$command" -); do holds manual "$option"; done
done
